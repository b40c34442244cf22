from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from helpers import own
from helpers.clicklog.timeline import HOUR
from helpers.data.files import InputError
from helpers.neural.models import MODELS
from helpers.own import blend, fitting, holdout
from helpers.own.tables import DAY
from helpers.own.taste import lift
from helpers.own.visits import Visits, training_samples
from helpers.training import loop


def test_samples_against_a_row_by_row_reading(tables):
    clicks, published = tables.clicks, tables.articles.published
    split = training_samples(tables, np.arange(len(clicks)), DAY / 2, 8, np.random.default_rng(0))
    assert len(split) > 0.95 * len(clicks) and clicks.time.duplicated().any()
    for i in range(0, len(split), 23):
        reader, time = split.rows.user[i], split.rows.time[i].tz_localize("UTC")
        click, *rivals = split.news.id[split.candidates[i]]
        mine = clicks[clicks.reader == reader]
        assert click in set(mine.article[mine.time == time])
        assert list(split.news.id[split.history(i)]) == list(mine.article[mine.time < time][-8:])
        assert rivals and not set(rivals) & set(mine.article[mine.time <= time])
        assert set(rivals) <= set(clicks.article[clicks.time < time])
        assert (time - published[rivals]).between(pd.Timedelta(0), pd.Timedelta(hours=12)).all()
    assert np.flatnonzero(split.labels).tolist() == split.candidates.offsets[:-1].tolist()


@pytest.mark.parametrize("lag", [0, 6])
def test_crowd_signals_against_plain_counts(tables, lag):
    now, clicks, hour = tables.clicks.time[1500], tables.clicks, pd.Timedelta(hours=1)
    pool = blend.current(tables, tables.time[[1500]], DAY)
    age = (now - tables.articles.published) / hour
    assert set(tables.articles.index[pool.values]) == set(age.index[age.between(0, 24)])
    found = blend.crowd_signals(tables, pool, tables.time[[1500]], lag * HOUR)
    ago, age = (now - clicks.time) / hour - lag, age.iloc[pool.values]
    for column, hours in enumerate([1, 6, 24]):
        counts = clicks.article[(ago > 0) & (ago <= hours)].value_counts()
        assert np.allclose(np.expm1(found[:, column]), counts.reindex(age.index, fill_value=0))
    assert np.allclose(found[:, 3:], np.c_[np.log1p(age), age < lag])


def test_category_lift(site):
    clicks, articles = site()
    tables = own.read(clicks, articles.assign(category=articles.title))
    visit = Visits.of(tables, np.array(["000", "new"]), np.full(2, tables.end))
    shown = blend.first(blend.current(tables, visit.time, DAY), 4)  # storm ... tennis, twice
    found = lift(tables, visit, shown, "category")
    assert (found[:3] < 0).all() and found[3] > 0.5 and np.allclose(found[4:], 0)
    assert np.allclose(lift(tables, visit, shown, "subcategory"), 0)


def test_weights_recover_a_planted_choice():
    rng = np.random.default_rng(0)
    signals = rng.normal(size=(3000, 6, 3))
    order = np.argsort(-(signals @ [1, -1, -2] + rng.gumbel(size=(3000, 6))), axis=1)
    signals, real = np.take_along_axis(signals, order[..., None], 1), np.ones((3000, 6), bool)
    assert np.allclose(blend.fit_weights(signals, real, 0), [1, -1, -2], atol=0.1)
    assert blend.fit_weights(signals, real, 2)[1] == 0


def test_it_learns_a_planted_taste_and_says_so(trained):
    hits = trained.report["hit@10"]
    assert hits["model"] > 0.7 > 0.45 > hits.drop("model").max()
    assert trained.verdict.startswith("The model beats") and trained.verdict in repr(trained)
    assert trained.ranker.max_age_days == 1 and trained.facts["reachable"] == 1


def test_it_claims_nothing_where_there_is_no_taste(learn, site):
    assert "The model beats" not in learn(own.read(*site(loyalty=0)), epochs=2).verdict


def test_a_loss_is_called_a_loss(trained, tables):
    backwards = replace(trained.ranker, weights=-trained.ranker.weights)
    report = holdout.judge(backwards, tables, fitting.three_parts(tables)[2])
    assert holdout.verdict(report).startswith("The model loses")


