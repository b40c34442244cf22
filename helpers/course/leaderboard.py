"""One leaderboard for each data set, ranked within each protocol.

The board trains and scores an entry itself, so every row has had the same data and the same test.
"""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.stats import binomtest

from helpers.clicklog import protocols
from helpers.clicklog.base import Popular, Recent, Recommender
from helpers.clicklog.cleaning import clean
from helpers.course import display, plots
from helpers.course.running import fingerprint
from helpers.data.clicks import read_click_log
from helpers.data.files import InputError
from helpers.data.mind import Impressions, read_mind
from helpers.data.sources import locate
from helpers.evaluation.diversity import category_space
from helpers.evaluation.intervals import mean_interval, seeded_interval
from helpers.evaluation.report import evaluate
from helpers.neural.baselines import popularity, similarity
from helpers.settings import choose, unknown
from helpers.training import live, trained
from helpers.training.live_crowd import DELAY
from helpers.training.recipe import LIVE, Recipe

Entry = Recipe | Recommender | Callable[[Impressions, Impressions, int], np.ndarray]
STORED = display.MEASURED / "leaderboard.parquet"  # the sample's runs, with each case's score
MEASURES = {
    "content": "AUC",
    "live": "AUC",
    "at the cut": "hit@50",
    "on return": "next click in 50",
    "last click": "hit@5",
}
CLICK_TESTS: dict[str, tuple[Callable[..., protocols.Task], int, str]] = {  # task, k, score
    "at the cut": (protocols.at_the_cut, 50, "hit"),
    "on return": (protocols.on_return, 50, "next_hit"),
    "last click": (partial(protocols.last_click, readers=5000), 5, "hit"),
}
BASELINES: dict[str, dict[str, Entry]] = {
    "impressions": {
        "random": lambda _, dev, s: np.random.default_rng(s).random(len(dev.candidates.values)),
        "popularity": lambda train, dev, _: popularity(train, dev),
        "category match": lambda _, dev, __: similarity(dev, category_space(dev.news)),
    },
    "clicks": {"popular": Popular(), "recent": Recent()},
}
MODELS = ["naml", "nrms", "lstur", "dkn", "tanr", "mins", "unbert", "augmented", "augmented + at4d"]


