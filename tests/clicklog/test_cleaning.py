from dataclasses import replace

import numpy as np
import pandas as pd

from helpers.clicklog.cleaning import clean
from helpers.clicklog.features import article_features, click_features, time_features
from helpers.clicklog.summary import headlines, summary
from helpers.data.clicks import read_click_log


def test_each_rule_removes_its_own_click(make_log):
    rows = [(0, 0, 5, 1), (0, 0, 5, 1), (1, 0, 5, None), (1, 1, 5, 1), (1, 2, 5, 1), (1, 2, 9, 1)]
    log = make_log(pd.DataFrame(rows, columns=["user", "article", "hour", "device"]))
    early, late = log.clicks.time.min() - 1, log.clicks.time.max()
    cleaned, report = clean(replace(log, articles=pd.DataFrame({"created": [early, None, late]})))
    assert report.removed.tolist() == [0, 1, 1, 1, 1]
    assert report.left.tolist() == [6, 5, 4, 3, 2]
    assert cleaned.clicks[["user", "article"]].to_numpy().tolist() == [[0, 0], [1, 2]]
    assert len(log.clicks) == 6


def test_an_absent_or_wholly_empty_column_removes_nothing(make_log):
    log = make_log([(0, 0, 1), (1, 1, 2)])
    empty = replace(
        log, clicks=log.clicks.assign(os=np.nan), articles=log.articles.assign(created=np.nan)
    )
    assert clean(log)[1].removed.sum() == clean(empty)[1].removed.sum() == 0


def test_time_features_follow_the_time_zone():
    moment = pd.Series([pd.Timestamp("2024-04-01 01:30").value // 10**6])  # a Monday
    assert time_features(moment).iloc[0].tolist() == [4, 0, 0]
    assert time_features(moment, "America/Sao_Paulo").iloc[0].tolist() == [3, 6, 3]


def test_length_classes_keep_the_unknown_unknown():
    length = article_features(pd.DataFrame({"words": [0, 149, 150, 250, None]})).length
    np.testing.assert_array_equal(length, [0, 0, 1, 3, np.nan])


def test_the_sample_has_eleven_features_and_every_fault():
    log, report = clean(read_click_log("sample"))
    features = click_features(log)
    assert features.shape == (len(log.clicks), 11) and features.notna().all(axis=None)
    assert (
        report.removed[["logged twice", "empty context value", "clicked before creation"]] > 0
    ).all()


def test_headlines_fall_back_on_ids(make_log):
    log = make_log([(0, 1, 0)], pd.DataFrame({"category": [3.0, 4.0]}))
    assert headlines(log, [1, -1]) == ["[category 4] article a1", ""]
    worded = replace(log, articles=log.articles.assign(title=["Rain", None], section="local"))
    assert headlines(worded, [0, 1]) == ["[local] Rain", "[local] article a1"]


def test_the_summary_finds_the_planted_loyalty(planted):
    found = summary(planted)
    assert found["clicks"] == len(planted.clicks)
    assert found["same category, own click"] > 2 * found["same category, stranger's"] > 0.2
