from itertools import permutations
from types import SimpleNamespace

import pytest
import torch
from torch.nn import functional as F

from helpers.data.files import InputError
from helpers.training.distance import Distance, expected_distance
from helpers.training.recipe import Recipe


@pytest.mark.parametrize("space", ["category", "own"])
def test_the_gradient_is_that_of_a_sum_over_pairs(make, space):
    model, batch = make()
    model.double()
    Distance(weight=2.0, space=space).backward(model, batch)
    logits, spread = model(batch), 0
    vectors = model.news(batch.news).detach() if space == "own" else F.one_hot(batch.news.category)
    vectors = F.normalize(vectors.double(), dim=1)
    for p, shown in zip(logits.softmax(1), batch.candidates):
        pairs = [(i, j) for i, j in permutations(range(len(p)), 2) if shown[i] != shown[j]]
        far = sum(p[i] * p[j] * (1 - vectors[shown[i]] @ vectors[shown[j]]) for i, j in pairs)
        spread += far / sum(p[i] * p[j] for i, j in pairs) / len(logits)
    weights = [w for w in model.parameters() if w.grad is not None]
    expected = torch.autograd.grad(model.loss(logits, batch) - 2 * spread, weights)
    torch.testing.assert_close([w.grad for w in weights], list(expected))


def test_it_looks_at_the_favourites_and_certainty_is_no_escape():
    distances, articles = torch.tensor([[[0, 0, 1], [0, 0, 1], [1, 1, 0.0]]]), torch.arange(3)[None]
    alike, apart = torch.tensor([[200.0, 20, 0]]), torch.tensor([[200.0, 0, 20]])
    assert expected_distance(alike, distances, articles) == pytest.approx(0, abs=1e-6)
    assert expected_distance(apart, distances, articles) == pytest.approx(1)


@pytest.mark.parametrize(("name", "site"), [("unbert", ""), ("naml", "words")])
def test_its_own_space_needs_article_vectors(make, name, site):
    with pytest.raises(InputError, match="needs article vectors"):
        Distance(site=site, space="own").backward(*make(model=name))


def test_other_batches_and_bad_settings_are_refused():
    with pytest.raises(InputError, match="batches of impressions"):
        Distance().distances(SimpleNamespace(batch=torch.zeros(2)))
    with pytest.raises(InputError, match="space must be"):
        Recipe.of(regularizer="distance", space="text")
