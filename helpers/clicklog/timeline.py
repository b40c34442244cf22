"""Clicks in time order, and what a request for a list may know about them.

A position is a click's row number in time order. Every request has a horizon, the first
position it may not see, and every look-up here stops there. That is what keeps the future out.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from helpers.clicklog.cleaning import described, present
from helpers.clicklog.matrices import lottery, spans, table
from helpers.data.clicks import ClickLog

HOUR = 3_600_000  # milliseconds
VISIT_GAP = HOUR // 2  # a longer pause starts a new visit


class Tally:
    """Counts how often a key (an article, a pair of articles...) occurs between two positions."""

    def __init__(self, keys: np.ndarray) -> None:
        codes, distinct = pd.factorize(keys)
        self.distinct, self.stride = pd.Index(distinct), len(keys) + 1
        self.events = np.sort(codes * self.stride + np.arange(len(keys)))  # by key, then position

    def locate(self, keys: np.ndarray, edges: np.ndarray) -> np.ndarray:
        """Where in `events` each key passes each of its edges. keys [n], edges [edges, n]."""
        codes = self.distinct.get_indexer(keys)
        known = np.flatnonzero(codes >= 0)
        found = np.zeros(edges.shape, dtype=np.int64)
        found[:, known] = self.events.searchsorted(codes[known] * self.stride + edges[:, known])
        return found

    def count(self, keys: np.ndarray, edges: np.ndarray) -> np.ndarray:
        """[edges - 1, n]: occurrences of each key from one of its edges up to the next."""
        return np.diff(self.locate(keys, edges), axis=0)


class Timeline:
    """Some of a log's clicks (by default all), stably sorted by time."""

    def __init__(self, log: ClickLog, clicks: pd.DataFrame | None = None) -> None:
        clicks = log.clicks if clicks is None else clicks
        self.clicks = clicks.sort_values("time", kind="stable", ignore_index=True)
        self.log = replace(log, clicks=self.clicks)
        self.user = self.clicks["user"].to_numpy(np.int64)
        self.article = self.clicks["article"].to_numpy(np.int32)
        self.time = self.clicks["time"].to_numpy(np.int64)
        self.n_users, self.n_articles = len(log.user_ids), len(log.articles)

    def __len__(self) -> int:
        return len(self.time)

    @cached_property
    def by_user(self) -> Tally:
        return Tally(self.user)

    @cached_property
    def by_article(self) -> Tally:
        return Tally(self.article)

    @cached_property
    def previous(self) -> np.ndarray:
        """[clicks]: the position of the same reader's click before this one, or -1."""
        positions = pd.Series(np.arange(len(self)))
        return positions.groupby(self.user).shift(fill_value=-1).to_numpy()

    @cached_property
    def continues(self) -> np.ndarray:
        """[clicks]: does this click carry on a visit, rather than open one?"""
        return (self.previous >= 0) & (self.time - self.time[self.previous] < VISIT_GAP)

    @cached_property
    def clicked(self) -> np.ndarray:
        """[articles]: was the article clicked at all?"""
        return np.bincount(self.article, minlength=self.n_articles) > 0

    @cached_property
    def debut(self) -> np.ndarray:
        """[articles]: when each was published or first clicked, if sooner; infinity if never."""
        debut = np.full(self.n_articles, np.inf)
        np.minimum.at(debut, self.article, self.time.astype(float))
        if present(self.log.articles, ["created"]):
            debut = np.fmin(debut, self.log.articles["created"].where(described(self.log)).values)
        return debut

    @cached_property
    def end(self) -> int:
        """The moment after the last click of normal traffic. Stragglers come weeks later."""
        busy = np.arange(len(self)) - self.time.searchsorted(self.time - HOUR)
        return int(self.time[busy >= int(0.02 * np.median(busy))][-1]) + 1

    def user_item(self) -> sparse.csr_array:
        """[readers, articles]: 1 where the reader clicked the article."""
        return table(self.user, self.article, (self.n_users, self.n_articles))

    def ask(self, user: np.ndarray, time: np.ndarray | int, hindsight: bool = False) -> "Requests":
        """Requests that see strictly earlier clicks, or with `hindsight` the whole timeline."""
        user = np.asarray(user, dtype=np.int64)
        times = np.broadcast_to(time, user.shape).astype(np.int64)
        horizon = np.full(len(user), len(self)) if hindsight else self.time.searchsorted(times)
        return Requests(self, user, times, horizon)

    def ask_after_last_click(self, user: np.ndarray) -> "Requests":
        """Requests made just after each reader's last click, with hindsight about the others."""
        last = self.ask(user, 0, hindsight=True).history(1)[:, 0]
        time = self.time[last] + 1
        if (last < 0).any():
            time[last < 0] = self.end
        return self.ask(user, time, hindsight=True)


