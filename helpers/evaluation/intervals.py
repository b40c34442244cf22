"""Bootstrap intervals over readers or impressions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Interval(NamedTuple):
    """A mean and its 95% interval."""

    mean: float
    low: float
    high: float

    @property
    def verdict(self) -> str:
        """How to read a difference."""
        return "higher" if self.low > 0 else "lower" if self.high < 0 else "no difference shown"


def mean_interval(values: ArrayLike, resamples: int = 1000, seed: int = 0) -> Interval:
    """Percentile bootstrap of the mean. NaN marks a case that was skipped."""
    kept = np.asarray(values, dtype=float)
    kept = kept[~np.isnan(kept)]
    if not len(kept):
        return Interval(np.nan, np.nan, np.nan)
    rng = np.random.default_rng(seed)
    means = [kept[rng.integers(len(kept), size=len(kept))].mean() for _ in range(resamples)]
    low, high = np.percentile(means, [2.5, 97.5])
    return Interval(float(kept.mean()), float(low), float(high))


def paired_interval(a: ArrayLike, b: ArrayLike, resamples: int = 1000, seed: int = 0) -> Interval:
    """The mean of a - b, where both were measured on the same cases."""
    if np.shape(a) != np.shape(b):
        raise ValueError(f"Paired scores need the same shape, not {np.shape(a)} and {np.shape(b)}.")
    return mean_interval(np.asarray(a, dtype=float) - np.asarray(b, dtype=float), resamples, seed)


def seeded_interval(gaps: ArrayLike) -> Interval:
    """The mean of paired differences [seeds, cases], allowing for both kinds of luck.

    The bootstrap over the cases and Student's t over the seeds each give a margin, and the two
    are added in squares. With one seed, only the first is known.
    """
    from scipy.stats import t

    table = np.asarray(gaps, dtype=float)
    table = table[:, ~np.isnan(table).any(0)]
    mean, low, high = mean_interval(table.mean(0))
    if (n := len(table)) == 1 or not table.size:
        return Interval(mean, low, high)
    margin = t.ppf(0.975, n - 1) * table.mean(1).std(ddof=1) / n**0.5
    below, above = np.hypot([mean - low, high - mean], margin).tolist()
    return Interval(mean, mean - below, mean + above)
