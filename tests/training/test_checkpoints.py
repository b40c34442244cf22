"""Training that is cut short must end with the very weights of an unbroken run."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, replace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from typer.testing import CliRunner

from helpers.cli import app
from helpers.data.files import InputError
from helpers.data.sources import locate
from helpers.training import checkpoints, loop, runs, saving
from helpers.training.live import train_live
from helpers.training.loop import Training, fit
from helpers.training.methods import FGM
from helpers.training.recipe import REGULARIZERS, Recipe
from helpers.training.suite import TINY, planted
from helpers.training.trained import train

SETTINGS = TINY | {"epochs": 2, "batch_size": 8, "device": "cpu"}
SPLIT = planted(16)
QUICK = ["--word-vectors", "random", "--device", "cpu", "--set", "dim=8", "--set", "history=4"]
TORCHRUN = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
# With DIE_AT set, the last process ends as if killed, half-way through writing that checkpoint.
DYING = """
import os, signal
from helpers.training import checkpoints, processes

def save_file(tensors, path, header, whole=checkpoints.save_file, written=[]):
    whole(tensors, path, header)
    written.append(path)
    if str(len(written)) == os.environ["DIE_AT"] and sum(processes.share()) in (1, 3):
        os.truncate(path, 1000)
        os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))

if "DIE_AT" in os.environ:
    checkpoints.save_file = save_file
"""


@pytest.fixture
def epochs(monkeypatch):
    """Counts the epochs that finish. With `limit` of them done, the next ends in Ctrl-C."""

    def counted(*arguments, run_epoch=loop.run_epoch):
        row = run_epoch(*arguments)
        if counted.done == counted.limit:
            counted.limit = None
            raise KeyboardInterrupt
        counted.done += 1
        return row

    counted.done, counted.limit = 0, None
    monkeypatch.setattr(loop, "run_epoch", counted)
    return counted


def cut_short(epochs, after, work):
    epochs.done, epochs.limit = 0, after
    with pytest.raises(KeyboardInterrupt):
        work()
    epochs.done = 0


def assert_same(a, b):
    torch.testing.assert_close(a.model.state_dict(), b.model.state_dict(), rtol=0, atol=0)
    assert a.history.drop(columns="seconds").equals(b.history.drop(columns="seconds"))
    assert a.recipe == b.recipe and not a.model.training


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = shutil.copytree(locate("sample", "impressions"), tmp_path_factory.mktemp("d") / "é d")
    for file in folder.glob("*/behaviors.tsv"):
        file.write_bytes(b"".join(file.read_bytes().splitlines(True)[:60]))
    return folder


def newsrec(*words):
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


@dataclass
class Growing(FGM):
    """A student's regularizer, with a number, a tensor and a weight of the model as its state."""

    def begin(self, model):
        self.seen, self.newcomer = torch.zeros(()), model.newcomer

    def learn(self, cut):
        self.seen = self.seen + 1
        self.radius += 0.01 * self.seen.item()
        self.newcomer.data += 0.01
        return super().learn(cut)


@pytest.mark.parametrize(
    ("model", "regularizer"),
    [
        ("augmented", "at4d"),
        ("naml", "smart"),
        ("lstur", "freeat"),
        ("tanr", "growing"),
        ("dkn", "none"),
        pytest.param("unbert", "smart", marks=pytest.mark.slow),
    ],
)
def test_training_goes_on_to_the_same_weights(model, regularizer, epochs, tmp_path, monkeypatch):
    monkeypatch.setitem(REGULARIZERS, "growing", Growing)
    recipe = Recipe.of(model=model, regularizer=regularizer, **SETTINGS)
    cut_short(epochs, 1, lambda: train(SPLIT, recipe, checkpoints=tmp_path / "kept"))
    resumed = train(SPLIT, recipe, checkpoints=tmp_path / "kept")
    assert epochs.done == 1 and not list(tmp_path.iterdir())
    assert_same(resumed, train(SPLIT, recipe))


