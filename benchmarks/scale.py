"""Seconds and peak memory of training and scoring at the size of MIND-large, and a tenth of it.

    python benchmarks/reading.py FOLDER      # writes the files
    python benchmarks/scale.py FOLDER/mind-full

It sets up a whole epoch of NAML at size small, times its first steps, and scores all of dev.
"""

import os
import resource
import sys
import time
from itertools import islice

import numpy as np

from helpers.data.mind import read_mind
from helpers.neural.batches import Epoch
from helpers.training.loop import Training, fit
from helpers.training.recipe import Recipe
from helpers.training.trained import untrained

if __name__ == "__main__":
    os.environ["NEWSREC_QUIET"] = "1"
    marks = [time.perf_counter()]

    def done(stage: str) -> None:
        marks.append(time.perf_counter())
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
            1e9 if sys.platform == "darwin" else 1e6
        )
        print(f"{stage}: {marks[-1] - marks[-2]:.1f} s, peak so far {peak:.1f} GB", flush=True)

    train, dev = read_mind(sys.argv[1])
    done("reading")
    model = untrained(train, Recipe.of(word_vectors="random", device="cpu"))
    epoch = Epoch(model.encode(train), np.random.default_rng(0))
    done(f"planning {len(epoch):,} steps")
    fit(model.model, lambda rng: islice(epoch, 100), Training(epochs=1, device="cpu"))
    done("100 steps")
    del epoch
    model.evaluate(dev)
    done(f"scoring {len(dev):,} impressions, with every measure")
