"""Huang's eleven features: six about the reader's situation, five about the article."""

import numpy as np
import pandas as pd

from helpers.clicklog.cleaning import CONTEXT, present
from helpers.data.clicks import ClickLog

LENGTH_EDGES = [150, 200, 250]  # words; fixed, so that no later article can move them


def time_features(milliseconds: pd.Series, timezone: str = "UTC") -> pd.DataFrame:
    """Month (1-12), weekday (Monday is 0) and quarter of the day (0 is midnight to six)."""
    moment = pd.to_datetime(milliseconds, unit="ms", utc=True).dt.tz_convert(timezone).dt
    parts = {"month": moment.month, "weekday": moment.day_of_week, "time_of_day": moment.hour // 6}
    return pd.DataFrame(parts, dtype=float)


def article_features(articles: pd.DataFrame, timezone: str = "UTC") -> pd.DataFrame:
    """Category, creation month, weekday and time of day, and length class, as far as known."""
    features = articles[present(articles, ["category"])]
    if present(articles, ["created"]):
        features = features.join(time_features(articles["created"], timezone))
    if present(articles, ["words"]):
        words = articles["words"]
        length = pd.Series(np.digitize(words, LENGTH_EDGES), index=words.index)
        features = features.assign(length=length.where(words.notna()))
    return features


def click_features(log: ClickLog, timezone: str = "UTC") -> pd.DataFrame:
    """One row per click with the eleven features, or those of them that the data allows."""
    clicks = log.clicks[["article", *present(log.clicks, CONTEXT)]]
    joined = clicks.join(article_features(log.articles, timezone), on="article")
    return joined.drop(columns="article")
