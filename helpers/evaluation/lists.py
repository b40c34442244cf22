"""Scores of top-k lists: arrays in, numbers out.

`lists` is [readers, k] article codes, best first, with -1 in unfilled places. `answers` is a
sparse [readers, articles] table, non-zero where the reader went on to click. A reader without
answers scores zero.
"""

import numpy as np
import pandas as pd
from scipy import sparse


def relevance(lists: np.ndarray, answers: sparse.csr_array) -> np.ndarray:
    """[readers, k]: is this place of this list an article that the reader clicked?"""
    rows, articles = answers.nonzero()
    width = np.int64(answers.shape[1])
    listed = np.arange(len(lists))[:, None] * width + lists
    return np.isin(listed, rows * width + articles) & (lists >= 0)


def list_scores(lists: np.ndarray, answers: sparse.csr_array) -> pd.DataFrame:
    """One row per reader: hit, precision, recall, reciprocal rank of the first hit, and nDCG."""
    relevant = relevance(lists, answers)  # [readers, k]
    wanted = np.maximum((answers != 0).sum(axis=1), 1)  # [readers]
    k = lists.shape[1]
    rank = np.arange(1, k + 1)
    discount = 1 / np.log2(rank + 1)
    ideal = discount.cumsum()[np.minimum(wanted, k) - 1]
    return pd.DataFrame(
        {
            "hit": relevant.any(axis=1).astype(float),
            "precision": relevant.sum(axis=1) / k,
            "recall": relevant.sum(axis=1) / wanted,
            "mrr": (relevant / rank).max(axis=1),
            "ndcg": relevant @ discount / ideal,
        }
    )


def coverage(lists: np.ndarray, catalogue_size: int) -> float:
    """The share of the catalogue that appears in at least one list."""
    return len(np.unique(lists[lists >= 0])) / catalogue_size


def precision_recall(lists: np.ndarray, answers: sparse.csr_array) -> pd.DataFrame:
    """Mean precision, recall and hit rate when the lists are cut at each length from 1 to k."""
    found = relevance(lists, answers).cumsum(axis=1)  # [readers, k]
    wanted = np.maximum((answers != 0).sum(axis=1), 1)
    length = np.arange(1, lists.shape[1] + 1)
    return pd.DataFrame(
        {
            "k": length,
            "precision": found.mean(axis=0) / length,
            "recall": (found / wanted[:, None]).mean(axis=0),
            "hit": (found > 0).mean(axis=0),
        }
    )
