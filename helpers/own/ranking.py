"""From visits to lists. The held-out score and `recommend` both come through here."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from helpers.clicklog.timeline import HOUR
from helpers.data.files import InputError
from helpers.data.ragged import Ragged
from helpers.evaluation.diversity import category_space, text_space
from helpers.evaluation.rerank import mmr
from helpers.own.blend import current, first, shortlist
from helpers.own.tables import DAY, Tables
from helpers.own.taste import TASTE, taste_signals
from helpers.own.visits import Visits, as_impressions
from helpers.training.trained import Trained

SHORTLIST = 200  # articles that the content model reads for a visit
CHUNK = 500  # visits at a time, which bounds the memory


@dataclass(frozen=True)
class Ranker:
    """All that was learned, and the two choices that shape a list."""

    content: Trained
    weights: pd.DataFrame  # a row for each of LAGS; the columns are TASTE and CROWD
    max_age_days: float
    variety: float

    def __post_init__(self) -> None:
        check_choices(self.max_age_days, self.variety)

    def weights_at(self, lag: float) -> pd.Series:
        """The row that was rehearsed with the most similar lag, which is given in ms."""
        gaps = np.log1p(self.weights.index.to_numpy()) - np.log1p(lag / HOUR)
        return self.weights.iloc[np.abs(gaps).argmin()]

    def taste(self, tables: Tables, visits: Visits, shown: Ragged, lag: float) -> np.ndarray:
        """The part of each score that depends on the reader."""
        signals = taste_signals(self.content, tables, visits, shown)
        return signals @ self.weights_at(lag)[TASTE].to_numpy()

    def lists(
        self, tables: Tables, visits: Visits, k: int, lag: float, among: np.ndarray | None = None
    ) -> tuple[Ragged, np.ndarray]:
        """At most k articles for each visit, best first, and their scores."""
        weights, max_age = self.weights_at(lag), self.max_age_days * DAY
        size = max(SHORTLIST, 2 * k)
        shown, scores = shortlist(tables, visits, weights, size, max_age, lag, among)
        if weights[TASTE].any() and len(scores):
            scores = scores + self.taste(tables, visits, shown, lag)
        if not self.variety or shown.lengths.max() <= k:
            return _best(shown, scores, scores, k)
        shown, scores = _best(shown, scores, scores, max(SHORTLIST // 4, 2 * k))
        return _best(shown, scores, self._varied(tables, visits, shown, scores, k), k)

    def _varied(
        self, tables: Tables, visits: Visits, shown: Ragged, scores: np.ndarray, k: int
    ) -> np.ndarray:
        """MMR, in a space of categories and words that is made from all current articles."""
        last, span = visits.time.max(keepdims=True), np.ptp(visits.time)
        live = current(tables, last, self.max_age_days * DAY + span).values
        news = tables.articles.iloc[live]
        space = np.hstack([category_space(news) * news.category.ne("").any(), text_space(news)])
        places = Ragged(pd.Index(live).get_indexer(shown.values), shown.offsets)
        split = replace(as_impressions(tables, visits, shown), news=news, candidates=places)
        return mmr(split, scores, self.variety, space, k)


def _best(
    shown: Ragged, scores: np.ndarray, merit: np.ndarray, n: int
) -> tuple[Ragged, np.ndarray]:
    """The n of each list with most merit, and their scores."""
    best = first(Ragged(np.lexsort((-merit, shown.owners)), shown.offsets), n)
    return Ragged(shown.values[best.values], best.offsets), scores[best.values]


def chunks(count: int) -> list[np.ndarray]:
    return np.array_split(np.arange(count), -(-count // CHUNK))


def check_choices(max_age_days: float, variety: float) -> None:
    if not 0 < max_age_days < np.inf:
        raise InputError(f"max_age_days must be a number above 0, not {max_age_days}.")
    if not 0 <= variety <= 1:
        raise InputError(f"variety must lie between 0 and 1, not {variety}.")
