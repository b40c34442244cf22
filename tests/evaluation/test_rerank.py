from dataclasses import replace

import numpy as np
import pytest
from scipy.special import rel_entr

from helpers.data.files import InputError
from helpers.data.ragged import Ragged
from helpers.evaluation import rerank
from helpers.evaluation.accuracy import ranks
from helpers.evaluation.diversity import unit
from helpers.evaluation.report import evaluate
from helpers.evaluation.rerank import calibrate, mmr


@pytest.fixture
def dev(newsroom, monkeypatch):
    monkeypatch.setattr(rerank, "BLOCK", 16)
    return newsroom[1]


@pytest.fixture
def scores(dev):
    return np.random.default_rng(0).normal(size=len(dev.candidates.values))


def ranking(split, scores):
    return ranks(Ragged(scores, split.candidates.offsets))


def assert_textbook(split, scores, result, cost, strength, k):
    """One impression and one candidate at a time."""
    for i in range(len(split)):
        own, shown = Ragged(scores, split.candidates.offsets)[i], split.candidates[i]
        order, page = list(np.argsort(-own)), []
        while len(page) < min(k, len(own)):
            worth = {
                c: (1 - strength) * own[c] / own.std() - strength * cost(i, shown[page], shown[c])
                for c in order
                if c not in page
            }
            page.append(max(worth, key=worth.get))
        expected = sorted(order, key=lambda c: c not in page)
        assert list(np.argsort(-Ragged(result, split.candidates.offsets)[i])) == expected


def test_mmr_is_the_textbook_loop(dev, scores):
    vectors = np.random.default_rng(1).normal(size=(len(dev.news), 4))
    space = unit(vectors)

    def cost(i, page, article):
        return max([0, *space[page] @ space[article]])

    assert_textbook(dev, scores, mmr(dev, scores, 0.7, vectors, k=5), cost, 0.7, 5)


def test_calibration_is_the_textbook_loop(dev, scores):
    kind = dev.news.category.factorize()[0]

    def mix(articles):
        return np.bincount(kind[articles], minlength=kind.max() + 1) / max(len(articles), 1)

    def cost(i, page, article):
        wanted = mix(dev.history(i))
        return rel_entr(wanted, 0.99 * mix([*page, article]) + 0.01 * wanted).sum()

    assert_textbook(dev, scores, calibrate(dev, scores, 0.8, k=4), cost, 0.8, 4)


def test_each_improves_its_own_measure(dev, scores):
    before = evaluate(dev, scores).mean()
    varied, fitting = (evaluate(dev, way(dev, scores, 0.9)).mean() for way in (mmr, calibrate))
    assert varied.ilad_category > before.ilad_category + 0.03
    assert varied.ilad_text > before.ilad_text
    assert fitting.miscalibration < 0.8 * before.miscalibration


@pytest.mark.parametrize("way", [mmr, calibrate])
def test_strength_0_the_scale_of_the_scores_and_labels_change_nothing(dev, scores, way):
    assert np.array_equal(ranking(dev, way(dev, scores, 0)), ranking(dev, scores))
    rescaled = way(replace(dev, labels=None), 1000 * scores - 5, 0.6)
    assert np.array_equal(ranking(dev, rescaled), ranking(dev, way(dev, scores, 0.6)))


@pytest.mark.parametrize("way", [mmr, calibrate])
def test_equal_scores_favour_no_position(dev, scores, way):
    long = dev.candidates.offsets[:-1][dev.candidates.lengths > 10]
    first_places = ranking(dev, way(dev, 0 * scores, 0.5, k=1))[long]
    assert (first_places == 1).mean() < 0.3


def test_a_reader_without_history_is_not_calibrated(dev, scores):
    nobody = replace(dev, histories=Ragged(np.zeros(0, int), 0 * dev.histories.offsets))
    assert np.array_equal(ranking(dev, calibrate(nobody, scores, 1)), ranking(dev, scores))


def test_bad_input_is_named(dev, scores):
    with pytest.raises(InputError, match="strength"):
        mmr(dev, scores, 1.5)
    with pytest.raises(ValueError, match="Expected"):
        calibrate(dev, scores[1:], 0.5)
    with pytest.raises(ValueError, match="NaN"):
        mmr(dev, scores * np.nan, 0.5)
