import numpy as np
import pandas as pd
import pytest

from helpers import own

START = pd.Timestamp("2024-03-13", tz="UTC")
TOPICS = ["tennis", "baking", "council", "storm"]
TINY = {"word_vectors": "random", "word_dim": 8, "dim": 8, "category_dim": 4, "attention_dim": 4}
TINY |= {"history": 8, "title": 5, "epochs": 1, "samples": 200, "held_out": 40, "device": "cpu"}


def make_site(loyalty=0.95, seed=0):
    """Six days. A reader picks among the last day's 48 articles, mostly from one topic.

    Only the headline tells the topic, so only the network can learn it.
    """
    rng = np.random.default_rng(seed)
    number = np.arange(288)
    articles = pd.DataFrame({
        "article": [f"{i:04}" for i in number],
        "title": [f"{TOPICS[i % 4].title()} news of today" for i in number],
        "published": START + pd.to_timedelta(number * 30, "min"),
        "url": [f"/story/{i}" for i in number],
    })  # fmt: skip
    reader, minute = rng.integers(120, size=2400), np.sort(rng.integers(1440, 8640, 2400))
    topic = np.where(rng.random(2400) < loyalty, reader % 4, rng.integers(4, size=2400))
    article = (minute // 120 - rng.integers(1, 12, 2400)) * 4 + topic
    clicks = pd.DataFrame({
        "reader": [f"{i:03}" for i in reader],
        "article": articles.article.to_numpy()[article],
        "time": START + pd.to_timedelta(minute, "min"),
    })  # fmt: skip
    return clicks.drop_duplicates(["reader", "article"], ignore_index=True), articles


@pytest.fixture(scope="session")
def site():
    return make_site


@pytest.fixture(scope="session")
def tables():
    return own.read(*make_site())


@pytest.fixture(scope="session")
def quick():
    """`fit` with a tiny network and few clicks."""
    return lambda tables, **settings: own.fit(tables, **TINY | settings)


@pytest.fixture(scope="session")
def learn(quick):
    """`fit` with enough clicks to learn the topics."""
    enough = {"samples": 2000, "held_out": 200, "epochs": 4, "learning_rate": 0.02, "dropout": 0.0}
    return lambda tables, **settings: quick(tables, **enough | {"variety": 0} | settings)


@pytest.fixture(scope="session")
def trained(learn, tables):
    return learn(tables)


@pytest.fixture
def model(trained):
    """A copy that a test may update."""
    return own.Recommender(**vars(trained))
