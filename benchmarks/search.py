"""The search behind helpers/experiments/recipe.toml. It never reads `dev`.

    python benchmarks/search.py DATA [--only NAME...]

A trial trains for two epochs at size small with one seed, and is scored on the last day of `train`.
A method keeps its first trial unless another beats that by more than the standard error of their
paired difference in AUC. The regularizers are tried in `augmented`. Finished trials are kept in
runs/search, and the table goes to helpers/course/measured/search.csv.
"""

import argparse
import os
from pathlib import Path
from typing import Any

import pandas as pd

from helpers.course.display import MEASURED
from helpers.data.files import write_csv
from helpers.data.mind import read_mind
from helpers.experiments.plan import FULL, METHODS, PLUG_IN, Plan
from helpers.experiments.store import Store

RATES = [{"learning_rate": rate} for rate in (0.003, 0.001, 0.01)]
RADII = [{"radius": radius} for radius in (0.05, 0.01, 0.15)]
TRIALS: dict[str, list[dict[str, Any]]] = {
    "augmented": [*RATES, *({"swap": rate, "deletion": rate} for rate in (0.03, 0.3))],
    **dict.fromkeys(PLUG_IN, RATES),
    "unbert": [{"learning_rate": rate} for rate in (0.001, 0.0003, 0.003)],
    FULL: [
        *RADII,
        {"steps": 3, "stride": 0.5},
        {"site": "words"},
        {"site": "words", "radius": 0.3},
    ],
    "augmented + rdrop": [{"kl_weight": weight} for weight in (1.0, 0.3)],
    **{f"augmented + {name}": RADII[:2] for name in METHODS[1:-1]},
}
START: dict[str, Any] = {  # whatever the recipe now holds
    "learning_rate": 0.003,
    "swap": 0.1,
    "deletion": 0.1,
    "radius": 0.05,
    "kl_weight": 1.0,
}

if __name__ == "__main__":
    os.environ["NEWSREC_QUIET"] = "1"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--only", nargs="+", default=list(TRIALS), choices=list(TRIALS))
    given = parser.parse_args()
    plan = Plan.read(size="small", word_vectors="corpus", epochs=2, **START)
    store = Store(Path("runs/search"), *read_mind(given.data)[0].split_last_day())
    rows = []
    for name in given.only:
        tables = [store.result(plan.run(name, 0, **trial)) for trial in TRIALS[name]]
        gains = [table.auc - tables[0].auc for table in tables]
        clear = [gain.mean() if gain.mean() > gain.sem() else 0 for gain in gains]
        for i, (trial, table, gain) in enumerate(zip(TRIALS[name], tables, gains)):
            row = {"name": name, "trial": ", ".join(f"{k}={v}" for k, v in trial.items())}
            row |= table[["auc", "ilad_category", "ilad_text", "ilad_own"]].mean().to_dict()
            rows.append(row | {"error": gain.sem(), "chosen": i == clear.index(max(clear))})
        print(pd.DataFrame(rows[-len(tables) :]).round(4).to_string(header=False), flush=True)
    if given.only == list(TRIALS):
        write_csv(pd.DataFrame(rows).round(4), MEASURED / "search.csv")
