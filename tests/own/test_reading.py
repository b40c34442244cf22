import csv

import pandas as pd
import pytest

from helpers import own
from helpers.data.files import InputError
from helpers.own.tables import column_names

TIMES = pd.to_datetime(["2024-03-30 09:00", "2024-03-31 14:05", "2024-03-31 14:06"], utc=True)
CLICKS = pd.DataFrame({"user_id": ["007", "7", "NA"], "news_id": ["01", "1", "01"], "time": TIMES})
ARTICLES = pd.DataFrame({
    "news_id": ["01", "1"],
    "title": ['"Crème" brûlée, à la française; a première', "null"],
    "category": ["food", ""],
    "published": [TIMES[0], pd.NaT],
    "url": ["/a", "/b"],
})  # fmt: skip


def assert_is_the_site(tables):
    assert tables.clicks.to_numpy().tolist() == CLICKS.to_numpy().tolist()
    found = tables.articles.reset_index().set_axis(["news_id", *tables.articles], axis=1)
    assert found[list(ARTICLES)].astype(object).equals(ARTICLES.astype(object))
    assert tables.left_out.empty and "No row was left out" in repr(tables)


def dated(frame, write):
    name = "time" if "time" in frame else "published"
    return frame.assign(**{name: write(frame[name])})


def epoch(unit):
    start, step = pd.Timestamp(0, tz="UTC"), pd.Timedelta(1, unit)
    return lambda frame: dated(frame, lambda times: (times - start) / step)


def text(frame, **options):
    return frame.to_csv(index=False, **{"lineterminator": "\n"} | options)


SAVED = {
    "commas": text,
    "semicolons": lambda frame: text(frame, sep=";"),
    "tabs": lambda frame: text(frame, sep="\t"),
    "all quoted": lambda frame: text(frame, quoting=csv.QUOTE_ALL),
    "a byte-order mark": lambda frame: text(frame).encode("utf-8-sig"),
    "windows": lambda frame: text(frame, lineterminator="\r\n").encode("cp1252"),
    "utf-16": lambda frame: text(frame, sep="\t").encode("utf-16"),
    "header case and spaces": lambda f: text(f.rename(columns=lambda n: SHOUTED.get(n, n))),
    "empty rows": lambda frame: text(frame).replace("\n", "\n\n,,\n"),
    "a title above": lambda frame: "Export, by time\n\n" + text(frame),
    "seconds": lambda frame: text(epoch("s")(frame)),
    "milliseconds": lambda frame: text(epoch("ms")(frame)),
    "day first": lambda frame: text(frame, date_format="%d.%m.%Y %H:%M"),
    "another zone": lambda frame: text(dated(frame, lambda t: t.dt.tz_convert("Asia/Tokyo"))),
}
SHOUTED = {"user_id": " User ID", "news_id": "NEWS ID ", "time": "Time", "title": "Title"}


@pytest.mark.parametrize("way", SAVED)
def test_files_as_people_save_them(tmp_path, way):
    paths = [tmp_path / "é 1.csv", tmp_path / "é 2.csv"]
    for path, content in zip(paths, map(SAVED[way], [CLICKS, ARTICLES])):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    assert_is_the_site(own.read(*paths))


@pytest.mark.parametrize("ending", [".csv.gz", ".zip", ".parquet", ".xlsx"])
def test_containers(tmp_path, ending):
    paths = [str(tmp_path / f"{name}{ending}") for name in "ab"]
    for path, frame in zip(paths, [CLICKS, ARTICLES]):
        write = {".parquet": "to_parquet", ".xlsx": "to_excel"}.get(ending, "to_csv")
        getattr(dated(frame, lambda t: t.dt.tz_localize(None)), write)(path, index=False)
    assert_is_the_site(own.read(*paths))


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame,
        lambda frame: frame.set_index("news_id"),
        lambda frame: frame.set_index("news_id", drop=False),
        lambda frame: frame.set_axis([5] * len(frame)),
        lambda frame: frame.astype({"news_id": "category"}).replace("", None),
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        lambda frame: frame.astype(object),
        epoch("s"),
    ],
)
def test_dataframes_read_like_files_and_stay_as_they_were(change):
    given = [change(CLICKS), change(ARTICLES.copy())]  # in pandas 3.0, converting overwrites NaT
    assert_is_the_site(own.read(*given))
    assert given[0].equals(change(CLICKS)) and not given[0].attrs


def test_other_columns_may_hold_anything():
    tables = own.read(CLICKS, ARTICLES.assign(tags=[["a", "b"], None], paid=[True, False]))
    assert tables.articles.iloc[:, -2:].to_numpy().tolist() == [
        ["['a', 'b']", "True"],
        ["", "False"],
    ]


def test_numbers_are_ids_too():
    tables = own.read(CLICKS.assign(news_id=[1.0, 2.0, 1.0]), ARTICLES.assign(news_id=[1, 2]))
    assert tables.clicks.article.tolist() == ["1", "2", "1"]


