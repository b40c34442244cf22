import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["NEWSREC_QUIET"] = "1"
settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real data sets, laid out as docs/data.md describes."""
    folder = os.environ.get("NEWSREC_REAL_DATA")
    if not folder:
        pytest.skip("set NEWSREC_REAL_DATA to test on real data")
    return Path(folder)


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("no CUDA card")


@pytest.fixture(scope="session")
def newsroom():
    """The sample's (train, dev), cut down."""
    from helpers.data.mind import read_mind

    train, dev = read_mind()
    return train.sample(200), dev.sample(60)


@pytest.fixture
def make(newsroom):
    """make(model=..., ...) gives an untrained tiny model, dropout off, and a training batch."""
    import numpy as np

    from helpers.neural.batches import Epoch
    from helpers.training.recipe import Recipe
    from helpers.training.trained import untrained

    tiny = {"word_vectors": "random", "word_dim": 8, "dim": 16, "attention_dim": 8, "history": 7}
    tiny |= {"dropout": 0.0, "id_dropout": 0.0, "bert_tokens": 40, "device": "cpu"}

    def build(**settings):
        start = untrained(newsroom[0], Recipe.of(**tiny | settings))
        return start.model, next(
            iter(Epoch(start.encode(newsroom[0]), np.random.default_rng(0), 12))
        )

    return build
