"""A table of clicks and a table of articles, checked against each other. No row just vanishes."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from helpers.clicklog.timeline import HOUR, Tally
from helpers.data import cells
from helpers.data.clicks import ARTICLE, DETAILS, TIME
from helpers.data.files import InputError
from helpers.data.tables import Columns, one_row_each, plain, read_frame, read_table
from helpers.settings import unknown

type Source = str | Path | pd.DataFrame
DAY = 24 * HOUR
CLICKS = {
    "reader": ["reader_id", "user", "user_id"],
    "article": ARTICLE["article"],
    "time": [*TIME["time"], "clicked_at"],
}
FLAG = {"clicked": ["is_click", "label"]}  # some exports also list what was shown and passed over
ARTICLES = {"article": [*ARTICLE["article"], "id"], "title": DETAILS["title"]}
OPTIONAL = {
    "abstract": ["summary", "subtitle"],
    "category": DETAILS["category"],
    "subcategory": ["section"],
    "published": ["published_at", "published_time", "created", "create_time", "created_at_ts"],
}
STRANGE = "its article is not among those with a title"


class DataWarning(UserWarning):
    """The work went on, but not with everything that was given or asked for."""


@dataclass(frozen=True, repr=False)
class Tables:
    """What `read` returns. Ids are text, and times are UTC. The arrays below hold epoch ms."""

    clicks: pd.DataFrame  # reader, article, time; oldest first, and each pair once
    articles: pd.DataFrame  # by id: title, the OPTIONAL columns, and any others as text
    left_out: pd.DataFrame = field(default_factory=pd.DataFrame)  # file, line, why, reader, article
    columns: Columns = field(default_factory=dict)  # the user's names, kept for later files

    @cached_property
    def time(self) -> np.ndarray:
        return self.clicks.time.dt.as_unit("ms").astype("int64").to_numpy()

    @cached_property
    def article(self) -> np.ndarray:
        """[clicks]: a row of `articles`."""
        return self.articles.index.get_indexer(self.clicks.article)

    @cached_property
    def by_reader(self) -> Tally:
        return Tally(self.clicks.reader.array)

    @cached_property
    def by_article(self) -> Tally:
        return Tally(self.article)

    @cached_property
    def kinds(self) -> dict[str, tuple[np.ndarray, Tally]]:
        """For category and subcategory: each article's as a number, and their clicks."""
        codes = {name: self.articles[name].factorize()[0] for name in ("category", "subcategory")}
        return {name: (kinds, Tally(kinds[self.article])) for name, kinds in codes.items()}

    @cached_property
    def debut(self) -> np.ndarray:
        """[articles]: its publication, or just after its first click if sooner; else infinity."""
        debut = milliseconds(self.articles.published).fillna(np.inf).to_numpy(copy=True)
        np.minimum.at(debut, self.article, self.time + 1.0)
        return debut

    @cached_property
    def age(self) -> np.ndarray:
        """[clicks]: the article's at that moment; -1 for the click that made it known."""
        return self.time - self.debut[self.article]

    @property
    def end(self) -> int:
        """The moment after the last click."""
        return int(self.time[-1]) + 1

    def __repr__(self) -> str:
        first, last = self.clicks.time.iloc[[0, -1]].dt.strftime("%Y-%m-%d %H:%M")
        filled = (self.articles[list(OPTIONAL)].astype("str").fillna("") != "").sum()
        lines = [
            f"{len(self.clicks):,} clicks by {len(self.by_reader.distinct):,} readers, "
            f"from {first} to {last} UTC",
            f"{len(self.articles):,} articles with a title; "
            + ", ".join(f"{name}: {count:,}" for name, count in filled.items()),
        ]
        if idle := np.isinf(self.debut).sum():
            lines.append(f"{idle:,} articles have no date and no click, so they are never current")
        if later := (np.isfinite(self.debut) & (self.debut > self.end)).sum():
            lines.append(f"{later:,} articles are published after the last click")
        return "\n".join([*lines, _summary(self.left_out)])


