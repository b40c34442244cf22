import pandas as pd
import pytest
from typer.testing import CliRunner

from helpers.cli import app
from helpers.data.files import InputError
from helpers.data.mind import read_mind
from helpers.experiments import plan, store, tables
from helpers.experiments import reproduce as running
from helpers.experiments.plan import Plan
from helpers.neural.models import MODELS

TINY = {"size": "small", "word_vectors": "random", "dim": 8, "history": 5, "device": "cpu"}
FIRST = {"first": [("naml + fgm", "naml")]}


@pytest.fixture(scope="module")
def splits():
    return tuple(split.sample(150) for split in read_mind())


@pytest.fixture
def trained(monkeypatch, splits):
    """The recipes that get trained, on a small part of the sample."""
    recipes, train = [], store.train
    monkeypatch.setattr(running, "read_mind", lambda data: splits)

    def noted(split, recipe, checkpoints):
        recipes.append(recipe)
        return train(split, recipe, checkpoints=checkpoints)

    monkeypatch.setattr(store, "train", noted)
    return recipes


def test_it_estimates_resumes_and_shares(trained, tmp_path, monkeypatch, capsys):
    settings = Plan.read(**TINY, seeds=2, max_epochs=2)
    running.reproduce(FIRST, "sample", settings, tmp_path, estimate_only=True)
    assert "4 of 4 runs" in (said := capsys.readouterr().out) and "about 1 min" in said
    assert not trained

    def interrupted(split, recipe, checkpoints, train=store.train):
        if len(trained) == 3:
            raise KeyboardInterrupt
        return train(split, recipe, checkpoints=checkpoints)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(store, "train", interrupted)
        running.reproduce(FIRST, "sample", settings, tmp_path)
    assert list(pd.read_csv(tmp_path / "first.csv").seeds) == [1, 1]

    running.reproduce(FIRST, "sample", settings, tmp_path)
    runs = pd.read_csv(tmp_path / "first_runs.csv")
    assert len(trained) == len(runs) == 4
    assert [recipe.epochs for recipe in trained] == [0] + [runs.epochs[0]] * 3, "one search"
    means = runs.groupby("name").auc.mean()
    gap = pd.read_csv(tmp_path / "first_differences.csv").set_index("measure").loc["auc"]
    assert gap["mean"] == pytest.approx(means["naml + fgm"] - means["naml"], abs=2e-5)
    assert gap.low <= gap.paired_low < gap.paired_high <= gap.high
    assert f"naml & {100 * means['naml']:.1f}"[:-2] in (tmp_path / "first.tex").read_text()

    running.reproduce({"second": [("tanr", "naml")]}, "sample", settings, tmp_path)
    assert [recipe.model for recipe in trained[4:]] == ["tanr", "tanr"]


def test_other_settings_never_mix_or_overwrite(trained, tmp_path):
    running.reproduce(FIRST, "sample", Plan.read(**TINY, seeds=1, epochs=1), tmp_path)
    other = Plan.read(**TINY, seeds=1, epochs=1, radius=0.3)
    with pytest.raises(InputError, match="other settings"):
        running.reproduce(FIRST, "sample", other, tmp_path)
    running.reproduce(FIRST, "sample", other, tmp_path, overwrite=True)
    assert [recipe.regularizer for recipe in trained] == ["none", "fgm", "fgm"]


def test_a_run_is_filed_under_its_data_and_its_code(splits, tmp_path):
    run, (train, dev) = Plan.read(**TINY).run("naml", 0), splits
    stores = [(train, dev), (train, dev.sample(149)), (train, dev, {"naml": "edited"})]
    assert len({store.Store(tmp_path, *parts).path(run) for parts in stores}) == 3


def test_a_subset_is_compared_on_its_own_impressions(splits, tmp_path):
    kept, settings = store.Store(tmp_path, *splits), Plan.read(**TINY, epochs=1)
    whole, part = (kept.result(settings.run("naml", 0, score_on=n)) for n in (0, 40))
    results = {"whole": {0: whole}, "part": {0: part}}
    assert list(tables.each_run(results).impressions) == [150, 40]
    assert tables.differences([("whole", "part")], results)["mean"][0] == pytest.approx(0, abs=1e-6)


def test_the_command_takes_a_model_from_a_plugin(trained, tmp_path, monkeypatch):
    monkeypatch.setattr(plan, "PLUG_IN", [])
    monkeypatch.setitem(MODELS, "my_model", None)  # so that it is removed afterwards
    plugin = tmp_path / "mine.py"
    plugin.write_text("from helpers.neural.models import *\nMODELS['my_model'] = nrms\n")
    words = ["reproduce", "plug-in", "sample", "--out", tmp_path, "--plugin", plugin]
    words += ["--model", "my_model", "--seeds", 1, "--epochs", 1]
    words += [f"--set={key}={value}" for key, value in TINY.items()]
    result = CliRunner().invoke(app, [str(word) for word in words], catch_exceptions=False)
    assert "my_model + at4d" in result.output
    assert r"my\symbol{95}model + at4d &" in (tmp_path / "plug-in.tex").read_text()
    assert (tmp_path / "plug-in.png").read_bytes().startswith(b"\x89PNG")
