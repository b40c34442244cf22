import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics.pairwise import cosine_similarity

from helpers.clicklog.collaborative import ItemKNN, UserKNN
from helpers.clicklog.matrices import cosine_neighbours, table, top_k, top_lists
from helpers.clicklog.timeline import Timeline
from helpers.data.files import InputError


@given(st.integers(0, 1000), st.integers(1, 12))
def test_top_lists_equal_a_dense_sort(seed, k):
    rng = np.random.default_rng(seed)
    dense = (rng.lognormal(0, 8, (7, 10)) * (rng.random((7, 10)) < 0.6)).astype(np.float32)
    for scores, listed in zip(dense, top_lists(sparse.csr_array(dense), k)):
        best = np.argsort(-scores)[: min(k, np.count_nonzero(scores))].tolist()
        assert listed.tolist() == best + [-1] * (k - len(best))


def test_top_k_copes_with_more_rows_than_one_key_holds():
    rows = np.repeat(np.arange(9000), 2)
    scores = table(rows, np.tile([5, 2**20], 9000), (9000, 2**20 + 1), np.tile([1, 2], 9000))
    assert top_k(scores, 1).indices.tolist() == [2**20] * 9000


def test_ties_do_not_follow_ids():
    first = top_lists(sparse.csr_array(np.ones((1, 1000))), 100)[0]
    assert 400 < first.mean() < 600


def test_neighbours_equal_scikit_learns_cosine():
    dense = np.random.default_rng(0).random((20, 30)).astype(np.float32)
    expected = cosine_similarity(dense) - np.eye(20)
    expected[expected < np.sort(expected)[:, [-3]]] = 0
    found = cosine_neighbours(sparse.csr_array(dense), 3, block=7)
    np.testing.assert_allclose(found.toarray(), expected, atol=1e-6)


@pytest.mark.parametrize("kind", [ItemKNN, UserKNN])
def test_time_weighting_favours_the_newer_interest(kind, make_log):
    old = [(user, article, 0) for user in (1, 2, 3) for article in (0, 1)]
    new = [(4, 2, 0), (4, 3, 0), (5, 3, 0)]
    line = Timeline(make_log([*old, *new, (0, 0, 1), (0, 2, 11)]))
    request = line.ask_after_last_click(np.array([0]))
    assert kind(half_life=None).fit(line).recommend(request, 2).tolist() == [[1, 3]]
    assert kind(half_life=1).fit(line).recommend(request, 2).tolist() == [[3, 1]]
    with pytest.raises(InputError, match="half_life"):
        kind(half_life=-1)


def test_userknn_builds_no_dense_table_for_200_000_readers(make_log):
    rng = np.random.default_rng(0)
    user = np.repeat(np.arange(200_000), 2)
    clicks = {"user": user, "article": rng.integers(30_000, size=len(user)), "hour": user / 1000}
    line = Timeline(make_log(pd.DataFrame(clicks)))
    tracemalloc.start()
    lists = UserKNN().fit(line).recommend(line.ask_after_last_click(np.arange(1000)), 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (lists >= 0).all()
    assert peak < 80 * 2**20  # one batch of dense reader-by-reader rows is already more
