"""A click log has no negatives. These are three ways to invent them."""

import numpy as np
import pandas as pd

from helpers.clicklog.timeline import Timeline


def uniform_negatives(line: Timeline, per_click: int, rng: np.random.Generator) -> pd.DataFrame:
    """Every click, and for each some random articles that its reader never clicked.

    `click` is the position of the click that lends a sample its reader and context.
    """
    click = np.repeat(np.arange(len(line)), per_click)
    article = rng.choice(np.unique(line.article), len(click))
    unread = line.user_item()[line.user[click], article] == 0
    positives = {"click": np.arange(len(line)), "article": line.article, "label": 1}
    negatives = {"click": click[unread], "article": article[unread], "label": 0}
    return pd.concat([pd.DataFrame(positives), pd.DataFrame(negatives)], ignore_index=True)


def paper_samples(
    line: Timeline,
    rng: np.random.Generator,
    readers: int = 466,
    positives: float = 0.1,
    negatives: float = 0.001,
) -> pd.DataFrame:
    """Huang's sample: a share of the ones and of the zeros of the busiest readers' pivot table.

    The table is never built. Cells are drawn by number, and those that hold a one are put back.
    """
    counts = np.bincount(line.user)
    users = np.argsort(-counts, kind="stable")[: min(readers, np.count_nonzero(counts))]
    own = line.clicks[np.isin(line.user, users)]
    ones, articles = own.drop_duplicates(["user", "article"]).index, own["article"].unique()
    click = rng.choice(ones, int(np.ceil(positives * len(ones))), replace=False)
    cells = len(users) * len(articles)
    drawn = rng.choice(cells, int(np.ceil(negatives * cells)), replace=False)
    user, article = users[drawn // len(articles)], articles[drawn % len(articles)]
    zero = line.user_item()[user, article] == 0
    newest = line.ask(user, 0, hindsight=True).history(1)[:, 0]
    kept = {"click": click, "article": line.article[click], "label": 1}
    zeros = {"click": newest[zero], "article": article[zero], "label": 0}
    return pd.concat([pd.DataFrame(kept), pd.DataFrame(zeros)], ignore_index=True)


def crowd_negatives(
    line: Timeline, times: np.ndarray, per_click: int, rng: np.random.Generator
) -> np.ndarray:
    """[times, per_click]: the articles of random clicks within an hour of each time.

    These are as fresh and as popular as the clicked article, so only taste tells them apart.
    """
    start, stop = line.ask(np.zeros(len(times)), times, hindsight=True).edges(-1, 1)
    return line.article[rng.integers(start[:, None], stop[:, None], (len(times), per_click))]
