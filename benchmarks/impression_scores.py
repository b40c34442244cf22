"""Score the impression models on real data, for docs/results.md and the lessons.

    python benchmarks/impression_scores.py REAL_DATA_FOLDER [--only mind|ebnerd] [--tables]

Each run is what `newsrec train` does with its defaults. Finished runs are kept in
runs/impression_scores, so an interrupted command goes on where it stopped.
"""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from helpers.course.display import MEASURED
from helpers.data.files import atomic, write_csv
from helpers.data.mind import Impressions, read_mind
from helpers.evaluation.diversity import category_space, text_space
from helpers.evaluation.intervals import mean_interval, paired_interval
from helpers.evaluation.report import evaluate
from helpers.neural.baselines import popularity, similarity, word_sums
from helpers.training.recipe import Recipe
from helpers.training.trained import train, untrained

KEPT = Path("runs/impression_scores")
GLOVE = "glove.6B.50d.mind-words.txt.gz"


def mean_words(train: Impressions, dev: Impressions, vectors: str) -> np.ndarray:
    start = untrained(train, Recipe.of(word_vectors=vectors))
    return similarity(dev, word_sums(dev, start.vocabulary, start.recipe.architecture))


UNTRAINED: dict[str, Callable[[Impressions, Impressions, str], np.ndarray]] = {
    "random": lambda train, dev, _: np.random.default_rng(0).random(len(dev.candidates.values)),
    "popularity": lambda train, dev, _: popularity(train, dev),
    "mean word vector": mean_words,
    "category match": lambda train, dev, _: similarity(dev, category_space(dev.news)),
    "text match": lambda train, dev, _: similarity(dev, text_space(dev.news)),
}
METHODS = ["none", "rdrop", "fgsm", "fgm", "pgd", "freeat", "freelb", "smart", "rat", "at4d"]
AT4D = {"model": "augmented", "regularizer": "at4d"}
RUNS: dict[str, tuple[dict[str, Any], int, int]] = {  # settings, seeds on mind, seeds on ebnerd
    "augmented + at4d": (AT4D, 3, 3),
    "naml": ({"model": "naml"}, 3, 1),
    "augmented": ({"model": "augmented"}, 3, 1),
    **{name: ({"model": name}, 1, 1) for name in ("nrms", "tanr", "lstur", "dkn", "mins")},
    "unbert": ({"model": "unbert", "epochs": 2, "train_on": 3000, "score_on": 1500}, 1, 1),
    "augmented, rates 0": ({"model": "augmented", "swap": 0, "deletion": 0}, 1, 1),
    **{f"naml + {name}": ({"regularizer": name, "epochs": 4}, 1, 0) for name in METHODS},
}
PAIRS = [
    ("naml", "mean word vector"),
    ("augmented", "naml"),
    ("augmented", "augmented, rates 0"),
    ("augmented + at4d", "augmented"),
    *((f"naml + {name}", "naml + none") for name in METHODS[1:]),
]


def one_run(splits: tuple[Impressions, Impressions], name: str, **settings: Any) -> pd.DataFrame:
    """Every impression's measures, with the run's epochs."""
    train_split, dev = splits
    if name in UNTRAINED:
        return evaluate(dev, UNTRAINED[name](train_split, dev, settings["word_vectors"]))
    train_split = train_split.sample(settings.pop("train_on", len(train_split)))
    dev = dev.sample(settings.pop("score_on", len(dev)))
    trained = train(train_split, Recipe.of(**settings))
    table = trained.evaluate(dev)
    return table.assign(epochs=trained.recipe.epochs)


def run_all(folder: Path, data: str) -> None:
    splits = read_mind(folder / data)
    vectors = str(folder / GLOVE) if data == "mind" else "corpus"
    plan = {name: RUNS.get(name, ({}, 1, 1)) for name in [*UNTRAINED, *RUNS]}
    for seed in range(3):
        for name, (settings, *seeds) in plan.items():
            path = KEPT / data / name / f"{seed}.parquet"
            if seed < seeds[data == "ebnerd"] and not path.exists():
                table = one_run(splits, name, seed=seed, word_vectors=vectors, **settings)
                with atomic(path) as scratch:
                    table.to_parquet(scratch)
                print(data, name, seed, json.dumps(table.mean().round(3).to_dict()), flush=True)


def write_tables() -> None:
    """A row for each run, and the paired differences, over the seeds that both sides have."""
    runs, differences = [], []
    for data in ("mind", "ebnerd"):
        found = {
            name: {
                int(p.stem): pd.read_parquet(p) for p in sorted((KEPT / data / name).glob("?.*"))
            }
            for name in [*UNTRAINED, *RUNS]
        }
        for name, tables in found.items():
            for seed, table in tables.items():
                _, low, high = mean_interval(table.auc)
                row = {"data": data, "name": name, "seed": seed, "impressions": len(table)}
                runs.append(row | table.mean().to_dict() | {"auc_margin": (high - low) / 2})
        for name, against in PAIRS:
            seeds = found[name].keys() & found[against].keys()
            for measure in ("auc", "ilad_category", "ilad_text", "ilad_own") if seeds else ():
                a, b = ([found[n][s][measure] for s in seeds] for n in (name, against))
                interval = paired_interval(np.mean(a, 0), np.mean(b, 0))
                row = {"data": data, "name": name, "against": against, "seeds": len(seeds)}
                differences.append(row | {"measure": measure, **interval._asdict()})
    write_csv(pd.DataFrame(runs).round(4), MEASURED / "impression_runs.csv")
    write_csv(pd.DataFrame(differences).dropna().round(4), MEASURED / "impression_differences.csv")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=["mind", "ebnerd"])
    parser.add_argument("--tables", action="store_true", help="Only tabulate the finished runs.")
    given = parser.parse_args()
    for data in [] if given.tables else [given.only] if given.only else ["mind", "ebnerd"]:
        run_all(given.folder, data)
    write_tables()
