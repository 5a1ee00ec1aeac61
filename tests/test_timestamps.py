from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from gensim_stlda.analysis.periods import group
from gensim_stlda.text.timestamps import parse_times

DAYS = ["1987-10-19", "1987-11-02"]
SECONDS = [561600000, 562809600]
NEW_YORK = pd.Series(pd.DatetimeIndex(DAYS, tz="America/New_York"))  # Summer time ends between them.
SPELLINGS = {
    "iso": DAYS,
    "padded": [" 1987-10-19 ", "1987-11-02\r"],
    "mixed formats": ["1987-10-19T00:00:00", "Nov 2, 1987"],
    "dates": [date(1987, 10, 19), date(1987, 11, 2)],
    "datetimes": [datetime(1987, 10, 19), datetime(1987, 11, 2, 0, 0, 0, 999)],
    "numpy": np.array(DAYS, "datetime64[D]"),
    "numpy strings": np.array(DAYS),
    "series with its own index": pd.Series(DAYS, index=[7, 3]),
    "categories": pd.Series(DAYS, dtype="category"),
    "periods": pd.PeriodIndex(DAYS, freq="D"),
    "local zone": pd.DatetimeIndex(DAYS, tz="Asia/Tokyo"),
    "across summer time": [datetime(1987, *day, tzinfo=ZoneInfo("America/New_York")) for day in ((10, 19), (11, 2))],
    "one offset": ["1987-10-19T00:00+09:00", "1987-11-02T00:00+09:00"],
    "several offsets": ["1987-10-19T02:00+02:00", "1987-11-02T00:00Z"],
    "twitter": ["Mon Oct 19 00:00:00 +0000 1987", "Mon Nov 02 00:00:00 +0000 1987"],
    "mail": ["Mon, 19 Oct 1987 00:00:00 GMT", "Mon, 02 Nov 1987 00:00:00 GMT"],
    "day first": ["19/10/1987", "02/11/1987"],
    "dotted": ["19.10.1987 00:00", "2.11.1987 00:00"],
    "month first": ["10/19/1987", "11/2/1987"],
    "mail as it varies": ["Sun, 18 Oct 1987 19:00:00 -0500 (CDT)", "2 Nov 1987 00:00 GMT"],
    "mail with zone names": ["Sun, 18 Oct 1987 20:00:00 EDT", "Sun, 1 Nov 1987 16:00:00 PST"],
    "named offsets": ["1987-10-19 09:00 UTC+09:00", "1987-11-01 19:00 UTC-05:00"],
    "javascript": ["Mon Oct 19 1987 09:00:00 GMT+0900", "Mon Nov 02 1987 01:00:00 GMT+0100"],
    "spreadsheet": ["10/19/1987 12:00:00 AM", "11/2/1987 12:00:00 AM"],
    "spreadsheet with months": ["19-Oct-1987", "2-Nov-1987"],
    "prose": ["October 19th, 1987", "November 2nd, 1987"],
    "year first": ["1987/10/19", "1987/11/2"],
    "arrow dates": pd.Series([date(1987, 10, 19), date(1987, 11, 2)], dtype="date32[pyarrow]"),
    "arrow strings": pd.Series(DAYS, dtype="string[pyarrow]"),
    "arrow zone": NEW_YORK.astype(pd.ArrowDtype(pa.timestamp("us", "America/New_York"))),
    "arrow itself": pa.chunked_array([pa.array(NEW_YORK)]),
    "zoned objects": NEW_YORK.astype(object),
    "zoned categories": NEW_YORK.astype("category"),
    "objects and text": [date(1987, 10, 19), "1987-11-02"],
    "digits": [19871019, 19871102],
    "digits as text": ["19871019000000", "19871102000000"],
    "seconds": SECONDS,
    "seconds as text": [f"{second}.5" for second in SECONDS],
    "milliseconds": np.array(SECONDS) * 1000,
    "nanoseconds": np.array(SECONDS) * 10**9,
}


@pytest.mark.parametrize("times", SPELLINGS.values(), ids=SPELLINGS)
def test_every_spelling_gives_the_same_times(times):
    np.testing.assert_array_equal(parse_times(times, 2), np.array(DAYS, "datetime64[s]"))


@pytest.mark.parametrize("years", [[1492, 2024], ["1492", "2024"], iter([1492.0, 2024.0])])
def test_years_are_not_unix_time(years):
    np.testing.assert_array_equal(parse_times(years, 2), np.array(["1492", "2024"], "datetime64[s]"))


