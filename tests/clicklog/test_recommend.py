from dataclasses import replace

import pandas as pd
import pytest
from typer.testing import CliRunner

from helpers.cli import app
from helpers.clicklog.base import Recent
from helpers.clicklog.recommend import make_model, recommend, recommend_to_file
from helpers.data.files import InputError

CLICKS = """user_id,news_id,click_time
007,0a,2024-03-01 10:00
007,0b,2024-03-01 10:01
8,0a,2024-03-01 10:02
8,0b,2024-03-01 10:03
9,0a,2024-03-01 10:04
10,0c,2024-03-01 18:00
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "clicks.csv").write_text(CLICKS)
    return tmp_path


def test_the_command_writes_the_ids_of_the_files(folder):
    out = folder / "out" / "lists.csv"
    words = ["recommend", str(folder), "--model", "itemknn", "-k", "2", "--out", str(out)]
    assert CliRunner().invoke(app, words).exit_code == 0
    lines = out.read_text().splitlines()
    assert lines[0] == "user_id,article_1,article_2"
    assert set(lines[1:]) == {"007,0c,", "8,0c,", "9,0b,0c", "10,0a,0b"}


def test_a_users_file_sets_the_rows_and_its_other_columns_are_ignored(folder):
    (folder / "who.csv").write_text("click_article_id,user_id\n0b,stranger\n0c,9\n")
    with pytest.warns(UserWarning, match="1 of 2 readers have no clicks"):
        lists = recommend_to_file(folder, "recent", 1, folder / "o.csv", folder / "who.csv")
    assert lists.to_numpy().tolist() == [["stranger", "0c"], ["9", "0b"]]


def test_user_predict_is_the_default_and_now_moves_the_moment(folder):
    (folder / "user_predict.csv").write_text("user_id\n9\n")
    then = recommend_to_file(folder, "recent", 1, folder / "o.csv")
    now = recommend_to_file(folder, "recent", 1, folder / "o.csv", now=True)
    assert (then.to_numpy().tolist(), now.to_numpy().tolist()) == ([["9", "0b"]], [["9", "0c"]])


def test_only_models_that_read_articles_leave_out_undescribed_ones(planted):
    top = planted.clicks.article.mode()[0]
    log = replace(planted, articles=planted.articles.drop(index=top).reindex(range(160)))
    assert (recommend(log, Recent(), 20, log.user_ids[log.clicks.user[:200]]) == f"a{top}").any(
        axis=None
    )
    with pytest.warns(UserWarning, match="clicks on articles with an empty description"):
        lists = recommend(log, make_model("lstm-late", epochs=1), 20, pd.Index(["u1", "u2"]))
    assert not (lists == f"a{top}").any(axis=None)


def test_an_unknown_model_writes_nothing(folder):
    with pytest.raises(InputError, match="Unknown model 'lstm'"):
        recommend_to_file(folder, "lstm", 1, folder / "o.csv")
    assert not (folder / "o.csv").exists()
