"""The report's page: what it holds, and in Chromium, where that is installed, how it behaves."""

import base64
import html
import json
import re
import shutil
import zlib

import numpy as np
import pandas as pd
import pytest
from newsroom import newsroom, topic_of

from gensim_stlda import analyze, tuning

FEED = newsroom()
MARKUP = "</script><img src=x onerror=alert(1)> {{ 7 * 7 }} \"'&amp;"


def data_in(page):
    return json.loads(zlib.decompress(base64.b64decode(re.search(r'id="data"[^>]*>([^<]*)', page)[1])))


@pytest.fixture(scope="module")
def result():
    marked = FEED.assign(text=MARKUP + " " + FEED.text, author=FEED.author + MARKUP, desk=FEED.desk + MARKUP)
    return analyze(marked, num_topics=5, covariates="desk")


def test_text_stays_text_and_nothing_is_fetched(result):
    page = result.to_html(MARKUP)
    assert "<img" not in page and page.count("</script>") == 2
    assert html.unescape(re.search("<title>(.*)</title>", page)[1]) == MARKUP
    assert data_in(page)["documents"]["text"] == list(result.documents.text)
    assert not re.search(r"<[^>]*\s(src|href)=\"|url\(|@import", page)


def test_a_topics_course_counts_its_documents(result):
    data, space = data_in(result.to_html()), topic_of(result, "rocket")
    course = next(topic["course"] for topic in data["topics"] if topic["number"] == space)
    weeks = (result.documents.topic == space).groupby(FEED.date.dt.to_period("W"))
    assert course == list(weeks.sum()) and data["axis"]["totals"] == list(weeks.size())
    assert data["axis"]["names"][0] == "the week of 28 Dec 2020"


def test_a_topic_rises_only_while_it_stays_up(result):
    def rising(result):
        return re.findall(r'data-topic="(\d+)"', result.to_html().partition("<h2>Rising")[2].partition("<h2>")[0])

    assert rising(result) == [str(topic_of(result, "rocket"))]
    over = FEED.assign(text=[*FEED.text[:-90], *FEED.text[:90]])
    assert rising(analyze(over, num_topics=5)) == []


def test_a_page_too_small_for_every_document_keeps_those_that_it_quotes(result, monkeypatch):
    limit = len(result.to_html().encode()) - 20_000
    monkeypatch.setattr(tuning, "PAGE_BYTES", limit)
    page = result.to_html()
    data = data_in(page)
    held = set(data["documents"]["row"])
    assert len(page.encode()) <= limit and 100 < len(held) < len(FEED)
    assert all(held >= set(entry["typical"]) for entry in data["topics"] + data["events"])
    assert f"carries only {len(held):,} of them" in page and sum(data["axis"]["totals"]) == len(FEED)


def test_text_that_does_not_compress_stays_under_five_megabytes():
    noise = np.random.default_rng(0).bytes(3000 * len(FEED))
    tails = [base64.b64encode(noise[start : start + 3000]).decode() for start in range(0, len(noise), 3000)]
    wide = str.maketrans({chr(code): chr(0x1F300 + 5 * code) for code in range(128)})
    page = analyze(
        [f"{text} {tail.translate(wide)}" for text, tail in zip(FEED.text, tails, strict=True)] * 3, num_topics=4
    ).to_html()
    assert 4e6 < len(page.encode()) < 5e6


def test_a_stray_time_does_not_squash_the_timeline():
    feed = FEED.copy()
    feed.loc[3, "date"], feed.loc[4, "date"] = pd.Timestamp("1970-01-01"), pd.NaT
    page = analyze(feed, num_topics=4).to_html()
    assert data_in(page)["axis"]["names"][0] == "the week of 28 Dec 2020"
    assert "2 documents with no time, or one far from all the rest" in page


@pytest.mark.parametrize(
    ("step", "first", "tick"),
    [("5s", "1 Jan 2021, 00:00", "00:10"), ("2h", "1 Jan 2021", "14 Jan"), ("MS", "2021", "2030")],
)
def test_the_axis_suits_the_span(step, first, tick):
    feed = FEED[:360].assign(date=pd.date_range("2021-01-01", periods=360, freq=step))
    axis = data_in(analyze(feed, num_topics=4).to_html())["axis"]
    assert axis["names"][0] == first
    assert tick in [name for _, name in axis["ticks"]] and 3 <= len(axis["ticks"]) <= tuning.AXIS_TICKS


