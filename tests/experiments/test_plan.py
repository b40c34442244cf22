from dataclasses import fields

import numpy as np
import pytest

from helpers.data.files import InputError
from helpers.evaluation.intervals import mean_interval, seeded_interval
from helpers.experiments.plan import FULL, RECIPE, Plan, comparisons, names_in
from helpers.neural.sizes import Architecture
from helpers.training.recipe import REGULARIZERS, Recipe

NAMES = names_in([pair for pairs in comparisons().values() for pair in pairs])


def keys(table):
    inner = [keys(value) if isinstance(value, dict) else {key} for key, value in table.items()]
    return set().union(*inner)


def test_the_recipe_holds_every_setting_as_the_papers_or_ours():
    plan = Plan.read()
    papers, ours = keys(plan.tables["paper"]), keys(plan.tables["ours"])
    not_settings = {"model", "regularizer", "device", "architecture", "options", "live"}
    assert {
        f.name for f in (*fields(Recipe), *fields(Architecture))
    } - not_settings <= papers | ours
    assert not papers & ours
    for name in NAMES:
        method = plan.run(name, 0).recipe.regularizer
        assert {f.name for f in fields(REGULARIZERS[method])} == set(
            plan.table("regularizer", method)
        )


def test_the_defaults_are_the_papers():
    plan = Plan.read()
    recipe = plan.run(FULL, 3).recipe
    assert list(plan.seeds) == [0, 1, 2, 3, 4]
    assert (recipe.word_vectors, recipe.negatives) == ("glove-wiki-gigaword-300", 4)
    assert (recipe.architecture.dim, recipe.seed, recipe.options["gamma"]) == (400, 3, 0.4)


def test_every_run_differs_from_every_other():
    plan = Plan.read(size="small")
    assert len({repr(plan.run(name, 0).recipe) for name in NAMES}) == len(NAMES) == 28


def test_a_given_setting_reaches_the_runs_that_have_it_and_spares_an_ablation():
    plan = Plan.read(size="small", radius="0.2", swap="0.4")
    assert plan.run("augmented + fgm", 0).recipe.options["radius"] == 0.2
    assert plan.run("augmented", 0).recipe.architecture.swap == 0.4
    assert plan.run("augmented, rates 0", 0).recipe.architecture.swap == 0


def test_own_parts_join_the_right_experiments():
    plans = comparisons(["mine"], ["distance"])
    assert (FULL, "mine") in plans["models"] and ("mine + at4d", "mine") in plans["plug-in"]
    assert ("augmented + distance", "augmented") in plans["adversarial"]


def test_mistakes_are_named(tmp_path):
    with pytest.raises(InputError, match="Did you mean 'radius'"):
        Plan.read(radiu=0.1).run(FULL, 0)
    with pytest.raises(InputError, match="live protocol"):
        Plan.read().run("live", 0)
    copy = tmp_path / "recipe.toml"
    copy.write_text(RECIPE.read_text().replace("[ours.all]", "[ours.al]"))
    with pytest.raises(InputError, match="Did you mean 'ours.all'"):
        Plan.read(copy)
    copy.write_text("[ours.all]\nseeds = five\n")
    with pytest.raises(InputError, match="recipe.toml.*line 2"):
        Plan.read(copy)


def test_the_interval_widens_with_the_luck_of_seeds():
    cases = np.random.default_rng(0).normal(0.02, 0.1, 2000)
    alone = mean_interval(cases)
    assert seeded_interval([cases]) == alone and alone.verdict == "higher"
    assert seeded_interval([cases] * 3) == pytest.approx(alone)
    noisy = seeded_interval([cases - 0.03, cases, cases + 0.03])
    margin = 4.303 * 0.03 / 3**0.5  # Student's t with two degrees of freedom
    assert noisy.high - noisy.mean == pytest.approx(np.hypot(margin, alone.high - alone.mean), 1e-3)
    assert noisy.verdict == "no difference shown"
