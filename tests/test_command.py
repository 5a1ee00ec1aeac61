"""The command `gensim-stlda`."""

import json
import os
import signal
import subprocess
import sys
import time
from datetime import UTC, datetime

import pandas as pd
import pytest
from newsroom import newsroom

from gensim_stlda import StreamingLdaModel
from gensim_stlda.report.command import main
from gensim_stlda.report.feed import RecordReader, lines

FEED = newsroom()
LINES = FEED.to_json(orient="records", lines=True, date_format="iso").encode().splitlines(keepends=True)
# As where only the core is installed.
CORE_ONLY = """
import runpy, sys
sys.modules.update(pandas=None, jinja2=None, duckdb=None, tqdm=None)
runpy.run_module("gensim_stlda", run_name="__main__")
"""


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FEED.to_csv("feed.csv", index=False)


@pytest.fixture
def follow(capsys, monkeypatch):
    def run(given, *arguments, status=0):
        with open("input", "wb") as file:
            file.writelines(given)
        with open("input", encoding="utf-8") as file:
            monkeypatch.setattr(sys, "stdin", file)
            assert main(["follow", *arguments]) == status
        output, errors = capsys.readouterr()
        return list(map(json.loads, output.splitlines())), errors.splitlines()

    return run


def start(*arguments):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([sys.executable, "-c", CORE_ONLY, "follow", *arguments], **pipes)


def ask(process, line):
    process.stdin.write(line)
    process.stdin.flush()
    return json.loads(process.stdout.readline())


# report


def test_report_writes_the_page_the_tables_and_the_model(capsys, tmp_path):
    arguments = "report feed.csv -o page.html --tables out --model news.model --topics 5 --covariate desk --no-key"
    assert main(arguments.split()) == 0
    output, progress = capsys.readouterr()
    assert "volcano" in output and "page.html" in output and "1,600 documents" in progress
    assert len((output + progress).splitlines()) <= 24
    assert "south against north" in (tmp_path / "page.html").read_text("utf-8")
    assert list(pd.read_csv("out/documents.csv").text) == list(FEED.text)
    assert StreamingLdaModel.load("news.model").num_topics == 5


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("report missing.csv", "missing.csv"),
        ("report feed.csv --text story", "The columns are 'date'"),
        ("report feed.csv --time theme", "--time-format"),
        ("report feed.csv --encoding nonsense", "nonsense"),
        ("report feed.csv --topics 0", "num_topics"),
        ("report feed.csv -o feed.csv", "also the input"),
        ("report feed.csv -o nowhere/page.html", "no folder nowhere"),
        ("report feed.csv --tables feed.csv", "feed.csv"),
        ("follow feed.csv", "feed.csv"),
        ("follow --model missing.model", "missing.model"),
    ],
)
def test_an_error_is_one_line(arguments, cause, capsys):
    assert main(arguments.split() + ["-q"] * arguments.startswith("report")) == 1
    output, errors = capsys.readouterr()
    assert not output and len(errors.splitlines()) == 1 and cause in errors
    assert len(pd.read_csv("feed.csv")) == len(FEED)


def test_a_mistaken_argument_is_one_line(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["report", "feed.csv", "--topics", "many"])
    assert capsys.readouterr().err.count("\n") == 1


# follow


def test_follow_reports_topics_stories_and_alerts(follow):
    answers, errors = follow(LINES, "--topics", "8")
    assert [answer["document"] for answer in answers] == list(range(len(FEED))) and not errors
    first = FEED.theme.eq("event").argmax()
    assert any("volcano" in alert["words"] for answer in answers[first : first + 32] for alert in answer["alerts"])
    assert answers[0]["novelty"] > 0.5 > answers[-1]["novelty"]
    table = pd.crosstab(FEED.theme[1000:].to_numpy(), [[answer["topics"][0][0] for answer in answers[1000:]]])
    assert table.max(axis=0).sum() > 0.9 * 600


def test_any_batching_gives_the_same_answers(follow, monkeypatch):
    whole = follow(LINES[:300])
    monkeypatch.setattr(lines, "READ_BYTES", 67)
    assert follow(LINES[:300]) == whole


