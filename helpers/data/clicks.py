"""Click logs in Huang's, Tianchi's or Globo's layout, read into one shape. Nothing is cleaned."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from helpers.data import cells
from helpers.data.files import InputError
from helpers.data.pickles import read_pickled_matrix
from helpers.data.sources import locate
from helpers.data.tables import SUFFIXES, one_row_each, plain, read_table

USER = {"user": ["user_id", "reader", "reader_id"]}
ARTICLE = {"article": ["news_id", "article_id", "click_article_id", "item_id"]}
TIME = {"time": ["click_time", "click_timestamp", "timestamp"]}
CONTEXT = {
    "device": ["click_deviceGroup"],
    "os": ["client_os", "click_os"],
    "country": ["click_country"],
    "district": ["click_region"],
    "source": ["click_referrer_type"],
    "context": ["click_environment"],
}
DETAILS = {
    "category": ["category_id"],
    "created": ["create_time", "created_at_ts", "published"],
    "words": ["word_num", "words_count"],
    "title": ["headline"],
    "section": [],
}
FILES = {  # matched against a file's name, without its endings, case or punctuation
    "clicks": r".*click(s|log|history).*",
    "articles": r"news|articles(metadata)?",
    "embeddings": r"(news|articles?)emb(eddings?)?",
    "to_predict": r"userpredict",
}


@dataclass(frozen=True)
class ClickLog:
    """Readers and articles are numbered from 0 in the order of their ids. Times are epoch ms."""

    name: str
    clicks: pd.DataFrame  # user, article, time, file, and the CONTEXT columns that the data has
    articles: pd.DataFrame  # row i is article i; the DETAILS columns that the data has
    embeddings: np.ndarray | None  # [articles, d], NaN rows where unknown
    user_ids: pd.Index  # number -> id in the files
    article_ids: pd.Index
    to_predict: np.ndarray | None = None  # the readers in `user_predict`
    incomplete: pd.DataFrame = field(default_factory=pd.DataFrame)  # no reader, article or time


def read_click_log(dataset: str | Path = "sample") -> ClickLog:
    """Read every click file of `dataset`, with its article table and embeddings if it has them."""
    folder = locate(dataset, "clicks")
    files = _find_files(folder)
    clicks = pd.concat([_read_clicks(path) for path in files["clicks"]]).reset_index()
    complete = (clicks.user != "") & (clicks.article != "") & clicks.time.notna()
    clicks, incomplete = clicks[complete].reset_index(drop=True), clicks[~complete]
    if clicks.empty:
        raise InputError(f"{files['clicks'][0]} has no row with a reader, an article and a time.")
    articles = _read_articles(files["articles"][0]) if files["articles"] else pd.DataFrame()
    embedded, vectors = pd.Index([], dtype="str"), None
    if files["embeddings"]:
        embedded, vectors = _read_embeddings(files["embeddings"][0])
    wanted = [read_user_ids(path) for path in files["to_predict"]]

    user_ids, clicks["user"] = _number(clicks.user, *wanted)
    article_ids, clicks["article"] = _number(clicks.article, articles.index, embedded)
    for name in clicks.columns.intersection(list(CONTEXT)):
        clicks[name] = cells.codes(clicks[name])
    embeddings = None
    if vectors is not None:
        embeddings = np.full((len(article_ids), vectors.shape[1]), np.nan, np.float32)
        embeddings[article_ids.get_indexer(embedded)] = vectors
    pa.default_memory_pool().release_unused()  # or Arrow keeps the room that the text took
    return ClickLog(
        name="simulated newsroom" if dataset == "sample" else folder.resolve().name,
        clicks=clicks.drop(columns="line").astype({"time": "int64", "file": "category"}),
        articles=articles.reindex(article_ids).reset_index(drop=True),
        embeddings=embeddings,
        user_ids=user_ids,
        article_ids=article_ids,
        to_predict=user_ids.get_indexer(wanted[0]) if wanted else None,
        incomplete=incomplete.reset_index(drop=True),
    )


def read_user_ids(path: str | Path) -> pd.Index:
    """The distinct values of a table's `user_id` column, in file order."""
    return pd.Index(cells.ids(cells.filled(read_table(path, USER).user)).unique())


def _find_files(folder: Path) -> dict[str, list[Path]]:
    paths = [*folder.glob("*"), *folder.glob("[Cc]licks/**/*")]
    paths = [p for p in paths if p.suffix.lower() in (*SUFFIXES, ".pickle")]
    paths = [p for p in paths if not p.name.startswith((".", "~$"))]  # hidden and lock files
    stems = {path: plain(re.sub(r"(\.[A-Za-z]+){1,2}$", "", path.name)) for path in sorted(paths)}
    files = {
        k: [p for p in stems if re.fullmatch(pattern, stems[p])] for k, pattern in FILES.items()
    }
    if any(stems[path].startswith("clickshour") for path in files["clicks"]):
        # Globo ships its hours a second time as clicks.zip, and one of them as clicks_sample.csv.
        files["clicks"] = [p for p in files["clicks"] if stems[p] not in ("clicks", "clickssample")]
    if not files["clicks"]:
        raise InputError(
            f"No click file in {folder}. Name it clicks.csv, click_history.csv or X_click_log.csv."
        )
    for kind, found in files.items():
        seen: dict[object, Path] = {}
        for path in found:
            first = seen.setdefault((path.parent, stems[path]) if kind == "clicks" else kind, path)
            if first != path:
                raise InputError(f"{first} and {path} look like the same table. Move one away.")
    return files


def _read_clicks(path: Path) -> pd.DataFrame:
    table = read_table(path, USER | ARTICLE | TIME, CONTEXT)
    user, article, time = cells.ids(table.user), cells.ids(table.article), cells.times(table.time)
    return table.assign(user=user, article=article, time=time, file=path.name)


def _read_articles(path: Path) -> pd.DataFrame:
    table = read_table(path, ARTICLE, DETAILS)
    table = one_row_each(table.assign(article=cells.ids(table.article)), "article")
    convert = {"category": cells.codes, "created": cells.times, "words": cells.counts}
    converted = {name: read(table[name]) for name, read in convert.items() if name in table}
    return table.assign(**converted).set_index("article")


def _read_embeddings(path: Path) -> tuple[pd.Index, np.ndarray]:
    if path.suffix.lower() == ".pickle":  # Globo: row i belongs to article i
        matrix = read_pickled_matrix(path)
        return pd.RangeIndex(len(matrix)).astype("str"), matrix
    table = read_table(path, ARTICLE, others=True)
    names = [name for name in table.columns if re.search(r"\d$", name) and "Unnamed" not in name]
    if not names or len(set(names)) < len(names):
        raise InputError(f"{path}: name the vector's columns emb_0, emb_1 and so on, once each.")
    names.sort(key=lambda name: int(re.findall(r"\d+", name)[-1]))
    table = one_row_each(table.assign(article=cells.ids(table.article)), "article")
    return pd.Index(table.article), cells.vectors(table[names])


def _number(column: pd.Series, *more: pd.Index) -> tuple[pd.Index, np.ndarray]:
    """All ids, shorter ones first so that '9' precedes '10', and `column` as positions in them."""
    positions, distinct = pd.factorize(column)
    ids = distinct.append([index.astype("str") for index in more]).unique().sort_values()
    ids = ids[np.argsort(ids.str.len(), kind="stable")].rename(None)
    return ids, ids.get_indexer(distinct)[positions]
