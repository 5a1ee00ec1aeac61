import bz2
import gzip
import io
import json
import zipfile

import pandas as pd
import polars as pl
import pytest

from gensim_stlda.text.tables import read_table

TEXTS = ['Café, "déjà vu"; and a\nsecond line', "NA", None, "#oil prices rose again"]
DATES = ["01/02/2021", "02/02/2021", "03/02/2021", "04/02/2021"]
FRAME = pd.DataFrame({"id": ["007", "8", "9", "10"], "date": DATES, "author": list("abab"), "body": TEXTS})
FRAME["likes"] = [1, 2, 3, 40]
CSV = FRAME.to_csv(index=False, lineterminator="\n")
LINES = FRAME.to_json(orient="records", lines=True)


def zipped(name, content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(name, content)
        archive.writestr("__MACOSX/._" + name, "")
    return buffer.getvalue()


def workbook(**sheets):
    with pd.ExcelWriter(buffer := io.BytesIO(), engine="openpyxl") as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False, startrow=2, startcol=1)
            writer.sheets[name]["A1"] = "A title"
    return buffer.getvalue()


FILES = {
    "plain.csv": CSV,
    "odd [name].CSV": CSV,
    "semicolons.csv": FRAME.to_csv(index=False, sep=";"),
    "tabs.tsv": FRAME.to_csv(index=False, sep="\t"),
    "windows.csv": "\ufeff" + CSV.replace("\n", "\r\n"),
    "title.csv": "Comments\n\n" + CSV,
    "padded.csv": "Feed of 2021,,,,\n,,,,\n" + CSV + " \n,,,,\n",
    "index.csv": FRAME.to_csv(),
    "backslashes.csv": CSV.replace('""', '\\"'),
    "plain.csv.gz": gzip.compress(CSV.encode()),
    "archive.zip": zipped("feed.csv", CSV),
    "lines.jsonl": "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
    "lines.json.bz2": bz2.compress(LINES.encode()),
    "rows.json": FRAME.to_json(orient="records", indent=2),
    "columns.json": FRAME.to_json(),
    "answer.json": f'{{"count": 4, "data": {FRAME.to_json(orient="records")}}}',
    "plain.parquet": FRAME.to_parquet(),
    "sheets.xlsx": workbook(notes=pd.DataFrame({"Read me": ["From the desk"]}), feed=FRAME),
}


def saved(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize("name", FILES)
def test_every_way_of_saving_a_table_reads_alike(tmp_path, name):
    table = read_table(saved(tmp_path, name, FILES[name]))
    assert (table.text, table.time, table.key) == ("body", "date", "author")
    assert (table.texts, list(table.times), table.keys) == (TEXTS, DATES, list("abab"))
    assert table.values("id") == ["007", "8", "9", "10"]
    assert table.frame.likes.sum() == 46


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("lone.csv", "text\ngood, cheap\nbad; dear, slow\n", ["good, cheap", "bad; dear, slow"]),
        ("quotes.tsv", 'n\ttext\n1\t"Hi" he said\n2\t"open\n', ['"Hi" he said', '"open']),
        ("late.csv", "n,text\n" + "1,plain\n" * 5000 + '2,"a, b"\n', ["plain"] * 5000 + ["a, b"]),
        ("long.csv", "n,text\n1," + "word " * 10**5, ["word " * 10**5]),
        ("lines.txt", "one, two\n\nthree\n", ["one, two", "three"]),
        ("strings.json", '["one", null]', ["one", None]),
        ("single.jsonl", '{"text": "one"}', ["one"]),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 15 else "",
)
def test_texts_stay_whole(tmp_path, name, content, texts):
    assert read_table(saved(tmp_path, name, content)).texts == texts


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "author,text\na,b\nc,with, comma\nd,e\n", "more cells than the header.*' comma'"),
        ("a.csv", 'author,text\na,b\nc,"open\nd,e\n', "line 3 has a quote"),
        ("a.csv", "ann,this is the very first text\nbob,and here is one more\n", "Add a header row"),
        ("a.csv", "text\ncafé".encode("cp1252"), "not utf-8 text.*cp1252"),
        ("a.csv", "", "is empty"),
        ("a.csv", "author,text\n", "has no rows"),
        ("a.csv.gz", gzip.compress(CSV.encode())[:-20], "truncated or damaged"),
        ("a.jsonl", '{"text": "a"}\n{"text": ', "line 2 is not JSON"),
        ("a.jsonl", '{"text": "a"}\n7', "row 2 is 7"),
        ("a.json", "[" * 10**5, "nested too deeply"),
        ("a.parquet", "text", "cannot read .*a.parquet"),
        ("a.xlsx", "text", "not a spreadsheet"),
        ("a.xlsx", workbook(may=pd.concat([FRAME] * 3), june=pd.concat([FRAME] * 4)), "sheets: 'may', 'june'"),
        ("a.txt", "n\ttext\n1\tone\n", "Name it .tsv"),
        ("a.docx", "", "must end in one of .csv"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 15 else "",
)
def test_a_bad_or_ambiguous_file_gets_a_message(tmp_path, name, content, message):
    with pytest.raises(ValueError, match=message):
        read_table(saved(tmp_path, name, content))


