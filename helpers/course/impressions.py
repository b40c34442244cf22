"""What the impression lessons show again and again: one example, a comparison, real scores."""

from collections.abc import Callable, Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from helpers.course.display import about, measured, show
from helpers.course.plots import COLOURS, intervals
from helpers.data.files import InputError
from helpers.data.mind import Impressions
from helpers.evaluation.diversity import category_space, sum_over
from helpers.evaluation.intervals import Interval, paired_interval

REAL = {"mind": "MIND sample", "ebnerd": "EB-NeRD"}
LABELS = {
    "auc": "AUC",
    "ilad_category": "category ILAD",
    "ilad_text": "text ILAD",
    "ilad_own": "own ILAD",
}


def configurations[T](names: str, make: Callable[[str], T]) -> dict[str, T]:
    """`make` for each name of a parameter such as "naml,nrms". A lesson trains at most three."""
    chosen = list(dict.fromkeys(names.replace(",", " ").lower().split()))
    if not 1 <= len(chosen) <= 3:
        raise InputError(f"Give one to three names, separated by commas, not '{names}'.")
    return {name: make(name) for name in chosen}


def pick_impression(split: Impressions, shown: int = 8) -> int:
    """One that is easy to read: about `shown` candidates, and some ten clicks that show a taste.

    Neither the labels nor any model have a say.
    """
    categories = category_space(split.news)
    read = sum_over(split.histories, categories)[split.rows.history]
    offered = sum_over(split.candidates, categories)[np.arange(len(split)), read.argmax(1)]
    clicks, favourite = read.sum(1).astype(int), read.max(1).astype(int)
    oddness = 2 * abs(split.candidates.lengths - shown) + 3 * abs(clicks - 10)
    return int(np.argmin(oddness + 2 * (clicks - favourite) + 10 * (offered < 2)))


def candidates(split: Impressions, i: int, scores: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """The candidates of impression `i` in file order, with a column for each set of scores."""
    at = split.candidates.positions(np.array([i]))
    table = split.news.loc[split.candidates[i], ["category", "title"]]
    table["clicked"] = np.where(split.clicked()[at], "yes", "")
    return table.assign(**{name: values[at] for name, values in scores.items()})


def difference(interval: Interval) -> str:
    """A difference with its interval."""
    mean, low, high = map(about, interval)
    return f"{mean} (95% interval {low} to {high})"


def compare(
    results: Mapping[str, pd.DataFrame], against: str, measures: Sequence[str] = ("auc",)
) -> None:
    """Show the means of `evaluate` tables, and plot each one's paired difference to `against`."""
    means = pd.DataFrame({name: table.mean() for name, table in results.items()}).T
    columns = dict.fromkeys(["auc", "mrr", "ndcg@10", *measures])
    show(means[list(columns)].rename(columns=LABELS | {"mrr": "MRR", "ndcg@10": "nDCG@10"}), True)
    size = (8.5 if len(measures) > 1 else 7, 0.8 + 0.35 * len(results))
    figure, axes = plt.subplots(1, len(measures), figsize=size, sharey=True, squeeze=False)
    for ax, measure in zip(axes[0], measures):
        gaps = {
            name: paired_interval(table[measure], results[against][measure])
            for name, table in results.items()
            if name != against
        }
        intervals(gaps, LABELS.get(measure, measure), line=0, ax=ax)
        ax.locator_params(axis="x", nbins=3 if len(measures) > 1 else 7)
    figure.suptitle(f"Difference from {against}", fontsize="medium")
    plt.show()


def real_scores(names: Sequence[str], measures: Sequence[str] = ("auc",)) -> None:
    """Show these rankings' scores on the real sets, each the mean over its seeds."""
    runs = measured("impression_runs").groupby(["name", "data"])
    means, seeds = runs[list(measures)].mean().unstack(), runs.size().unstack(fill_value=0)
    table = pd.DataFrame(
        {f"{REAL[data]}: {LABELS.get(m, m)}": means[m, data] for data in REAL for m in measures}
    )
    if seeds.reindex(names).max(axis=None) > 1:
        table["seeds"] = seeds.mind.astype(str) + " and " + seeds.ebnerd.astype(str)
    show(table.reindex(names).rename_axis(None))


def real_differences(pairs: Mapping[str, tuple[str, str]]) -> None:
    """Plot, for each label, one run minus another on the real sets, with 95% intervals."""
    table = measured("impression_differences").set_index(["data", "measure", "name", "against"])
    size = (8.5, 1.1 + 0.38 * len(pairs))
    figure, axes = plt.subplots(1, len(LABELS), figsize=size, sharey=True)
    rows = np.arange(len(pairs))
    for ax, (measure, label) in zip(axes, LABELS.items()):
        for (data, name), shift, marker in zip(REAL.items(), (-0.16, 0.16), "os"):
            gaps = table.reindex([(data, measure, *pair) for pair in pairs.values()])
            reach = [gaps["mean"] - gaps.low, gaps.high - gaps["mean"]]
            ax.errorbar(gaps["mean"], rows + shift, xerr=reach, fmt=marker, ms=4, label=name)
        ax.axvline(0, color=COLOURS["grey"], ls="--")
        ax.set(xlabel=f"change in {label}", ylim=(len(pairs) - 0.5, -0.5))
        ax.set_yticks(rows, list(pairs))
        ax.locator_params(axis="x", nbins=3)
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=len(REAL))
    plt.show()
