import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from helpers.cli import app
from helpers.data.clicks import read_click_log
from helpers.data.files import InputError
from helpers.data.mind import read_mind
from helpers.data.simulator import Scale, simulate
from helpers.data.sources import ROOT

SAMPLE = ROOT / "data" / "sample"
TINY = Scale(articles=200, visitors=50, visits=40, regulars=20, impressions=80)


def files_of(folder):
    return {p.relative_to(folder): p for p in sorted(folder.rglob("[!.]*")) if p.is_file()}


def table(path):
    if path.suffix in (".tsv", ".vec"):
        return pd.read_csv(path, sep="\t", header=None, quoting=3)
    return pd.read_csv(path)


@pytest.fixture(scope="module")
def log():
    return read_click_log()


@pytest.fixture(scope="module")
def splits():
    return read_mind()


def test_the_sample_is_what_the_command_writes(tmp_path):
    assert CliRunner().invoke(app, ["simulate", str(tmp_path)]).exit_code == 0
    fresh, stored = files_of(tmp_path), files_of(SAMPLE)
    assert fresh.keys() == stored.keys()
    # Tables, not bytes: zlib builds differ, and a processor may round a last digit the other way.
    for name in stored:
        exact = {"check_exact": False, "rtol": 0, "atol": 0.011, "obj": str(name)}
        pd.testing.assert_frame_equal(table(fresh[name]), table(stored[name]), **exact)


def test_the_sample_is_small():
    assert 0 < sum(path.stat().st_size for path in files_of(SAMPLE).values()) < 5_000_000


def test_another_seed_is_another_newsroom_that_reads_too(tmp_path):
    for seed in (1, 2):
        simulate(tmp_path / str(seed), TINY, seed)
    one, two = read_click_log(tmp_path / "1"), read_click_log(tmp_path / "2")
    assert (one.articles.title != two.articles.title).mean() > 0.9
    train, dev = read_mind(tmp_path / "1")
    assert train.rows.time.max() < dev.rows.time.min()


def test_it_replaces_nothing(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="not empty"):
        simulate(tmp_path, TINY)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_the_click_log_has_the_dirt_that_its_card_lists(log):
    clicks, articles = log.clicks, log.articles
    age = clicks.time - articles.created.to_numpy()[clicks.article]
    faults = {
        "logged twice": clicks.duplicated(),
        "read twice": clicks.drop_duplicates().duplicated(["user", "article"]),
        "no os": clicks.os.isna(),
        "no district": clicks.district.isna(),
        "before publication": age < 0,
        "weeks late": age > 25 * 86_400_000,
        "no words": articles.words == 0,
    }
    for name, rows in faults.items():
        assert 0 < rows.mean() < 0.02, name


def test_it_behaves_like_news(log):
    clicks = log.clicks
    hours = (clicks.time - log.articles.created.to_numpy()[clicks.article]) / 3_600_000
    assert 2 < hours.median() < 24
    for column in ("user", "article"):
        counts = clicks[column].value_counts()
        assert counts.head(len(counts) // 10).sum() > 0.3 * len(clicks), column
    assert log.embeddings.shape == (len(log.articles), 250) and np.isfinite(log.embeddings).all()


def test_impressions_can_be_scored_and_have_new_readers(splits):
    train, dev = splits
    for split in splits:
        clicks = np.bincount(split.candidates.owners, split.labels)
        assert (clicks >= 1).all() and (clicks < split.candidates.lengths).all()
    assert 0 < (~dev.rows.user.isin(train.rows.user)).mean() < 0.5
    assert (dev.histories.lengths == 0).any() and (dev.news.abstract == "").any()
    named = {entity for found in dev.news.title_entities for entity, _ in found}
    assert named == set(dev.entity_vectors.index)


def test_the_truth_predicts_clicks_and_position_and_id_do_not(splits):
    dev = splits[1]
    truth = pd.read_csv(SAMPLE / "impressions" / "dev_truth.csv").truth

    def rank_of_clicks(scores):  # 0.5 is chance
        ranks = pd.Series(scores).groupby(dev.candidates.owners).rank() - 0.5
        return (ranks / dev.candidates.lengths[dev.candidates.owners])[dev.labels].mean()

    assert rank_of_clicks(truth) > 0.65
    assert rank_of_clicks(np.arange(len(truth))) == pytest.approx(0.5, abs=0.03)
    assert rank_of_clicks(dev.candidates.values) == pytest.approx(0.5, abs=0.05)
