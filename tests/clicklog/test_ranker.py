from dataclasses import replace

import numpy as np
import pytest

from helpers.clicklog import protocols
from helpers.clicklog.base import Recent
from helpers.clicklog.ranker import Ranker
from helpers.clicklog.timeline import Timeline


@pytest.fixture(scope="module")
def task(planted):
    return protocols.on_return(planted)


@pytest.fixture(scope="module")
def ranker(task):
    return Ranker(trees=60).fit(task.train, task.protocol)


def test_it_beats_the_crowd_where_readers_have_tastes(ranker, task):
    ranked, recent = (m.recommend(task.requests, 5) for m in (ranker, Recent(2)))
    assert (
        protocols.evaluate(ranked, task)["next_hit"]
        > protocols.evaluate(recent, task)["next_hit"] + 0.08
    )


def test_importances_find_the_planted_signals_and_not_the_device(ranker, planted):
    importance = ranker.importances(protocols.every_return(planted, 500, share=0.8))
    taste = importance.filter(regex="category|taste").sum()
    assert taste > 5 * abs(importance["peers: same device"]) and taste > 0.01


def test_an_article_that_nobody_has_clicked_can_be_listed(ranker, task):
    line = task.requests.timeline
    articles = line.log.articles.copy()
    fresh = np.flatnonzero(~line.clicked)[0]
    articles.loc[fresh, ["created", "words"]] = line.end - 60_000, 300
    requests = Timeline(replace(line.log, articles=articles)).ask(np.arange(20), line.end)
    assert (ranker.recommend(requests, 40) == fresh).any()
    assert not (Recent().recommend(requests, 40) == fresh).any()


def test_next_click_counts_stay_within_a_visit(make_log):
    rows = [(0, 0, 0), (0, 1, 0.1), (1, 0, 0), (1, 1, 0.1), (2, 0, 0), (2, 2, 5)]
    with pytest.warns(UserWarning, match="Too few clicks"):
        ranker = Ranker().fit(Timeline(make_log(rows[:1] + rows[2:3] + rows[4:])), "last click")
    assert ranker.retriever.follows.nnz == 0
    follows = type(ranker.retriever)(Timeline(make_log(rows)), depth=8).follows
    assert follows.toarray()[0].tolist() == [0, 2, 0]