class Leaderboard:
    """`Leaderboard(dataset).join("mine", recipe)`. `kind` is "impressions" or "clicks".

    The course's rows are there when the files are, byte for byte, those that they were measured
    on. Any other data starts with the baselines alone, scored on the spot.
    """

    def __init__(self, dataset: str | Path = "sample", kind: str = "impressions") -> None:
        baselines = choose("kind of log", kind, BASELINES)
        self.dataset, self.kind, self.yours = dataset, kind, list[tuple[str, str]]()
        self.protocols = list(CLICK_TESTS) if kind == "clicks" else ["content", "live"]
        self.cases: dict[tuple[str, str], np.ndarray] = {}  # (protocol, name): [seeds, cases]
        self.rows: dict[tuple[str, str], dict[str, Any]] = {}
        known = display.measured("leaderboard_data").set_index("fingerprint").data
        data = known.get(fingerprint(locate(dataset, kind)))
        if data == "sample":
            stored = pd.read_parquet(STORED)
            for key, runs in stored.groupby(["protocol", "name"], sort=False):
                if key[0] in self.protocols:
                    self._enter(key, runs)
        elif data:
            self.rows = {(row["protocol"], row["name"]): row for row in _real_rows(data)}
        else:
            for protocol in self.protocols if kind == "clicks" else ["content"]:
                for name, entry in baselines.items():
                    self._enter((protocol, name), self.measure(entry, protocol, seeds=1))

    def join(self, name: str, entry: Entry, protocol: str = "", seeds: int = 3) -> Self:
        """Train and score `entry` with seeds 0, 1, ..., and add its row.

        For impressions it is a Recipe, or a function (train, dev, seed) that returns a score for
        each candidate. For clicks it is a Recommender, which runs once, with the seed that it has.
        """
        needs_live = isinstance(entry, Recipe) and entry.live is not None
        usual = "on return" if self.kind == "clicks" else "live" if needs_live else "content"
        key = (protocol or usual, name)
        if key[0] not in (allowed := ["live"] if needs_live else self.protocols):
            raise unknown("protocol for this entry", protocol, allowed)
        if key in self.rows and key not in self.yours:
            raise InputError(f"'{name}' is one of the course's rows. Choose another name.")
        self._enter(key, self.measure(entry, key[0], seeds))
        self.yours = [other for other in self.yours if other != key] + [key]
        return self

    def measure(self, entry: Entry, protocol: str, seeds: int) -> pd.DataFrame:
        """A row for each seed: `cases`, the score of each impression or reader, and `variety`."""
        if self.kind == "clicks":
            if not isinstance(entry, Recommender):
                raise InputError("A click log's board takes a Recommender, such as ItemKNN().")
            make_task, k, score = CLICK_TESTS[protocol]
            task = make_task(self._data)
            hits = protocols.per_reader(protocols.make_lists(deepcopy(entry), task, k), task)
            return pd.DataFrame({"cases": [hits[score].to_numpy()], "variety": np.nan})
        if not (isinstance(entry, Recipe) or callable(entry)):
            raise InputError(
                "Give a Recipe, or a function of (train, dev, seed). The board does the training: "
                "for a trained model give its .recipe, and for a click model use kind='clicks'."
            )
        if seeds < 1:
            raise InputError(f"seeds must be at least 1, not {seeds}.")
        (train, dev), runs = self._data, []
        for seed in range(seeds):
            score_of = _fitted(entry, train, seed)
            scores = score_of(dev if protocol == "live" else replace(dev, labels=None))
            table = evaluate(dev, scores)
            if protocol == "live" and seed == 0:
                _refuse_leak(score_of, dev, scores)
            runs.append({"cases": table.auc.to_numpy(), "variety": table.ilad_category.mean()})
        return pd.DataFrame(runs)

    @property
    def table(self) -> pd.DataFrame:
        """A row for each entry. `lead` is that of your newest entry under the row's protocol."""
        rows, newest = [], {protocol: (protocol, name) for protocol, name in self.yours}
        for key, row in self.rows.items():
            mine = newest.get(key[0], key)
            if mine != key and key in self.cases:
                a, b = self.cases[mine], self.cases[key]
                both = min(len(a), len(b))  # seeds; a single run stands against all the other's
                lead = seeded_interval(a - b if both == 1 else a[:both] - b[:both])
                row = row | dict(zip(["lead", "lead low", "lead high"], lead))
            rows.append(row | {"yours": key in self.yours})
        return _ranked(rows)

    def show(self) -> None:
        """A table and a panel for each protocol."""
        table = self.table
        for protocol, rows in table.groupby("protocol", sort=False):
            print(f"Protocol: {protocol}")
            rows = rows.drop(columns=["protocol", "yours"]).dropna(axis=1, how="all")
            names = {"score": MEASURES[protocol], "variety": "category ILAD"}
            display.show(rows.astype({"seeds": str}).rename(columns=names), trained=True)
        draw(table)

    _ipython_display_ = show

    @cached_property
    def _data(self) -> Any:
        if self.kind == "clicks":
            return clean(read_click_log(self.dataset))[0]
        return read_mind(self.dataset)

    def _enter(self, key: tuple[str, str], runs: pd.DataFrame) -> None:
        self.cases[key] = cases = np.stack(list(runs.cases)).astype(float)
        mean, low, high = mean_interval(cases.mean(axis=0))
        self.rows[key] = _row(*key, mean, low, high, np.nanmean(cases, 1), runs.variety.mean())


def real_table(data: str) -> pd.DataFrame:
    """The board of mind, ebnerd, tianchi or globo_day1, without the data and so without entries."""
    return _ranked(_real_rows(data))