def test_the_baseline_against_a_row_by_row_reading(trained, tables):
    rows, hits = fitting.three_parts(tables)[2][:40], []
    for reader, article, time in tables.clicks.iloc[rows].to_numpy():
        read = tables.clicks.query("reader == @reader and time < @time").article
        out = tables.articles.published <= time.floor("10min")
        newest = tables.articles[out].drop(read).index[-10:]
        hits.append({"reader": reader, "hit": article in newest})
    expected = pd.DataFrame(hits).groupby("reader").hit.mean().mean()
    report = holdout.judge(trained.ranker, tables, rows)
    assert 0 < expected == pytest.approx(report.loc["newest", "hit@10"])


def test_the_tested_model_has_seen_none_of_the_tested_clicks(quick, tables, site):
    clicks, articles = site()
    late = fitting.three_parts(tables)[2]
    clicks.loc[late, "reader"] = [f"someone {i}" for i in late]
    models = quick(tables), quick(own.read(clicks, articles))
    assert models[0].ranker.weights.equals(models[1].ranker.weights)
    assert not models[0].report.equals(models[1].report)


def test_parts_share_no_moment_even_with_dates_alone(site, quick):
    clicks, articles = site()
    tables = own.read(clicks.assign(time=clicks.time.dt.date), articles.drop(columns="published"))
    early, middle, late = (tables.time[part] for part in fitting.three_parts(tables))
    assert early.max() < middle.min() <= middle.max() < late.min()
    assert len(quick(tables).recommend("001")) == 10


@pytest.mark.parametrize(
    "settings",
    [{"model": name} for name in MODELS if name not in ("naml", "unbert")]
    + [{"model": "unbert", "bert_tokens": 24, "held_out": 10, "samples": 40}]
    + [{"regularizer": "at4d", "model": "augmented"}, {"epochs": 0, "max_epochs": 2}],
    ids=str,
)
def test_any_model_trains_saves_and_recommends(quick, tables, tmp_path, settings):
    model = quick(tables, **{"held_out": 15, "samples": 64} | settings)
    model.ranker.weights["network"] = 1.0  # so that the network has a say, however little it knows
    model.save(tmp_path / "m")
    top = own.load(tmp_path / "m", "cpu").recommend("001")
    assert len(top) == 10 and top.equals(model.recommend("001"))


def test_coverage_of_a_vector_file_is_reported(quick, tables, tmp_path):
    (tmp_path / "glove.txt").write_text("news 1 0\nof 0 1\ntoday 1 1\n")
    model = quick(tables, word_vectors=tmp_path / "glove.txt")
    assert "(glove.txt) cover 75% of the text" in repr(model)


def test_a_run_that_was_cut_short_goes_on(quick, tables, tmp_path, monkeypatch):
    whole, real, epochs = quick(tables, epochs=2), loop.run_epoch, []

    def run_epoch(*arguments):
        epochs.append(1)
        if len(epochs) == 4:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(loop, "run_epoch", run_epoch)
    with pytest.raises(KeyboardInterrupt):
        quick(tables, epochs=2, checkpoints=tmp_path / "kept")
    resumed = quick(tables, epochs=2, checkpoints=tmp_path / "kept")
    assert len(epochs) == 5 and resumed.recommend("001").equals(whole.recommend("001"))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model": "live"}, "Name one such as naml"),
        ({"epoch": 1}, "Did you mean 'epochs'"),
        ({"variety": 2}, "between 0 and 1"),
        ({"max_age_days": 0}, "above 0"),
        ({"max_age_days": 0.001}, "had another current article"),
        ({"samples": 0}, "at least 10"),
    ],
)
def test_bad_settings(quick, tables, settings, message):
    with pytest.raises(InputError, match=message):
        quick(tables, **settings)


def test_too_little_to_learn_from(site):
    clicks, articles = site()
    for few in (clicks[:50], clicks.assign(time="2024-03-31")):
        with pytest.raises(InputError, match="too few to learn and then test"):
            own.fit(own.read(few, articles))
    with pytest.raises(InputError, match="fit takes what read returns"):
        own.fit(clicks)
