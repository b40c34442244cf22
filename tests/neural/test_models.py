from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from helpers.data.files import InputError
from helpers.data.ragged import Ragged
from helpers.neural.models import MODELS, TwoTower
from helpers.neural.news import TitleEncoder
from helpers.neural.readers import History, LongAndShort, MultiInterest
from helpers.neural.scoring import _together, score_all
from helpers.neural.sizes import Architecture
from helpers.training.recipe import Recipe
from helpers.training.suite import PLANTED, TINY, check_model, planted
from helpers.training.trained import train, untrained


@pytest.mark.parametrize(
    ("name", "settings"), [*((name, {}) for name in MODELS), ("lstur", {"lstur": "con"})]
)
def test_every_model_passes_the_suite(name, settings):
    assert len(check_model(name, device="cpu", **settings)) == 6


class Unmasked(nn.Module):
    def forward(self, history):
        return history.clicks.mean(1)


class AcrossReaders(nn.Module):
    def forward(self, history):
        own = history.clicks.sum(1)
        return own + 0.1 * own.mean(0)


class ZeroByZero(nn.Module):
    def forward(self, history):
        return history.clicks.sum(1) / history.mask.sum(1, keepdim=True)


class Unsaved(nn.Module):
    def __init__(self):
        super().__init__()
        self.scale = 1 + torch.rand(32)

    def forward(self, history):
        return history.clicks.sum(1) * self.scale


class Blind(nn.Module):
    def forward(self, history):
        return torch.ones_like(history.clicks[:, 0])


@pytest.mark.parametrize(
    ("reader", "message"),
    [
        (Unmasked, "Padding the history"),
        (AcrossReaders, "rest of the batch"),
        (ZeroByZero, "an empty history"),
        (Unsaved, "on reloading"),
        (Blind, "reach the score"),
    ],
)
def test_the_suite_names_a_planted_fault(monkeypatch, reader, message):
    monkeypatch.setitem(MODELS, "mine", lambda v, s: TwoTower(TitleEncoder(v, s), reader(), s.dim))
    with pytest.raises(AssertionError, match=message):
        check_model("mine", device="cpu")


def test_the_newest_clicks_are_kept():
    split = planted(2)
    split = replace(split, histories=Ragged.from_lengths(np.arange(12), np.array([10, 2])))
    data = untrained(split, Recipe.of(**TINY)).encode(split)
    assert data.histories.tolist() == [[4, 5, 6, 7, 8, 9], [10, 11, -1, -1, -1, -1]]


@pytest.mark.parametrize("variant", ["ini", "con"])
def test_a_gru_is_never_fed_only_padding(variant):
    reader = LongAndShort(Architecture(lstur=variant), 8, users=3).eval()
    nn.init.normal_(reader.users.weight)
    empty = History(torch.randn(1, 5, 8), torch.zeros(1, 5, dtype=torch.bool), torch.tensor([2]))
    lasting = reader.users.weight[2]
    expected = lasting if variant == "ini" else torch.cat([torch.zeros(4), lasting])
    assert torch.equal(reader(empty)[0], expected)


def test_lstur_hides_ids_in_training_only():
    torch.manual_seed(0)
    reader = LongAndShort(Architecture(id_dropout=0.3), 4, users=2)
    reader.users.weight.data[1] = 1
    n = 2000
    empty = History(torch.zeros(n, 1, 4), torch.zeros(n, 1, dtype=bool), torch.ones(n, dtype=int))
    assert reader.train()(empty).mean().item() == pytest.approx(0.7, abs=0.04)
    assert reader.eval()(empty).mean() == 1


def test_each_mins_channel_has_its_own_gru():
    grus = MultiInterest(Architecture()).grus
    assert len({gru.weight_hh_l0.data_ptr() for gru in grus}) == 4


def test_scoring_uses_the_training_vocabulary_and_keeps_no_cache():
    split = planted(40)
    trained = train(split, Recipe.of(**PLANTED | {"epochs": 1}))
    first, last = trained.score(split), len(split.news) - 1
    reordered = replace(  # a rebuilt vocabulary would number these words differently
        split,
        news=split.news[::-1].reset_index(drop=True),
        histories=Ragged(last - split.histories.values, split.histories.offsets),
        candidates=Ragged(last - split.candidates.values, split.candidates.offsets),
    )
    np.testing.assert_allclose(trained.score(reordered), first, atol=1e-4)
    assert not np.allclose(trained.score(replace(split, news=reordered.news)), first, atol=1e-4)
    data = trained.encode(split)
    before = score_all(trained.model, data)
    trained.model.news.words.weight.data *= 3
    assert not np.allclose(score_all(trained.model, data), before, atol=1e-4)