def draw(table: pd.DataFrame) -> None:
    """A panel for each protocol, each with a scale of its own. Ticks are the extreme seeds."""
    parts = dict(list(table.groupby("protocol", sort=False)))
    heights = [0.75 + 0.24 * len(rows) for rows in parts.values()]
    _, axes = plt.subplots(
        len(parts), figsize=(7.5, sum(heights)), height_ratios=list(map(len, parts.values()))
    )
    for ax, (protocol, rows) in zip(np.ravel(axes), parts.items()):
        bars = dict(zip(rows.name, rows[["score", "low", "high"]].to_numpy()))
        plots.intervals(bars, MEASURES[protocol], ax=ax)
        ax.plot(rows[["worst seed", "best seed"]].to_numpy(), np.arange(len(rows)), "k|", ms=9)
        for place in np.flatnonzero(rows.get("yours", [])):
            ax.axhspan(place - 0.5, place + 0.5, color=plots.COLOURS["orange"], alpha=0.25, lw=0)
        ax.set_title(f"{protocol} protocol")
    plt.show()


def _fitted(entry: Any, train: Impressions, seed: int) -> Callable[[Impressions], np.ndarray]:
    if not isinstance(entry, Recipe):
        return lambda dev: np.asarray(entry(train, dev, seed))
    recipe = replace(entry, seed=seed)
    return (live.train_live(train, recipe) if recipe.live else trained.train(train, recipe)).score


def _refuse_leak(score_of: Callable[..., np.ndarray], dev: Impressions, scores: np.ndarray) -> None:
    """Lesson 02's check: change the clicks that are too new to be read, and see who notices."""
    time = dev.rows.time.to_numpy()[dev.candidates.owners]
    now = np.sort(time)[len(time) // 2]
    changed = dev.clicked() ^ (time > now - np.timedelta64(DELAY, "ms"))
    again = score_of(replace(dev, labels=changed))
    if not np.allclose(again[time <= now], scores[time <= now], atol=1e-3):
        raise InputError(
            "These scores change with clicks that are less than 10 minutes old, or still to come, "
            "which the live protocol forbids. Or else they are random, and ignore `seed`."
        )


def _real_rows(data: str) -> list[dict[str, Any]]:
    if data in ("tianchi", "globo_day1"):
        rows = []
        for r in display.measured(f"click_{data}").query("protocol != 'shuffled'").itertuples():
            found = binomtest(getattr(r, f"{CLICK_TESTS[r.protocol][2]}s"), r.readers)
            low, high = found.proportion_ci(method="wilson")
            rows.append(_row(r.protocol, r.model, found.statistic, low, high, [np.nan], np.nan))
        return rows
    if data not in ("mind", "ebnerd"):
        raise unknown("real set", data, ["mind", "ebnerd", "tianchi", "globo_day1"])
    runs = display.measured("impression_runs").query("data == @data").assign(protocol="content")
    whole = runs.impressions == runs.impressions.max()  # a score on a part of dev is no rival
    runs = runs[whole & runs.name.isin([*BASELINES["impressions"], *MODELS])]
    more = display.measured("live_scores").query("data == @data")  # a row is a mean over seeds
    varied = more[(more.method == "mmr") & (more.strength == LIVE["live-diverse"].variety)]
    varied = varied.replace({"name": {"live": "live-diverse", "naml": "naml + mmr"}})
    runs = pd.concat([runs, more.query("protocol == 'live' and method == 'none'"), varied])
    rows = []
    for (protocol, name), run in runs.groupby(["protocol", "name"], sort=False):
        mean, low, high = run.auc.mean() + np.array([0, -1, 1]) * run.auc_margin.mean()
        by_seed = run.auc if run.seeds.isna().all() else np.full(int(run.seeds.sum()), np.nan)
        rows.append(_row(protocol, name, mean, low, high, by_seed, run.ilad_category.mean()))
    return rows


def _row(
    protocol: str, name: str, mean: float, low: float, high: float, by_seed: Any, variety: float
) -> dict[str, Any]:
    worst, best = (np.min(by_seed), np.max(by_seed)) if len(by_seed) > 1 else (np.nan, np.nan)
    row = {"protocol": protocol, "name": name, "score": mean, "low": low, "high": high}
    return row | {"seeds": len(by_seed), "worst seed": worst, "best seed": best, "variety": variety}


def _ranked(rows: list[dict[str, Any]]) -> pd.DataFrame:
    order = list(MEASURES)
    return pd.DataFrame(sorted(rows, key=lambda row: (order.index(row["protocol"]), -row["score"])))