def test_another_encoding(tmp_path):
    assert read_table(saved(tmp_path, "a.csv", CSV.encode("utf-16")), encoding="utf-16").texts == TEXTS


def test_a_folder_is_read_in_natural_order(tmp_path):
    (tmp_path / "news").mkdir()
    for name in "news/10.txt", "news/2.txt", "a.md", ".hidden.txt", "photo.png":
        saved(tmp_path, name, f"about {name}")
    saved(tmp_path, "b.txt.gz", gzip.compress(b"packed"))
    table = read_table(tmp_path)
    assert table.values("file") == ["a.md", "b.txt.gz", "news/2.txt", "news/10.txt"]
    assert table.texts == ["about a.md", "packed", "about news/2.txt", "about news/10.txt"]


def test_nested_records_and_long_ids(tmp_path):
    rows = [{"full_text": "a", "user": {"id": 2**62 + 1}}, {"full_text": "b"}]
    table = read_table(saved(tmp_path, "a.jsonl", "\n".join(map(json.dumps, rows))))
    assert (table.key, table.keys) == ("user.id", [2**62 + 1, None])


def test_frames_keep_their_rows_and_index():
    frame = pd.DataFrame({"Text": ["a", None, "c"]}, pd.to_datetime(["2021-03-01", "2021-01-01", "2021-01-01"]))
    table = read_table(frame)
    pd.testing.assert_frame_equal(table.frame, frame)
    assert table.texts == ["a", None, "c"]
    assert list(table.times) == list(frame.index)
    assert read_table(frame.Text).frame.index.equals(frame.index)


@pytest.mark.parametrize("make", [list, iter, pd.Series, pl.Series, lambda texts: pl.LazyFrame({"body": texts})])
def test_strings_in_any_container(make):
    table = read_table(make(TEXTS))
    assert (table.texts, table.times, table.keys) == (TEXTS, None, None)


def test_obvious_columns():
    sentence = ["what did you think of it"]
    frame = pd.DataFrame({"Q7": sentence, "comments": [3], "candidate": ["x"], "createdAt": ["2021"], "user": [None]})
    table = read_table(frame)
    assert (table.text, table.time, table.key) == ("Q7", "createdAt", None)
    with pytest.raises(ValueError, match="text could be in any of 'Q7', 'Q8'"):
        read_table(frame.assign(Q8=sentence))
    with pytest.raises(ValueError, match=r"'createdAt', 'date'.*time=False"):
        read_table(frame.assign(date=["2020"]))
    with pytest.raises(ValueError, match="The columns are 'a', 'b'"):
        read_table({"a": ["x"], "b": ["y"]})


def test_named_columns():
    table = read_table(FRAME.assign(hour="9:30"), text=["Author", "BODY"], time=["date", "hour"], key=False)
    assert (table.texts[1:3], table.times[0], table.keys) == (["b\nNA", "a"], "01/02/2021 9:30", None)
    with pytest.raises(ValueError, match=r"key='who', but no column.*'author'"):
        read_table(FRAME, key="who")
    with pytest.raises(FileNotFoundError, match=r"write \[text\]"):
        read_table("Oil prices rose.")
