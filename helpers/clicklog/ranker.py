"""Retrieve and rank: boosted trees put the sources' proposals in order."""

import math
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier

from helpers.clicklog import protocols
from helpers.clicklog.base import Recommender, positive
from helpers.clicklog.matrices import table
from helpers.clicklog.retrieval import Retriever
from helpers.clicklog.signals import Signals
from helpers.clicklog.timeline import Requests, Timeline
from helpers.settings import choose


@dataclass
class Ranker(Recommender):
    """Learns by rehearsal: it sets itself the coming test inside its own training clicks."""

    depth: int | None = None  # see Retriever; by default 60 inside a visit and 120 otherwise
    practice: int = 60_000  # rehearsed requests; fewer where each has many candidates or answers
    negatives: float = 0.25  # the share of unclicked candidates that the trees see
    trees: int = 200
    seed: int = 0
    reads_articles = True

    def rehearsals(self, train: Timeline, protocol: str) -> Iterator[protocols.Task]:
        """The protocol, applied once more to the training clicks."""
        log = train.log
        with suppress(protocols.TooFewClicks):
            if protocol == "last click":
                yield protocols.last_click(log, self.practice, self.seed)
            elif protocol == "shuffled":
                yield protocols.shuffled(log, self.practice // 30 + 1, seed=self.seed)
            elif protocol == "on return":
                yield protocols.every_return(log, self.practice // 2, self.seed)
            else:  # one cut shows one news day, so rehearse several
                for share in np.linspace(0.9, 0.4, 6):
                    yield protocols.at_the_cut(log, self.practice // 60 + 1, share)

    def fit(self, train: Timeline, protocol: str = "at the cut") -> Self:
        choose("protocol", protocol, protocols.PROTOCOLS)
        depth = self.depth or (60 if protocol == "last click" else 120)
        rng = np.random.default_rng(self.seed)
        parts: list[pd.DataFrame] = []
        for task in self.rehearsals(train, protocol):
            self.use(Retriever(task.train, depth, self.seed))
            parts += self.examples(task, rng)
        self.use(Retriever(train, depth, self.seed))
        self.model = None
        examples = pd.concat(parts) if parts else pd.DataFrame({"clicked": []})
        if examples["clicked"].nunique() < 2:
            warnings.warn(
                "Too few clicks to train a ranker: listing recent articles.", stacklevel=2
            )
            return self
        self.model = HistGradientBoostingClassifier(
            max_iter=self.trees,
            learning_rate=0.08,
            max_leaf_nodes=int(np.clip(examples["clicked"].sum() // 300, 6, 48)),
            min_samples_leaf=100,
            l2_regularization=10,
            max_features=0.5,
            early_stopping=False,
            random_state=self.seed,
        ).fit(examples.drop(columns="clicked"), examples["clicked"])
        return self

    def use(self, retriever: Retriever) -> None:
        self.retriever = retriever
        self.signals: Signals | None = None

    def candidates(self, requests: Requests) -> tuple[np.ndarray, np.ndarray]:
        """Every (request, article) that some source proposes, by article: counting is faster so."""
        first, *others = self.retriever.sources(requests).values()
        articles, rows = sum(others, first).T.tocsr().nonzero()
        return rows, articles

    def features(self, requests: Requests, rows: np.ndarray, articles: np.ndarray) -> pd.DataFrame:
        """The signals of each (request, article)."""
        if self.signals is None or self.signals.line is not requests.timeline:
            self.signals = Signals(requests.timeline, self.retriever)
        return self.signals.table(requests, rows, articles)

    def examples(self, task: protocols.Task, rng: np.random.Generator) -> Iterator[pd.DataFrame]:
        """Labelled candidates, from the requests for which retrieval found an answer."""
        order = task.requests.time.argsort(kind="stable")
        for batch in np.array_split(order, math.ceil(len(order) / self.batch)):
            requests = task.requests[batch]
            rows, articles = self.candidates(requests)
            if not len(rows):
                continue
            clicked = task.answers[batch][rows, articles] > 0
            keep = clicked | np.isin(rows, rows[clicked]) & (rng.random(len(rows)) < self.negatives)
            yield self.features(requests, rows[keep], articles[keep]).assign(clicked=clicked[keep])

    def scores(self, requests: Requests, k: int) -> sparse.csr_array:
        rows, articles = self.candidates(requests)
        if self.model is None or not len(rows):
            return sparse.csr_array(requests.shape, dtype=np.float32)
        odds = self.model.decision_function(self.features(requests, rows, articles))
        return table(rows, articles, requests.shape, positive(odds))

    def importances(self, task: protocols.Task, sample: int = 20_000) -> pd.Series:
        """How much the log loss on the task's answers rises when one signal is shuffled."""
        from sklearn.inspection import permutation_importance

        examples = pd.concat(self.examples(task, np.random.default_rng(self.seed)))
        examples = examples.sample(min(sample, len(examples)), random_state=self.seed)
        clicked = examples.pop("clicked")
        result = permutation_importance(
            self.model, examples, clicked, scoring="neg_log_loss", n_repeats=1, random_state=0
        )
        return pd.Series(result.importances_mean, examples.columns).sort_values(ascending=False)
