"""Training and scoring speed, beside Microsoft Recommenders in the same run.

    python benchmarks/speed.py DATA [--parts peers steps rest] [--device cuda]

DATA is a folder in MIND's format. `peers` installs Recommenders in .venv-peers, with the
Python 3.11 that PEER_PYTHON names. Run nothing else meanwhile.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import torch
from peers import time_recommenders
from torch.utils.flop_counter import FlopCounterMode

from helpers.data.mind import Impressions, read_mind, read_split
from helpers.data.mind import _find_split as find_split
from helpers.data.ragged import Ragged
from helpers.data.sources import locate
from helpers.evaluation.accuracy import accuracy
from helpers.evaluation.rerank import calibrate, mmr
from helpers.neural.augmentation import augment
from helpers.neural.batches import Epoch
from helpers.training.devices import mixed_precision, pick_device
from helpers.training.loop import run_epoch
from helpers.training.recipe import REGULARIZERS, Recipe
from helpers.training.trained import untrained

PAPER = {"size": "paper", "word_vectors": "random"}


def stepper(split: Impressions, **settings: Any) -> Callable[[int], dict[str, float]]:
    """A function that takes so many training steps, batch building included."""
    recipe = Recipe.of(**PAPER | settings)
    start, method = untrained(split, recipe), recipe.make_regularizer()
    data, rng = start.encode(split), np.random.default_rng(0)
    epochs = (Epoch(data, rng, recipe.batch_size, grouped=recipe.grouped) for _ in range(1000))
    batches = (batch for epoch in epochs for batch in epoch)
    optimizer = torch.optim.Adam(start.model.parameters(), recipe.learning_rate, fused=True)
    method.begin(start.model)

    def steps(n: int) -> dict[str, float]:
        with mixed_precision(pick_device(recipe.device), recipe.mixed_precision):
            return run_epoch(start.model, islice(batches, n), optimizer, method)

    return steps


def rate(split: Impressions, seconds: float = 3, **settings: Any) -> tuple[float, float]:
    """Samples a second after two steps of warm-up; and GFLOP a sample."""
    steps = stepper(split, **settings)
    with FlopCounterMode(display=False) as counter:
        counted = steps(1)["samples"]
    timed = steps(max(3, int(seconds / steps(1)["seconds"])))
    return timed["samples"] / timed["seconds"], counter.get_total_flops() / counted / 1e9


def cost_of(train: Impressions, regularizer: str, device: str) -> float:
    """Its time over plain NAML's. The two take turns, so a busy spell slows both."""
    both = [stepper(train, regularizer=name, device=device) for name in (regularizer, "none")]
    seconds = np.array([[steps(2)["seconds"] for steps in both] for _ in range(5)])[1:]
    return float(np.median(seconds[:, 0] / seconds[:, 1]))


def best_of(work: Callable[[], Any], times: int = 3) -> float:
    seconds = []
    for _ in range(times):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    return min(seconds)


def against_peers(data: str, train: Impressions, device: str, evaluate: str) -> None:
    theirs = time_recommenders(locate(data, "impressions"), steps=5, evaluate=evaluate or None)
    for name, peer in theirs["samples_per_second"].items():
        ours = rate(train, 8, model=name, device=device)[0]
        full = rate(train, 4, model=name, device=device, mixed_precision=False)[0]
        print(
            f"{name}: Recommenders {peer:.1f}/s, ours {ours:.0f}/s ({ours / peer:.1f}x), ", end=""
        )
        print(f"in float32 {full:.0f}/s ({full / peer:.1f}x)")
    if evaluate:
        model = untrained(train, Recipe.of(model=evaluate, device=device, **PAPER))

        def score() -> None:
            dev = read_split(find_split(locate(data, "impressions"), "dev|valid"))
            accuracy(Ragged(model.score(dev), dev.candidates.offsets), dev.clicked()).mean()

        peer, ours = theirs["evaluation"]["seconds"], best_of(score, 1)
        print(
            f"scoring dev with {evaluate}: {peer:.0f} s against {ours:.2f} s ({peer / ours:.0f}x)"
        )


def other_steps(train: Impressions, device: str) -> None:
    plain, work = rate(train, 6, device=device)
    full = rate(train, device=device, mixed_precision=False)[0]
    for kind, speed, on in [("mixed", plain, True), ("float32", full, False)]:
        square = torch.randn(2048, 2048, device=pick_device(device))
        with mixed_precision(square.device, on):
            peak = 2 * 2048**3 / best_of(lambda x=square: (x @ x)[0, 0].item(), 8) / 1e9  # type: ignore[misc]
        print(f"naml, {kind}: {speed:.0f}/s, {speed * work / peak:.0%} of {peak:.0f} GFLOP/s")
    for name in list(REGULARIZERS)[1:]:
        print(f"naml + {name}: {cost_of(train, name, device):.2f}x the time of a plain step")
    others: list[dict[str, Any]] = [{"model": n} for n in ("tanr", "dkn", "mins", "augmented")]
    others += [
        {"model": "augmented", "regularizer": "at4d"},
        {"regularizer": "at4d", "site": "words"},
        {"batch_size": 256},
        {"grouped": True},
        {"size": "small"},
        {"size": "small", "model": "unbert"},
    ]
    for settings in others:
        print(f"{settings}: {rate(train, 2, device=device, **settings)[0]:.0f}/s")


def the_rest(data: str, train: Impressions) -> None:
    ids = untrained(train, Recipe.of(device="cpu", **PAPER)).encode(train).news.abstract.ids
    print(f"augmenting {len(ids):,} abstracts: {best_of(lambda: augment(ids, 0.1, 0.1)):.3f} s")
    print(f"reading train and dev: {best_of(lambda: read_mind(data)):.2f} s")
    for module in ("helpers", "helpers.cli", "helpers.training.runs"):
        start = partial(subprocess.run, [sys.executable, "-c", f"import {module}"], check=True)
        print(f"import {module}: {best_of(start, 2):.2f} s")
    scores = np.random.default_rng(0).random(len(train.candidates.values))
    for rerank in (mmr, calibrate):
        seconds = best_of(partial(rerank, train, scores, 0.7), 2)
        print(f"{rerank.__name__} on {len(train):,} impressions: {seconds:.2f} s")


if __name__ == "__main__":
    os.environ["NEWSREC_QUIET"] = "1"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--parts", nargs="+", default=["peers", "steps", "rest"])
    parser.add_argument(
        "--evaluate", default="lstur", help="the model that scores dev; '' for none"
    )
    parser.add_argument("--device", default="cpu")
    given = parser.parse_args()
    split = read_mind(given.data)[0]
    if "peers" in given.parts:
        against_peers(given.data, split, given.device, given.evaluate)
    if "steps" in given.parts:
        other_steps(split, given.device)
    if "rest" in given.parts:
        the_rest(given.data, split)
