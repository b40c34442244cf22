import numpy as np
import pandas as pd
import pytest

from helpers.data.clicks import ClickLog

HOUR = 3_600_000
START = 1_700_000_000_000


def build_log(clicks, articles=None, embeddings=None):
    """A log from a table, or from (user, article, hour) rows."""
    if not isinstance(clicks, pd.DataFrame):
        clicks = pd.DataFrame(clicks, columns=["user", "article", "hour"])
    clicks = clicks.assign(time=START + (clicks.hour * HOUR).astype("int64")).drop(columns="hour")
    if articles is None:
        articles = pd.DataFrame(index=range(clicks.article.max() + 1))
    user_ids = pd.Index([f"u{i}" for i in range(clicks.user.max() + 1)])
    article_ids = pd.Index([f"a{i}" for i in range(len(articles))])
    return ClickLog("test log", clicks, articles, embeddings, user_ids, article_ids)


@pytest.fixture(scope="session")
def make_log():
    return build_log


@pytest.fixture(scope="session")
def planted():
    """Four tastes. Readers pick articles of their own taste, the good and the young ones first."""
    rng = np.random.default_rng(0)
    n, readers, visits = 160, 300, 1500
    category, born, good = np.arange(n) % 4, rng.uniform(-6, 48, n), rng.random(n) < 0.3
    user = np.repeat(rng.integers(readers, size=visits), 2)
    hour = np.repeat(rng.uniform(0, 48, visits), 2) + np.tile([0, 0.05], visits)
    age = hour[:, None] - born
    odds = 3.0 * (category == user[:, None] % 4) + 2.5 * good - age / 8
    article = np.where(age > 0, odds + rng.gumbel(size=odds.shape), -np.inf).argmax(axis=1)
    clicks = pd.DataFrame({"user": user, "article": article, "hour": hour})
    clicks = clicks.assign(device=user % 3 * 1.0, district=user % 5 * 1.0)
    articles = pd.DataFrame(
        {"category": category * 1.0, "created": START + born * HOUR, "words": 100.0 + 200 * good}
    )
    vectors = np.c_[np.eye(4)[category], good, rng.normal(0, 0.2, (n, 7))].astype(np.float32)
    return build_log(clicks.drop_duplicates(["user", "article"]), articles, vectors)
