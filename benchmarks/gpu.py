"""Seconds for an epoch of MIND-small's size (236,000 samples, paper size, batch 512).

    python benchmarks/gpu.py [DATA] [--device cuda]

DATA defaults to mind-small, which downloads once. A smaller set repeats its articles more often
within a batch, and so flatters the figure.
"""

import argparse

from speed import rate

from helpers.data.mind import read_mind
from helpers.training.devices import gpu_advice, pick_device

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", default="mind-small")
    parser.add_argument("--device", default="cuda")
    given = parser.parse_args()
    print(f"On {pick_device(given.device)}. {gpu_advice()}")
    train = read_mind(given.data)[0]
    for model, method in [("naml", "none"), ("augmented", "at4d")]:
        speed, _ = rate(
            train, 10, model=model, regularizer=method, batch_size=512, device=given.device
        )
        print(f"{model} + {method}: {speed:,.0f} samples/s, {236_000 / speed:.1f} s an epoch")