def read(
    clicks: Source,
    articles: Source,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    warn: bool = True,
) -> Tables:
    """Read two files or DataFrames. `columns` gives your names for ours: {"reader": "visitor"}.

    Rows that cannot be used go to `left_out`, with their line and the cause, and with a warning.
    """
    names = {k: [v] if isinstance(v, str) else list(v) for k, v in (columns or {}).items()}
    for name in names:
        if name not in (ours := CLICKS | FLAG | ARTICLES | OPTIONAL):
            raise unknown("column", name, ours)
        for other in names.keys() - {name}:
            together = any({name, other} <= {*t} for t in (CLICKS | FLAG, ARTICLES | OPTIONAL))
            if together and (both := {*names[name]} & {*names[other]}):
                raise InputError(f"columns gives '{min(both)}' for both {name} and {other}.")
    log, news = _text(clicks, "clicks", names), _text(articles, "articles", names)
    for ours_name, theirs in names.items():
        header = [*log.attrs["header"] * (ours_name in CLICKS | FLAG)]
        header += news.attrs["header"] * (ours_name in ARTICLES | OPTIONAL)
        if not {*map(plain, theirs)} & {*map(plain, header)}:
            raise unknown(f"{ours_name} column", " or ".join(theirs), header)
    catalogue, untitled = _articles(news)
    kept, unused = _clicks(log, catalogue.index)
    left_out = pd.concat([unused, untitled], ignore_index=True)
    if kept.empty:
        problem = f"{log.attrs['file']} has no click that can be used."
        if len(catalogue) and (unused.why == STRANGE).any():
            ids = list(log.article[:3]), list(catalogue.index[:3])
            problem += f" Its article ids begin {ids[0]}, and the articles' own begin {ids[1]}."
        cause = _summary(left_out, "") if len(log) and len(news) else "A table has no rows."
        raise InputError(f"{problem} {cause}")
    return _announce(Tables(kept, catalogue, left_out, names), warn)


def extended(
    old: Tables, clicks: Source | None, articles: Source | None, warn: bool
) -> tuple[Tables, np.ndarray]:
    """`old` with more rows, and which of its articles were given.

    For a known article, each filled cell replaces the earlier one.
    """
    log, catalogue, news = old.clicks, old.articles, pd.DataFrame()
    left_out: list[pd.DataFrame] = []
    if articles is not None:
        news, untitled = _articles(_text(articles, "articles", old.columns))
        order = catalogue.index.append(news.index).unique()
        names = catalogue.columns.append(news.columns).unique()
        catalogue = news.mask(news.eq("")).combine_first(catalogue).loc[order, names]
        catalogue = catalogue.fillna(dict.fromkeys(names.drop("published"), ""))
        left_out.append(untitled)
    if clicks is not None:
        log, unused = _clicks(_text(clicks, "clicks", old.columns), catalogue.index, log)
        left_out.insert(0, unused)
    unused = pd.concat(left_out or [pd.DataFrame()], ignore_index=True)
    tables = _announce(Tables(log, catalogue, unused, old.columns), warn, depth=4)
    return tables, catalogue.index.isin(news.index)


def column_names(text: str) -> dict[str, list[str]]:
    """`columns` from one line, such as a lesson's parameter: "reader: visitor, time: seen at"."""
    names: dict[str, list[str]] = {}
    for pair in filter(str.strip, text.split(",")):
        ours, _, theirs = map(str.strip, pair.partition(":"))
        if not theirs:
            raise InputError(f'Write columns as "reader: visitor, time: seen at", not "{text}".')
        names.setdefault(ours, []).append(theirs)
    return names


def milliseconds(times: pd.Series) -> pd.Series:
    """Dates as epoch ms, NaN where there is none."""
    return (times - moments(0)) / pd.Timedelta(1, "ms")


def moments(ms: float | pd.Series) -> pd.Timestamp | pd.Series:
    """Epoch ms as dates."""
    if isinstance(ms, pd.Series):
        return pd.to_datetime(ms.astype("Int64"), unit="ms", utc=True).dt.as_unit("ms")
    return pd.Timestamp(int(ms), unit="ms", tz="UTC")


