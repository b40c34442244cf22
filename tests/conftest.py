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