@pytest.mark.gpu
def test_a_card_goes_on_with_its_own_random_numbers(epochs, tmp_path):
    recipe = Recipe.of(model="naml", regularizer="smart", **SETTINGS | {"device": "cuda"})
    cut_short(epochs, 1, lambda: train(SPLIT, recipe, checkpoints=tmp_path))
    resumed = train(SPLIT, recipe, checkpoints=tmp_path).history.loss
    assert epochs.done == 1
    np.testing.assert_allclose(resumed, train(SPLIT, recipe).history.loss, rtol=1e-3)


def test_live_is_cut_short_after_every_epoch_of_every_fit(epochs, tmp_path):
    changes = {"epochs": 0, "max_epochs": 2, "blocks": 3, "combiner_epochs": 2, "batch_size": 32}
    recipe, split = Recipe.of(model="live", **SETTINGS | changes), planted(30)
    whole, needed = train_live(split, recipe), epochs.done
    assert needed == 2 + 3 * whole.content.recipe.epochs + 2 * 2  # the search, three fits, two more
    for _ in range(needed - 1):
        cut_short(epochs, 1, lambda: train_live(split, recipe, tmp_path / "kept"))
    resumed = train_live(split, recipe, tmp_path / "kept")
    assert epochs.done == 1 and not list(tmp_path.iterdir())
    assert_same(resumed.content, whole.content)
    assert np.array_equal(resumed.words, whole.words)
    assert np.array_equal(resumed.score(split), whole.score(split))


def test_early_stopping_remembers_its_best_epoch_and_that_it_stopped(make, epochs, tmp_path):
    def run(scores, folder):
        model, batch = make()
        settings = Training(6, patience=2, device="cpu", checkpoint=folder)
        history = fit(model, lambda rng: [batch], settings, lambda _: {"auc": scores.pop(0)})
        return history.auc.tolist(), model.news.words.weight.tolist()

    scores = [0.5, 0.7, 0.6, 0.65, 0.9, 0.9]
    whole = run(list(scores), None)
    cut_short(epochs, 3, lambda: run(scores, tmp_path))
    assert run(scores, tmp_path) == run(scores, tmp_path) == whole
    assert epochs.done == 1 and [file.name[0] for file in tmp_path.iterdir()] == ["4"]


@pytest.mark.parametrize(
    "change", ["setting", "option", "label", "title", "history", "reader", "watch", "vectors"]
)
def test_another_run_never_takes_the_checkpoint_nor_removes_it(change, epochs, tmp_path, capsys):
    (vectors := tmp_path / "glove.txt").write_text("sport 1 2\nmusic 3 1\n")
    recipe = Recipe.of(regularizer="fgm", **SETTINGS | {"word_vectors": str(vectors)})
    first = {"split": SPLIT, "recipe": recipe, "checkpoints": tmp_path / "kept"}
    cut_short(epochs, 1, lambda: train(**first))
    swapped = SPLIT.news.title.replace("sport news today", "sport today news")
    other = {
        "setting": {"recipe": replace(recipe, negatives=2)},
        "option": {"recipe": replace(recipe, options=recipe.options | {"radius": 0.2})},
        "label": {"split": replace(SPLIT, labels=np.roll(SPLIT.labels, 3))},
        "title": {"split": replace(SPLIT, news=SPLIT.news.assign(title=swapped))},
        "history": {"split": replace(SPLIT, histories=SPLIT.histories.take(np.arange(16)[::-1]))},
        "reader": {"split": replace(SPLIT, rows=SPLIT.rows.assign(user=SPLIT.rows.user + "x"))},
        "watch": {"watch": SPLIT},
        "vectors": {},
    }[change]
    if change == "vectors":
        vectors.write_text("sport 1 2\nmusic 3 5\n")
    train(**first | other)
    assert epochs.done == 2 and "Starting afresh" in capsys.readouterr().err
    vectors.write_text("sport 1 2\nmusic 3 1\n")
    train(**first)
    assert epochs.done == 3 and not (tmp_path / "kept").exists()


