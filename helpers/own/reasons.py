"""Why an article is on a list. The model itself is asked, so any model can give a reason."""

import numpy as np
import pandas as pd

from helpers.data.ragged import Ragged
from helpers.own.blend import crowd_signals, current
from helpers.own.ranking import Ranker
from helpers.own.tables import DAY, Tables
from helpers.own.visits import Visits, rows_of

NEWEST = 20  # clicks that may be named
REFERENCE = 20  # current articles, which stand for the news in general
LIFT = np.log(1.2)  # a history must raise an article's odds by a fifth to be called the reason


def reasons(
    ranker: Ranker, tables: Tables, visits: Visits, lists: Ragged, lag: int
) -> pd.DataFrame:
    """A row for each listed article: `reason`, and in `because` the id of the click it names.

    The visits share one moment.
    """
    now = visits.time[:1]
    pool = current(tables, now, ranker.max_age_days * DAY)
    counts = np.expm1(crowd_signals(tables, pool, now, lag)[:, :3])  # [current, windows]
    popular = pool.values[(counts > np.maximum(counts.mean(0), 1.5)).any(1)]
    young = now - tables.debut[lists.values] <= DAY
    general = np.select(
        [np.isin(lists.values, popular), young], ["much read lately", "new"], "still current"
    )
    reference = pool.values[:: -(-len(pool.values) // REFERENCE)]
    click, lift = _strongest_click(ranker, tables, visits, lists, reference, lag)
    personal = (click >= 0) & (lift > LIFT)
    named = tables.articles.title.iloc[click].reset_index()
    reason = ('because you read "' + named.title + '"').where(personal, general)
    return pd.DataFrame({"reason": reason, "because": named.article.where(personal, "")})


def _strongest_click(
    ranker: Ranker, tables: Tables, visits: Visits, lists: Ragged, reference: np.ndarray, lag: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each listed article: the click that, as a history of one, favours it most (or -1),
    and how much more the whole history favours it than no history does."""
    listed = lists.padded(lists.lengths.max(), fill=reference[0])  # [visits, k]
    shown = np.hstack([listed, np.tile(reference, (len(listed), 1))])

    def favour(who: Visits, rows: np.ndarray) -> np.ndarray:
        """[who, k]: how far each listed article scores above the reference."""
        scores = ranker.taste(tables, who, rows_of(shown[rows]), lag).reshape(len(rows), -1)
        return scores[:, : listed.shape[1]] - scores[:, listed.shape[1] :].mean(1, keepdims=True)

    def strangers(history: np.ndarray) -> Visits:
        return Visits(
            np.full(len(history), ""), visits.time[:1].repeat(len(history)), rows_of(history)
        )

    everyone = np.arange(len(visits))
    lift = favour(visits, everyone) - favour(strangers(listed[:, :0]), everyone)
    newest = min(NEWEST, ranker.content.recipe.architecture.history)
    clicks = visits.history.padded(newest, keep="last", fill=-1)  # [visits, newest]
    alone = np.full((*clicks.shape, listed.shape[1]), -np.inf)
    if (real := clicks >= 0).any():
        alone[real] = favour(strangers(clicks[real][:, None]), real.nonzero()[0])
    filled = np.arange(listed.shape[1]) < lists.lengths[:, None]
    return np.take_along_axis(clicks, alone.argmax(1), 1)[filled], lift[filled]
