import csv
import gzip
import io
import unicodedata
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.data import files
from helpers.data.files import InputError
from helpers.data.tables import parse, read_table

WANTED = {"article": ["news_id"], "title": []}
ROWS = [
    ["007", "Café serves crème brûlée, à la française"],
    ["12", '"Silent" comedy; a première'],
    ["13", "NA"],
]


def as_text(rows=ROWS, header=("news_id", "title"), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows([header, *rows])
    return text.getvalue()


def read(tmp_path, content, name="news.csv"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(tmp_path / name, WANTED)


SAVED = {
    "clean": as_text(),
    "semicolons": as_text(delimiter=";"),
    "tabs": as_text(delimiter="\t"),
    "windows line ends": as_text(lineterminator="\r\n"),
    "old mac line ends": as_text(lineterminator="\r"),
    "no last line end": as_text().rstrip(),
    "all quoted": as_text(quoting=csv.QUOTE_ALL),
    "byte-order mark": as_text().encode("utf-8-sig"),
    "utf-16": as_text(delimiter="\t").encode("utf-16"),
    "windows-1252": as_text().encode("cp1252"),
    "decomposed accents": unicodedata.normalize("NFD", as_text()),
    "header case and spaces": as_text(header=(" News ID", "TITLE ")),
    "spaces around cells": as_text([[f" {a} ", f" {b} "] for a, b in ROWS]),
    "columns swapped": as_text([row[::-1] for row in ROWS], ("title", "news_id")),
    "a pandas index": as_text([[0, *row] for row in ROWS], ("", "news_id", "title")),
    "rows end in a separator": as_text([[*row, ""] for row in ROWS]),
    "empty rows": as_text([[], ROWS[0], ["", ""], ROWS[1], ["  "], ROWS[2], [], []]),
    "a title above": "Articles, by title\n\n" + as_text(),
    "excel's sep line": "sep=;\n" + as_text(delimiter=";"),
}


@pytest.mark.parametrize("way", SAVED)
def test_as_people_save_it(tmp_path, way):
    table = read(tmp_path, SAVED[way])
    assert table.columns.tolist() == ["article", "title"]
    assert table.to_numpy().tolist() == ROWS


@pytest.mark.parametrize("plain_rows", [0, 500])
@pytest.mark.parametrize(
    "title",
    ["Bageren på øen sælger rugbrød", "Eleição em São Paulo", "Chef’s “stew” costs €5", "Größe"],
)
def test_windows_1252(tmp_path, title, plain_rows):
    content = as_text([["1", title]] + [["2", "Plain words"]] * plain_rows).encode("cp1252")
    assert read(tmp_path, content).title.iloc[0] == title


@pytest.mark.parametrize(
    ("encoding", "title"),
    [("cp1251", "Городской совет утвердил бюджет"), ("gb18030", "市议会今天通过了新的住房计划")],
)
def test_other_scripts_need_unicode(tmp_path, encoding, title):
    assert read(tmp_path, as_text([["1", title]])).title.iloc[0] == title
    with pytest.raises(InputError, match="news.csv is not UTF-8.*Save it as UTF-8"):
        read(tmp_path, as_text([["1", title]]).encode(encoding))


@pytest.mark.parametrize("name", ["a.csv.gz", "a.zip", "a.parquet", "a.xlsx", "a.CSV"])
def test_containers(tmp_path, name):
    path, frame = tmp_path / name, pd.DataFrame(ROWS, columns=["news_id", "title"])
    if name.endswith("parquet"):
        frame.set_index("news_id").to_parquet(path)
    elif name.endswith("xlsx"):
        frame.to_excel(path, index=False, startrow=2)
    else:
        frame.to_csv(path, index=False)
    assert read_table(path, WANTED).to_numpy().tolist() == ROWS


def test_parquet_keeps_long_ids_beside_a_gap(tmp_path):
    ids = pd.array([2**60 + 1, None], "int64[pyarrow]")
    pd.DataFrame({"news_id": ids, "title": ["a", "b"]}).to_parquet(tmp_path / "a.parquet")
    assert read_table(tmp_path / "a.parquet", WANTED).article.tolist() == [str(2**60 + 1), ""]


def test_rows_know_their_line(tmp_path):
    table = read(tmp_path, 'Title\nnews_id,title\n1,"two\nlines"\n\n2,b\n')
    assert table.title.to_dict() == {3: "two\nlines", 6: "b"}
    assert read(tmp_path, "news_id,title\n1,a\n\n2,b\n").index.tolist() == [2, 4]


@given(st.lists(st.text('ab,;" \né', min_size=1).map(str.strip), min_size=1, max_size=6))
def test_whatever_the_csv_module_writes_comes_back(titles):
    rows = [[str(i), title] for i, title in enumerate(titles)]
    table = parse(as_text(rows[1:], rows[0]).encode(), "a.csv", ["id", "title"], ",")
    assert table.to_numpy().tolist() == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("news_id,title\n1,a\n2,b,c\n", "line 3: 3 cells where 2 belong. Mend"),
        ('news_id,title\n1,"a\nb"\n\n2\n', "line 5: 1 cells where 2 belong"),
        ('news_id,title\n1,a\n2,"never closed\n3,c\n', "line 3: .*Close each quoted cell"),
        ('news_id,title\n1,"Open\n2,b\n3,"Again\n', "line 2: .*Close each quoted cell"),
        ("Export\nid,title\n1,a\n", "line 2: no 'article' column.*Call it one of: news_id"),
        ("1,a\n2,b\n", "line 1: no 'article' column"),
        ("", "line 1: no 'article' column"),
        ("news_id,article,title\n1,2,a\n", "line 1: more than one column could be 'article'"),
    ],
)
def test_errors_name_file_line_and_cure(tmp_path, content, message):
    with pytest.raises(InputError, match=f"news.csv, {message}"):
        read(tmp_path, content)


@pytest.mark.parametrize("name", ["a.csv.gz", "a.zip", "a.parquet", "a.xlsx"])
def test_a_file_that_is_not_what_it_is_called(tmp_path, name):
    with pytest.raises(InputError, match=f"{name}.* again"):
        read(tmp_path, as_text(), name)


def test_a_gzip_cut_short(tmp_path):
    with pytest.raises(InputError, match="Cannot read .*a.csv.gz"):
        read(tmp_path, gzip.compress(as_text().encode())[:-12], "a.csv.gz")


def test_a_second_table_is_not_passed_over(tmp_path):
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet()):
        sheet.append(["news_id", "title"])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="2 sheets"):
        read_table(tmp_path / "a.xlsx", WANTED)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name in ("a.csv", "b.csv", "__MACOSX/._a.csv"):
            archive.writestr(name, as_text())
    with pytest.raises(InputError, match="holds 2 files"):
        read_table(tmp_path / "a.zip", WANTED)


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.zip", "a.xlsx"])
def test_the_size_limit_counts_unpacked_bytes(tmp_path, monkeypatch, name):
    frame = pd.DataFrame({"news_id": range(50), "title": [f"{i:01000}" for i in range(50)]})
    save = frame.to_excel if name.endswith("xlsx") else frame.to_csv
    save(tmp_path / name, index=False)
    monkeypatch.setattr(files, "MAX_BYTES", 20_000)
    with pytest.raises(InputError, match="limit of 20,000 bytes"):
        read_table(tmp_path / name, WANTED)
