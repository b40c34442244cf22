"""A score is a weighted sum: the reader's taste, what the crowd has just read, and age."""

import numpy as np
import pandas as pd
from scipy import optimize, special

from helpers.clicklog.matrices import spans
from helpers.clicklog.timeline import HOUR
from helpers.data.ragged import Ragged
from helpers.own.tables import Tables
from helpers.own.visits import Visits, only

WINDOWS = {"clicks, 1 h": 1, "clicks, 6 h": 6, "clicks, 24 h": 24}
CROWD = [*WINDOWS, "age", "newer than the clicks"]
LAGS = (0, 1, 6, 24)  # hours since the last known click; each has weights of its own


def current(tables: Tables, time: np.ndarray, max_age: float) -> Ragged:
    """For each moment, the articles that are out and no older than `max_age` ms. Newest first."""
    live = np.flatnonzero((tables.debut <= time.max()) & (tables.debut >= time.min() - max_age))
    live = live[np.argsort(-tables.debut[live], kind="stable")]
    first = (-tables.debut[live]).searchsorted(-time)
    lengths = (-tables.debut[live]).searchsorted(max_age - time, side="right") - first
    return Ragged.from_lengths(live[spans(first, lengths)[1]], lengths)


def crowd_signals(tables: Tables, shown: Ragged, time: np.ndarray, lag: float) -> np.ndarray:
    """[candidates, CROWD], for a site whose clicks are known until `lag` ms before each moment."""
    hours = np.array([0, *WINDOWS.values()])[:, None]
    edges = tables.time.searchsorted(time - lag - hours * HOUR)  # [4, moments]
    passed = tables.by_article.locate(shown.values, edges[:, shown.owners])  # [4, candidates]
    age = time[shown.owners] - tables.debut[shown.values]
    return np.column_stack([*np.log1p(passed[0] - passed[1:]), np.log1p(age / HOUR), age < lag])


def shortlist(
    tables: Tables,
    visits: Visits,
    weights: pd.Series,
    size: int,
    max_age: float,
    lag: float,
    among: np.ndarray | None = None,
) -> tuple[Ragged, np.ndarray]:
    """For each visit the best current, unread articles before taste has a say, and their scores."""
    time, moment = np.unique(visits.time, return_inverse=True)
    pool = current(tables, time, max_age)
    if among is not None:
        pool = only(pool, np.isin(pool.values, among))
    scores = crowd_signals(tables, pool, time, lag) @ weights.reindex(CROWD, fill_value=0).values
    enough = np.minimum(pool.lengths[moment], size + visits.history.lengths)
    best = np.lexsort((-scores, pool.owners))[spans(pool.offsets[moment], enough)[1]]
    places = Ragged.from_lengths(best, enough)
    places = first(only(places, visits.unread(Ragged(pool.values[best], places.offsets))), size)
    return Ragged(pool.values[places.values], places.offsets), scores[places.values]


def first(lists: Ragged, n: int) -> Ragged:
    """The first n values of each list."""
    return only(lists, np.arange(len(lists.values)) - lists.offsets[lists.owners] < n)


def fit_weights(signals: np.ndarray, real: np.ndarray, personal: int) -> np.ndarray:
    """Softmax regression. signals [clicks, 1 + rivals, n], the click first.

    `real` [clicks, 1 + rivals] is False for padding. The first `personal` signals may count for
    nothing, but not for less.
    """

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_p = special.log_softmax(np.where(real, signals @ weights, -np.inf), axis=1)
        slope = np.einsum("cr,crn->n", np.exp(log_p), signals) - signals[:, 0].sum(0)
        return weights @ weights / 2 - log_p[:, 0].sum(), weights + slope  # with a prior of N(0, 1)

    bounds = [(0 if i < personal else None, None) for i in range(signals.shape[2])]
    return optimize.minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