@pytest.mark.parametrize(
    "data",
    [
        ["cats purr"],
        ["cats purr", None, "dogs bark \ud83d", 7],
        {"text": ["cats purr", "dogs bark"], "date": ["2021-05-01"] * 2, "author": [None, "ann"]},
        {"text": ["cats purr", "dogs bark", ""], "date": [None, None, "2021-05-01"]},
        {"text": ["cats purr", "dogs bark"], "year": [1066, 2999]},
    ],
)
def test_the_smallest_inputs_have_a_page(data, tmp_path):
    analyze(data).save_html(tmp_path / "page.html")
    assert "cats purr" in data_in((tmp_path / "page.html").read_text("utf-8"))["documents"]["text"]


# In a browser


@pytest.fixture(scope="module")
def browser():
    if (chromium := shutil.which("chromium") or shutil.which("chromium-browser")) is None:
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def tab(browser, result, tmp_path):
    result.save_html(tmp_path / "page.html")
    tab, problems = browser.new_page(offline=True), []
    for kind in "pageerror", "console", "dialog":
        tab.on(kind, lambda problem: problems.append(problem))
    tab.goto((tmp_path / "page.html").as_uri())
    tab.wait_for_selector(".ready")
    yield tab
    assert not problems and not tab.locator("img").count()
    tab.close()


def test_the_keyboard_opens_a_topic_and_reads_a_period(tab, result):
    entry = tab.locator(f'#topics [data-topic="{topic_of(result, "goal")}"]')
    entry.press("Enter")
    assert "goal" in tab.inner_text("dialog .chips") and MARKUP in tab.inner_text("dialog .documents")
    assert MARKUP in tab.inner_text("dialog .sources")
    for key in "Home", "ArrowRight", "Enter":
        tab.press("dialog .plot", key)
    assert tab.inner_text("dialog h3") == "Documents of the week of 4 Jan 2021"
    assert re.match(r"(\d|10) Jan 2021", tab.inner_text("dialog .documents"))
    tab.keyboard.press("Escape")
    assert tab.is_hidden("dialog") and entry.evaluate("entry => entry === document.activeElement")


def test_an_event_leads_to_its_topic_and_back(tab):
    tab.click(".pins .pin")
    title = tab.inner_text("#panel-title")
    assert "volcano" in tab.inner_text("dialog .chips") and "11 Apr 2021" in tab.inner_text("dialog .summary")
    tab.click("dialog .topic")
    assert "is the main topic of" in tab.inner_text("dialog .summary")
    tab.click("#back")
    assert tab.inner_text("#panel-title") == title and tab.is_hidden("#back")


def test_search_counts_the_documents_with_every_word(tab):
    tab.keyboard.press("/")
    tab.keyboard.insert_text("LÄVA volc")
    matches = (FEED.text.str.contains("lava") & FEED.text.str.contains("volcano")).sum()
    assert tab.inner_text("#results h2").endswith(f"1 event and {matches} documents")
    assert set(tab.locator("mark").all_inner_texts()) == {"lava", "volc"}
    tab.fill("#search", "<img (")
    tab.wait_for_selector("text=0 documents")
    tab.fill("#search", "")
    tab.wait_for_selector("#overview")


def test_it_fits_a_phone_and_follows_the_colour_scheme(tab):
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.wait_for_function("() => document.documentElement.scrollWidth <= 360")
    light = tab.evaluate("getComputedStyle(document.body).backgroundColor")
    tab.emulate_media(color_scheme="dark")
    assert tab.evaluate("getComputedStyle(document.body).backgroundColor") != light


def test_it_works_in_a_notebooks_frame(tab, result, tmp_path):
    (tmp_path / "cell.html").write_text(f"<meta charset=utf-8>{result._repr_html_()}", "utf-8")
    tab.goto((tmp_path / "cell.html").as_uri())
    frame = tab.frame_locator("iframe")
    frame.locator(".ready #comparisons button").first.click()
    assert "is the main topic of" in frame.locator("dialog .summary").inner_text()
