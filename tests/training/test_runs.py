import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from sklearn.metrics import roc_auc_score
from typer.testing import CliRunner

from helpers.cli import app
from helpers.data.files import InputError
from helpers.data.mind import read_mind
from helpers.data.sources import locate
from helpers.neural.models import MODELS
from helpers.training import saving
from helpers.training.loop import Training, fit
from helpers.training.recipe import Recipe
from helpers.training.regularizer import Regularizer
from helpers.training.suite import PLANTED, planted
from helpers.training.trained import train

QUICK = ["--epochs", 1, "--word-vectors", "random", "--set", "dim=8", "--set", "history=4"]
PLUGIN = """
from torch import nn
from helpers.neural.models import MODELS, TwoTower
from helpers.neural.readers import Attentive

class Categories(nn.Embedding):
    def forward(self, news):
        return super().forward(news.category)

MODELS["mine"] = lambda v, s: TwoTower(Categories(len(v.categories), s.dim), Attentive(s), s.dim)
"""


def newsrec(*words):
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = shutil.copytree(
        locate("sample", "impressions"), tmp_path_factory.mktemp("d") / "på tur"
    )
    for split in ("train", "dev"):
        file = folder / split / "behaviors.tsv"
        file.write_bytes(b"".join(file.read_bytes().splitlines(True)[:150]))
    return folder


@pytest.fixture(scope="module")
def saved(data):
    newsrec(
        "train",
        data,
        "--model",
        "augmented",
        "--regularizer",
        "at4d",
        "--out",
        data.parent / "m",
        *QUICK,
    )
    return data.parent / "m"


def test_metrics_are_those_of_the_written_prediction(data, saved):
    dev, aucs = read_mind(data)[1], []
    for i, line in enumerate((saved / "prediction.txt").read_text().splitlines()):
        assert re.fullmatch(rf"{dev.rows.id[i]} \[\d+(,\d+)*\]", line)
        aucs.append(
            roc_auc_score(dev.take(np.array([i])).labels, -np.array(json.loads(line.split()[1])))
        )
    metrics = json.loads((saved / "metrics.json").read_text())
    assert len(aucs) == len(dev) and metrics["auc"] == pytest.approx(np.mean(aucs), abs=2e-3)
    assert min(metrics[name] for name in ("mrr", "ndcg@5", "ndcg@10", "samples_per_second")) > 0


def test_predict_ranks_an_unlabelled_split_alike(data, saved, tmp_path):
    split = shutil.copytree(data / "dev", tmp_path / "test")
    (split / "behaviors.tsv").write_text(
        re.sub(r"-[01]\b", "", (split / "behaviors.tsv").read_text())
    )
    newsrec("predict", saved, split, "--out", tmp_path / "p.txt")
    assert (tmp_path / "p.txt").read_text() == (saved / "prediction.txt").read_text()


def test_nothing_is_replaced_unasked_and_only_a_model_ever(data, saved):
    with pytest.raises(InputError, match="holds a model"):
        newsrec("train", data, "--model", "naml", "--out", saved, *QUICK)
    with pytest.raises(InputError, match="no part of a model"):
        newsrec("train", data, "--model", "naml", "--out", data, "--overwrite", *QUICK)


def test_a_plugin_is_recorded_and_never_imported(data, tmp_path):
    (tmp_path / "mine.py").write_text(PLUGIN)
    plugin, out = ["--plugin", tmp_path / "mine.py"], tmp_path / "m"
    predict = ["predict", out, data / "dev", "--out", tmp_path / "p.txt"]
    newsrec(
        "train", data, "--model", "mine", "--regularizer", "smart", "--out", out, *QUICK, *plugin
    )
    del MODELS["mine"]
    with pytest.raises(InputError, match="--plugin"):
        newsrec(*predict)
    newsrec(*predict, *plugin)
    del MODELS["mine"]
    assert (tmp_path / "p.txt").read_text() == (out / "prediction.txt").read_text()


@pytest.mark.parametrize("name", ["model.json", "vocabulary.json", "weights.safetensors"])
def test_a_damaged_model_is_named(saved, tmp_path, name):
    file = shutil.copytree(saved, tmp_path / "m") / name
    file.write_bytes(file.read_bytes()[:-20])
    with pytest.raises(InputError, match="damaged|not a whole"):
        saving.load(tmp_path / "m")


def test_a_model_that_was_being_replaced_still_loads_and_is_still_kept(saved, tmp_path):
    shutil.copytree(saved, tmp_path / ".m.replaced")
    assert saving.load(tmp_path / "m").recipe.regularizer == "at4d"
    with pytest.raises(InputError, match="holds a model"):
        saving.check_target(tmp_path / "m", overwrite=False)


