"""How well each candidate fits the reader's history. No other impression is read."""

import numpy as np
import pandas as pd

from helpers.data.mind import Impressions
from helpers.evaluation.diversity import sum_over, unit
from helpers.neural.baselines import similarity

NEWEST = 50  # clicks that a candidate is compared with, one by one


def mean_word_vectors(news: pd.DataFrame, words: list[str], table: np.ndarray) -> np.ndarray:
    """[articles, d]: the rows of `table` for each article's words, weighted by TF-IDF."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    weigh = TfidfVectorizer(
        token_pattern=r"\w+", sublinear_tf=True, vocabulary=words, lowercase=False
    )
    vectors = weigh.fit_transform((news.title + " " + news.abstract).str.lower()) @ table
    return unit(vectors - vectors.mean(0)).astype(np.float32)


def nearest_click(split: Impressions, vectors: np.ndarray) -> np.ndarray:
    """Each candidate's largest cosine with one of the reader's clicks, or 0."""
    clicks = split.histories.padded(NEWEST, keep="last", fill=-1)
    table = np.pad(vectors, [(0, 1), (0, 0)])  # so that row -1 is zeros
    readers = split.rows.history.to_numpy()[split.candidates.owners]
    parts = len(readers) // 1000 + 1  # a part at a time, to bound the memory
    pairs = zip(np.array_split(readers, parts), np.array_split(split.candidates.values, parts))
    return np.concatenate([(table[clicks[r]] @ table[a, :, None]).max((1, 2)) for r, a in pairs])


def taste_signals(split: Impressions, vectors: np.ndarray) -> pd.DataFrame:
    """A row for each candidate. `vectors` has one of length 1 for each article."""
    shown = split.candidates
    history = split.rows.history.to_numpy()[shown.owners]
    table = {
        "context: candidates": np.log(shown.lengths[shown.owners]),
        "context: history length": np.log1p(split.histories.lengths[history]),
        "words: mean click": similarity(split, vectors),
        "words: nearest click": nearest_click(split, vectors),
    }
    for name in ("category", "subcategory"):
        kinds = pd.get_dummies(split.news[name]).to_numpy(np.float32)  # [articles, kinds]
        read, usual = sum_over(split.histories, kinds), kinds.mean(0)
        share = (read + 3 * usual) / (read.sum(1, keepdims=True) + 3)  # 3 clicks of no taste
        kind = kinds.argmax(1)[shown.values]
        table[f"category: share of history, {name}"] = np.sqrt(share[history, kind])
        table[f"category: lift in history, {name}"] = np.log(share[history, kind] / usual[kind])
    return pd.DataFrame(table, dtype=np.float32)
