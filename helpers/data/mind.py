"""Impression logs in MIND's format, from folders or zips, labelled or not."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from helpers.data import cells
from helpers.data.files import InputError, atomic, bad_line, members, read_bytes
from helpers.data.ragged import Ragged
from helpers.data.sources import locate
from helpers.data.tables import one_row_each, parse

NEWS = [
    "id",
    "category",
    "subcategory",
    "title",
    "abstract",
    "url",
    "title_entities",
    "abstract_entities",
]
BEHAVIORS = ["id", "user", "time", "history", "candidates"]
MIND_TIME = "%m/%d/%Y %I:%M:%S %p"
BLOCK = 50_000  # impressions split into ids at a time, which bounds the memory


@dataclass(frozen=True)
class Impressions:
    """One split. Articles are row numbers of `news`."""

    name: str
    news: pd.DataFrame  # NEWS up to `abstract`, and `title_entities`: (Wikidata id, words) pairs
    rows: pd.DataFrame  # an impression a row: id, user, time, history (a list of `histories`)
    histories: Ragged  # each distinct history once, oldest click first
    candidates: Ragged  # what each impression showed
    labels: np.ndarray | None  # beside `candidates.values`: was it clicked?
    entity_vectors: pd.DataFrame | None = None  # indexed by Wikidata id

    def __len__(self) -> int:
        return len(self.rows)

    def history(self, i: int) -> np.ndarray:
        """What the reader of impression `i` had clicked before."""
        return self.histories[self.rows.history.iloc[i]]

    def take(self, rows: np.ndarray) -> "Impressions":
        """The impressions at these positions."""
        labels = None if self.labels is None else self.labels[self.candidates.positions(rows)]
        table = self.rows.iloc[rows].reset_index(drop=True)
        return replace(self, rows=table, candidates=self.candidates.take(rows), labels=labels)

    def sample(self, size: int, seed: int = 0) -> "Impressions":
        """At most `size` impressions, drawn at random and kept in order."""
        return self.take(np.sort(np.random.default_rng(seed).permutation(len(self))[:size]))

    def split_last_day(self) -> tuple["Impressions", "Impressions"]:
        """(earlier, last 24 hours). A log shorter than two days gives up its last fifth instead."""
        time, day = self.rows.time, pd.Timedelta(hours=24)
        cut = time.max() - day if time.max() - time.min() >= 2 * day else time.quantile(0.8)
        return self.take(np.flatnonzero(time <= cut)), self.take(np.flatnonzero(time > cut))

    def clicked(self) -> np.ndarray:
        """The labels, for work that cannot do without them."""
        if self.labels is None:
            raise InputError(
                f"{self.name} has no labels, so it can be ranked but not trained on or scored."
            )
        return self.labels


def read_mind(dataset: str | Path = "sample") -> tuple[Impressions, Impressions]:
    """The `train` and `dev` splits of a data set."""
    folder = locate(dataset, "impressions")
    name = "simulated newsroom" if dataset == "sample" else folder.resolve().name
    train, dev = _find_split(folder, "train"), _find_split(folder, "dev|valid|validation")
    return read_split(train, name), read_split(dev, name)


def read_split(path: str | Path, name: str | None = None) -> Impressions:
    """One folder or zip that holds behaviors.tsv and news.tsv."""
    path = Path(path).expanduser()
    news = read_news(*_open(path, "news.tsv"))
    table = _parse(*_open(path, "behaviors.tsv"), BEHAVIORS)
    first = cells.filled(table.candidates).iloc[0].split()[0]
    labelled = first.endswith(("-0", "-1")) and not (news.id == first).any()
    candidates, labels = _article_lists(table.candidates, news.id, labelled)
    history, _ = pd.factorize(table.history)
    distinct = table.history.iloc[np.unique(history, return_index=True)[1]]
    histories = _article_lists(distinct, news.id, labelled=False)[0]
    rows = table[["id", "user"]].assign(
        id=cells.ids(cells.filled(table.id)), time=_times(table.time), history=history
    )
    del table, distinct
    pa.default_memory_pool().release_unused()  # or Arrow keeps MIND-large's gigabytes of text
    return Impressions(
        name=name or path.resolve().name,
        news=news,
        rows=rows.reset_index(drop=True),
        histories=histories,
        candidates=candidates,
        labels=labels if labelled else None,
        entity_vectors=_read_entity_vectors(path),
    )


def read_news(content: bytes, file: object) -> pd.DataFrame:
    """news.tsv. A quote mark is part of the text, and "NA" or "null" is a word like any other."""
    resaved = bool(re.search(rb'\t"\[(\{""|\]"\t)', content))  # by a program that quotes cells
    news = one_row_each(_parse(content, file, NEWS, quoted=resaved), "id")
    entities = []
    for line, text in news.title_entities.items():
        try:
            found = json.loads(text or "[]")
            entities.append([(e["WikidataId"], w) for e in found for w in e["SurfaceForms"]])
        except (ValueError, KeyError, TypeError) as error:
            raise bad_line(
                file, line, "the title entities are not MIND's JSON. Mend or empty them."
            ) from error
    news = news.assign(title_entities=entities).drop(columns=["url", "abstract_entities"])
    return news.reset_index(drop=True)


def write_prediction(split: Impressions, ranks: np.ndarray, path: Path) -> None:
    """MIND's submission format: `ID [r1,r2,...]`, each candidate's rank from 1."""
    text = pa.large_string()
    lists = pa.LargeListArray.from_arrays(split.candidates.offsets, pa.array(ranks).cast(text))
    joined = pc.binary_join(lists, pa.scalar(",", text)).to_pandas()
    with atomic(path) as scratch:
        scratch.write_bytes((split.rows.id + " [" + joined + "]\n").str.cat().encode())


def _find_split(folder: Path, part: str) -> Path:
    pattern = re.compile(rf"(.*[-_])?({part})(\.zip)?", re.IGNORECASE)
    found = [p for p in sorted(folder.iterdir()) if pattern.fullmatch(p.name) and p.name[0] != "."]
    found = [p for p in found if p.is_dir() or p.with_suffix("") not in found]  # unpacked wins
    if len(found) != 1:
        word = part.split("|")[0]
        raise InputError(
            f"{folder} must hold one '{word}' folder or zip ({word}, {word}.zip or "
            f"MINDsmall_{word}.zip). Found: {', '.join(p.name for p in found) or 'none'}."
        )
    return found[0]


def _find(split: Path, name: str) -> list[str]:
    if not (split.is_dir() or (split.is_file() and split.suffix.lower() == ".zip")):
        raise InputError(f"No folder or zip '{split}' (looking from {Path.cwd()}).")
    inside = (
        members(split)
        if split.is_file()
        else [p.relative_to(split).as_posix() for p in split.rglob("*")]
    )
    return [
        n for n in inside if PurePosixPath(n).name.lower() in (name, name + ".gz" * split.is_dir())
    ]


def _open(split: Path, name: str) -> tuple[bytes, Path]:
    found = _find(split, name)
    if len(found) != 1:
        raise InputError(
            f"{split} holds {len(found)} files called {name}. Give the folder or zip of one split, "
            "with its behaviors.tsv and news.tsv."
        )
    file = split / found[0]
    return (read_bytes(split, found[0]) if split.is_file() else read_bytes(file)), file


def _parse(content: bytes, file: object, names: list[str], quoted: bool = True) -> pd.DataFrame:
    table = parse(content, file, names, "\t", quoted=quoted)
    if table.empty:
        raise InputError(f"{file} is empty. Copy it again.")
    return table


def _times(column: pd.Series) -> pd.Series:
    moments = pd.to_datetime(column, format=MIND_TIME, errors="coerce")
    if moments.isna().any():
        milliseconds = cells.times(column)
        cells.refuse(column, milliseconds.isna(), "is empty. Fill it in.")
        moments = pd.to_datetime(milliseconds, unit="ms")
    return moments.dt.as_unit("ms")


def _article_lists(column: pd.Series, ids: pd.Series, labelled: bool) -> tuple[Ragged, np.ndarray]:
    """Cells like 'N7-1 N3-0' as lists of news rows, and their labels."""
    known = pa.array(pd.concat([ids + "-0", ids + "-1"]) if labelled else ids)
    values, lengths = [], []
    for start in range(0, len(column), BLOCK):
        block = column.iloc[start : start + BLOCK]
        lists = pc.ascii_split_whitespace(pa.array(block.mask(block == "")))
        counts = np.asarray(pc.list_value_length(lists).fill_null(0))
        words = pc.list_flatten(lists)
        found = np.asarray(pc.index_in(words, known).fill_null(-1))
        if (found < 0).any():
            at = int(found.argmin())
            line = block.index[np.searchsorted(counts.cumsum(), at, side="right")]
            label = ", or lacks the -0 or -1 that the first impression has" if labelled else ""
            problem = f"{words[at].as_py()!r} in {column.name} is not in news.tsv{label}."
            raise bad_line(
                column.attrs["file"], line, f"{problem} Add the article, or mend the id."
            )
        values.append(found)
        lengths.append(counts)
    flat = np.concatenate(values)
    return Ragged.from_lengths(flat % len(ids), np.concatenate(lengths)), flat >= len(ids)


def _read_entity_vectors(split: Path) -> pd.DataFrame | None:
    if not _find(split, "entity_embedding.vec"):
        return None
    content, file = _open(split, "entity_embedding.vec")
    content = re.sub(rb'(\t("")?)+(?=[\r\n]|$)', b"", content)  # lines end in an empty cell
    first_row = re.search(rb"\S[^\r\n]*", content)
    if not first_row:
        return None
    names = ["id", *(f"value {i + 1}" for i in range(first_row[0].count(b"\t")))]
    if len(names) == 1:
        raise bad_line(file, 1, "an id and its numbers belong here, with tabs between them.")
    table = _parse(content, file, names)
    table = one_row_each(table, "id")
    matrix = cells.vectors(table[names[1:]])
    cells.refuse(table.id, np.isnan(matrix[:, 0]), "has no vector. Mend or delete the row.")
    return pd.DataFrame(matrix, pd.Index(table.id), names[1:])
