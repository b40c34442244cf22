"""What `newsrec reproduce` does: estimate, train what is missing, and write the tables."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from helpers.data.mind import read_mind
from helpers.experiments import tables
from helpers.experiments.plan import Pairs, Plan, Run, names_in
from helpers.experiments.store import Store
from helpers.neural.batches import Epoch
from helpers.training.loop import Training, fit
from helpers.training.trained import untrained

USUAL_EPOCHS = 3  # what the estimate assumes until a model's epochs are known


def reproduce(
    experiments: Mapping[str, Pairs],
    data: str | Path,
    plan: Plan,
    out: Path,
    code: Mapping[str, str] | None = None,
    estimate_only: bool = False,
    overwrite: bool = False,
) -> None:
    """Run the experiments seed by seed, so that every finished seed gives whole tables."""
    names = names_in([pair for pairs in experiments.values() for pair in pairs])
    wanted = [[plan.run(name, seed) for name in names] for seed in plan.seeds]
    store = Store(out / "runs", *read_mind(data), dict(code or {}))
    stamps = {
        title: {name: store.path(plan.run(name, plan.seeds[0])).stem for name in names_in(pairs)}
        for title, pairs in experiments.items()
    }
    for title, stamp in stamps.items():
        tables.check_target(out, title, stamp, overwrite)
    missing = [run for runs in wanted for run in runs if not store.path(run).exists()]
    print(f"{len(missing)} of {len(names) * len(wanted)} runs are still to do.", flush=True)
    if missing:
        print(f"Training should take about {duration(estimate(missing, plan, store))}.", flush=True)
    if estimate_only:
        return
    results: tables.Results = {name: {} for name in names}
    for seed, runs in zip(plan.seeds, wanted):
        for run in runs:
            results[run.name][seed] = table = store.result(run, epochs_for(run, plan, store))
            if run in missing:
                print(f"{run.name}, seed {seed}: AUC {table.auc.mean():.4f}", flush=True)
        if seed == plan.seeds[-1] or any(run in missing for run in runs):
            for title, pairs in experiments.items():
                tables.write(out, title, pairs, results, stamps[title])
    for title in experiments:
        print(f"\n{tables.as_text(out, title)}")


def plain_run(run: Run, plan: Plan) -> Run:
    """The run whose search for the best epoch serves every run of this model."""
    return plan.run(run.recipe.model, plan.seeds[0])


def epochs_for(run: Run, plan: Plan, store: Store) -> int:
    """As in the paper, adding a regularizer changes nothing else about a model's training."""
    return run.recipe.epochs or int(store.result(plain_run(run, plan)).epochs.max())


def estimate(runs: Sequence[Run], plan: Plan, store: Store) -> float:
    """Seconds of training, from two timed steps of each configuration."""
    clicks_each, total = store.train.clicked().sum() / len(store.train), 0.0
    costs = {name: cost(run, store) for name, run in {run.name: run for run in runs}.items()}
    for run in runs:
        plain = plain_run(run, plan)
        known = run.recipe.epochs or store.path(plain).exists()
        epochs = epochs_for(run, plan, store) if known else USUAL_EPOCHS
        epochs += 2 * USUAL_EPOCHS if run == plain and not known else 0  # the search
        impressions = min(run.train_on or len(store.train), len(store.train))
        total += costs[run.name] * clicks_each * impressions * epochs
    return total


def cost(run: Run, store: Store) -> float:
    """Seconds a sample, after one step of warm-up."""
    recipe = replace(run.recipe, word_vectors="random")
    start = untrained(store.train, recipe)
    data = start.encode(store.train.sample(20 * recipe.batch_size))
    timed = fit(
        start.model,
        lambda rng: islice(Epoch(data, rng, recipe.batch_size, recipe.negatives), 1),
        Training(3, device=recipe.device, mixed_precision=recipe.mixed_precision),
        regularizer=recipe.make_regularizer(),
    )[1:]
    return timed.seconds.sum() / timed.samples.sum()


def duration(seconds: float) -> str:
    return f"{seconds / 3600:.1f} hours" if seconds > 5400 else f"{math.ceil(seconds / 60)} min"
