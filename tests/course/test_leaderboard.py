import shutil

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from helpers.clicklog import recommend
from helpers.clicklog.base import Popular, Recent
from helpers.course import leaderboard
from helpers.course.leaderboard import BASELINES, Leaderboard, draw, real_table
from helpers.course.running import fingerprint
from helpers.data.files import InputError
from helpers.data.mind import read_mind
from helpers.data.sources import locate
from helpers.training.recipe import LIVE, Recipe
from helpers.training.trained import train, untrained

TINY = {"word_vectors": "random", "word_dim": 8, "dim": 8, "history": 5, "epochs": 1}
POPULARITY = BASELINES["impressions"]["popularity"]


@pytest.fixture(scope="module")
def other(tmp_path_factory):
    """The sample, with fewer impressions."""
    folder = shutil.copytree(locate("sample", "impressions"), tmp_path_factory.mktemp("x") / "mine")
    for path in folder.glob("*/behaviors.tsv"):
        path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[::12]))
    return folder


def row(board, name):
    (found,) = board.table[board.table.name == name].to_dict("records")
    return found


def test_it_runs_from_popularity_to_live_diverse_and_ranks_within_a_protocol():
    table = Leaderboard().table
    names = table.groupby("protocol").name.agg(set)
    assert {"popularity", "naml", "augmented + at4d"} <= names["content"]
    assert set(LIVE) <= names["live"] and not names["live"] & names["content"]
    clicks = Leaderboard(kind="clicks").table
    assert list(clicks.protocol.unique()) == ["at the cut", "on return", "last click"]
    assert all(set(rows.name) == set(recommend.MODELS) for _, rows in clicks.groupby("protocol"))
    for rows in (table, clicks):
        assert (rows.protocol != rows.protocol.shift()).sum() == rows.protocol.nunique()
        assert all(part.score.is_monotonic_decreasing for _, part in rows.groupby("protocol"))
        assert ((rows.low <= rows.score) & (rows.score <= rows.high)).all()


@pytest.mark.parametrize(
    ("kind", "protocol", "name"),
    [("impressions", "content", "popularity")]
    + [("clicks", protocol, "recent") for protocol in leaderboard.CLICK_TESTS],
)
def test_an_entry_gets_the_very_test_of_the_stored_rows(kind, protocol, name):
    board = Leaderboard(kind=kind).join("mine", BASELINES[kind][name], protocol, seeds=1)
    assert np.allclose(board.cases[protocol, "mine"], board.cases[protocol, name], equal_nan=True)
    assert board.table.dropna(subset="lead").protocol.unique().tolist() == [protocol]


def test_a_recipe_is_trained_with_each_seed_and_compared_by_pairs(other):
    board = Leaderboard(other).join("mine", Recipe.of(model="tanr", **TINY), seeds=2)
    split, dev = read_mind(other)
    aucs = [
        train(split, Recipe.of(model="tanr", seed=seed, **TINY)).evaluate(dev).auc.mean()
        for seed in (0, 1)
    ]
    mine, rival = row(board, "mine"), row(board, "popularity")
    assert aucs[0] != aucs[1] and mine["yours"] and mine["seeds"] == 2
    assert np.allclose([mine["worst seed"], mine["best seed"]], sorted(aucs))
    assert np.isclose(rival["lead"], np.mean(aucs) - rival["score"])
    assert rival["lead high"] - rival["lead"] > 6 * abs(aucs[0] - aucs[1])  # the seeds count


def test_other_data_gets_none_of_the_stored_rows(other, tmp_path):
    assert set(Leaderboard(other).table.name) == set(BASELINES["impressions"])
    copy = shutil.copytree(locate("sample", "impressions"), tmp_path / "copy")
    (copy / ".DS_Store").write_text("hidden")
    assert Leaderboard(copy).table.equals(Leaderboard().table)
    shutil.copy(other / "train/behaviors.tsv", copy / "train")  # the same dev is not enough
    assert "naml" not in set(Leaderboard(copy).table.name)


def test_a_fingerprint_looks_into_a_linked_split(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "set").mkdir()
    try:
        (tmp_path / "set/dev").symlink_to(tmp_path / "real", target_is_directory=True)
    except OSError:
        pytest.skip("links need a privilege here")
    before = fingerprint(tmp_path / "set")
    (tmp_path / "real/news.tsv").write_text("new")
    assert fingerprint(tmp_path / "set") != before


def clicks_older_than(minutes):
    def score(train, dev, seed):
        time, article = dev.rows.time.to_numpy()[dev.candidates.owners], dev.candidates.values
        visible = time[None] <= time[:, None] - np.timedelta64(minutes, "m")
        return (visible * dev.clicked()).sum(1) * article

    return score


def test_an_entry_reads_only_what_its_protocol_allows(other):
    board = Leaderboard(other)
    with pytest.raises(InputError, match="no labels"):
        board.join("mine", clicks_older_than(10))
    with pytest.raises(InputError, match="less than 10 minutes old"):
        board.join("mine", clicks_older_than(0), "live")
    assert "mine" not in set(board.table.name)
    assert row(board.join("mine", clicks_older_than(10), "live", 1), "mine")["protocol"] == "live"


