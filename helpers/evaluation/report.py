"""Every measure of one ranking of a split."""

import numpy as np
import pandas as pd

from helpers.data.mind import Impressions
from helpers.data.ragged import Ragged
from helpers.evaluation import diversity
from helpers.evaluation.accuracy import accuracy


def evaluate(split: Impressions, scores: np.ndarray, own: np.ndarray | None = None) -> pd.DataFrame:
    """A row for each impression, NaN where a measure does not apply; `.mean()` sums it up.

    `scores` lies beside `split.candidates.values`. `own` holds the model's article vectors.
    Coverage belongs to the whole split, so every row has the same.
    """
    if np.shape(scores) != split.candidates.values.shape:
        raise ValueError(f"Expected {len(split.candidates.values)} scores, not {np.shape(scores)}.")
    scored = Ragged(np.asarray(scores), split.candidates.offsets)
    rows, lists = diversity.top_lists(scored, split.candidates)
    categories = diversity.category_space(split.news)
    spaces = {"category": categories, "text": diversity.text_space(split.news), "own": own}
    variety = pd.DataFrame(index=rows)
    for name, space in spaces.items():
        variety[f"ilad_{name}"] = np.nan if space is None else diversity.ilad(lists, space)
    read = diversity.sum_over(split.histories, categories)[split.rows.history.to_numpy()[rows]]
    mixes = read / read.sum(1, keepdims=True).clip(1), diversity.sum_over(lists, categories) / 10
    variety["miscalibration"] = np.where(read.any(1), diversity.miscalibration(*mixes), np.nan)
    offered = split.candidates.take(rows).values
    covered = diversity.coverage(lists, offered) if len(rows) else np.nan
    return accuracy(scored, split.clicked()).join(variety.astype(float)).assign(coverage=covered)
