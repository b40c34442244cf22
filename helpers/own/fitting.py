"""Learn taste, then how far to trust it, then take the test: each on later clicks than the last."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from helpers.clicklog.timeline import HOUR
from helpers.data.files import InputError
from helpers.neural.wordvectors import coverage
from helpers.own import blend, holdout
from helpers.own.ranking import Ranker, check_choices
from helpers.own.recommender import Recommender
from helpers.own.tables import DAY, Tables, moments
from helpers.own.taste import TASTE, taste_signals
from helpers.own.visits import Visits, rows_of, training_samples
from helpers.settings import convert
from helpers.training.checkpoints import Checkpoints, keeping
from helpers.training.recipe import Recipe
from helpers.training.trained import Trained, train

SHARES = (0.8, 0.9)  # where the log is cut, as shares of its clicks
LEAST = 10  # clicks in each of the three parts
RIVALS = 60  # current articles that a click is set against when the weights are learned


def fit(
    tables: Tables,
    *,
    max_age_days: float | None = None,
    variety: float = 0.3,
    samples: int = 50_000,
    held_out: int = 3_000,
    checkpoints: str | Path | None = None,
    **settings: Any,
) -> Recommender:
    """Train a recommender, and test it on the newest clicks. `settings` are those of `Recipe.of`.

    Articles older than `max_age_days` are stale; by default that age covers 95% of the clicks.
    The network learns from at most `samples` clicks. The weights and the test use `held_out` each.
    With a folder for `checkpoints`, a call that was cut short goes on when it is made again.
    """
    if not isinstance(tables, Tables):
        raise InputError("fit takes what read returns: fit(read(clicks, articles)).")
    recipe = Recipe.of(**{"epochs": 2} | settings)
    if recipe.live:
        raise InputError("fit adds recent clicks and age to any model. Name one such as naml.")
    if min(convert("samples", samples, int), convert("held_out", held_out, int)) < LEAST:
        raise InputError(f"samples and held_out must be at least {LEAST}.")
    early, middle, late = three_parts(tables)
    days = lifetime(tables, early) if max_age_days is None else max_age_days
    check_choices(days, variety)
    rng = np.random.default_rng(recipe.seed)

    def some(clicks: np.ndarray, most: int) -> np.ndarray:
        return np.sort(rng.permutation(clicks)[: int(most)])

    def learn(clicks: np.ndarray, recipe: Recipe, kept: Checkpoints) -> tuple[Trained, int]:
        length = recipe.architecture.history
        split = training_samples(tables, some(clicks, samples), days * DAY, length, rng)
        if len(split) < LEAST:
            raise InputError(
                f"Only {len(split)} clicks had another current article to choose from. "
                f"Give a longer log, or a max_age_days above {days:g}."
            )
        return train(split, recipe, checkpoints=kept), len(split)

    with keeping(checkpoints) as kept:
        rehearsal = learn(early, recipe, kept)[0]
        weights = learn_weights(rehearsal, tables, some(middle, held_out), days * DAY, rng)
        tested = some(late, held_out)
        report = holdout.judge(Ranker(rehearsal, weights, days, variety), tables, tested)
        content, learned_from = learn(np.arange(len(tables.time)), rehearsal.recipe, kept)
    age = holdout.refreshed(tables.time[tested]) - tables.debut[tables.article[tested]]
    texts = tables.articles.title + " " + tables.articles.abstract
    known = content.vocabulary.start.get("words", pd.DataFrame()).index
    facts = {
        "clicks": len(tables.time),
        "samples": learned_from,
        "tested from": moments(tables.time[late[0]]).isoformat(),
        "tested clicks": len(tested),
        "reachable": float(((age >= 0) & (age <= days * DAY)).mean()),
        "word coverage": coverage(texts, known).tokens,
    }
    return Recommender(Ranker(content, weights, days, variety), tables, tables.end, report, facts)


def three_parts(tables: Tables) -> list[np.ndarray]:
    """The clicks for the network, for the weights and for the test. No moment is cut in two."""
    time = tables.time
    second = time.searchsorted(time[int(SHARES[1] * len(time))])
    first = time.searchsorted(time[int(second * SHARES[0] / SHARES[1])])
    parts = np.split(np.arange(len(time)), [first, second])
    if min(map(len, parts)) < LEAST:
        raise InputError(
            f"{len(time):,} clicks at {len(np.unique(time)):,} different times are too few to "
            f"learn and then test. Give at least {11 * LEAST}, with the time of day."
        )
    return parts


def lifetime(tables: Tables, clicks: np.ndarray) -> float:
    """The whole days, from 1 to 30, within which articles get 95% of their clicks."""
    return float(np.ceil(np.quantile(tables.age[clicks], 0.95) / DAY).clip(1, 30))


def learn_weights(
    content: Trained, tables: Tables, clicks: np.ndarray, max_age: float, rng: np.random.Generator
) -> pd.DataFrame:
    """Set each click against current articles drawn at random, once for each lag of the counts."""
    clicks = clicks[(tables.age[clicks] >= 0) & (tables.age[clicks] <= max_age)]
    if not len(clicks):
        raise InputError("The later clicks all go to stale articles. Raise max_age_days.")
    visits, order = Visits.before(tables, clicks), tables.debut.argsort(kind="stable")
    oldest = tables.debut[order].searchsorted(visits.time - max_age)
    stop = tables.debut[order].searchsorted(visits.time, side="right")
    rivals = order[rng.integers(oldest, stop, (RIVALS, len(clicks))).T]  # [clicks, RIVALS]
    shown = rows_of(np.column_stack([tables.article[clicks], rivals]))
    real = visits.unread(shown).reshape(len(clicks), -1)
    taste, rows = taste_signals(content, tables, visits, shown), []
    for lag in blend.LAGS:
        crowd = blend.crowd_signals(tables, shown, visits.time, lag * HOUR)
        signals = np.hstack([taste, crowd]).reshape(*real.shape, -1)
        rows.append(blend.fit_weights(signals, real, len(TASTE)))
    return pd.DataFrame(rows, pd.Index(blend.LAGS, name="lag"), TASTE + blend.CROWD)
