"""Score `live`, the re-rankers and the distance loss on real data, for docs/live.md and lesson 12.

    python benchmarks/live_scores.py REAL_DATA_FOLDER

Finished runs are kept in runs/live_scores, so an interrupted command goes on where it stopped.
"""

import argparse
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from helpers.course.display import MEASURED
from helpers.data.files import atomic, write_csv
from helpers.data.mind import Impressions, read_mind
from helpers.evaluation.intervals import mean_interval, paired_interval
from helpers.evaluation.report import evaluate
from helpers.evaluation.rerank import calibrate, mmr
from helpers.training.live import train_live
from helpers.training.recipe import LIVE, Recipe
from helpers.training.trained import train

KEPT = Path("runs/live_scores")
GLOVE = "glove.6B.50d.mind-words.txt.gz"
SEEDS = {"mind": 2, "ebnerd": 1}
STRENGTHS = (0.4, 0.6, LIVE["live-diverse"].variety, 0.8, 0.9)
KEY = ["data", "protocol", "name", "method", "strength"]


def rankings(split: Impressions, dev: Impressions, recipe: Recipe) -> Iterator[tuple]:
    """(protocol, name, method, strength, scores) for one seed. `live-diverse` is live with mmr."""
    live = train_live(split, recipe)
    scored = {("live", "live"): live.score(dev)}
    yield "live", "live", "none", 0, scored["live", "live"]
    yield "live", "live, no labels", "none", 0, live.score(replace(dev, labels=None))
    yield "live", "click rate", "none", 0, live.signals(dev)["click rate: 4 h"].to_numpy()
    scored["content", "naml"] = live.content.score(dev)
    yield "content", "naml", "none", 0, scored["content", "naml"]
    yield "content", "random", "none", 0, np.random.default_rng(0).random(len(dev.clicked()))
    for names, scores in scored.items():
        for strength in STRENGTHS:
            yield *names, "mmr", strength, mmr(dev, scores, strength)
            yield *names, "calibration", strength, calibrate(dev, scores, strength)
    for weight in (1, 4) if recipe.seed == 0 else (1,):  # for as many epochs as plain NAML
        spread = replace(live.content.recipe, regularizer="distance", options={"weight": weight})
        yield "content", "naml", "distance", weight, train(split, spread).score(dev)


def one_seed(folder: Path, data: str, seed: int) -> pd.DataFrame:
    """Every impression's measures under every ranking. The first is timed, from the files on."""
    path, started = KEPT / f"{data}-{seed}.parquet", time.perf_counter()
    if not path.exists():
        split, dev = read_mind(folder / data)
        vectors = str(folder / GLOVE) if data == "mind" else "corpus"
        recipe = Recipe.of(model="live", word_vectors=vectors, seed=seed)
        tables: list[pd.DataFrame] = []
        for *names, scores in rankings(split, dev, recipe):
            table = evaluate(dev, scores).drop(columns="ilad_own").reset_index(names="impression")
            seconds = np.nan if tables else time.perf_counter() - started
            tables.append(table.assign(**dict(zip(KEY, [data, *names])), seconds=seconds))
        with atomic(path) as scratch:
            pd.concat(tables).assign(seed=seed).to_parquet(scratch)
    return pd.read_parquet(path)


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    """Means over seeds, and each method's paired change from the same model and seeds without."""
    rows = []
    plain = runs[runs.method == "none"].set_index(["data", "name", "seed", "impression"])
    for key, group in runs.groupby(KEY, sort=False):
        row = dict(zip(KEY, key)) | {"seeds": group.seed.nunique()}
        ours = group.set_index(plain.index.names).drop(columns=KEY, errors="ignore")
        after, before = (x.groupby("impression") for x in (ours, plain.loc[ours.index]))
        _, low, high = mean_interval(after.auc.mean())
        row |= ours.mean().to_dict() | {"auc_margin": (high - low) / 2}
        for name in ("auc", "ilad_category", "ilad_text") if row["method"] != "none" else ():
            change, low, high = paired_interval(after[name].mean(), before[name].mean())
            row |= {f"{name}_change": change, f"{name}_low": low, f"{name}_high": high}
        rows.append(row)
    return pd.DataFrame(rows).round(4)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    plan = sorted((seed, data) for data, count in SEEDS.items() for seed in range(count))
    runs = pd.concat([one_seed(folder, data, seed) for seed, data in plan], ignore_index=True)
    write_csv(summary(runs), MEASURED / "live_scores.csv")
