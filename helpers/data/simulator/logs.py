"""Write the simulated newsroom as Huang's four tables and as MIND's folders."""

import csv
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from helpers.data.files import InputError, atomic
from helpers.data.simulator import stories, world

START = pd.Timestamp("2024-03-25")
DAYS = 14  # impressions: 7 days of history, 6 of training, 1 of dev


@dataclass(frozen=True)
class Scale:
    """The defaults give data/sample. No visitors, or no regulars, leaves that log out."""

    articles: int = 1500
    visitors: int = 10_000  # the click log's readers, most of whom come once or twice
    visits: int = 42_000
    regulars: int = 650  # the impression log's readers
    impressions: int = 12_000  # over all days, so about half reach the files
    shown: float = 13  # the median number of articles in an impression


def simulate(folder: Path, scale: Scale | None = None, seed: int = 0) -> None:
    """Write `folder`/clicks and `folder`/impressions."""
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty. Choose another folder.")
    scale = scale or Scale()
    news_rng, click_rng, impression_rng = np.random.default_rng(seed).spawn(3)
    articles = world.make_articles(scale.articles, DAYS, news_rng)
    with atomic(folder) as scratch:
        if scale.visitors:
            _write_click_log(scratch / "clicks", articles, scale, click_rng)
        if scale.regulars:
            _write_impressions(scratch / "impressions", articles, scale, impression_rng)


def _milliseconds(hours: np.ndarray) -> np.ndarray:
    return START.value // 10**6 + (hours * 3_600_000).astype(np.int64)


def save(table: pd.DataFrame, path: Path, **options: object) -> None:
    """Write a table in the format that its name ends in, the same bytes each time."""
    path.parent.mkdir(parents=True, exist_ok=True)
    packing = {"method": "gzip", "mtime": 0, "compresslevel": 6} if path.suffix == ".gz" else None
    if path.suffix in (".tsv", ".vec"):
        options |= {"sep": "\t", "header": False, "quoting": csv.QUOTE_NONE}
    table.to_csv(path, index=False, lineterminator="\n", compression=packing, **options)


def _write_click_log(
    folder: Path, articles: pd.DataFrame, scale: Scale, rng: np.random.Generator
) -> None:
    n = scale.visitors
    readers = world.make_readers(n, DAYS, rng)
    visits, shown = world.make_visits(readers, articles, scale.visits, DAYS, rng, scale.shown)
    picked = shown[shown.clicked]
    reader = visits.reader.to_numpy()[picked.visit]
    pause = pd.Series(rng.exponential(0.03, len(picked))).groupby(picked.visit.to_numpy()).cumsum()
    device = rng.choice([1, 3, 4], n, p=[0.6, 0.35, 0.05])
    local = rng.random(n) < 0.7  # reads from their home town
    clicks = pd.DataFrame({
        "user_id": reader,
        "news_id": picked.article.to_numpy(),
        "click_time": _milliseconds(visits.hour.to_numpy()[picked.visit] + pause.to_numpy()),
        "device": device[reader],
        "client_os": np.where(device == 3, rng.choice([2, 12, 20], n), 17)[reader],
        "country": rng.choice([1, 10, 11], n, p=[0.96, 0.03, 0.01])[reader],
        "district": np.where(local, readers.town, rng.integers(world.TOWNS, size=n))[reader] + 1,
        "source": rng.choice([1, 2, 5, 7], scale.visits, p=[0.35, 0.55, 0.06, 0.04])[picked.visit],
        "context": rng.choice([4, 2, 1], n, p=[0.96, 0.03, 0.01])[reader],
    })  # fmt: skip
    again = clicks.duplicated(["user_id", "news_id"])
    clicks = clicks[~again | (rng.random(len(clicks)) < 0.1)]  # few read an article twice
    news = pd.DataFrame({
        "news_id": articles.index,
        "category": articles.topic,
        "create_time": _milliseconds(articles.published.to_numpy()) // 1000 * 1000,
        "word_num": articles.words,
        "section": articles.subcategory,
        "title": articles.title,
    })  # fmt: skip
    save(
        clicks.user_id.value_counts().index[:466].sort_values().to_frame(),
        folder / "user_predict.csv",
    )
    clicks, news = _soil(clicks, news, rng)
    save(clicks.sort_values(["user_id", "click_time"]), folder / "click_history.csv.gz")
    save(news, folder / "news.csv")
    save(_embeddings(articles, rng), folder / "news_embedding.csv.gz", float_format="%.2f")


