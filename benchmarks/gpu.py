"""Seconds for an epoch of MIND-small's size (236,000 samples, paper size, batch 512).

    python benchmarks/gpu.py [DATA] [--device cuda] [--runs naml augmented+at4d ...]

DATA may be mind-small, which downloads once. Without it, random clicks on random text stand in,
with MIND-small's numbers of articles and impressions. A small set would flatter the figure, since
its batches repeat their articles more often.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from reading import write_mind
from speed import stepper

from helpers.data.mind import Impressions, read_mind
from helpers.training.devices import gpu_advice, pick_device

SAMPLES, BATCH, ARTICLES, WORDS = 236_000, 512, 51_000, 60_000


def random_texts(mean_length: int, rng: np.random.Generator) -> list[str]:
    """A text for each article. Its words follow Zipf's law, as real ones do."""
    lengths = rng.negative_binomial(8, 8 / (7 + mean_length), ARTICLES) + 1
    words = (WORDS ** rng.random(lengths.sum())).astype(int).astype(str)
    return [" ".join(text) for text in np.split(np.char.add("w", words), lengths.cumsum()[:-1])]


def stand_in() -> Impressions:
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        write_mind(Path(folder), 157_000 / 2_200_000, rng, ARTICLES)
        train = read_mind(Path(folder))[0]
    news = train.news.assign(title=random_texts(12, rng), abstract=random_texts(40, rng))
    return replace(train, news=news)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--runs", nargs="+", default=["naml", "augmented+at4d"])
    given = parser.parse_args()
    print(f"On {pick_device(given.device)}, with torch {torch.__version__}. {gpu_advice()}")
    train = read_mind(given.data)[0] if given.data else stand_in()
    for name in given.runs:
        model, _, method = name.partition("+")
        steps = stepper(
            train, model=model, regularizer=method or "none", batch_size=BATCH, device=given.device
        )
        steps(3)  # warm-up
        timed = steps(SAMPLES // BATCH)
        speed = timed["samples"] / timed["seconds"]
        print(f"{name}: {speed:,.0f} samples/s, {SAMPLES / speed:.1f} s an epoch", flush=True)
