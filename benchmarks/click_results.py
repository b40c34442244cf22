"""Every click model under every protocol, and Huang's experiment, on the real logs.

    python benchmarks/click_results.py DATA_FOLDER PART [MODEL]...

DATA_FOLDER holds tianchi/, tianchi_extra/ and globo_day1/. Each part rewrites one table in
helpers/course/measured/, which the lessons and docs/results.md draw on. The parts are tianchi
and globo_day1, where naming models reruns only their rows, and paper, losses and logs.
"""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from helpers.clicklog import protocols
from helpers.clicklog.base import Crowd, Recommender
from helpers.clicklog.cleaning import clean
from helpers.clicklog.history import LOSSES, HistoryLSTM
from helpers.clicklog.protocols import Task
from helpers.clicklog.recommend import MODELS, make_model
from helpers.clicklog.summary import summary
from helpers.course.display import MEASURED
from helpers.data.clicks import ClickLog, read_click_log
from helpers.data.files import write_csv
from helpers.evaluation.intervals import paired_interval
from helpers.settings import choose

Rows = Iterator[dict[str, Any]]
COMPARED = MODELS | {"crowd": Crowd}  # lstm-history without its network


def tianchi_train(folder: Path) -> ClickLog:
    """The file whose row count matches Huang's `click_history`, uncleaned."""
    log = read_click_log(folder / "tianchi")
    return replace(log, clicks=log.clicks[log.clicks["file"].str.startswith("train")])


def globo(folder: Path) -> ClickLog:
    """Cleaned, which keeps every model to the articles that have metadata."""
    return clean(read_click_log(folder / "globo_day1"))[0]


def scored(model: Recommender, task: Task, k: int) -> dict[str, Any]:
    """A fitted model's scores, with a paired interval for its gain over `recent`."""
    lists = model.recommend(task.requests, k)
    ours = protocols.per_reader(lists, task)
    recent = protocols.per_reader(make_model("recent").recommend(task.requests, k), task)
    metric = "mrr" if task.protocol == "last click" else "hit"
    gain, low, high = paired_interval(ours[metric], recent[metric], resamples=500)
    row = {"protocol": task.protocol, "k": k, "readers": len(lists)}
    row |= {"hits": int(ours["hit"].sum()), "next_hits": int(ours["next_hit"].sum())}
    means = protocols.evaluate(lists, task)
    row |= {name: means[name] for name in ("recall", "mrr", "ndcg", "coverage")}
    return row | {"gain": gain, "gain_low": low, "gain_high": high}


def every_model(log: ClickLog, last_click: Task, names: Sequence[str]) -> Rows:
    tasks = [protocols.shuffled(log), protocols.at_the_cut(log), protocols.on_return(log)]
    for name, task in product(names or COMPARED, [*tasks, last_click]):
        model = choose("model", name, COMPARED)().fit(task.train, task.protocol)
        yield {"model": name} | scored(model, task, 5 if task is last_click else 50)


def on_tianchi(folder: Path, *names: str) -> Rows:
    answers = folder / "tianchi_extra" / "testA_answers.csv"
    contest = protocols.contest(read_click_log(folder / "tianchi"), answers)
    return every_model(tianchi_train(folder), contest, names)


def on_globo(folder: Path, *names: str) -> Rows:
    log = globo(folder)
    return every_model(log, protocols.last_click(log, 5000), names)


def paper(folder: Path) -> Rows:
    """Huang's own sample and 100 steps, three seeds, under each reading of the paper's test."""
    logs = {"tianchi": tianchi_train(folder), "globo_day1": globo(folder)}
    for data, split in product(logs, (protocols.shuffled, protocols.at_the_cut)):
        tasks = {which: split(logs[data], candidates=which) for which in ("all", "paper")}
        lstms = product(("lstm-early", "lstm-late"), range(3))
        for name, seed in [("popular", 0), *lstms]:
            settings = {} if name == "popular" else {"sampling": "paper"}
            model = make_model(name, seed, "auto", **settings).fit(tasks["all"].train)
            for which, task in tasks.items():
                hits = protocols.per_reader(model.recommend(task.requests, 50), task)["hit"].sum()
                row = {"data": data, "protocol": task.protocol, "candidates": which}
                yield row | {"model": name, "seed": seed, "hits": int(hits)}


def losses(folder: Path) -> Rows:
    """`lstm-history` under each loss, and with no network at all."""
    task = protocols.last_click(globo(folder), 5000)
    for loss, seed in product(LOSSES, range(3)):
        model = HistoryLSTM(loss, seed=seed).fit(task.train)
        yield {"loss": loss, "seed": seed, "mrr": scored(model, task, 5)["mrr"]}
    yield {"loss": "crowd", "seed": 0, "mrr": scored(Crowd(), task, 5)["mrr"]}


def logs(folder: Path) -> Rows:
    """What each log is like, for comparison with the simulated newsroom."""
    for name in ("tianchi", "globo_day1"):
        yield {"data": name} | summary(clean(read_click_log(folder / name))[0])


PARTS: dict[str, Callable[..., Rows]] = {
    "tianchi": on_tianchi,
    "globo_day1": on_globo,
    "paper": paper,
    "losses": losses,
    "logs": logs,
}


def main(folder: str, part: str, *names: str) -> None:
    path, rows, started = MEASURED / f"click_{part}.csv", [], time.perf_counter()
    for row in choose("part", part, PARTS)(Path(folder), *names):
        rows.append(row)
        print(f"{time.perf_counter() - started:5.0f} s", *row.values(), flush=True)
    table = pd.DataFrame(rows).round(4)
    if names and path.exists():
        table = pd.concat([pd.read_csv(path), table])
        table = table.drop_duplicates(["model", "protocol"], keep="last")
        table = table.sort_values("model", key=lambda c: c.map(list(COMPARED).index), kind="stable")
    write_csv(table, path)


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 2 else sys.exit(__doc__)
