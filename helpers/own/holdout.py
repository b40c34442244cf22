"""Is the model better than a list of what is most read? Asked of clicks that it has not seen."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from helpers.clicklog.timeline import HOUR
from helpers.data.ragged import Ragged
from helpers.evaluation.intervals import mean_interval, paired_interval
from helpers.own.blend import shortlist
from helpers.own.ranking import Ranker, chunks
from helpers.own.tables import DAY, Tables
from helpers.own.taste import TASTE
from helpers.own.visits import Visits

K, LATE = 10, 6  # the length of a list, and the hours by which clicks lag in the second test
REFRESH = HOUR // 6  # the site that we imitate takes in clicks and articles this often
BASELINES = {  # each is a set of weights; the tiny ones break ties
    "most read, 1 h": {"clicks, 1 h": 1, "clicks, 24 h": 1e-6},
    "most read, 6 h": {"clicks, 6 h": 1, "clicks, 24 h": 1e-6},
    "most read, 24 h": {"clicks, 24 h": 1},
    "newest": {"age": -1},
}


def judge(ranker: Ranker, tables: Tables, clicks: np.ndarray) -> pd.DataFrame:
    """A row for the model and for each baseline: how often the list held the click.

    Each list is made for the reader's history at the click, from all the articles and counts of
    the last refresh. A click that no list could hold is a miss. Every reader counts once.
    """
    visits, answers = Visits.before(tables, clicks), tables.article[clicks]
    visits = replace(visits, time=refreshed(visits.time))
    impersonal = replace(ranker, weights=ranker.weights.assign(**dict.fromkeys(TASTE, 0.0)))
    ways: dict[str, Callable[..., tuple[Ragged, np.ndarray]]] = {
        "model": partial(ranker.lists, k=K),
        "model without taste": partial(impersonal.lists, k=K),
    }
    for name, weights in BASELINES.items():
        age = ranker.max_age_days * DAY
        ways[name] = partial(shortlist, weights=pd.Series(weights), size=K, max_age=age)

    def reciprocal_ranks(lag: int) -> pd.DataFrame:
        table = pd.DataFrame(0.0, range(len(clicks)), list(ways))
        for rows in chunks(len(clicks)):
            for name, way in ways.items():
                lists = way(tables, visits.take(rows), lag=lag)[0].padded(K, fill=-1)
                table.loc[rows, name] = (lists == answers[rows, None]) @ (1 / np.arange(1, K + 1))
        return table

    fresh, late = reciprocal_ranks(0), reciprocal_ranks(LATE * HOUR)
    hits, ranks, late = (x.groupby(visits.reader).mean() for x in (fresh > 0, fresh, late > 0))
    leads = [paired_interval(hits.model, hits[name]) for name in ways]
    report = pd.DataFrame([mean_interval(hits[name]) for name in ways], list(ways))
    report.columns = ["hit@10", "low", "high"]
    report["mrr@10"], report[f"hit@10, {LATE} h late"] = ranks.mean(), late.mean()
    report[["model's lead", "lead, low", "lead, high"]] = np.array(leads)
    return report


def refreshed(time: np.ndarray) -> np.ndarray:
    return time - time % REFRESH


def verdict(report: pd.DataFrame) -> str:
    """The report in a sentence, against the best of the baselines."""
    rival = report.loc[list(BASELINES), "hit@10"].idxmax()
    low, high = report.loc[rival, ["lead, low", "lead, high"]]
    if low > 0:
        return f"The model beats the best simple list ({rival})."
    if high < 0:
        return f"The model loses to a simple list ({rival}). Show that list instead."
    return f"The model is not shown to beat the best simple list ({rival})."
