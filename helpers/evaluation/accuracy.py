"""AUC, MRR and nDCG as MIND's scorer defines them, for all impressions at once.

`scores` is a Ragged with a list for each impression, and `labels` lies beside its values.
"""

import numpy as np
import pandas as pd

from helpers.data.ragged import Ragged


def best_first(scores: Ragged, seed: int = 0) -> np.ndarray:
    """Places in `scores.values`, each impression's best first. A seeded draw breaks ties."""
    if not np.isfinite(scores.values).all():
        raise ValueError("Some scores are NaN or infinite, so they cannot be ranked.")
    chance = np.random.default_rng(seed).permutation(len(scores.values))
    order = chance[np.argsort(-scores.values[chance].astype(float))]
    return order[scores.owners[order].argsort(kind="stable")]


def ranks(scores: Ragged, seed: int = 0) -> np.ndarray:
    """Each candidate's rank within its impression, from 1."""
    result = np.empty(len(scores.values), np.int32)
    result[best_first(scores, seed)] = np.arange(len(result)) - scores.offsets[scores.owners] + 1
    return result


def accuracy(scores: Ragged, labels: np.ndarray) -> pd.DataFrame:
    """A row for each impression: auc, mrr, ndcg@5, ndcg@10. NaN where all labels are alike.

    Tied candidates share their ranks equally, which is the mean over all orders of the tie.
    """
    order, owner = best_first(scores), scores.owners
    value = scores.values[order]
    new = np.r_[True, (value[1:] != value[:-1]) | (owner[1:] != owner[:-1])]
    edges = np.r_[np.flatnonzero(new), len(value)]  # where each run of equal scores begins
    at = np.flatnonzero(labels[order])  # the clicks
    tie, owner = np.searchsorted(edges, at, side="right"), owner[at]
    above, upto = edges[tie - 1] - scores.offsets[owner], edges[tie] - scores.offsets[owner]

    def total(worth: np.ndarray) -> np.ndarray:
        """For each impression, the sum over its clicks of what their ranks are worth."""
        running = np.r_[0, worth.cumsum()]
        return np.bincount(owner, (running[upto] - running[above]) / (upto - above), len(scores))

    shown, clicks = scores.lengths, np.bincount(owner, minlength=len(scores))
    n = np.where((clicks > 0) & (clicks < shown), clicks, np.nan)
    rank = np.arange(1, shown.max(initial=0) + 1)
    table = {
        "auc": 1 - (total(rank) - n * (n + 1) / 2) / (n * (shown - n)),
        "mrr": total(1 / rank) / n,
    }
    for k in (5, 10):
        gain = (rank <= k) / np.log2(rank + 1)
        table[f"ndcg@{k}"] = total(gain) / np.where(np.isnan(n), np.nan, gain.cumsum()[clicks - 1])
    return pd.DataFrame(table)
