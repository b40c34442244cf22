"""A saved recommender: JSON, two Parquet tables and a saved model. Loading runs none of it."""

import json
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from helpers.data.files import InputError, atomic, surviving
from helpers.own.blend import CROWD
from helpers.own.ranking import Ranker
from helpers.own.tables import Tables
from helpers.own.taste import TASTE
from helpers.training import saving
from helpers.training.trained import Trained

FORMAT = 1
FILES = {"recommender.json", "clicks.parquet", "articles.parquet", "content"}


def check_target(path: Path, overwrite: bool = False) -> None:
    """Only an earlier recommender is ever replaced, and only on request."""
    if path.is_file():
        raise InputError(f"{path} is a file. Give a folder for the recommender.")
    found = {entry.name for entry in surviving(path).glob("*")}
    # The user's own data may well be called clicks.parquet and articles.parquet.
    if foreign := found - FILES if "recommender.json" in found else found:
        raise InputError(f"{path} holds {min(foreign)}, no part of a recommender. Choose another.")
    if found and not overwrite:
        raise InputError(f"{path} holds a recommender. Choose another, or pass overwrite=True.")
    saving.check_target(path / "content", overwrite)


def write(
    path: Path,
    overwrite: bool,
    ranker: Ranker,
    tables: Tables,
    clock: int,
    report: pd.DataFrame,
    facts: dict[str, Any],
) -> None:
    check_target(path, overwrite)
    about = {
        "format": FORMAT,
        "clock": clock,
        "max_age_days": float(ranker.max_age_days),
        "variety": float(ranker.variety),
        "columns": tables.columns,
        "facts": facts,
        "weights": ranker.weights.reset_index().to_dict("list"),
        "report": report.to_dict("index"),
    }
    with atomic(path) as scratch:
        scratch.mkdir()
        saving.write_json(about, scratch / "recommender.json")
        tables.clicks.to_parquet(scratch / "clicks.parquet", write_page_checksum=True)
        tables.articles.to_parquet(scratch / "articles.parquet", write_page_checksum=True)
        saving.save(ranker.content, scratch / "content")


def read(path: Path, device: str) -> dict[str, Any]:
    """The fields of a Recommender."""
    path = surviving(path)
    if not (path / "recommender.json").is_file():
        raise InputError(f"No saved recommender in '{path}' (looking from {Path.cwd()}).")
    try:
        about = json.loads((path / "recommender.json").read_bytes())
        if about["format"] != FORMAT:
            raise InputError(f"{path} has format {about['format']}. Update newsrec-course.")
        clicks, articles = (
            pd.read_parquet(path / f"{name}.parquet", page_checksum_verification=True)
            for name in ("clicks", "articles")
        )
        tables = Tables(clicks, articles, columns=about["columns"])
        content = saving.load(path / "content", device)
        if tables.article.min() < 0 or not isinstance(content, Trained):
            raise ValueError("its parts come from different models")
        weights = pd.DataFrame(about["weights"]).set_index("lag")[TASTE + CROWD]
        return {
            "ranker": Ranker(content, weights, about["max_age_days"], about["variety"]),
            "tables": tables,
            "clock": about["clock"],
            "report": pd.DataFrame.from_dict(about["report"], orient="index"),
            "facts": about["facts"],
        }
    except InputError:
        raise
    except (
        OSError,
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        pa.ArrowException,
    ) as error:
        raise InputError(f"{path} is not a whole saved recommender: {error}") from error
