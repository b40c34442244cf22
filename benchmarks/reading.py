"""Seconds and peak memory of reading files the size of MIND-large and Globo, and a tenth of that.

    python benchmarks/reading.py FOLDER [SET...]

The files (3.6 GB) are written into FOLDER once. They have the real sets' sizes and formats, but
their clicks are random: they measure cost, never accuracy. Needs Linux or macOS.
"""

import argparse
import json
import multiprocessing
import pickle
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from helpers.data.clicks import read_click_log
from helpers.data.files import atomic
from helpers.data.mind import MIND_TIME, read_mind
from helpers.data.simulator import logs, world

Generator = np.random.Generator
DAY = 86_400  # seconds


def write_mind(folder: Path, share: float, rng: Generator, articles: int = 0) -> None:
    """MIND-large: 2.2 million impressions in train and 376,000 in dev, on 160,000 articles."""
    articles, readers = articles or round(160_000 * share), round(750_000 * share)
    news = logs.news_table(world.make_articles(articles, logs.DAYS, rng))
    ids = pa.array(news.iloc[:, 0])
    shown = pa.array(pd.concat([news.iloc[:, 0] + "-0", news.iloc[:, 0] + "-1"]).tolist())
    lengths = rng.geometric(1 / 34, readers) - 1
    histories = _joined(ids.cast("string"), _skewed(articles, int(lengths.sum()), rng), lengths)
    clock = pd.date_range(logs.START, periods=7 * DAY, freq="s").strftime(MIND_TIME)
    for name, total, first, last in (("train", 2_200_000, 0, 6), ("dev", 376_000, 6, 7)):
        n = round(total * share)
        reader, lengths = rng.integers(readers, size=n), 1 + rng.geometric(1 / 36, n)
        clicked = rng.random(lengths.sum(), np.float32) < 0.014
        clicked[lengths.cumsum() - 1], clicked[lengths.cumsum() - 2] = True, False
        candidates = _skewed(articles, len(clicked), rng) + np.int32(articles) * clicked
        behaviors = {
            "id": np.arange(1, n + 1),
            "user": pa.array("U" + pd.Series(reader).astype("str")),
            "time": pa.array(clock).take(rng.integers(first * DAY, last * DAY, n)),
            "history": histories.take(reader),
            "candidates": _joined(shown, candidates, lengths),
        }
        logs.save(news, folder / name / "news.tsv")
        plain = pyarrow.csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
        pyarrow.csv.write_csv(pa.table(behaviors), folder / name / "behaviors.tsv", plain)


def write_globo(folder: Path, share: float, rng: Generator) -> None:
    """Globo: 3 million clicks in 385 hourly files, and 364,047 pickled embeddings."""
    articles, clicks = _click_tables(share, rng)
    for hour, rows in enumerate(np.array_split(np.arange(len(clicks)), 385)):
        _csv(clicks.iloc[rows], folder / "clicks" / f"clicks_hour_{hour:03}.csv")
    _csv(articles, folder / "articles_metadata.csv")
    vectors = rng.uniform(-1, 1, (len(articles), 250)).astype(np.float32)
    (folder / "articles_embeddings.pickle").write_bytes(pickle.dumps(vectors, protocol=3))


def write_tianchi(folder: Path, share: float, rng: Generator) -> None:
    """The same in Tianchi's layout: one click file, and the embeddings as a gigabyte of text."""
    articles, clicks = _click_tables(share, rng)
    _csv(clicks, folder / "train_click_log.csv")
    _csv(articles, folder / "articles.csv")
    vectors = pd.DataFrame(rng.uniform(-1, 1, (len(articles), 250)).astype(np.float32))
    _csv(vectors.add_prefix("emb_").reset_index(names="article_id"), folder / "articles_emb.csv")


def _click_tables(share: float, rng: Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    size, n, start = round(364_047 * share), round(3_000_000 * share), 1_506_826_800_000
    articles = {
        "article_id": np.arange(size),
        "category_id": rng.integers(461, size=size),
        "created_at_ts": start + 1000 * rng.integers(-(10**7), 10**6, size),
        "words_count": rng.integers(50, 400, size),
    }
    clicks = {
        "user_id": rng.integers(round(323_000 * share), size=n),
        "session_id": 1000 * start + np.arange(n) // 3,
        "session_start": np.full(n, start),
        "session_size": np.full(n, 3),
        "click_article_id": _skewed(size, n, rng),
        "click_timestamp": start + np.sort(rng.integers(385 * 3_600_000, size=n)),
    }
    for name in ("environment", "deviceGroup", "os", "country", "region", "referrer_type"):
        clicks[f"click_{name}"] = rng.integers(1, 20, n)
    return pd.DataFrame(articles), pd.DataFrame(clicks)


def _skewed(articles: int, n: int, rng: Generator) -> np.ndarray:
    """Article numbers, the low ones far more often."""
    return (articles * rng.random(n, np.float32) ** 4).astype(np.int32).clip(max=articles - 1)


def _joined(words: pa.Array, picks: np.ndarray, lengths: np.ndarray) -> pa.Array:
    offsets = pa.array(np.r_[0, lengths.cumsum()], pa.int32())
    return pc.binary_join(pa.ListArray.from_arrays(offsets, words.take(picks)), " ")


def _csv(table: pd.DataFrame, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    pyarrow.csv.write_csv(pa.table(table), path, pyarrow.csv.WriteOptions(quoting_header="none"))


LAYOUTS: dict[str, tuple[Callable[[Path, float, Generator], None], Callable[[Path], object]]] = {
    "mind": (write_mind, read_mind),
    "globo": (write_globo, read_click_log),
    "tianchi": (write_tianchi, read_click_log),
}
SHARES = {"tenth": 0.1, "full": 1.0}


def write(layout: str, share: float, folder: Path) -> None:
    with atomic(folder) as scratch:
        LAYOUTS[layout][0](scratch, share, np.random.default_rng(0))


def measure(layout: str, folder: Path) -> dict[str, float]:
    started = time.perf_counter()
    LAYOUTS[layout][1](folder)
    seconds, usage = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    figures = {"files_gb": size / 1e9, "seconds": seconds, "peak_gb": peak / 1e9}
    return {name: round(value, 2) for name, value in figures.items()}


def in_fresh_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    names = [f"{layout}-{size}" for layout in LAYOUTS for size in SHARES]
    parser = argparse.ArgumentParser(description="Time the readers on large simulated files.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("sets", nargs="*", help=f"default: {' '.join(names)}")
    options = parser.parse_args()
    if unknown := set(options.sets) - set(names):
        parser.error(f"unknown set {unknown.pop()}. Choose from: {' '.join(names)}")
    for name in options.sets or names:
        (layout, size), folder = name.split("-"), options.folder / name
        if not folder.exists():
            in_fresh_process(write, layout, SHARES[size], folder)
        print(json.dumps({"set": name, **in_fresh_process(measure, layout, folder)}), flush=True)


if __name__ == "__main__":
    main()