def _soil(
    clicks: pd.DataFrame, news: pd.DataFrame, rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The faults of real logs: rows logged twice, gaps, stragglers, and dates reset by an edit."""
    clicks = pd.concat([clicks, clicks.sample(frac=0.002, random_state=rng)], ignore_index=True)
    for name in ("client_os", "district"):
        clicks[name] = clicks[name].astype("Int64").mask(rng.random(len(clicks)) < 0.002)
    clicks.loc[rng.choice(len(clicks), 5, replace=False), "click_time"] += 30 * 86_400_000
    news.loc[rng.random(len(news)) < 0.01, "create_time"] += 2 * 3_600_000
    news.loc[rng.random(len(news)) < 0.004, "word_num"] = 0
    return clicks, news


def _embeddings(articles: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """250 numbers in [-1, 1] that mix an article's category, topic, town and story with noise."""
    parts = [
        articles.topic // world.PER_CATEGORY,
        articles.topic,
        articles.town,
        articles.story,
        articles.index,
    ]
    mixed = sum(
        weight * rng.standard_normal((max(part) + 1, 250), np.float32)[np.asarray(part)]
        for weight, part in zip([0.4, 0.4, 0.25, 0.25, 0.15], parts)
    )
    return pd.DataFrame(np.tanh(mixed)).add_prefix("emb_").reset_index(names="news_id")


def _write_impressions(
    folder: Path, articles: pd.DataFrame, scale: Scale, rng: np.random.Generator
) -> None:
    readers = world.make_readers(scale.regulars, DAYS, rng, late=0.02)
    visits, shown = world.make_visits(readers, articles, scale.impressions, DAYS, rng, scale.shown)
    ids = np.array([f"N{i}" for i in articles.index], dtype=object)
    tokens = np.stack([ids + "-0", ids + "-1"])[shown.clicked.astype("int8"), shown.article]
    starts = np.flatnonzero(np.diff(shown.visit))
    visits["shown"] = [" ".join(part) for part in np.split(tokens, starts + 1)]
    clicks = shown[shown.clicked].join(visits[["reader", "hour"]], on="visit")
    # As in MIND, a reader's history is their clicks before the logged days, and stays fixed.
    past = clicks[clicks.hour < 7 * 24].drop_duplicates(["reader", "article"])
    history = pd.Series(ids[past.article]).groupby(past.reader.to_numpy()).agg(" ".join)
    moments = START + pd.to_timedelta(visits.hour, unit="h")
    behaviors = pd.DataFrame({
        "user": "U" + visits.reader.astype("str"),
        "time": moments.dt.strftime("%m/%d/%Y %I:%M:%S %p"),
        "history": visits.reader.map(history).fillna(""),
        "shown": visits.shown,
    })  # fmt: skip
    towns = pd.DataFrame(rng.normal(0, 0.05, (world.TOWNS, 100)).round(4)).assign(end="")
    towns.insert(0, "id", [f"SIM{i}" for i in range(world.TOWNS)])
    for name, first, last in (("train", 7, DAYS - 1), ("dev", DAYS - 1, DAYS)):
        inside = visits.hour.between(24 * first, 24 * last, inclusive="left")
        table = behaviors[inside].set_axis(pd.RangeIndex(1, inside.sum() + 1)).reset_index()
        save(table, folder / name / "behaviors.tsv")
        save(news_table(articles[articles.published < 24 * last]), folder / name / "news.tsv")
        save(towns, folder / name / "entity_embedding.vec")
    truth = shown.truth[inside.to_numpy()[shown.visit]]  # beside dev's candidates, in file order
    save(truth.to_frame(), folder / "dev_truth.csv", float_format="%.2f")


def news_table(articles: pd.DataFrame) -> pd.DataFrame:
    """The articles as the columns of MIND's news.tsv."""
    entities = [
        json.dumps([{"Label": town, "Type": "G", "WikidataId": f"SIM{i}", "SurfaceForms": [town]}])
        for i, town in enumerate(stories.TOWNS)
    ]
    table = articles[["category", "subcategory", "title", "abstract"]]
    table = table.assign(
        url="", title_entities=np.array(entities)[articles.town], abstract_entities="[]"
    )
    return table.set_axis("N" + articles.index.astype("str")).reset_index()
