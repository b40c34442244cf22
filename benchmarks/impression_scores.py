"""Xue's experiments on the two real sets, as tables for docs/results.md and the lessons.

    python benchmarks/impression_scores.py REAL_DATA [--seeds 5] [--jobs 1]

It runs `newsrec reproduce all` at size small into runs/xue, and adds rankings that need no
training. Models this small leave most of a GPU idle, so `--jobs` trains several side by side.
"""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

from helpers.course.display import MEASURED
from helpers.data.files import write_csv
from helpers.data.mind import read_mind
from helpers.evaluation.diversity import category_space, text_space
from helpers.evaluation.report import evaluate
from helpers.experiments.plan import Plan, comparisons, names_in
from helpers.experiments.reproduce import epochs_for, reproduce
from helpers.experiments.store import Store
from helpers.experiments.tables import each_run
from helpers.neural.baselines import popularity, similarity, word_sums
from helpers.neural.models import MODELS
from helpers.training.recipe import Recipe
from helpers.training.trained import untrained

KEPT = Path("runs/xue")
GLOVE = "glove.6B.50d.mind-words.txt.gz"
MOST_EPOCHS = {"mind": 4, "ebnerd": 2}  # so that the runs fit into hours on two cores


def without_training(data: Path, vectors: str) -> pd.DataFrame:
    train, dev = read_mind(data)
    start = untrained(train, Recipe.of(word_vectors=vectors))
    words = word_sums(dev, start.vocabulary, start.recipe.architecture)
    rankings = {
        "random": np.random.default_rng(0).random(len(dev.candidates.values)),
        "popularity": popularity(train, dev),
        "mean word vector": similarity(dev, words),
        "category match": similarity(dev, category_space(dev.news)),
        "text match": similarity(dev, text_space(dev.news)),
    }
    return each_run({n: {0: evaluate(dev, s).assign(epochs=0)} for n, s in rankings.items()})


def gather(kind: str, key: list[str]) -> None:
    """One table of both sets and all experiments, with each shared row once."""
    parts = [
        pd.read_csv(path).assign(data=data)
        for data in ("mind", "ebnerd")
        for title in ["untrained", *comparisons()]
        for path in (KEPT / data).glob(f"{title}_{kind}.csv")
    ]
    table = pd.concat(parts).drop_duplicates(["data", *key]).set_index("data").reset_index()
    write_csv(table.drop(columns="seconds", errors="ignore"), MEASURED / f"impression_{kind}.csv")


@cache
def store_of(data: Path) -> Store:
    return Store(KEPT / data.name / "runs", *read_mind(data))


def train_one(data: Path, plan: Plan, name: str, seed: int) -> None:
    run, store = plan.run(name, seed), store_of(data)
    auc = store.result(run, epochs_for(run, plan, store)).auc.mean()
    print(f"{data.name}, {name}, seed {seed}: AUC {auc:.4f}", flush=True)


def train_all(plans: dict[Path, Plan], jobs: int) -> None:
    """Each model's first plain run goes ahead, since it finds the epochs for its others."""
    names = names_in([pair for pairs in comparisons().values() for pair in pairs])
    first = [(*each, name, 0) for each in plans.items() for name in names if name in MODELS]
    rest = [(d, p, name, seed) for d, p in plans.items() for seed in p.seeds for name in names]
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        for tasks in (first, [task for task in rest if task not in first]):
            list(pool.map(train_one, *zip(*tasks)))


if __name__ == "__main__":
    os.environ["NEWSREC_QUIET"] = "1"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--jobs", type=int, default=1)
    given = parser.parse_args()
    plans = {
        given.folder / data: Plan.read(
            size="small", word_vectors=vectors, seeds=given.seeds, max_epochs=MOST_EPOCHS[data]
        )
        for data, vectors in {"mind": str(given.folder / GLOVE), "ebnerd": "corpus"}.items()
    }
    train_all(plans, given.jobs)
    for data, plan in plans.items():
        table = without_training(data, plan.given["word_vectors"])
        write_csv(table.round(5), KEPT / data.name / "untrained_runs.csv")
        reproduce(comparisons(), data, plan, KEPT / data.name)
    gather("runs", ["name", "seed"])
    gather("differences", ["name", "against", "measure"])
