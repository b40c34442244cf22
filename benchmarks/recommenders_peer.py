"""Time Microsoft Recommenders at the paper's size. Runs in its own environment: see peers.py.

Prints one line of JSON: training samples a second for each model and, with --evaluate, the seconds
that its fast evaluation takes from dev's files to the metrics.
"""

import argparse
import json
import pickle
import re
import shutil
import tempfile
import time
from collections.abc import Iterable
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from recommenders.models.newsrec.io.mind_all_iterator import MINDAllIterator
from recommenders.models.newsrec.io.mind_iterator import MINDIterator
from recommenders.models.newsrec.models.lstur import LSTURModel
from recommenders.models.newsrec.models.naml import NAMLModel
from recommenders.models.newsrec.models.nrms import NRMSModel
from recommenders.models.newsrec.newsrec_utils import prepare_hparams, word_tokenize

MODELS = {
    "naml": (NAMLModel, MINDAllIterator),
    "nrms": (NRMSModel, MINDIterator),
    "lstur": (LSTURModel, MINDIterator),
}
SETTINGS: dict[str, Any] = {
    "title_size": 30,
    "body_size": 50,
    "his_size": 50,
    "npratio": 4,
    "batch_size": 64,
    "word_emb_dim": 300,
    "vert_emb_dim": 100,
    "subvert_emb_dim": 100,
    "filter_num": 400,
    "window_size": 3,
    "head_num": 20,
    "head_dim": 20,
    "gru_unit": 400,
    "type": "ini",
    "attention_hidden_dim": 200,
    "cnn_activation": "relu",
    "dense_activation": "relu",
    "dropout": 0.2,
    "learning_rate": 0.0001,
    "loss": "cross_entropy_loss",
    "support_quick_scoring": True,
    "metrics": ["group_auc", "mean_mrr", "ndcg@5;10"],
}
WARM_UP = 2  # steps; the first also reads the files and builds the graph

Split = tuple[str, str]  # news.tsv, behaviors.tsv


def find_split(data: Path, name: str, scratch: Path) -> Split:
    """The files of one split. Recommenders reads no zips, so those are unpacked first."""
    found = [p for p in sorted(data.iterdir()) if re.fullmatch(rf"(.*_)?{name}(\.zip)?", p.name)]
    if not found:
        raise SystemExit(f"{data} has no '{name}' folder or zip.")
    folder = found[0]
    if folder.is_file():
        shutil.unpack_archive(folder, scratch / name)
        folder = scratch / name
    return str(next(folder.rglob("news.tsv"))), str(next(folder.rglob("behaviors.tsv")))


def rows(path: str) -> list[list[str]]:
    with open(path, encoding="utf-8") as lines:
        return [line.rstrip("\n").split("\t") for line in lines]


def numbered(values: Iterable[str]) -> dict[str, int]:
    return {value: i for i, value in enumerate(dict.fromkeys(values), start=1)}


def write_lookups(train: Split, scratch: Path) -> dict[str, Any]:
    """The dictionaries and random word vectors that Recommenders loads, as its settings."""
    news = rows(train[0])
    lookups = {
        "word": numbered(word for row in news for word in word_tokenize(f"{row[3]} {row[4]}")),
        "vert": numbered(row[1] for row in news),
        "subvert": numbered(row[2] for row in news),
        "user": numbered(row[1] for row in rows(train[1])),
    }
    settings: dict[str, Any] = {"wordEmb_file": str(scratch / "words.npy")}
    for name, lookup in lookups.items():
        (scratch / f"{name}.pkl").write_bytes(pickle.dumps(lookup))
        settings[f"{name}Dict_file"] = str(scratch / f"{name}.pkl")
        settings[f"{name}_num"] = len(lookup) + 1
    shape = (settings["word_num"], SETTINGS["word_emb_dim"])
    np.save(settings["wordEmb_file"], np.random.default_rng(0).normal(0, 0.1, shape).astype("f4"))
    return settings


def build(name: str, lookups: dict[str, Any]) -> Any:
    tf.keras.backend.clear_session()
    model, iterator = MODELS[name]
    layout = "naml" if name == "naml" else "news"
    settings = prepare_hparams(model_type=name, data_format=layout, **SETTINGS, **lookups)
    return model(settings, iterator, seed=0)


def samples_per_second(model: Any, train: Split, steps: int) -> float:
    """The body of Recommenders' `fit`: its shuffled batches, and a step on each."""
    batches = model.train_iterator.load_data_from_file(*train)
    for batch in islice(batches, WARM_UP):
        model.train(batch)
    samples, started = 0, time.perf_counter()
    for batch in islice(batches, steps):
        model.train(batch)
        samples += len(batch["labels"])
    return samples / (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description="Time Microsoft Recommenders.")
    parser.add_argument("data", type=Path, help="a folder with train and dev, in MIND's format")
    parser.add_argument("--train", nargs="*", choices=MODELS, default=list(MODELS))
    parser.add_argument("--steps", type=int, default=6, help="timed steps, after the warm-up")
    parser.add_argument("--evaluate", choices=MODELS, help="score dev with this model, untrained")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        train, dev = (find_split(options.data, name, Path(folder)) for name in ("train", "dev"))
        lookups = write_lookups(train, Path(folder))
        result = {
            "versions": {"recommenders": version("recommenders"), "tensorflow": tf.__version__},
            "words": lookups["word_num"],
            "samples_per_second": {
                name: samples_per_second(build(name, lookups), train, options.steps)
                for name in options.train
            },
        }
        if options.evaluate:
            model = build(options.evaluate, lookups)
            started = time.perf_counter()
            metrics = model.run_eval(*dev)
            seconds = time.perf_counter() - started
            result["evaluation"] = {"model": options.evaluate, "seconds": seconds, **metrics}
    print(json.dumps(result))


if __name__ == "__main__":
    main()
