"""The report as one page. The template writes the overview, and the script draws the charts and the details."""

import base64
import hashlib
import json
import zlib
from importlib.resources import files
from itertools import zip_longest
from typing import Any

from ... import tuning
from ...extras import require
from ..findings import Findings
from .content import Entry, comparison_entries, data_facts, event_entries, topic_entries
from .dates import Dates
from .excerpts import Excerpts
from .timeline import Timeline

SCRIPTS = "charts.js", "details.js", "page.js"


def render(found: Findings, title: str | None) -> str:
    timeline, dates = Timeline(found), Dates(found.times)
    topics, events = topic_entries(found, timeline), event_entries(found, timeline, dates)
    script = "\n".join(map(_asset, SCRIPTS))
    jinja = require("jinja2", "The report")
    environment = jinja.Environment(
        autoescape=True, undefined=jinja.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["commas"] = "{:,}".format
    template = environment.from_string(_asset("page.html"))
    overview = {
        "title": title or (found.name or "").partition(".")[0] or "Topics and events",
        "facts": data_facts(found, timeline, dates),
        "timeline": timeline,
        "topics": topics,
        "events": events,
        "trends": timeline.trends(found.largest_first[: len(topics)]),
        "comparisons": comparison_entries(found, topics),
        "tuning": tuning,
        "style": _asset("page.css"),
        "script": script,
        "script_hash": base64.b64encode(hashlib.sha256(script.encode("utf-8")).digest()).decode("ascii"),
    }
    excerpts = Excerpts(found, _quoted(topics, events), _members(events))
    count = len(excerpts)
    while True:
        documents = excerpts.columns(count, timeline, dates)
        payload = _packed(_details(topics, events, timeline, documents) | {"total": excerpts.total})
        page = template.render(overview, payload=payload, held=count, excerpts=excerpts)
        excess = len(page.encode("utf-8", "replace")) - tuning.PAGE_BYTES
        if excess <= 0 or not count:
            return page
        count = max(int(0.97 * count * (1 - excess / len(payload))), 0)


def _asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text("utf-8")


def _quoted(topics: dict[int, Entry], events: list[Entry]) -> list[int]:
    """The rows that the details open with. Every list's first comes before any list's second."""
    lists = [entry["typical"] for entry in [*events, *topics.values()]] + [event["first"] for event in events]
    return [row for rank in zip_longest(*lists) for row in rank if row is not None]


def _members(events: list[Entry]) -> list[int]:
    """Rows from the whole length of each event."""
    return [row for event in events for row in event["rows"][:: -(-event["size"] // tuning.PAGE_DOCUMENTS_PER_EVENT)]]


def _details(topics: dict[int, Entry], events: list[Entry], timeline: Timeline, documents: dict[str, list]) -> Entry:
    held = set(documents["row"])
    return {
        "axis": {"names": timeline.names, "ticks": timeline.ticks(), "totals": timeline.totals.tolist()},
        "topics": list(topics.values()),
        "events": [event | {"rows": list(filter(held.__contains__, event["rows"]))} for event in events],
        "documents": documents,
    }


def _packed(data: Any) -> str:
    """Compressed, a page holds twice the text. As base64, no text can be taken for markup."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(zlib.compress(text.encode("utf-8", "replace"), 4)).decode("ascii")
