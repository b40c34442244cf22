import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import ndcg_score

from helpers.evaluation.lists import coverage, list_scores, precision_recall

LISTS = np.array([[0, 1, 2], [3, -1, -1], [4, 0, 1]])
ANSWERS = sparse.csr_array(np.array([[0, 1, 1, 1, 1], [1, 0, 0, 0, 0], [0, 0, 0, 0, 0]]))


def test_a_hand_worked_case():
    scores = list_scores(LISTS, ANSWERS)
    ndcg = (1 / np.log2(3) + 1 / 2) / (1 + 1 / np.log2(3) + 1 / 2)
    assert scores.iloc[0].tolist() == pytest.approx([1, 2 / 3, 2 / 4, 1 / 2, ndcg])
    assert (scores.iloc[1:] == 0).all(axis=None)  # -1 is not the last article of the row above


def test_ndcg_equals_scikit_learns():
    rng = np.random.default_rng(0)
    truth, scores = rng.random((40, 30)) < 0.2, rng.random((40, 30))
    ours = list_scores(np.argsort(-scores)[:, :10], sparse.csr_array(truth)).ndcg.mean()
    assert ours == pytest.approx(ndcg_score(truth, scores, k=10))


def test_each_point_of_the_curve_is_the_score_of_a_shorter_list():
    for point in precision_recall(LISTS, ANSWERS).itertuples():
        scores = list_scores(LISTS[:, : point.k], ANSWERS).mean()
        assert point[2:] == pytest.approx((scores.precision, scores.recall, scores.hit))


def test_coverage_counts_each_article_once():
    assert coverage(LISTS, 10) == 0.5