@pytest.mark.parametrize("name", ["naml", "lstur", "augmented"])
def test_cached_scoring_equals_scoring_by_batches(newsroom, name):
    trained = train(newsroom[0], Recipe.of(model=name, **TINY, epochs=1, device="cpu"))
    data = trained.encode(newsroom[1])
    with torch.no_grad():
        slow = _together(trained.model, data)
    np.testing.assert_allclose(score_all(trained.model, data), slow, atol=1e-5)


def test_tanr_learns_from_topics(make):
    model, batch = make(model="tanr", topic_weight=0.5)
    rows = batch.candidates.flatten()
    logits = model.topic(model.news(batch.news)[rows])
    expected = 0.5 * nn.functional.cross_entropy(logits, batch.news.category[rows])
    torch.testing.assert_close(model.extra_loss(model.prepare(batch)), expected)
    recipe = Recipe.of(model="tanr", **PLANTED | {"epochs": 1})
    start, end = untrained(planted(40), recipe).model, train(planted(40), recipe).model
    assert not torch.equal(start.topic.weight, end.topic.weight)


def test_dkn_reads_entities_and_starts_from_their_file(newsroom, make):
    model, batch = make(model="dkn")
    np.testing.assert_allclose(
        model.news.entities.weight[1].detach(), newsroom[0].entity_vectors.loc["SIM0"]
    )
    plain = batch.news.padded() | {"entities": 0 * batch.news.entities.ids}
    assert not torch.allclose(model(batch), model(replace(batch, news=batch.news.pack(**plain))))


def test_augmented_copies_reach_only_their_heads_and_only_in_training(make):
    model, batch = make(model="augmented", swap=0.5, deletion=0.5)
    prepared = model.prepare(batch)
    assert len(prepared.news) == len(batch.news) + len(batch.history[batch.history >= 0].unique())
    assert not torch.allclose(model(prepared), model(batch))
    model.reader.plain_heads = 4
    torch.testing.assert_close(model(prepared), model(batch))


def test_unbert_reads_the_candidate_then_the_newest_clicks(make):
    model, batch = make(model="unbert", bert_tokens=200, bert_history=2)
    batch.history[0] = torch.tensor([3, 4, 5, -1, -1, -1, -1])
    title = [row[row > 0].tolist() for row in batch.news.title.ids]
    ids, owner = (x[1] for x in model.sequences(batch))
    candidate = title[batch.candidates[0, 1]]
    assert ids[ids > 0].tolist() == [2, *candidate, 3, *title[5], *title[4], 3]
    parts = [[0], [1] * len(candidate), [0], [2] * len(title[5]), [3] * len(title[4]), [0]]
    assert owner[ids > 0].tolist() == sum(parts, [])


def test_unbert_takes_a_pretrained_bert_and_reloads_without_it(tmp_path):
    import shutil

    from transformers import BertConfig, BertModel, BertTokenizer

    from helpers.training import saving

    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "sp", "##ort", "music", "food", "news"]
    shape = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    bert = BertModel(BertConfig(vocab_size=10, intermediate_size=8, **shape))
    bert.save_pretrained(tmp_path / "bert")
    BertTokenizer({piece: i for i, piece in enumerate(pieces)}).save_pretrained(tmp_path / "bert")
    split, name = planted(20), str(tmp_path / "bert")
    trained = train(split, Recipe.of(model="unbert", bert=name, epochs=1, learning_rate=0.0))
    assert trained.encode(split).news.title.ids[0, :3].tolist() == [5, 6, 0]
    kept = trained.model.bert.get_input_embeddings().weight.cpu()
    assert torch.equal(kept, bert.get_input_embeddings().weight)
    saving.save(trained, tmp_path / "model")
    shutil.rmtree(name)
    np.testing.assert_allclose(saving.load(tmp_path / "model").score(split), trained.score(split))
    with pytest.raises(InputError, match="Cannot load the BERT"):
        untrained(split, Recipe.of(model="unbert", bert=name))


@pytest.mark.slow
def test_unbert_learns_the_planted_signal_from_a_real_bert():
    """Downloads about 90 MB, once."""
    settings = {"bert": "sentence-transformers/all-MiniLM-L6-v2", "learning_rate": 1e-4}
    trained = train(
        planted(240), Recipe.of(model="unbert", **TINY | settings, epochs=1, batch_size=8)
    )
    assert trained.evaluate(planted(60, seed=1)).auc.mean() > 0.9
