"""A click log in a form that people can read: headlines, and a few telling numbers."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from helpers.clicklog.cleaning import present
from helpers.clicklog.sampling import crowd_negatives
from helpers.clicklog.timeline import HOUR, Timeline
from helpers.data.clicks import ClickLog


def headlines(log: ClickLog, articles: ArrayLike) -> list[str]:
    """'[section] title' for each article, or its id and category where the log has no words."""
    codes = np.asarray(articles)
    rows = log.articles.iloc[codes].reindex(columns=["section", "category", "title"])
    numbered = [f"category {c:.0f}" if pd.notna(c) else "no category" for c in rows["category"]]
    section = np.where(rows["section"].notna(), rows["section"], numbered)
    title = rows["title"].to_numpy(object, na_value="")
    return [
        f"[{kind}] {words or f'article {name}'}" if code >= 0 else ""
        for kind, words, name, code in zip(section, title, log.article_ids[codes], codes)
    ]


def same_category(line: Timeline, seed: int = 0) -> pd.DataFrame:
    """Does a reader's next click stay in the category of their last? Does a stranger's click
    at that moment? One row per click; cases that hit the very same article are left out."""
    category = line.log.articles.reindex(columns=["category"])["category"].to_numpy()
    clicks = np.flatnonzero(line.previous >= 0)
    last, own = line.article[line.previous[clicks]], line.article[clicks]
    other = crowd_negatives(line, line.time[clicks], 1, np.random.default_rng(seed))[:, 0]
    same = {"own": category[own] == category[last], "stranger": category[other] == category[last]}
    frame = pd.DataFrame(same, index=pd.Index(line.user[clicks], name="user"), dtype=float)
    return frame[(own != last) & (other != last) & bool(present(line.log.articles, ["category"]))]


def summary(log: ClickLog) -> dict[str, float]:
    """Size, skew, the pace of the news, and how much readers keep to a category."""
    line = Timeline(log)
    per_article = line.clicks["article"].value_counts().to_numpy()
    first = line.clicks.groupby("article")["time"].transform("min")
    staying = same_category(line).mean()
    return {
        "clicks": len(line),
        "readers": line.clicks["user"].nunique(),
        "articles": len(per_article),
        "median clicks a reader": line.clicks.groupby("user").size().median(),
        "top 1% of articles' share": per_article[: len(per_article) // 100].sum() / len(line),
        "median hours since first click": ((line.time - first) / HOUR).median(),
        "same category, own click": staying["own"],
        "same category, stranger's": staying["stranger"],
    }