@dataclass(frozen=True)
class Requests:
    """Who wants a list, and when. A reader code that the timeline lacks is a new reader."""

    timeline: Timeline
    user: np.ndarray
    time: np.ndarray
    horizon: np.ndarray
    candidates: np.ndarray | None = None  # [articles] bool: list only these

    def __len__(self) -> int:
        return len(self.user)

    def __getitem__(self, rows: np.ndarray | slice | list[int]) -> "Requests":
        return replace(self, user=self.user[rows], time=self.time[rows], horizon=self.horizon[rows])

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.timeline.n_articles

    def position(self, hours: float | np.ndarray) -> np.ndarray:
        """[requests]: the position so many hours after each request, up to its horizon."""
        offset = (np.clip(hours, -1e6, 1e6) * HOUR).astype(np.int64)  # infinity is a century
        return np.minimum(self.timeline.time.searchsorted(self.time + offset), self.horizon)

    def edges(self, *hours: float) -> np.ndarray:
        """[hours, requests]: several positions, which bound stretches of time."""
        return np.stack([self.position(offset) for offset in hours])

    @cached_property
    def _own_clicks(self) -> np.ndarray:
        return self.timeline.by_user.locate(self.user, np.stack([0 * self.horizon, self.horizon]))

    def history(self, length: int) -> np.ndarray:
        """[requests, length]: positions of the reader's visible clicks, newest first, then -1."""
        tally, (start, stop) = self.timeline.by_user, self._own_clicks
        index = stop[:, None] - 1 - np.arange(length)
        return np.where(index >= start[:, None], tally.events[index.clip(0)] % tally.stride, -1)

    def latest(self, column: str) -> np.ndarray:
        """[requests]: a column's value at the reader's newest visible click, or NaN."""
        last = self.history(1)[:, 0]
        return np.where(last >= 0, self.timeline.clicks[column].to_numpy()[last], np.nan)

    @cached_property
    def seen(self) -> sparse.csr_array:
        """[requests, articles]: 1 where the reader has already clicked."""
        tally, (start, stop) = self.timeline.by_user, self._own_clicks
        rows, index = spans(start, stop - start)
        return table(rows, self.timeline.article[tally.events[index] % tally.stride], self.shape)

    def profile(self, length: int, half_life: float | None) -> sparse.csr_array:
        """[requests, articles]: the newest clicks, a click's weight halving with every
        `half_life` hours between it and the reader's last."""
        history, line = self.history(length), self.timeline
        rows, slots = np.nonzero(history >= 0)
        positions = history[rows, slots]
        hours = (line.time[history[rows, 0]] - line.time[positions]) / HOUR
        weights = np.maximum(0.5 ** (hours / (half_life or np.inf)), 1e-6)
        return table(rows, line.article[positions], self.shape, weights)

    def most_clicked(self, n: int, before: float, after: float = 0) -> sparse.csr_array:
        """[requests, articles]: click counts from `before` hours ago to `after` hours ahead,
        for enough of the leading articles to leave n that the reader has not seen."""
        windows, which = np.unique(self.edges(-before, after).T, axis=0, return_inverse=True)
        wanted = n + np.diff(self.seen.indptr)
        most, tickets = wanted.max(), lottery(self.shape[1])[0]
        leaders = []
        for start, stop in windows:
            articles, counts = np.unique(self.timeline.article[start:stop], return_counts=True)
            if self.candidates is not None:
                articles, counts = (x[self.candidates[articles]] for x in (articles, counts))
            best = np.argsort(tickets[articles] - counts * len(tickets))[:most]
            leaders.append(np.stack([articles[best], counts[best]]))
        chosen = [leaders[window][:, :size] for window, size in zip(which.ravel(), wanted)]
        rows = np.repeat(np.arange(len(self)), [part.shape[1] for part in chosen])
        articles, counts = np.hstack(chosen)
        return table(rows, articles, self.shape, counts)