def test_bad_lines_are_reported_and_change_nothing(follow, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE_BYTES", 5000)
    bad = [
        b"not json",
        b"[1, 2]",
        b'{"title": 3}',
        b'{"text": "caf\xe9"}',
        b'{"text": "new words", "time": "soon"}',
        b'{"text": "new words", "time": [1]}',
        b'{"text": "new words", "author": ["a", "b"]}',
        b'{"text": "new words", "author": "a", "key": "b"}',
        b"[" * 4000,
        b'{"text": "%s"}' % (b"long " * 30_000),
    ]
    answers, errors = follow([b"\xef\xbb\xbf", *LINES[:5], b"\r\n", *(line + b"\n" for line in bad), *LINES[5:20]])
    assert [int(error.split()[2]) for error in errors] == list(range(7, 7 + len(bad)))
    assert answers == follow(LINES[:20])[0]
    assert "no line could be read" in follow([b"date,text\n"], status=1)[1][-1]


@pytest.mark.parametrize(
    ("line", "time_format"),
    [
        ({"Body": "a", "created_at": "2021-03-01T14:00:00+02:00", "user": {"name": "ann"}}, None),
        ({"text": "a", "timestamp": 1614600000, "author": " ann"}, None),
        ({"text": "a", "timestamp": 1614600000123, "author": "ann"}, None),
        ({"text": "a", "time": "1614600000000", "author": "ann"}, "ms"),
        ({"text": "a", "date": "01/03/2021 12", "author": "ann"}, "%d/%m/%Y %H"),
    ],
)
def test_fields_are_found_by_their_usual_names(line, time_format):
    record = RecordReader(None, None, None, time_format).read(json.dumps(line).encode())
    assert record == ("a", datetime(2021, 3, 1, 12, tzinfo=UTC), "ann", None)


def test_a_line_may_be_a_string_have_an_id_or_have_no_words(follow):
    answers, _ = follow([b'"cats purr"\n', b'{"id": "x7", "text": ""}'])
    assert len(answers[0]["topics"]) == 1
    assert (answers[1]["id"], answers[1]["topics"], answers[1]["label"]) == ("x7", [], None)


def test_it_starts_from_a_reports_model(follow):
    main(["report", "feed.csv", "-q", "--model", "news.model", "--topics", "5"])
    (answer,), _ = follow([b'"A comet in lunar orbit"'], "--model", "news.model")
    words = StreamingLdaModel.load("news.model").topic_words()[answer["topics"][0][0]]
    assert "rocket" in words and words[0] in answer["label"]


def test_new_lines_and_replays_both_resume_exactly(follow):
    expected = follow(LINES[:400])[0]
    answers = follow([*LINES[:100], LINES[100][:30]], "state")[0]  # The last line is half written.
    answers += follow(LINES[:103], "state")[0]
    answers += follow(LINES[103:200], "state")[0]
    answers += follow(LINES[103:300], "state")[0]
    assert follow(LINES[:300], "state")[0] == []
    last, errors = follow(LINES[:400], "state")
    assert answers + last == expected and "the first 300 of these lines" in errors[-1]


def test_input_that_only_begins_like_an_earlier_one_is_never_dropped_in_silence(follow):
    follow(LINES[:100], "state")
    assert len(follow(LINES[:3] + LINES[200:210], "state")[0]) == 13
    assert "the first 2 of these lines" in follow(LINES[:2], "state")[1][-1]
    follow(LINES[:100], "other")
    assert "differs" in follow(LINES[:50] + LINES[200:300], "other", status=1)[1][-1]
    assert "ended sooner" in follow(LINES[:50], "other", status=1)[1][-1]


def test_a_trickle_is_answered_at_once_and_survives_a_kill(follow):
    with start("state", "--every", "0.2") as process:
        answers = [ask(process, line) for line in LINES[:40]]
        for _ in range(600):
            if os.path.exists("state") and StreamingLdaModel.load("state").tracker.num_documents == 40:
                break
            time.sleep(0.05)
        process.kill()
    assert answers + follow(LINES[:80], "state")[0] == follow(LINES[:80])[0]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM to catch")
def test_sigterm_saves_a_checkpoint():
    with start("state") as process:
        ask(process, LINES[0])
        process.terminate()
        assert process.wait(60) == 128 + signal.SIGTERM and not process.stderr.read()
    assert StreamingLdaModel.load("state").tracker.num_documents == 1
