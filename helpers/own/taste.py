"""How well an article fits a reader: the network's opinion, and a plain count beside it."""

import numpy as np

from helpers.clicklog.matrices import table
from helpers.data.ragged import Ragged
from helpers.own.tables import Tables
from helpers.own.visits import Visits, as_impressions
from helpers.training.trained import Trained

TASTE = ["network", "category", "subcategory"]
PRIOR = 5  # clicks of an average reader, with which every history starts


def taste_signals(content: Trained, tables: Tables, visits: Visits, shown: Ragged) -> np.ndarray:
    """[candidates, TASTE]. The network's score is centred on the mean of each list."""
    scores = content.score(as_impressions(tables, visits, shown))
    means = np.bincount(shown.owners, scores, len(shown)) / shown.lengths.clip(1)
    lifts = [lift(tables, visits, shown, name) for name in TASTE[1:]]
    return np.column_stack([scores - means[shown.owners], *lifts])


def lift(tables: Tables, visits: Visits, shown: Ragged, column: str) -> np.ndarray:
    """The log of: this reader's share of clicks in the article's category, over everyone's."""
    kinds, tally = tables.kinds[column]
    owner, kind, history = shown.owners, kinds[shown.values], visits.history
    horizon = tables.time.searchsorted(visits.time)[owner]
    usual = (tally.count(kind, np.stack([0 * horizon, horizon]))[0] + 1) / (horizon + 1)
    shape, ones = (len(visits), kinds.max() + 1), np.ones(len(history.values))
    read = table(history.owners, kinds[history.values], shape, ones)[owner, kind]
    return np.log((read + PRIOR * usual) / (history.lengths[owner] + PRIOR) / usual)
