from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import ndcg_score, roc_auc_score
from sklearn.metrics.pairwise import cosine_distances

from helpers.data.ragged import Ragged
from helpers.evaluation import diversity
from helpers.evaluation.accuracy import accuracy, ranks
from helpers.evaluation.intervals import mean_interval, paired_interval
from helpers.evaluation.report import evaluate
from helpers.neural.baselines import popularity, similarity


def ragged(lists):
    return Ragged.from_lengths(np.concatenate(lists), np.array([len(x) for x in lists]))


impression = st.lists(st.tuples(st.integers(-3, 3), st.booleans()), min_size=1, max_size=14)


@given(st.lists(impression, min_size=1, max_size=5))
def test_auc_and_ndcg_equal_scikit_learn_ties_included(impressions):
    scores, labels = ([[pair[i] for pair in rows] for rows in impressions] for i in (0, 1))
    table = accuracy(ragged(scores), np.concatenate(labels))
    for (_, row), s, y in zip(table.iterrows(), scores, labels, strict=True):
        if len(set(y)) == 1:
            assert row.isna().all()
        else:
            expected = [roc_auc_score(y, s), ndcg_score([y], [s], k=5), ndcg_score([y], [s], k=10)]
            assert row[["auc", "ndcg@5", "ndcg@10"]].tolist() == pytest.approx(expected)


def test_mrr_is_the_mean_over_all_clicks():
    table = accuracy(ragged([[0.9, 0.1, 0.5, 0.3]]), np.array([1, 1, 0, 0], bool))
    assert table.mrr[0] == pytest.approx((1 + 1 / 4) / 2)
    assert table.auc[0] == 0.5


def test_ties_favour_no_position():
    for labels in set(permutations([True, False, False])):
        row = accuracy(ragged([[1.0, 1.0, 1.0]]), np.array(labels)).iloc[0]
        assert (row.auc, row.mrr) == pytest.approx((0.5, (1 + 1 / 2 + 1 / 3) / 3))
    tied = ranks(ragged([[0.0] * 4] * 2000)).reshape(-1, 4)
    assert (np.sort(tied) == [1, 2, 3, 4]).all()
    assert tied.mean(0) == pytest.approx([2.5] * 4, abs=0.1)


def test_ranks_count_from_one_and_refuse_nan():
    assert ranks(ragged([[0.2, 0.9, 0.5], [1.0], [3.0, 4.0]])).tolist() == [3, 1, 2, 1, 2, 1]
    with pytest.raises(ValueError, match="NaN"):
        ranks(ragged([[np.nan, 1]]))


def test_ilad_by_hand_and_against_scikit_learn():
    one_hot = np.eye(2)[[0, 0, 1]]
    assert diversity.ilad(np.array([[0, 1, 2]]), one_hot) == pytest.approx([2 / 3])
    rng = np.random.default_rng(0)
    vectors, lists = rng.normal(size=(30, 5)), rng.integers(30, size=(6, 10))
    vectors[lists[0, 0]] = 0
    pairs = np.triu_indices(10, 1)
    expected = [cosine_distances(vectors[row], vectors[row].copy())[pairs].mean() for row in lists]
    assert diversity.ilad(lists, vectors) == pytest.approx(expected)


def test_coverage_and_miscalibration_by_hand():
    assert diversity.coverage(np.array([[1, 2], [2, 5]]), np.array([0, 1, 2, 2, 5])) == 0.75
    even = np.array([0.5, 0.5, 0])
    assert diversity.miscalibration(even, even) == pytest.approx(0)
    expected = 0.5 * np.log(0.5 / 0.995) + 0.5 * np.log(0.5 / 0.005)
    assert diversity.miscalibration(even, np.array([1, 0, 0])) == pytest.approx(expected)


def test_the_report_measures_three_ilads_on_long_impressions(newsroom):
    dev, rng = newsroom[1], np.random.default_rng(0)
    scores, own = rng.random(len(dev.labels)), rng.normal(size=(len(dev.news), 4))
    table = evaluate(dev, scores, own)
    assert (table.ilad_category.notna() == (dev.candidates.lengths > 10)).all()
    i = table.ilad_own.first_valid_index()
    top = dev.candidates[i][np.argsort(-Ragged(scores, dev.candidates.offsets)[i])[:10]]
    names, pairs = dev.news.category.to_numpy()[top], np.triu_indices(10, 1)
    assert table.ilad_category[i] == pytest.approx((names[:, None] != names)[pairs].mean())
    for name, space in {"own": own, "text": diversity.text_space(dev.news)}.items():
        expected = cosine_distances(space[top])[pairs].mean()
        assert table[f"ilad_{name}"][i] == pytest.approx(expected, abs=1e-5)
    shifted = evaluate(dev, scores, own + 5)  # the lists are the same, and only `own` moves
    assert shifted.ilad_own.mean() < 0.2 < table.ilad_own.mean()
    assert shifted.ilad_text.equals(table.ilad_text)


def test_untrained_baselines(newsroom):
    train, dev = newsroom
    clicked = train.news.id.to_numpy()[train.candidates.values[train.labels]].tolist()
    shown = dev.news.id.to_numpy()[dev.candidates.values]
    assert popularity(train, dev).tolist() == [clicked.count(article) for article in shown]
    space = diversity.category_space(dev.news)
    i = int(np.argmax(dev.histories.lengths[dev.rows.history] > 0))
    expected = 1 - cosine_distances([space[dev.history(i)].mean(0)], space[dev.candidates[i]])[0]
    assert Ragged(similarity(dev, space), dev.candidates.offsets)[i] == pytest.approx(
        expected, abs=1e-6
    )


def test_intervals():
    values = np.random.default_rng(0).normal(size=400)
    interval = mean_interval(np.r_[values, np.nan])
    assert interval.high - interval.low == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.1)
    assert paired_interval(values + 0.01, values).verdict == "higher"
    assert paired_interval(values, values[::-1]).verdict == "no difference shown"
