"""Remove the clicks that cannot be right, and say what each rule removed."""

from dataclasses import replace

import numpy as np
import pandas as pd

from helpers.data import clicks as layout
from helpers.data.clicks import ClickLog

CONTEXT = list(layout.CONTEXT)
DESCRIPTION = ["category", "created", "words"]


def present(table: pd.DataFrame, columns: list[str]) -> list[str]:
    """Those of `columns` that the table has, and not wholly empty."""
    return [name for name in columns if name in table and table[name].notna().any()]


def described(log: ClickLog) -> np.ndarray:
    """[articles]: does the article have every value that this data set gives its articles?"""
    complete = log.articles[present(log.articles, DESCRIPTION)].notna().all(axis=1).to_numpy()
    if log.embeddings is not None:
        complete = complete & np.isfinite(log.embeddings).all(axis=1)
    return complete


def faults(log: ClickLog) -> dict[str, np.ndarray]:
    """For each cleaning rule, which clicks break it. A column the data lacks breaks no rule."""
    clicks = log.clicks
    article = clicks["article"].to_numpy()
    created = log.articles.reindex(columns=["created"])["created"].to_numpy()
    return {
        "logged twice": clicks.duplicated(["user", "article", "time"]).to_numpy(),
        "empty context value": clicks[present(clicks, CONTEXT)].isna().any(axis=1).to_numpy(),
        "article not described": ~described(log)[article],
        "clicked before creation": clicks["time"].to_numpy() < created[article],
    }


def clean(log: ClickLog) -> tuple[ClickLog, pd.DataFrame]:
    """The log without its faulty clicks, and a report. A click counts under its first fault."""
    keep = np.ones(len(log.clicks), dtype=bool)
    report = [("no reader, article or time", len(log.incomplete), len(keep))]
    for rule, broken in faults(log).items():
        removed = int((keep & broken).sum())
        keep &= ~broken
        report.append((rule, removed, int(keep.sum())))
    clicks = log.clicks[keep].reset_index(drop=True)
    cleaned = replace(log, clicks=clicks, incomplete=log.incomplete.iloc[:0])
    return cleaned, pd.DataFrame(report, columns=["rule", "removed", "left"]).set_index("rule")
