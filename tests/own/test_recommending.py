from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from helpers import own
from helpers.data.files import InputError
from helpers.own import ranking

HOUR = pd.Timedelta(hours=1)
pytestmark = pytest.mark.filterwarnings("error::helpers.own.DataWarning")


def topics(table):
    return table.title.str.split().str[0]


def test_a_known_reader_gets_current_unread_articles_of_their_topic(model):
    top, read = model.recommend("001"), model.tables.clicks.query("reader == '001'").article
    assert top.index.tolist() == list(range(1, 11)) and top.score.is_monotonic_decreasing
    assert (topics(top)[:5] == "Baking").all() and top.url.str.startswith("/story").all()
    with pytest.warns(own.DataWarning, match="Fewer than 100 unread articles"):
        everything = model.recommend("001", k=100)
    articles = model.tables.articles
    current = articles[articles.published.between(model.now - 24 * HOUR, model.now)]
    assert set(read) & set(current.index)
    assert sorted(everything.article) == sorted(set(current.index) - set(read))


def test_a_reason_names_the_click_that_is_like_the_article(model):
    top = model.recommend(clicked=["0004", "0005"], k=40)  # tennis, baking
    named = top[top.because != ""]
    assert len(named) > 10
    assert named.because.equals(topics(named).map({"Tennis": "0004", "Baking": "0005"}))
    titles = model.tables.articles.title[named.because]
    assert named.reason.tolist() == [f'because you read "{title}"' for title in titles]


def test_no_click_is_named_where_taste_has_no_say(model):
    model.ranker = replace(model.ranker, weights=model.ranker.weights.assign(network=0.0))
    assert not model.recommend("001").reason.str.contains("because").any()


def test_a_bare_list_is_as_good_as_its_reader(model):
    read = model.tables.clicks.query("reader == '002'").article
    assert model.recommend(clicked=read).equals(model.recommend("002"))
    best = model.recommend("002").article[1]
    assert best not in set(model.recommend("002", clicked=best).article)


def test_a_new_reader_and_a_mistyped_one(model):
    top = model.recommend()
    assert len(top) == 10 and set(top.reason) <= {"much read lately", "new"}
    with pytest.warns(own.DataWarning, match="such as '1', have no click.*look like '\\d{3}'"):
        assert model.recommend(1).equals(top)


def test_many_readers_get_what_each_would(model, monkeypatch):
    monkeypatch.setattr(ranking, "CHUNK", 50)
    lists = model.recommend_all(k=5, variety=0.5)
    assert len(lists) == 5 * 120
    for reader in lists.reader.unique()[::37]:
        mine = lists[lists.reader == reader].set_index("rank").drop(columns="reader")
        alone = model.recommend(reader, k=5, variety=0.5)
        assert np.allclose(mine.score, alone.score, atol=1e-4) and mine.reason.equals(alone.reason)


def test_variety_brings_in_other_topics(model):
    plain, varied = (model.recommend("001", k=4, variety=v) for v in (0, 0.95))
    assert topics(plain).nunique() == 1 and topics(varied).nunique() > 2


def test_a_list_for_an_earlier_moment_reads_no_later_click(model, site):
    clicks, articles = site()
    at = clicks.time[1500]
    top = model.recommend(clicks.reader[1500], at=at)
    clicks.loc[clicks.time >= at, "article"] = top.article[10]  # another future
    model.tables = own.read(clicks, articles[articles.published <= at], warn=False)
    assert top.equals(model.recommend(clicks.reader[1500], at=str(at)))


def test_articles_published_after_training(model):
    later = model.now + 6 * HOUR
    news = {"id": ["a", "b", "c"], "title": ["Baking quokkas", "Storm news", "Baking secret"]}
    dates = [later, later, "2150-01-01"]
    model.update(articles=pd.DataFrame(news).assign(published=dates, category="unheard of"))
    top = model.recommend("001", k=30).set_index("article")
    assert model.now == later and "c" not in top.index
    assert "Baking" in top.reason["a"] and "a" in top.index[:10] and "b" not in top.index[:10]
    assert model.recommend("003", among=["a", "b", "c"]).article.tolist() == ["b", "a"]


def test_an_undated_article_is_new_and_a_known_one_is_corrected(model):
    now, before = model.now, model.tables.articles.loc["0280"]
    model.update(articles=pd.DataFrame({"id": ["a", "0280"], "title": ["Storm", "Corrected"]}))
    articles = model.tables.articles
    assert model.now == now == articles.published["a"] and articles.url["a"] == ""
    assert articles.loc["0280"].to_dict() == before.to_dict() | {"title": "Corrected"}


def test_new_clicks_count_once_and_leave_the_original_alone(model, trained):
    best, later = model.recommend("001").article[1], model.now + HOUR
    clicks = pd.DataFrame({"reader": ["001", "x"], "article": best, "time": later})
    model.update(clicks=clicks)
    assert model.now > later and best not in set(model.recommend_all(["001", "x"]).article)
    with pytest.warns(own.DataWarning, match="2 of the clicks DataFrame.*a repeat") as caught:
        model.update(clicks=clicks)
    assert caught[0].filename == __file__
    assert len(model.tables.clicks) == len(trained.tables.clicks) + 2


def test_an_update_with_nothing_new_and_one_that_fails(model, site):
    top, (clicks, articles) = model.recommend("001"), site()
    model.update(clicks=clicks[:0], articles=articles[:0])
    with pytest.raises(InputError, match="not a date"):
        model.update(articles=articles.assign(title="Other"), clicks=clicks.assign(time="noon"))
    assert model.recommend("001").equals(top)


def test_long_after_the_log_nothing_is_current(model):
    with pytest.warns(own.DataWarning, match="raise max_age_days"):
        top = model.recommend("001", at="now")
    assert top.empty and top.columns.equals(model.recommend().columns)
    assert len(model.recommend("001", at=model.now + 72 * HOUR, max_age_days=5)) == 10


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"clicked": [4]}, "No article '4'. Known ids look like '0000'"),
        ({"among": ["x"]}, "No article 'x'"),
        ({"reader": ["0004"]}, "clicked="),
        ({"k": 0}, "at least 1"),
        ({"k": 2.5}, "whole number"),
        ({"at": "01/02/2024"}, "is no time"),
        ({"at": ""}, "is no time"),
        ({"variety": -1}, "between 0 and 1"),
    ],
)
def test_bad_requests(model, arguments, message):
    with pytest.raises(InputError, match=message):
        model.recommend(**arguments)
