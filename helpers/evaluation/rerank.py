"""Re-rankers for any model's scores. They choose which k articles fill the first page.

The page, and the rest after it, each stay in the model's order. `strength` runs from 0, which
changes no ranking, to 1, which heeds the scores only to break ties.
"""

from collections.abc import Callable

import numpy as np

from helpers.data.files import InputError
from helpers.data.mind import Impressions
from helpers.data.ragged import Ragged
from helpers.evaluation import diversity
from helpers.evaluation.accuracy import best_first

BLOCK = 256  # impressions at a time, which bounds the memory

Cost = Callable[[np.ndarray], np.ndarray]  # the picks so far [n, j] -> each candidate's cost [n, C]


def fill_page(relevance: np.ndarray, cost: Cost, strength: float, k: int) -> np.ndarray:
    """relevance [n, C], NaN for padding -> the columns [n, k] picked, one place at a time."""
    picks, closed = np.zeros((len(relevance), 0), int), np.isnan(relevance)
    for _ in range(k):
        worth = (1 - strength) * relevance - strength * cost(picks)  # [n, C]
        best = np.where(closed, -np.inf, worth).argmax(1)
        closed[np.arange(len(best)), best] = True
        picks = np.column_stack([picks, best])
    return picks


def mmr(
    split: Impressions,
    scores: np.ndarray,
    strength: float,
    vectors: np.ndarray | None = None,
    k: int = 10,
) -> np.ndarray:
    """Maximal marginal relevance: a candidate costs its largest cosine with the page so far.

    `vectors` has a row for each of `split.news`. By default, category and text count equally.
    """
    if vectors is None:
        vectors = np.hstack(
            [diversity.category_space(split.news), diversity.text_space(split.news)]
        )
    space = diversity.unit(vectors)

    def costs(rows: np.ndarray, articles: np.ndarray) -> Cost:
        cosines = space[articles] @ space[articles].mT  # [n, C, C]
        return lambda picks: np.take_along_axis(cosines, picks[..., None], 1).max(1, initial=0)

    return _rerank(split, scores, costs, strength, k)


def calibrate(split: Impressions, scores: np.ndarray, strength: float, k: int = 10) -> np.ndarray:
    """A candidate costs the divergence of the page, with it, from the reader's category mix."""
    categories = diversity.category_space(split.news)
    read = diversity.sum_over(split.histories, categories)
    mixes = read / read.sum(1, keepdims=True).clip(1)  # no history, no cost

    def costs(rows: np.ndarray, articles: np.ndarray) -> Cost:
        wanted, kinds = mixes[split.rows.history.to_numpy()[rows]], categories.argmax(1)[articles]

        def cost(picks: np.ndarray) -> np.ndarray:
            page = categories[np.take_along_axis(articles, picks, 1)].sum(1)  # [n, categories]
            options = (page[:, None] + np.eye(page.shape[1])) / (picks.shape[1] + 1)
            gaps = diversity.miscalibration(wanted[:, None], options)  # for each category added
            return np.take_along_axis(gaps, kinds, 1)

        return cost

    return _rerank(split, scores, costs, strength, k)


def _rerank(
    split: Impressions,
    scores: np.ndarray,
    costs: Callable[[np.ndarray, np.ndarray], Cost],
    strength: float,
    k: int,
) -> np.ndarray:
    """New scores, in which each page is lifted above the rest of its impression."""
    shown = split.candidates
    if not 0 <= strength <= 1 or k < 1:
        raise InputError(
            f"strength must lie in [0, 1] and k be at least 1, not {strength} and {k}."
        )
    if np.shape(scores) != shown.values.shape:
        raise ValueError(f"Expected {len(shown.values)} scores, not {np.shape(scores)}.")
    result = np.array(scores, float)
    ranked = Ragged(best_first(Ragged(result, shown.offsets)), shown.offsets)
    long = np.flatnonzero(shown.lengths > k)
    long = long[shown.lengths[long].argsort()]  # like lengths together, so that padding is small
    for start in range(0, len(long), BLOCK):
        rows = long[start : start + BLOCK]
        places = ranked.take(rows).padded(shown.lengths[rows[-1]], fill=-1)  # [n, C]
        below_best = np.where(places >= 0, result[places] - result[places[:, :1]], np.nan)
        relevance = below_best / np.nanstd(below_best, 1, keepdims=True).clip(1e-12)
        picks = fill_page(relevance, costs(rows, shown.values[places]), strength, k)
        result[np.take_along_axis(places, picks, 1)] += 1 - np.nanmin(below_best, 1, keepdims=True)
    return result
