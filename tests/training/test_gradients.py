import pytest
import torch

from helpers.training import gradients
from helpers.training.recipe import REGULARIZERS, Recipe
from helpers.training.regularizer import Regularizer
from helpers.training.suite import TINY, planted
from helpers.training.trained import train


class Forgetful(Regularizer):
    def backward(self, model, batch):
        model.zero_grad()
        return super().backward(model, batch)


@pytest.mark.parametrize(
    "model, regularizer",
    [("naml", "none"), ("lstur", "freeat"), ("tanr", "smart"), ("naml", "forgetful")],
)
def test_kept_gradients_give_the_same_model(model, regularizer, monkeypatch):
    monkeypatch.setitem(REGULARIZERS, "forgetful", Forgetful)
    recipe = Recipe.of(model=model, regularizer=regularizer, epochs=2, device="cpu", **TINY)
    split = planted(128)
    usual = train(split, recipe)
    monkeypatch.setattr(gradients, "LARGE", 0)
    kept = train(split, recipe)
    assert kept.score(split) == pytest.approx(usual.score(split), abs=1e-4)
    assert not kept.model.news.words.sparse and kept.model.news.words.weight.grad is None


def test_a_large_table_keeps_one_gradient(monkeypatch):
    monkeypatch.setattr(gradients, "LARGE", 10)
    table = torch.nn.Embedding.from_pretrained(torch.zeros(6, 2), freeze=False)
    with gradients.stepping(table, torch.optim.SGD(table.parameters(), lr=1)) as step:
        place = table.weight.grad.data_ptr()
        for rows in ([1, 1, 4], [4]):
            table(torch.tensor(rows)).sum().backward()
            assert table.weight.grad.data_ptr() == place
            step()
    assert table.weight[:, 0].tolist() == [0, -2, 0, 0, -2, 0]
