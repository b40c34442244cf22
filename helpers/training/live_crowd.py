"""What a running site knows about each candidate, from impressions at least 10 minutes old."""

import numpy as np
import pandas as pd

from helpers.data.mind import Impressions

HOUR = 3_600_000  # times are whole milliseconds, so that the delay is exact
DELAY = HOUR // 6
HALF_LIVES = (0.25, 1.0, 4.0, 24.0)  # hours
SLOW = 72.0  # the half-life of a reader's habits
PRIOR = 1.0  # clicks, and expected clicks, that every article starts with


def sightings(split: Impressions) -> pd.DataFrame:
    """A row for each article shown. `expected` is what blind choice would have given it.

    Without labels, `clicks` and `expected` are both 0: no evidence either way.
    """
    shown, owner = split.candidates, split.candidates.owners
    clicks = np.zeros(len(owner)) if split.labels is None else split.labels.astype(float)
    return pd.DataFrame({
        "article": split.news.id.array.take(shown.values),
        "category": split.news.category.array.take(shown.values),
        "reader": split.rows.user.array.take(owner),
        "time": split.rows.time.dt.as_unit("ms").to_numpy().astype(np.int64)[owner],
        "clicks": clicks,
        "expected": np.bincount(owner, clicks)[owner] / shown.lengths[owner],
    })  # fmt: skip


class Lookback:
    """For each of the last `asked` rows of a log: the rows of its key that are old enough."""

    def __init__(self, key: np.ndarray, time: np.ndarray, asked: int) -> None:
        moments, tick = np.unique(time, return_inverse=True)
        place = key.astype(np.int64) * len(moments) + tick
        self.order = place.argsort(kind="stable")  # by key, then by time
        key, self.now = key[len(key) - asked :].astype(np.int64), time[len(time) - asked :]
        place, self.time = place[self.order], time[self.order]
        self.key = place // max(len(moments), 1)
        too_new = moments.searchsorted(self.now - DELAY, side="right")
        self.first = place.searchsorted(key * len(moments))
        self.last = place.searchsorted(key * len(moments) + too_new) - 1
        self.known = self.last >= self.first

    def hours_since(self, rows: np.ndarray) -> np.ndarray:
        """Since `first` or `last`; 0 for a key with no past."""
        return np.where(self.known, self.now - self.time[rows], 0) / HOUR

    def total(self, values: np.ndarray, half_life: float) -> np.ndarray:
        """values [rows, n] -> [asked, n]: their sums, each halved for every `half_life` of age."""
        sums, reach = values[self.order].astype(np.float32), 1
        while (same := self.key[reach:] == self.key[:-reach]).any():  # each pass doubles the reach
            hours = np.where(same, self.time[reach:] - self.time[:-reach], np.inf) / HOUR
            sums[reach:] += np.exp2(-hours / half_life, dtype=np.float32)[:, None] * sums[:-reach]
            reach *= 2
        fade = self.known * np.exp2(-self.hours_since(self.last) / half_life)
        return fade[:, None] * sums[self.last]


def click_rate(clicks: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """0 is as often as chance. The prior keeps a little evidence from looking decisive."""
    return np.log((clicks + PRIOR) / (expected + PRIOR))


def crowd_signals(past: pd.DataFrame, split: Impressions) -> pd.DataFrame:
    """A row for each candidate, from the sightings `past` and from the split's own older ones."""
    new = sightings(split)
    log = pd.concat([past[past.time < new.time.min()], new])  # nothing is counted twice
    counts = np.column_stack([np.ones(len(log)), log.clicks, log.expected])

    def by(*names: str) -> Lookback:
        return Lookback(log.groupby(list(names)).ngroup().to_numpy(), log.time.to_numpy(), len(new))

    article, again = by("article"), by("reader", "article")
    table = {
        "age: never shown": ~article.known,
        "age: since first shown": np.log1p(article.hours_since(article.first)),
        "age: since last shown": np.log1p(article.hours_since(article.last)),
    }
    for hours in HALF_LIVES:
        shown, clicks, expected = article.total(counts, hours).T
        table[f"exposure: {hours:g} h"] = np.log1p(shown)
        table[f"click rate: {hours:g} h"] = click_rate(clicks, expected)
    for hours in HALF_LIVES[1::2]:
        shown, clicks, _ = again.total(counts, hours).T
        table[f"repeats: shown, {hours:g} h"] = np.log1p(shown)
        table[f"repeats: clicked, {hours:g} h"] = np.log1p(clicks)
    _, clicks, expected = by("category").total(counts, SLOW).T
    table["category: everyone's clicks"] = np.log1p(clicks)
    table["category: everyone's rate"] = click_rate(clicks, expected)
    _, clicks, expected = by("reader", "category").total(counts, SLOW).T
    table["category: this reader's rate"] = click_rate(clicks, expected)
    return pd.DataFrame(table, dtype=np.float32)