@pytest.mark.parametrize("as_file", [False, True])
def test_your_own_names_win_over_the_usual_ones(tmp_path, as_file):
    clicks = CLICKS.set_axis(["Besucher", "story", "when"], axis=1).assign(user_id="x", id=1)
    articles = ARTICLES.rename(columns={"news_id": "key", "title": "Titel"}).assign(title="Dr")
    given = [clicks, articles]
    if as_file:
        given = [tmp_path / "a.csv", tmp_path / "b.csv"]
        given[0].write_text("Export\n" + text(clicks, sep=";"), encoding="utf-8")
        articles.to_csv(given[1], index=False)
    names = {"reader": "besucher", "article": ["story", "key"], "time": "when", "title": "Titel"}
    tables = own.read(*given, columns=names)
    assert_is_the_site(tables)
    assert tables.articles["title (other)"].tolist() == ["Dr", "Dr"]


def test_column_names_from_one_line():
    assert column_names("") == {}
    names = column_names("time: seen at, article: a,article:b")
    assert names == {"time": ["seen at"], "article": ["a", "b"]}
    with pytest.raises(InputError, match="Write columns as"):
        column_names("reader=visitor")


def test_every_row_is_used_or_listed(tmp_path):
    (tmp_path / "c.csv").write_text(
        "reader,article,time,clicked\n"
        "a,1,2024-03-31 10:00,1\n"  # a repeat, although it comes first in the file
        "a,1,2024-03-31 09:00,1\n"
        ",1,2024-03-31 09:00,1\n"
        "b,1,,1\n"
        "b,9,2024-03-31 09:00,1\n"
        "b,2,2024-03-31 09:00,1\n"
        "b,1,2024-03-31 09:00,0\n"
        "b,1,2124-03-31 09:00,1\n"
    )
    (tmp_path / "a.csv").write_text("id,title\n1,One\n2,\n,Three\n1,One\n")
    with pytest.warns(own.DataWarning, match="2 of c.csv, first at line 4: no reader") as caught:
        tables = own.read(tmp_path / "c.csv", tmp_path / "a.csv")
    assert caught[0].filename == __file__
    assert tables.clicks.time.dt.hour.tolist() == [9] and tables.articles.index.tolist() == ["1"]
    assert tables.left_out[["line", "why"]].to_numpy().tolist() == [
        [2, "a repeat of this reader's click"],
        [4, "no reader, article or time"],
        [5, "no reader, article or time"],
        [6, "its article is not among those with a title"],
        [7, "its article is not among those with a title"],
        [8, "marked as not clicked"],
        [9, "dated in the future"],
        [3, "no title"],
        [4, "no article id"],
        [5, "a copy of an earlier row"],
    ]


def test_a_stray_time_does_not_move_the_present(site):
    clicks, articles = site()
    stray = clicks.tail(1).assign(reader="x", time=clicks.time.max() + pd.Timedelta(days=30))
    tables = own.read(pd.concat([stray, clicks]), articles, warn=False)
    assert tables.left_out[["line", "reader"]].to_numpy().tolist() == [[1, "x"]]
    assert tables.clicks.time.max() == clicks.time.max()


@pytest.mark.parametrize(
    ("clicks", "articles", "columns", "message"),
    [
        (CLICKS.drop(columns="time"), ARTICLES, {}, r"no 'time' .*user_id, news_id.*columns=\{"),
        (CLICKS.assign(reader=1), ARTICLES, {}, "could be 'reader': user_id and reader"),
        (CLICKS, ARTICLES, {"raeder": "x"}, "Did you mean 'reader'"),
        (CLICKS, ARTICLES, {"user_id": "reader"}, "Unknown column 'user_id'"),
        (CLICKS, ARTICLES, {"abstract": "urll"}, "abstract column 'urll'. Did you mean 'url'"),
        (CLICKS, ARTICLES, {"abstract": "url", "category": "url"}, "'url' for both"),
        (CLICKS.assign(time="01/02/2024"), ARTICLES, {}, "DataFrame, line 1: .*day/month"),
        (CLICKS, ARTICLES.assign(news_id="1"), {}, "line 2: article '1' has two different rows"),
        (CLICKS.assign(news_id="001"), ARTICLES, {}, r"ids begin \['001'.* begin \['01', '1'\]"),
        (CLICKS[:0], ARTICLES, {}, "no click that can be used. A table has no rows"),
        (CLICKS, ARTICLES[:0], {}, "A table has no rows"),
        (CLICKS.assign(user_id=None), ARTICLES, {}, "3 of the clicks DataFrame.*no reader"),
        ([], ARTICLES, {}, "clicks must be a file or a DataFrame"),
        ("nowhere.csv", ARTICLES, {}, "Cannot read nowhere.csv"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_errors_name_the_cause(clicks, articles, columns, message):
    with pytest.raises(InputError, match=message):
        own.read(clicks, articles, columns)
