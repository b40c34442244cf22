"""The object that a user keeps: it recommends, takes in news, and saves itself."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from helpers.data import cells
from helpers.data.files import InputError
from helpers.data.ragged import Ragged
from helpers.own import folder, holdout
from helpers.own.ranking import Ranker, chunks
from helpers.own.reasons import reasons
from helpers.own.tables import DataWarning, Source, Tables, extended, milliseconds, moments
from helpers.own.visits import Visits
from helpers.settings import convert

Id = str | int
Moment = str | float | datetime
RESULT = ["reader", "rank", "article", "title", "reason", "because", "score"]


@dataclass(repr=False)
class Recommender:
    """Made by `fit` or `load`. Its lists hold only articles that are current and unread."""

    ranker: Ranker
    tables: Tables
    clock: int  # the present, in epoch ms
    report: pd.DataFrame  # the held-out scores
    facts: dict[str, Any]  # about the training and the test

    @property
    def now(self) -> pd.Timestamp:
        """The moment that lists are made for, unless `at` says otherwise."""
        return moments(self.clock)

    @property
    def verdict(self) -> str:
        return holdout.verdict(self.report)

    def recommend(
        self,
        reader: Id | None = None,
        *,
        clicked: Iterable[Id] = (),
        k: int = 10,
        at: Moment | None = None,
        among: Iterable[Id] | None = None,
        variety: float | None = None,
        max_age_days: float | None = None,
    ) -> pd.DataFrame:
        """The top k for a known `reader`, for the articles `clicked` (oldest first), or for both.

        With neither, it is the list of a new reader. `among` keeps it to some article ids.
        """
        if reader is not None and not pd.api.types.is_scalar(reader):
            raise InputError("Give one reader, articles as clicked=[...], or use recommend_all.")
        visit = self._visits(_ids([""] if reader is None else [reader]), at)
        history = np.r_[visit.history.values, self._rows(clicked)]
        history = pd.unique(history[::-1])[::-1]  # each article once, where it was read last
        visit = replace(visit, history=Ragged(history, np.array([0, len(history)])))
        table = self._lists(visit, k, among, variety, max_age_days)
        return table.drop(columns="reader").set_index("rank")

    def recommend_all(
        self,
        readers: Iterable[Id] | None = None,
        *,
        k: int = 10,
        at: Moment | None = None,
        among: Iterable[Id] | None = None,
        variety: float | None = None,
        max_age_days: float | None = None,
    ) -> pd.DataFrame:
        """The same lists for many readers, by default all known ones, in one long table."""
        names = self.tables.by_reader.distinct if readers is None else _ids(readers).unique()
        if names.empty:
            raise InputError("readers is empty. Leave it out to get a list for every reader.")
        return self._lists(self._visits(names, at), k, among, variety, max_age_days)

    def update(
        self,
        *,
        clicks: Source | None = None,
        articles: Source | None = None,
        now: Moment | None = None,
        warn: bool = True,
    ) -> None:
        """Take in new clicks and new or corrected articles. No weight changes.

        The clock moves to `now`, or else to the newest of them. An unknown article that has
        neither a date nor a click counts as published at that moment.
        """
        tables, given = extended(self.tables, clicks, articles, warn)
        added = np.arange(len(tables.articles)) >= len(self.tables.articles)
        out = given & (tables.debut <= _moment("now"))  # one under embargo must not move the clock
        clock = tables.debut[out].max(initial=max(self.clock, tables.end))
        clock = int(clock) if now is None else _moment(now)
        dates = tables.articles.published.mask(added & np.isinf(tables.debut), moments(clock))
        self.tables = replace(tables, articles=tables.articles.assign(published=dates))
        self.clock = clock

    def save(self, path: str | Path, overwrite: bool = False) -> None:
        """Write one folder, whole or not at all. It holds the clicks, so guard it like them."""
        folder.write(Path(path).expanduser(), overwrite, **vars(self))

    def __repr__(self) -> str:
        recipe, facts = self.ranker.content.recipe, self.facts
        words = Path(recipe.word_vectors).name
        scores = self.report.iloc[:, :5].round(3).to_string()
        return (
            f"{recipe.model}, trained on {facts['samples']:,} of {facts['clicks']:,} clicks. "
            f"Word vectors ({words}) cover {facts['word coverage']:.0%} of the text.\n"
            f"It is {self.now:%Y-%m-%d %H:%M} UTC, and articles are stale after "
            f"{24 * self.ranker.max_age_days:g} hours.\n"
            f"Tested on {facts['tested clicks']:,} later clicks, {facts['reachable']:.0%} of them "
            f"on current articles:\n{scores}\n{self.verdict}"
        )

    def _visits(self, readers: pd.Index, at: Moment | None) -> Visits:
        strangers = readers[(self.tables.by_reader.distinct.get_indexer(readers) < 0)]
        if len(strangers := strangers[strangers != ""]):
            warnings.warn(
                f"{len(strangers):,} of the readers asked for, such as {strangers[0]!r}, have no "
                f"click and count as new. Known ids look like {self.tables.clicks.reader[0]!r}.",
                DataWarning,
                stacklevel=3,
            )
        time = np.full(len(readers), self.clock if at is None else _moment(at))
        return Visits.of(self.tables, readers.to_numpy(), time)

    def _rows(self, articles: Iterable[Id]) -> np.ndarray:
        ids, known = _ids(articles), self.tables.articles.index
        rows = known.get_indexer(ids)
        if (rows < 0).any():
            raise InputError(
                f"No article {ids[rows.argmin()]!r}. Known ids look like {known[0]!r}. "
                "Add new ones with update(articles=...)."
            )
        return rows

    def _lists(
        self,
        visits: Visits,
        k: int,
        among: Iterable[Id] | None,
        variety: float | None,
        max_age_days: float | None,
    ) -> pd.DataFrame:
        if (k := convert("k", k.item() if isinstance(k, np.integer) else k, int)) < 1:
            raise InputError(f"k must be at least 1, not {k}.")
        given: dict[str, Any] = {"variety": variety, "max_age_days": max_age_days}
        ranker = replace(self.ranker, **{n: v for n, v in given.items() if v is not None})
        allowed = None if among is None else self._rows(among)
        tables, parts = self.tables, []
        lag = max(visits.time[0] - tables.end, 0)
        for some in map(visits.take, chunks(len(visits))):
            lists, scores = ranker.lists(tables, some, k, lag, allowed)
            rank = np.arange(len(scores)) - lists.offsets[lists.owners] + 1
            part = pd.DataFrame(
                {"reader": some.reader[lists.owners], "rank": rank, "score": scores}
            )
            if len(part):
                part = part.join(reasons(ranker, tables, some, lists, lag))
            parts.append(part.assign(article=tables.articles.index[lists.values]))
        table = pd.concat(parts, ignore_index=True).reindex(columns=[*RESULT[:3], *RESULT[4:]])
        if len(table) < k * len(visits) and among is None:
            warnings.warn(
                f"Fewer than {k} unread articles are at most {24 * ranker.max_age_days:g} hours "
                f"old at {moments(visits.time[0]):%Y-%m-%d %H:%M} UTC. "
                "Add articles, or raise max_age_days.",
                DataWarning,
                stacklevel=3,
            )
        details = tables.articles.drop(columns="abstract")
        details = details.rename(columns={n: f"{n} (other)" for n in RESULT if n != "title"})
        table = table.join(details, on="article")
        return table[list(dict.fromkeys([*RESULT, *table.columns]))]


def load(path: str | Path, device: str = "auto") -> Recommender:
    """Open what `Recommender.save` wrote. Nothing in the folder is run."""
    return Recommender(**folder.read(Path(path).expanduser(), device))


def _ids(values: Iterable[Id] | Id) -> pd.Index:
    """Ids as the tables hold them: 7 and 7.0 are "7", which is not "007"."""
    listed = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    text = pd.Series(list(listed), dtype=object, name="id").astype("str").fillna("")
    text.attrs["file"] = "the ids given"
    return pd.Index(cells.ids(text.str.strip().str.normalize("NFC")))


def _moment(value: Moment) -> int:
    """A time, written as in a file or as "now", in epoch ms."""
    if isinstance(value, str) and value == "now":
        return int(milliseconds(pd.Timestamp.now("UTC")))
    text = pd.Series([str(value)], name="time")
    text.attrs["file"] = ""
    try:
        return int(cells.times(text).iloc[0])
    except ValueError:
        raise InputError(f"{value!r} is no time. Write 2024-03-31 14:05:00, or 'now'.") from None
