"""Measure the leaderboard's rows for the simulated newsroom.

    python benchmarks/leaderboard.py [--only NAME...] [--real REAL_DATA_FOLDER]

Every row goes through `Leaderboard.measure`, as a student's entry does. `--only` measures some
rows again and keeps the others. `--real` trains nothing: it notes the fingerprints of the real
sets, by which a board knows that docs/results.md's scores belong to its data.
"""

import argparse
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from helpers.clicklog import recommend
from helpers.course.display import MEASURED, measured
from helpers.course.leaderboard import BASELINES, CLICK_TESTS, MODELS, STORED, Entry, Leaderboard
from helpers.course.running import fingerprint
from helpers.data.files import atomic, write_csv
from helpers.data.mind import read_mind
from helpers.data.sources import locate
from helpers.evaluation.rerank import mmr
from helpers.training.live import Live, train_live
from helpers.training.recipe import LIVE, Recipe

SHARED = {"epochs": 2, "device": "cpu"}  # as in lessons 08 to 11
SEEDS, VARIETY = 3, LIVE["live-diverse"].variety
REAL = {"mind": "impressions", "ebnerd": "impressions", "globo_day1": "clicks"}


@cache
def live(seed: int) -> Live:
    """One training serves all the rows that are made of live's parts."""
    return train_live(read_mind()[0], Recipe.of(model="live", seed=seed, **SHARED))


def entries() -> Iterator[tuple[str, str, Entry, int]]:
    """(protocol, name, entry, seeds)."""
    for name, entry in BASELINES["impressions"].items():
        yield "content", name, entry, 1
    for name in MODELS:
        model, _, method = name.partition(" + ")
        if model != "unbert":  # it alone would take longer than all the others
            recipe = Recipe.of(model=model, regularizer=method or "none", **SHARED)
            yield "content", name, recipe, SEEDS
    yield "content", "naml + mmr", lambda _, d, s: mmr(d, live(s).content.score(d), VARIETY), SEEDS
    yield "live", "click rate", lambda _, d, s: live(s).signals(d)["click rate: 4 h"], 1
    yield "live", "live, no labels", lambda _, d, s: live(s).score(replace(d, labels=None)), SEEDS
    yield "live", "live", lambda _, d, s: live(s).score(d), SEEDS
    yield "live", "live-diverse", lambda _, d, s: mmr(d, live(s).score(d), VARIETY), SEEDS
    for protocol in CLICK_TESTS:
        for name in recommend.MODELS:
            yield protocol, name, recommend.make_model(name, device="cpu"), 1


def note(folders: list[tuple[str, str, Path]]) -> None:
    """Keep the fingerprint of each (data, kind, folder), in place of an earlier one."""
    rows = [{"data": d, "kind": k, "fingerprint": fingerprint(folder)} for d, k, folder in folders]
    table = pd.concat([measured("leaderboard_data"), pd.DataFrame(rows)])
    table = table.drop_duplicates(["data", "kind"], keep="last").sort_values(["data", "kind"])
    write_csv(table, MEASURED / "leaderboard_data.csv")


def main(only: list[str]) -> None:
    boards = {kind: Leaderboard("sample", kind) for kind in BASELINES}
    samples = [("sample", kind, locate("sample", kind)) for kind in BASELINES]
    known = set(measured("leaderboard_data").fingerprint)
    if only and not {fingerprint(folder) for *_, folder in samples} <= known:
        raise SystemExit("The sample has changed, so every row must be measured. Leave out --only.")
    runs = pd.read_parquet(STORED) if only else pd.DataFrame()
    runs = runs[~runs.name.isin(only)] if only else runs
    for protocol, name, entry, seeds in entries():
        if name in only or not only:
            board = boards["clicks" if protocol in CLICK_TESTS else "impressions"]
            new = board.measure(entry, protocol, seeds).assign(protocol=protocol, name=name)
            new["cases"] = [cases.astype(np.float32) for cases in new.cases]
            runs = pd.concat([runs, new.reset_index(names="seed")], ignore_index=True)
            means = np.round([np.nanmean(cases, dtype=float) for cases in new.cases], 3)
            print(f"{time.process_time():4.0f} CPU s  {protocol}: {name}", *means, flush=True)
    with atomic(STORED) as scratch:
        runs.to_parquet(scratch, compression="zstd", index=False)
    note(samples)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", default=[], choices={row[1] for row in entries()})
    parser.add_argument("--real", type=Path)
    given = parser.parse_args()
    if given.real:
        note([(data, kind, locate(given.real / data, kind)) for data, kind in REAL.items()])
    else:
        main(given.only)