def test_a_checkpoint_is_safetensors_and_a_damaged_one_is_named(epochs, tmp_path):
    recipe = Recipe.of(**SETTINGS)
    cut_short(epochs, 1, lambda: train(SPLIT, recipe, checkpoints=tmp_path))
    (file,) = tmp_path.glob("*/*")
    assert load_file(file)
    os.truncate(file, file.stat().st_size - 8)
    with pytest.raises(InputError, match=f"{file.name} is damaged.*Delete it"):
        train(SPLIT, recipe, checkpoints=tmp_path)


def test_the_command_keeps_its_checkpoints_until_the_model_is_written(data, epochs, tmp_path):
    def taken(*arguments, run_epoch=epochs):
        (tmp_path / "m").mkdir(exist_ok=True)
        (tmp_path / "m" / "notes.txt").write_text("written while it trained")
        return run_epoch(*arguments)

    recipe = Recipe.of(**SETTINGS)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(InputError, match="notes.txt"):
        patch.setattr(loop, "run_epoch", taken)
        runs.train_and_score(data, recipe, tmp_path / "m", overwrite=True)
    (tmp_path / "m" / "notes.txt").unlink()
    assert runs.train_and_score(data, recipe, tmp_path / "m")["epochs"] == epochs.done == 2
    assert [path.name for path in tmp_path.iterdir()] == ["m"]


def test_an_edited_plugin_starts_afresh(data, epochs, tmp_path):
    (plugin := tmp_path / "mine.py").write_text("RATE = 1")
    words = ["train", data, "--model", "naml", "--epochs", 2, "--plugin", plugin, *QUICK]
    epochs.limit = 1
    assert CliRunner().invoke(app, [*map(str, words), "--out", str(tmp_path / "m")]).exit_code
    plugin.write_text("RATE = 2")
    assert "Starting afresh" in newsrec(*words, "--out", tmp_path / "m")
    assert epochs.done == 3


def test_edited_training_code_starts_afresh(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "PACKAGE", tmp_path)
    (tmp_path / "neural").mkdir()
    before = checkpoints.Checkpoints(tmp_path).place(SPLIT)
    assert before == checkpoints.Checkpoints(tmp_path).place(planted(16))
    (tmp_path / "neural" / "layers.py").write_text("RATE = 2")
    assert before != checkpoints.Checkpoints(tmp_path).place(SPLIT)


@pytest.mark.parametrize("count", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_a_killed_command_goes_on_when_it_is_run_again(count, data, tmp_path):
    """With two processes, the first has saved an epoch that the second has not."""
    if count == 2 and sys.platform == "win32":
        pytest.skip("torch lacks libuv on Windows")

    def command(out, **variables):
        start = [*TORCHRUN, "--nproc-per-node=2"] if count == 2 else [sys.executable]
        line = [*start, "-m", "helpers", *map(str, words), "--out", tmp_path / out]
        return subprocess.run(line, env=os.environ | variables, capture_output=True, timeout=600)

    def finish(out):
        return newsrec(*words, "--out", tmp_path / out) if count == 1 else str(command(out).stderr)

    (plugin := tmp_path / "dying.py").write_text(DYING)
    words = ["train", data, "--model", "augmented", "--regularizer", "smart", "--epochs", 3]
    words += ["--plugin", plugin, *QUICK]
    assert command("m", DIE_AT="3").returncode and not (tmp_path / "m").exists()
    assert "Resuming after epoch 2" in finish("m")
    assert "Resuming" not in finish("whole")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["dying.py", "m", "whole"]
    assert_same(saving.load(tmp_path / "m"), saving.load(tmp_path / "whole"))
    assert json.loads((tmp_path / "m" / "metrics.json").read_bytes())["epochs"] == 3
