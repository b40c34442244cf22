import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from helpers.cli import app
from helpers.data.files import InputError
from helpers.data.mind import read_mind
from helpers.data.ragged import Ragged
from helpers.data.simulator import Scale, simulate
from helpers.evaluation.accuracy import ranks
from helpers.training import live as live_module
from helpers.training import saving
from helpers.training.live import train_live
from helpers.training.live_crowd import DELAY, HOUR, Lookback, crowd_signals, sightings
from helpers.training.recipe import Recipe
from helpers.training.suite import TINY, planted

QUICK = TINY | {"epochs": 1, "dim": 8, "blocks": 3, "device": "cpu"}
TEN_MINUTES = pd.Timedelta(minutes=10)


def trending(impressions, shuffled=False):
    """(train, dev). Each hour everyone clicks another article, and content says nothing."""
    split, rng = planted(impressions, shuffled=True), np.random.default_rng(0)
    time = pd.date_range("2024-01-01", periods=impressions, freq="2min")
    hour = np.arange(impressions) // 30
    shown = rng.permuted(np.tile(np.arange(3), (impressions, 1)), axis=1)
    wanted = rng.integers(3, size=impressions)[np.arange(impressions) if shuffled else hour]
    articles = (shown + 3 * hour[:, None]).ravel() % len(split.news)
    split = replace(
        split,
        rows=split.rows.assign(time=time),
        candidates=Ragged(articles, split.candidates.offsets),
        labels=(shown == wanted[:, None]).ravel(),
    )
    return [split.take(rows) for rows in np.split(np.arange(impressions), [impressions * 2 // 3])]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("live") / "data"
    simulate(out, Scale(articles=200, visitors=0, regulars=30, impressions=1500))
    return out / "impressions"


@pytest.fixture(scope="module")
def dev(folder):
    return read_mind(folder)[1]


@pytest.fixture(scope="module")
def live(folder):
    return train_live(read_mind(folder)[0], Recipe.of(model="live-diverse", **QUICK))


def ranking(model, split, i):
    offsets = split.candidates.offsets
    return ranks(Ragged(model.score(split), offsets))[offsets[i] : offsets[i + 1]].tolist()


def test_lookback_against_a_loop():
    rng = np.random.default_rng(0)
    key, values = rng.integers(5, size=300), rng.random((300, 2))
    time = rng.integers(60, size=300) * DELAY // 2  # many ties, and many at the very limit
    back = Lookback(key, time, 200)
    totals, ages = back.total(values, 2.0), back.hours_since(back.first)
    for i, row in enumerate(range(100, 300)):
        old = (key == key[row]) & (time <= time[row] - DELAY)
        hours = (time[row] - time[old]) / HOUR
        np.testing.assert_allclose(totals[i], 0.5 ** (hours / 2) @ values[old], rtol=1e-5)
        assert ages[i] == pytest.approx(hours.max(initial=0))


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize("share", [0, 0.4, 0.8])
def test_nothing_under_ten_minutes_old_or_later_changes_a_ranking(live, dev, share, labelled):
    rng, i = np.random.default_rng(0), int(share * len(dev))
    time = dev.rows.time.copy()
    time[i + 1 : i + 4] = time[i] - pd.to_timedelta([0, 1000, DELAY - 1], "ms")
    dev = replace(dev, rows=dev.rows.assign(time=time), labels=dev.labels if labelled else None)
    hidden = (time > time[i] - TEN_MINUTES).to_numpy()
    others, owner = hidden & (np.arange(len(dev)) != i), dev.candidates.owners
    articles = np.where(
        others[owner], rng.choice(dev.candidates[i], len(owner)), dev.candidates.values
    )
    rows = dev.rows.copy()
    rows.loc[others, ["user", "history"]] = rows.user[i], 0
    changed = replace(dev, rows=rows, candidates=Ragged(articles, dev.candidates.offsets))
    if labelled:
        changed = replace(changed, labels=dev.labels ^ hidden[owner])  # its own labels too
    kept = np.flatnonzero(~others)
    assert ranking(live, changed, i) == ranking(live, dev, i)
    assert ranking(live, dev.take(kept), kept.searchsorted(i)) == ranking(live, dev, i)
    signals = [live.signals(split)[owner == i] for split in (dev, changed)]
    np.testing.assert_allclose(*signals, atol=1e-5)


def test_a_click_counts_from_exactly_ten_minutes_on_and_only_once():
    split = trending(9)[0]  # the same three articles, two minutes apart
    rates = crowd_signals(sightings(split), split)["click rate: 1 h"].to_numpy().reshape(-1, 3)
    assert not rates[:5].any()
    fade = 0.5 ** (1 / 6)
    assert rates[5].max() == pytest.approx(np.log((fade + 1) / (fade / 3 + 1)))


def test_the_last_ten_minutes_of_training_reach_no_weight():
    train, dev = trending(90)
    late = (train.rows.time > dev.rows.time[0] - TEN_MINUTES).to_numpy()[train.candidates.owners]
    models = [
        train_live(split, Recipe.of(model="live", **QUICK))
        for split in (train, replace(train, labels=train.labels ^ late))
    ]
    first, second = (model.score(dev) for model in models)
    assert late.any() and np.array_equal(first[:3], second[:3])
    assert not np.allclose(first, second)  # they count once they are old enough


def test_the_combiner_sees_content_scores_only_of_later_impressions(monkeypatch):
    real, calls = live_module.train, []

    def watched(split, recipe, **options):
        trained = real(split, recipe, **options)
        score = trained.score
        trained.score = lambda asked: calls.append((split.rows, asked.rows)) or score(asked)
        return trained

    monkeypatch.setattr(live_module, "train", watched)
    backwards = trending(90)[0].take(np.arange(60)[::-1])
    train_live(backwards, Recipe.of(model="live", **QUICK))
    assert len(calls) == 2
    assert all(seen.time.max() < asked.time.min() for seen, asked in calls)


@pytest.mark.parametrize(("shuffled", "low", "high"), [(False, 0.8, 1), (True, 0.42, 0.58)])
def test_it_follows_a_planted_trend_and_finds_none_in_noise(shuffled, low, high):
    train, dev = trending(600, shuffled)
    live = train_live(train, Recipe.of(model="live", **QUICK, combiner_epochs=30))
    assert low < live.evaluate(dev).auc.mean() <= high


def test_without_labels_it_still_knows_age_exposure_and_the_clicks_of_training(live, dev):
    unlabelled = replace(dev, labels=None)
    full, blind = live.signals(dev), live.signals(unlabelled)
    pd.testing.assert_frame_equal(*(x.filter(regex="^(age|exposure)") for x in (full, blind)))
    assert blind["click rate: 24 h"].any()
    assert not blind["click rate: 24 h"][~sightings(dev).article.isin(live.past.article)].any()
    assert live.combiner(unlabelled) is not live.combiner(dev)


def test_ids_are_no_features_and_strangers_are_served(live, dev):
    past = live.past.assign(article=live.past.article.str[::-1], reader=live.past.reader.str[::-1])
    renamed = replace(
        dev,
        news=dev.news.assign(id=dev.news.id.str[::-1]),
        rows=dev.rows.assign(user=dev.rows.user.str[::-1]),
    )
    np.testing.assert_array_equal(replace(live, past=past).score(renamed), live.score(dev))
    blank = renamed.news.assign(title="", category="new")
    nothing = Ragged(np.zeros(0, int), 0 * dev.histories.offsets)
    assert np.isfinite(live.score(replace(renamed, news=blank, histories=nothing))).all()


def test_it_reloads_to_the_same_scores_from_json_and_safetensors(live, dev, tmp_path):
    saving.save(live, tmp_path / "m")
    assert {path.suffix for path in (tmp_path / "m").iterdir()} == {".json", ".safetensors"}
    again = saving.load(tmp_path / "m", "cpu")
    for split in (dev, replace(dev, labels=None)):
        np.testing.assert_array_equal(again.score(split), live.score(split))
    saving.save(again, tmp_path / "m", overwrite=True)
    (tmp_path / "m" / "live.safetensors").write_bytes(b"cut short")
    with pytest.raises(InputError, match="not a whole"):
        saving.load(tmp_path / "m")


def test_train_and_predict_on_the_command_line(folder, tmp_path):
    settings = [word for key, value in QUICK.items() for word in ("--set", f"{key}={value}")]
    for words in (
        ["train", folder, "--model", "live-diverse", "--out", tmp_path / "m", *settings],
        ["predict", tmp_path / "m", folder / "dev", "--out", tmp_path / "p.txt"],
    ):
        assert CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).exit_code == 0
    assert (tmp_path / "p.txt").read_text() == (tmp_path / "m" / "prediction.txt").read_text()
    assert json.loads((tmp_path / "m" / "metrics.json").read_text())["protocol"] == "live"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model": "live", "content": "live"}, "Unknown content model"),
        ({"model": "live", "blocks": 1}, "blocks must be"),
        ({"model": "live", "variety": 2}, "variety must"),
        ({"model": "naml", "variety": 0.5}, "Unknown setting"),
        ({"model": "naml"}, "takes live"),
        ({"model": "live"}, "longer log"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        train_live(planted(3), Recipe.of(**settings))
