"""What the ranker knows about a request and a candidate article. Ids are never among it.

Every method takes `requests` and a list of pairs: request `rows[i]` with candidate `articles[i]`.
"""

import numpy as np
import pandas as pd

from helpers.clicklog.cleaning import CONTEXT, present
from helpers.clicklog.retrieval import Retriever
from helpers.clicklog.timeline import HOUR, Requests, Tally, Timeline

Columns = dict[str, np.ndarray]
NOTHING = -2  # a key that no tally holds; -1 stands for the start of a visit


def pair(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One key for two codes."""
    return (first.astype(np.int64) << 32) + second


class Signals:
    """Tallies over one timeline. Each count stops at its request's horizon."""

    def __init__(self, line: Timeline, retriever: Retriever) -> None:
        self.line, self.retriever, self.category = line, retriever, retriever.category
        before = np.where(line.continues, line.article[line.previous], -1)
        self.steps = Tally(pair(before, line.article))
        self.kind_steps = Tally(pair(self.kind(before), line.article))
        self.own_kinds = Tally(pair(line.user, self.category[line.article]))
        self.kinds = Tally(self.category[line.article])
        self.groups = {
            name: pd.factorize(line.clicks[name])[0] for name in present(line.clicks, CONTEXT)
        }
        self.peers = {name: Tally(pair(g, line.article)) for name, g in self.groups.items()}
        self.group_sizes = {name: Tally(group) for name, group in self.groups.items()}

    def kind(self, articles: np.ndarray) -> np.ndarray:
        """The category of each article; a negative code stays as it is."""
        return np.where(articles >= 0, self.category[articles.clip(0)], articles)

    def newest(self, requests: Requests, n: int) -> np.ndarray:
        """[n, requests]: the reader's newest articles."""
        history = requests.history(n).T
        return np.where(history >= 0, self.line.article[history], NOTHING)

    def table(self, requests: Requests, rows: np.ndarray, articles: np.ndarray) -> pd.DataFrame:
        """One row for each pair, one column for each signal."""
        columns: Columns = {}
        for group in (self.crowd, self.sequence, self.reader, self.peer_groups, self.content):
            columns |= group(requests, rows, articles)
        return pd.DataFrame(columns, dtype=np.float32)

    def shares(self, edges: np.ndarray, rows: np.ndarray, articles: np.ndarray) -> np.ndarray:
        """[edges - 1, pairs]: the article's share of all the clicks from one edge to the next."""
        clicks = self.line.by_article.count(articles, edges[:, rows])
        return clicks / (np.diff(edges, axis=0)[:, rows] + 10)

    def crowd(self, requests: Requests, rows: np.ndarray, articles: np.ndarray) -> Columns:
        """The article's share of everybody's clicks in each stretch of time."""
        share = self.shares(requests.edges(-24, -6, -1, -1 / 6, 0, 1 / 6, 1, 6), rows, articles)
        names = ["6-24 h ago", "1-6 h ago", "10-60 min ago", "last 10 min"]
        names += ["next 10 min", "10-60 min ahead", "1-6 h ahead"]  # zero without hindsight
        columns = {f"crowd: {name}": values for name, values in zip(names, share)}
        columns["crowd: trend"] = (share[2] + share[3] + 1e-3) / (share[1] + 1e-3) / 2
        columns["crowd: now"] = self.shares(requests.edges(-0.25, 0.25), rows, articles)[0]
        return columns

    def sequence(self, requests: Requests, rows: np.ndarray, articles: np.ndarray) -> Columns:
        """How often others went from this reader's newest articles to the candidate."""
        last, second, third = self.newest(requests, 3)
        ever, near = requests.edges(-np.inf, np.inf), requests.edges(-1, 1)
        clicks = self.line.by_article.count

        def rate(source: np.ndarray, edges: np.ndarray) -> np.ndarray:
            steps = self.steps.count(pair(source[rows], articles), edges[:, rows])[0]
            return steps / (clicks(source, edges)[0, rows] + 5)

        back = self.steps.count(pair(articles, last[rows]), ever[:, rows])[0]
        kind = self.kind(last)
        from_kind = self.kind_steps.count(pair(kind[rows], articles), near[:, rows])[0]
        openings = self.steps.count(pair(np.full(len(rows), -1), articles), near[:, rows])[0]
        return {
            "steps: from last, ever": rate(last, ever),
            "steps: from last, this hour": rate(last, near),
            "steps: from last, just now": rate(last, requests.edges(-0.25, 0.25)),
            "steps: from second last": rate(second, ever),
            "steps: from third last": rate(third, ever),
            "steps: back to last": back / (clicks(last, ever)[0, rows] + 5),
            "steps: from last category": from_kind / (self.kinds.count(kind, near)[0, rows] + 5),
            "steps: opens visits": (openings + 1) / (clicks(articles, near[:, rows])[0] + 2),
            "steps: clicks on last": clicks(last, near)[0, rows],
        }

    def reader(self, requests: Requests, rows: np.ndarray, articles: np.ndarray) -> Columns:
        """The reader's habits, and what was on offer at the visit before this one."""
        ever, size = requests.edges(-np.inf, np.inf)[:, rows], np.diff(requests.seen.indptr)[rows]
        kinds = self.category[articles]
        own = self.own_kinds.count(pair(requests.user[rows], kinds), ever)[0]
        usual = self.kinds.count(kinds, ever)[0] / (ever[1] + 1)
        history = requests.history(20)
        away = (requests.time[:, None] - self.line.time[history]) / HOUR
        away = np.where(history >= 0, away, 1e4)  # [requests, 20] hours
        earlier = np.where(away > 0.5, away, 1e4).min(axis=1)  # since the visit before this one
        then = np.stack([requests.position(-earlier + hours) for hours in (-0.5, 0.5)])
        who, read = requests.seen.nonzero()
        spent = self.shares(requests.edges(-1, 1), who, read)[0]
        return {
            "reader: clicks": size,
            "reader: clicks this visit": (away <= 0.5).sum(axis=1)[rows],
            "reader: hours since last visit": earlier[rows],
            "reader: passed it over then": self.shares(then, rows, articles)[0],
            "reader: has read the top stories": np.bincount(who, spent, len(requests))[rows],
            "reader: share in category": own / (size + 1),
            "reader: liking for category": (own + 0.5) / (size * usual + 0.5),
            "reader: last in category": self.kind(self.newest(requests, 1)[0])[rows] == kinds,
        }

    def peer_groups(self, requests: Requests, rows: np.ndarray, articles: np.ndarray) -> Columns:
        """The article's lift among readers on the same device, in the same district and so on."""
        last, near = requests.history(1)[:, 0], requests.edges(-3, 3)
        overall, columns = self.shares(near, rows, articles)[0], {}
        for name, group in self.groups.items():
            mine = np.where(last >= 0, group[last], NOTHING)
            clicks = self.peers[name].count(pair(mine[rows], articles), near[:, rows])[0]
            expected = overall * self.group_sizes[name].count(mine, near)[0, rows]
            columns[f"peers: same {name}"] = (clicks + 1) / (expected + 1)
        return columns

    def content(self, requests: Requests, rows: np.ndarray, articles: np.ndarray) -> Columns:
        """The article's age and length, and its likeness to what the reader has read."""
        vectors, details = self.retriever.vectors, self.line.log.articles
        pool, place = np.unique(articles, return_inverse=True)
        last = requests.profile(1, None) @ vectors
        votes = self.retriever.neighbours.scores(requests, 0)[:, pool].toarray()
        columns = {
            "article: age in hours": (requests.time[rows] - self.line.debut[articles]) / HOUR,
            "likeness: to last": (last @ vectors[pool].T)[rows, place],
            "likeness: to taste": (self.retriever.taste(requests) @ vectors[pool].T)[rows, place],
            "likeness: neighbours": votes[rows, place],
        }
        if present(details, ["words"]):
            columns["article: words"] = details["words"].to_numpy()[articles]
        return columns
