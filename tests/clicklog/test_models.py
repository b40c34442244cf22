"""The suite that every click model passes."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from helpers.clicklog import protocols
from helpers.clicklog.recommend import MODELS, make_model
from helpers.clicklog.timeline import Timeline
from helpers.data.files import InputError

QUICK = {"ranker": {"trees": 20}, "lstm-history": {"epochs": 1, "dim": 16}, "als": {"factors": 8}}
QUICK |= {name: {"epochs": 3, "learning_rate": 0.01} for name in ("lstm-early", "lstm-late")}


def quick(name):
    return make_model(name, device="cpu", **QUICK.get(name, {}))


@pytest.fixture(params=MODELS, scope="module")
def name(request):
    return request.param


@pytest.fixture(scope="module")
def task(planted):
    return protocols.last_click(planted, 150)


@pytest.fixture(scope="module")
def model(name, task):
    return quick(name).fit(task.train, task.protocol)


def test_lists_are_full_distinct_and_unseen(model, task):
    lists = model.recommend(task.requests, 20)
    assert lists.shape == (150, 20)
    for user, row in zip(task.requests.user, lists):
        assert len(set(row)) == 20 and row.min() >= 0
        assert not set(row) & set(task.train.article[task.train.user == user])


def test_it_finds_the_articles_planted_as_good(model, task):
    good = task.train.log.articles.words.to_numpy() > 200
    assert good[model.recommend(task.requests, 5)].mean() > good.mean() + 0.2


def test_a_new_reader_gets_a_full_list(model, task):
    lists = model.recommend(task.train.ask(np.array([-1, 10**6]), task.train.end), 5)
    assert (lists >= 0).all() and len(set(lists[0])) == 5
    assert lists[0].tolist() == lists[1].tolist()


def test_before_the_first_click_no_unpublished_article_is_listed(model, task):
    time = task.train.time[0]
    lists = model.recommend(task.train.ask(np.array([-1]), time), 5)
    assert (task.train.debut[lists[lists >= 0]] < time).all()


def test_a_list_longer_than_the_catalogue_is_padded(model, task):
    (row,) = model.recommend(task.requests[:1], 500)
    real = row[row >= 0]
    assert len(real) == len(set(real)) > 50
    assert (row[len(real) :] == -1).all()


def test_no_requests_give_no_lists_and_no_places_an_error(model, task):
    assert model.recommend(task.requests[:0], 5).shape == (0, 5)
    with pytest.raises(InputError, match="at least one place"):
        model.recommend(task.requests, 0)


def test_other_requests_change_nothing(model, task):
    together = model.recommend(task.requests, 5)[:12]
    alone = np.vstack([model.recommend(task.requests[[row]], 5) for row in range(12)])
    np.testing.assert_array_equal(alone, together)


def test_only_candidates_are_listed(model, task):
    allowed = np.arange(task.train.n_articles) % 3 == 0
    lists = model.recommend(replace(task.requests, candidates=allowed), 10)
    assert (lists >= 0).all() and allowed[lists].all()


def test_the_same_seed_or_a_copy_gives_the_same_lists(name, model, task):
    lists = model.recommend(task.requests, 10)
    np.testing.assert_array_equal(protocols.make_lists(quick(name), task, 10), lists)
    copy = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(copy.recommend(task.requests, 10), lists)


def test_reader_article_and_time_are_enough(name, planted):
    clicks, articles = planted.clicks[["user", "article", "time"]], planted.articles[[]]
    task = protocols.last_click(
        replace(planted, clicks=clicks, articles=articles, embeddings=None), 50
    )
    assert (protocols.make_lists(quick(name), task, 5) >= 0).all()


@pytest.mark.filterwarnings("ignore:Too few clicks")
@pytest.mark.parametrize("protocol", protocols.PROTOCOLS)
def test_three_clicks_are_enough(name, protocol, make_log):
    line = Timeline(make_log([(0, 0, 0.0), (1, 0, 0.1), (1, 1, 0.2)]))
    lists = quick(name).fit(line, protocol).recommend(line.ask(np.array([0, 1]), line.end), 2)
    assert lists.tolist() == [[1, -1], [-1, -1]]


def with_another_future(log, moment):
    """From `moment` on, every click goes to another article from another device."""
    clicks, rng = log.clicks.copy(), np.random.default_rng(1)
    later = clicks.time >= moment
    current = np.flatnonzero(log.articles.created < moment)
    clicks.loc[later, "article"] = rng.choice(current[:20], later.sum())
    clicks.loc[later, "device"] = rng.integers(9, size=later.sum())
    return replace(log, clicks=clicks)


@pytest.mark.parametrize("dated", [True, False], ids=["dated", "undated"])
@pytest.mark.parametrize("protocol", ["at the cut", "on return"])
def test_changing_later_clicks_changes_no_earlier_list(name, protocol, dated, planted):
    split = protocols.PROTOCOLS[protocol]
    times = np.sort(split(planted, 60).requests.time)
    moment, lists = times[len(times) // 2], []
    for log in (planted, with_another_future(planted, moment)):
        task = split(log if dated else replace(log, articles=log.articles[["category"]]), 60)
        lists.append(protocols.make_lists(quick(name), task, 10)[task.requests.time <= moment])
    assert len(lists[0]) >= 30
    np.testing.assert_array_equal(*lists)


def test_that_check_catches_the_shuffled_protocol(planted):
    moment = pd.Series(planted.clicks.time).quantile(0.8)
    tasks = [protocols.shuffled(log, 60) for log in (planted, with_another_future(planted, moment))]
    honest, leaked = (protocols.make_lists(quick("popular"), task, 10) for task in tasks)
    assert (honest != leaked).mean() > 0.5


def test_unknown_names_are_refused():
    with pytest.raises(InputError, match="Did you mean 'itemknn'"):
        make_model("itemkn")
    with pytest.raises(InputError, match="Did you mean 'neighbours'"):
        make_model("itemknn", neighbors=5)
    with pytest.raises(InputError, match="Unknown device"):
        make_model("popular", device="gpu")