def test_a_saved_bert_cannot_name_code_to_fetch(saved, tmp_path):
    """transformers takes an attention implementation such as "owner/name" from a model hub."""
    file = shutil.copytree(saved, tmp_path / "m") / "vocabulary.json"
    sizes = {"hidden_size": 8, "layer_norm_eps": 1e-12, "hidden_act": "gelu"}
    named = {"attn_implementation": "a/b", "__dict__": {"_attn_implementation_internal": "a/b"}}
    bert = {"tokenizer": "{}", "download": "a/b", "config": sizes | named}
    saving.write_json(json.loads(file.read_bytes()) | {"bert": bert}, file)
    assert saving.load(tmp_path / "m").vocabulary.bert == {"tokenizer": "{}", "config": sizes}


def test_a_later_format_is_refused(saved, tmp_path):
    file = shutil.copytree(saved, tmp_path / "m") / "model.json"
    file.write_text(json.dumps({"format": saving.FORMAT + 1}))
    with pytest.raises(InputError, match="Update"):
        saving.load(tmp_path / "m")


@pytest.mark.parametrize(
    "folder", sorted((Path(__file__).parent / "format_1").glob("*/")), ids=lambda p: p.name
)
def test_models_saved_in_format_1_keep_their_scores(folder):
    expected = json.loads((folder.parent / "scores.json").read_text())[folder.name]
    np.testing.assert_allclose(
        saving.load(folder, "cpu").score(planted(4, seed=1)), expected, atol=1e-4
    )


def test_a_seed_repeats_and_watching_changes_nothing():
    recipe, split = Recipe.of(**PLANTED | {"epochs": 2, "dropout": 0.2}, device="cpu"), planted(60)
    first = train(split, recipe).score(split)
    assert np.array_equal(first, train(split, recipe, watch=planted(20, seed=3)).score(split))
    assert not np.allclose(first, train(split, replace(recipe, seed=1)).score(split))


def test_epochs_are_chosen_on_the_last_day_and_then_all_data_is_used():
    trained = train(planted(400), Recipe.of(**PLANTED | {"epochs": 0}))
    assert len(trained.history) == trained.recipe.epochs < 8
    assert (trained.history.samples == 400).all()


def test_early_stopping_returns_the_best_weights(make):
    model, batch = make()
    scores, seen = iter([0.5, 0.7, 0.6, 0.65, 0.9]), []

    def validate(model):
        seen.append(model.newcomer.sum() + model.news.words.weight.sum())
        return {"auc": next(scores)}

    history = fit(model, lambda rng: [batch], Training(5, patience=2, device="cpu"), validate)
    assert history.auc.tolist() == [0.5, 0.7, 0.6, 0.65]
    assert model.newcomer.sum() + model.news.words.weight.sum() == seen[1] != seen[3]


def test_a_loss_that_turns_nan_stops_with_its_cause(make):
    model, batch = make()
    model.newcomer.data.fill_(torch.nan)
    with pytest.raises(InputError, match="loss became nan.*learning rate"):
        fit(model, lambda rng: [batch], Training(device="cpu"))


@pytest.mark.parametrize("cause", ["kl loss", "weights newcomer"])
def test_a_nan_that_the_main_loss_never_sees_stops_too(make, cause, tmp_path):
    class Faulty(Regularizer):
        def backward(self, model, batch):
            losses = super().backward(model, batch)
            model.newcomer.grad.fill_(torch.nan)
            return losses | ({"kl": torch.tensor(torch.nan)} if cause == "kl loss" else {})

    model, batch = make()
    settings = Training(1, device="cpu", checkpoint=tmp_path)
    with pytest.raises(InputError, match=f"{cause} became nan"):
        fit(model, lambda rng: [batch], settings, regularizer=Faulty())
    assert not list(tmp_path.iterdir())


def test_training_needs_only_the_core_libraries(data, tmp_path):
    absent = [
        "gensim",
        "IPython",
        "matplotlib",
        "pooch",
        "implicit",
        "charset_normalizer",
        "transformers",
    ]
    code = f"import sys; sys.modules |= dict.fromkeys({absent}); import helpers.__main__"
    words = ["train", data, "--model", "naml", "--out", tmp_path / "m", *QUICK]
    subprocess.run([sys.executable, "-c", code, *map(str, words)], check=True)
    assert (tmp_path / "m" / "metrics.json").exists()
