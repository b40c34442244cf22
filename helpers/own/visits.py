"""Who comes when, what they have read by then, and what else they might have clicked."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from helpers.clicklog.matrices import spans
from helpers.clicklog.timeline import HOUR
from helpers.data.mind import Impressions
from helpers.data.ragged import Ragged
from helpers.own.tables import Tables

DRAWS = 16  # rivals drawn for a click; each epoch picks its negatives among them
RECENT_HOURS, RECENT_CLICKS = 3, 200  # rivals come from whichever of these reaches further back


@dataclass(frozen=True)
class Visits:
    """Readers who want a list. Articles are rows of `tables.articles`."""

    reader: np.ndarray  # [visits] ids; "" is nobody we know
    time: np.ndarray  # [visits] epoch ms
    history: Ragged  # oldest first

    def __len__(self) -> int:
        return len(self.time)

    @classmethod
    def of(cls, tables: Tables, reader: np.ndarray, time: np.ndarray, most: int = 2**62) -> Self:
        """A history holds the reader's `most` newest clicks from strictly before the visit."""
        tally, horizon = tables.by_reader, tables.time.searchsorted(time)
        first, stop = tally.locate(reader, np.stack([0 * horizon, horizon]))
        lengths = np.minimum(stop - first, most)
        clicks = tally.events[spans(stop - lengths, lengths)[1]] % tally.stride
        return cls(reader, time, Ragged.from_lengths(tables.article[clicks], lengths))

    @classmethod
    def before(cls, tables: Tables, clicks: np.ndarray, most: int = 2**62) -> Self:
        """The visits that ended in these rows of `tables.clicks`."""
        return cls.of(
            tables, tables.clicks.reader.iloc[clicks].to_numpy(), tables.time[clicks], most
        )

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.reader[rows], self.time[rows], self.history.take(rows))

    def unread(self, shown: Ragged) -> np.ndarray:
        """Beside `shown.values`: is the article missing from its visit's history?"""
        pairs = [x.owners.astype(np.int64) << 32 | x.values for x in (shown, self.history)]
        return ~pd.Series(pairs[0]).isin(pairs[1]).to_numpy()


def only(lists: Ragged, keep: np.ndarray) -> Ragged:
    """The lists without the values that `keep` marks False."""
    lengths = np.bincount(lists.owners[keep], minlength=len(lists))
    return Ragged.from_lengths(lists.values[keep], lengths)


def rows_of(table: np.ndarray) -> Ragged:
    """Each row of a table as a list."""
    return Ragged.from_lengths(table.ravel(), np.full(len(table), table.shape[1]))


def as_impressions(
    tables: Tables, visits: Visits, shown: Ragged, labels: np.ndarray | None = None
) -> Impressions:
    """The form that every model reads. Its `news` holds only the articles that occur."""
    places, used = pd.factorize(np.r_[visits.history.values, shown.values], sort=True)
    history, candidates = np.split(places, [len(visits.history.values)])
    news = tables.articles.iloc[used][["title", "abstract", "category", "subcategory"]]
    news = news.reset_index(names="id").assign(title_entities=[[]] * len(used))
    time, number = pd.to_datetime(visits.time, unit="ms"), np.arange(len(visits))
    rows = pd.DataFrame({"id": number, "user": visits.reader, "time": time, "history": number})
    lists = Ragged(history, visits.history.offsets), Ragged(candidates, shown.offsets)
    return Impressions("your tables", news, rows, *lists, labels)


def training_samples(
    tables: Tables, clicks: np.ndarray, max_age: float, history: int, rng: np.random.Generator
) -> Impressions:
    """An impression for each of `clicks`: the article, then rivals that others had just read.

    Rivals are as fresh and as popular as clicks are, so only taste can tell them from the click.
    """
    time, article = tables.time[clicks], tables.article[clicks]
    stop = tables.time.searchsorted(time)  # [clicks]: the first click that is not strictly earlier
    start = np.minimum(tables.time.searchsorted(time - RECENT_HOURS * HOUR), stop - RECENT_CLICKS)
    drawn = rng.integers(start.clip(0), stop.clip(1), (DRAWS, len(clicks))).T  # [clicks, DRAWS]
    rivals = tables.article[drawn]
    age = time[:, None] - tables.debut[rivals]
    fair = (stop[:, None] > 0) & (age <= max_age) & ~_has_read(tables, clicks, rivals)
    shown = rows_of(np.column_stack([article, rivals]))
    keep = np.column_stack([fair.any(1), fair])  # a click without a rival teaches nothing
    usable = np.flatnonzero(keep[:, 0])
    shown = only(shown, keep.ravel()).take(usable)
    labels = np.arange(len(shown.values)) == shown.offsets[shown.owners]
    return as_impressions(tables, Visits.before(tables, clicks[usable], history), shown, labels)


def _has_read(tables: Tables, clicks: np.ndarray, articles: np.ndarray) -> np.ndarray:
    """[clicks, n]: had each click's reader read these articles, by then or at that very moment?"""
    reader = pd.factorize(tables.clicks.reader)[0].astype(np.int64) << 32
    found = pd.Index(reader | tables.article).get_indexer((reader[clicks, None] | articles).ravel())
    found = found.reshape(articles.shape)
    return (found >= 0) & (tables.time[found] <= tables.time[clicks, None])