def test_a_live_recipe_goes_under_the_live_protocol(other):
    recipe = Recipe.of(model="live-diverse", blocks=2, combiner_epochs=1, **TINY)
    assert row(Leaderboard(other).join("mine", recipe, seeds=1), "mine")["protocol"] == "live"
    with pytest.raises(InputError, match="Choose from: live"):
        Leaderboard().join("mine", recipe, "content")


def test_what_cannot_join(newsroom):
    board = Leaderboard()
    for arguments, message in [
        (("naml", POPULARITY), "one of the course's rows"),
        (("mine", POPULARITY, "on return"), "Choose from: content, live"),
        (("mine", POPULARITY, "content", 0), "at least 1"),
        (("mine", untrained(newsroom[0], Recipe.of(**TINY))), r"give its \.recipe"),
        (("mine", Popular()), "kind='clicks'"),
    ]:
        with pytest.raises(InputError, match=message):
            board.join(*arguments)
    with pytest.raises(InputError, match="takes a Recommender"):
        Leaderboard(kind="clicks").join("mine", Recipe.of())
    with pytest.raises(InputError, match="Unknown protocol"):
        Leaderboard(kind="clicks").join("mine", Recent(), "shuffled")


def test_joining_again_replaces_your_row_and_a_name_stays_text(other, monkeypatch):
    shown = []
    monkeypatch.setattr("helpers.course.display.display", lambda data, raw: shown.append(data))
    monkeypatch.setattr(plt, "show", lambda: plt.gcf().canvas.draw())
    name, board = r"<b>$\nonsense$", Leaderboard(other)
    board.join(name, BASELINES["impressions"]["random"]).join(name, POPULARITY).show()
    assert np.isclose(row(board, name)["score"], row(board, "popularity")["score"])
    assert "&lt;b&gt;" in shown[0]["text/html"] and len(plt.gca().patches) == 1
    plt.close("all")


@pytest.mark.parametrize("data", ["mind", "ebnerd", "tianchi", "globo_day1"])
def test_the_real_boards(data, monkeypatch):
    table = real_table(data)
    assert not table.duplicated(["protocol", "name"]).any() and "shuffled" not in set(
        table.protocol
    )
    assert ((table.low < table.score) & (table.score < table.high) | (table.score == 0)).all()
    assert {"popularity", "live-diverse"} <= set(table.name) or "ranker" in set(table.name)
    monkeypatch.setattr(plt, "show", lambda: None)
    draw(table)
    for ax, (_, rows) in zip(plt.gcf().axes, table.groupby("protocol", sort=False), strict=True):
        assert [label.get_text() for label in ax.get_yticklabels()] == rows.name.tolist()
    plt.close("all")


def test_a_real_row_is_the_mean_of_its_seeds_on_the_whole_of_dev(monkeypatch):
    runs = pd.DataFrame({"name": ["naml", "naml", "unbert"], "impressions": [900, 900, 100]})
    runs = runs.assign(data="mind", auc=[0.6, 0.7, 0.9], auc_margin=0.01, ilad_category=0.5)
    measured = leaderboard.display.measured
    swapped = lambda name: runs if name == "impression_runs" else measured(name)  # noqa: E731
    monkeypatch.setattr(leaderboard.display, "measured", swapped)
    table = real_table("mind").set_index("name")
    found = table.loc["naml", ["score", "low", "high", "seeds", "worst seed", "best seed"]]
    assert np.allclose(found.astype(float), [0.65, 0.64, 0.66, 2, 0.6, 0.7])
    assert "unbert" not in table.index


@pytest.mark.parametrize(
    ("data", "kind", "protocol", "name"),
    [("mind", "impressions", "content", "popularity")]
    + [
        pytest.param(*case, marks=pytest.mark.slow)
        for case in [("ebnerd", "impressions", "content", "popularity")]
        + [("globo_day1", "clicks", protocol, "recent") for protocol in leaderboard.CLICK_TESTS]
    ],
)
def test_on_a_real_set_an_entry_gets_the_test_of_its_rows(real_data, data, kind, protocol, name):
    board = Leaderboard(real_data / data, kind).join("mine", BASELINES[kind][name], protocol, 1)
    scores = board.table.set_index(["protocol", "name"]).score[protocol]
    assert len(scores) > 8 and np.isclose(scores["mine"], scores[name], atol=1e-4)


@pytest.mark.slow
def test_the_stored_naml_is_todays_naml():
    recipe = Recipe.of(epochs=2, device="cpu")
    board = Leaderboard().join("again", recipe, seeds=1)
    again, stored = board.cases["content", "again"][0], board.cases["content", "naml"][0]
    assert np.nanmean(abs(again - stored)) < 0.02, "run benchmarks/leaderboard.py"