def _text(source: Source, kind: str, names: Columns) -> pd.DataFrame:
    wanted = (CLICKS, FLAG, False) if kind == "clicks" else (ARTICLES, OPTIONAL, True)
    if isinstance(source, pd.DataFrame):
        return read_frame(source, f"the {kind} DataFrame", *wanted, names)
    if not isinstance(source, str | Path) or not source:
        raise InputError(f"{kind} must be a file or a DataFrame, not {repr(source)[:40]}.")
    return read_table(source, *wanted, names)


def _articles(text: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """(the articles by id, the rows left out)."""
    if text.columns.has_duplicates:
        twice = text.columns[text.columns.duplicated()][0]
        raise InputError(f"{text.attrs['file']} has two columns called '{twice}'. Rename one.")
    text = text.assign(article=cells.ids(text.article))
    text = text.assign(**{name: "" for name in OPTIONAL if name not in text})
    faults = {
        "no article id": text.article == "",
        "no title": text.title == "",
        "a copy of an earlier row": text.duplicated(),
    }
    kept, left_out = _sift(text, faults)
    kept = one_row_each(kept, "article")
    kept = kept.assign(published=moments(cells.times(kept.published))).set_index("article")
    kept.attrs = {}
    return kept[list(dict.fromkeys(["title", *OPTIONAL, *kept.columns]))], left_out


def _clicks(
    text: pd.DataFrame, known: pd.Index, earlier: pd.DataFrame | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """(`earlier` and the usable clicks in time order, the rows left out)."""
    log = text.assign(
        reader=cells.ids(text.reader), article=cells.ids(text.article), time=cells.times(text.time)
    )
    flag = log.get("clicked", pd.Series("1", log.index)).str.lower()
    faults = {
        "no reader, article or time": (log.reader == "") | (log.article == "") | log.time.isna(),
        "marked as not clicked": flag.isin(["0", "0.0", "false", "no"]),
        STRANGE: known.get_indexer(log.article) < 0,
        "dated in the future": log.time > milliseconds(pd.Timestamp.now("UTC")) + DAY,
    }
    log, unusable = _sift(log, faults)
    # A few clicks with a wrong clock would move "now" to a day when all the news is stale.
    first, last = log.time.quantile([0.001, 0.999], interpolation="higher")
    stray = log.time > last + max(DAY, (last - first) / 20)
    log, late = _sift(log, {"long after the rest of the log": stray})
    log = log[list(CLICKS)].assign(time=moments(log.time)).sort_values("time", kind="stable")
    both = pd.concat([earlier, log])
    again = both.duplicated(["reader", "article"]).to_numpy()
    log.attrs = text.attrs
    repeats = _sift(log, {"a repeat of this reader's click": again[len(both) - len(log) :]})[1]
    both = both[~again].sort_values("time", kind="stable", ignore_index=True)
    both.attrs = {}
    return both, pd.concat([unusable, late, repeats]).sort_values("line")


def _sift(
    table: pd.DataFrame, faults: Mapping[str, pd.Series | np.ndarray]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """(the rows without a fault, the others with the first of theirs)."""
    which = np.select(list(faults.values()), range(len(faults)), -1)
    bad = table[which >= 0].reindex(columns=["reader", "article"], fill_value="")
    why = np.array(list(faults))[which[which >= 0]]
    left_out = pd.DataFrame({"file": str(table.attrs["file"]), "line": bad.index, "why": why})
    return table[which < 0], left_out.join(bad.reset_index(drop=True))


def _summary(left_out: pd.DataFrame, where: str = ", all listed in `left_out`") -> str:
    if left_out.empty:
        return "No row was left out."
    lines = [
        f"  {len(rows):,} of {Path(file).name}, first at line {rows.line.min()}: {why}"
        for (file, why), rows in left_out.groupby(["file", "why"], sort=False)
    ]
    return "\n".join([f"Rows left out{where}:", *lines])


def _announce(tables: Tables, warn: bool, depth: int = 3) -> Tables:
    if warn and len(tables.left_out):
        warnings.warn(_summary(tables.left_out), DataWarning, stacklevel=depth)
    return tables