@pytest.mark.parametrize("missing", [None, float("nan"), pd.NaT, "", " ", "NaT"])
@pytest.mark.parametrize("time", [DAYS[0], SECONDS[0], datetime(1987, 10, 19, tzinfo=UTC)])
def test_missing_times(time, missing):
    np.testing.assert_array_equal(parse_times([missing, time], 2), np.array(["NaT", DAYS[0]], "datetime64[s]"))


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (["01/02/2024", "03/04/2024"], "two ways: '01/02/2024' is 2024-01-02.* and 2024-02-01.*format"),
        (["1/2/2024 3:04 PM", "3/4/2024 11:00 AM"], "two ways"),
        ([202101010930, 202101020930], "two ways.*2021-01-01T09:30.*1976"),
        (["2021010109", "2021010209"], "two ways"),
        (["19 Oct", "2 Nov"], "four-digit year"),
        (["2024-01-01", "now"], "'now'"),
        (["19 Oct 1987 10:00 JST", "19 Oct 1987 10:00 BST"], "JST"),
        (["2024-01-01T00:00+01:00", "2024-01-01T00:00"], "time zone"),
        (["13/02/2024", "02/13/2024"], "'02/13/2024' is not like '13/02/2024'"),
        (["13/02/24", "14/02/24"], "four-digit year"),
        (["2024-02-30", "2024-03-01"], "2024-02-30"),
        (["2024-01-01", "2024-01-01T00:00Z"], "time zone"),
        (["2024-01-01", 1700000000], "1700000000"),
        ([45000, 45001], "not years, dates or Unix time"),
        ([1700000000, 1700000000000], "one unit"),
        ([1700000000, float("inf")], "one unit"),
        (["2024"], "1 times for 2 documents"),
    ],
)
def test_doubtful_times_are_refused(times, message):
    with pytest.raises(ValueError, match=message):
        parse_times(times, 2)


@pytest.mark.parametrize(
    "time_format",
    [
        "%a %d/%m/%Y %H:%M",
        "%H:%M %d/%m/%Y",
        "%d. %m. %Y %H:%M",
        "%m/%d/%Y %I:%M %p",
        "%d/%m/%Y %I:%M%p",
        "%I:%M %p %m/%d/%Y",
        "%c",
    ],
)
def test_the_whole_column_settles_the_format(time_format):
    times = pd.date_range("2021-01-01 09:30", periods=120, freq="53h")
    np.testing.assert_array_equal(parse_times(times.strftime(time_format), 120), times)


@pytest.mark.parametrize(
    ("times", "time_format"),
    [
        (["01/02/24", None], "%d/%m/%y"),
        (["01/02/24 00:00 +0900", ""], "%d/%m/%y %H:%M %z"),
        (np.array([2024020100, np.nan]), "%Y%m%d%H"),
        (["010224", None], "%d%m%y"),
        (["1706745600000", None], "ms"),
        ([45323, None], "excel"),
        ([date(2024, 2, 1), None], "%d/%m/%y"),
    ],
)
def test_a_stated_format_is_followed(times, time_format):
    np.testing.assert_array_equal(parse_times(times, 2, time_format), np.array(["2024-02-01", "NaT"], "datetime64[s]"))


@pytest.mark.parametrize(("time_format", "message"), [("%d/%m/%Y", "02/13/2024"), ("s", "for numbers")])
def test_a_stated_format_must_fit(time_format, message):
    with pytest.raises(ValueError, match=message):
        parse_times(["01/02/2024", "02/13/2024"], 2, time_format)


@pytest.mark.parametrize("times", [["1492-10-12"], ["12 October 1492"], [date(1492, 10, 12)]])
def test_dates_may_be_centuries_old(times):
    assert parse_times(times, 1) == np.datetime64("1492-10-12")


@pytest.mark.parametrize(("by", "frequency"), [("hour", "h"), ("day", "D"), ("week", "W"), ("quarter", "Q")])
def test_periods_match_pandas_on_both_sides_of_1970(by, frequency):
    times = np.random.default_rng(0).integers(-(10**8), 10**8, 500).astype("datetime64[s]")
    periods = group(times, by, np.ones(500, bool))
    expected = pd.DatetimeIndex(times).to_period(frequency).start_time.to_numpy()
    np.testing.assert_array_equal(periods.start(periods.numbers[periods.of_document]), expected)


@pytest.mark.parametrize(("step", "chosen"), [("h", "week"), ("D", "month"), ("min", "hour")])
def test_the_chosen_period_gives_a_readable_number(step, chosen):
    assert group(pd.date_range("2020", periods=4000, freq=step), None, np.ones(4000, bool)).by == chosen


def test_yearly_documents_are_grouped_by_year():
    assert group([f"{1800 + i // 50}-12-01" for i in range(5000)], None, np.ones(5000, bool)).by == "year"
