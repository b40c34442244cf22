import pickle

import numpy as np
import pandas as pd
import pytest

from helpers.data.clicks import read_click_log, read_user_ids
from helpers.data.files import InputError

T = 1_711_893_900_000
CLICKS = f"user_id,news_id,click_time,device\n007,2,{T},1\n41,0,{T + 1},3\n007,10,{T + 2},\n"
NEWS = f"news_id,category,create_time,word_num\n2,5,{T - 9},120\n0,6,,80\n1,5,{T - 7},95\n"
VECTORS = [[0.5, 1], [1.5, 2], [2.5, 3]]
EMBEDDINGS = "news_id,emb_0,emb_1\n2,2.5,3\n0,0.5,1\n1,1.5,2\n"

HEADER = "user_id,session_id,click_article_id,click_timestamp,click_deviceGroup\n"
EARLY, LATE = f"007,8,2,{T},1\n41,9,0,{T + 1},3\n", f"007,8,10,{T + 2},\n"
METADATA = "article_id,category_id,created_at_ts,words_count\n" + NEWS.partition("\n")[2]
LAYOUTS = {
    "huang": {"click_history.csv": CLICKS, "news.csv": NEWS, "news_embedding.csv": EMBEDDINGS},
    "tianchi": {
        "a_click_log.csv": HEADER + EARLY,
        "b_click_log.csv": HEADER + LATE,
        "articles.csv": METADATA,
        "articles_emb.csv": EMBEDDINGS.replace("news_id", "article_id"),
        "sample_submit.csv": "user_id,article_1\n",
    },
    "globo": {
        "clicks/clicks/clicks_hour_000.csv": HEADER + EARLY,
        "clicks/clicks/clicks_hour_001.csv": HEADER,
        "clicks/clicks/clicks_hour_002.csv": HEADER + LATE,
        "clicks_sample.csv": HEADER + EARLY,
        "clicks.zip": "the hours again",
        "articles_metadata.csv": METADATA,
        "articles_embeddings.pickle": pickle.dumps(np.array(VECTORS, np.float32)),
    },
    "by month, with an editor's litter": {
        "Clicks.2024.03.csv": HEADER + EARLY,
        "Clicks.2024.04.CSV": HEADER + LATE,
        "._clicks.csv": "hidden",
        "~$news.xlsx": "a lock",
        "News.csv": NEWS + "1,5," + f"{T - 7},95\n",
        "news_embedding.csv": "emb_1;news_id;emb_0\n3;2;2,5\n1;0.0;0,5\n2;1;1,5\n",
    },
}


@pytest.fixture
def read(tmp_path):
    def write_and_read(files):
        for name, content in files.items():
            path = tmp_path / "my données" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_click_log(tmp_path / "my données")

    return write_and_read


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_one_shape(read, layout):
    log = read(LAYOUTS[layout])
    assert log.user_ids.tolist() == ["41", "007"]
    assert log.article_ids.tolist() == ["0", "1", "2", "10"]
    assert log.clicks.columns.tolist() == ["user", "article", "time", "device", "file"]
    assert log.clicks.time.dtype == np.int64
    expected = [[1, 2, T, 1], [0, 0, T + 1, 3], [1, 3, T + 2, np.nan]]
    np.testing.assert_array_equal(log.clicks.drop(columns="file"), expected)
    expected = [[6, np.nan, 80], [5, T - 7, 95], [5, T - 9, 120], [np.nan] * 3]
    np.testing.assert_array_equal(log.articles[["category", "created", "words"]], expected)
    np.testing.assert_array_equal(log.embeddings, [*VECTORS, [np.nan] * 2])
    assert log.incomplete.empty and log.to_predict is None


def test_clicks_alone_are_enough(read):
    log = read({"clicks.csv": "Reader,Item ID,Timestamp\nzoë,NA,2024-03-31 14:05\n"})
    assert (log.user_ids.tolist(), log.article_ids.tolist()) == (["zoë"], ["NA"])
    assert log.clicks.time.tolist() == [T]
    assert log.embeddings is None and len(log.articles) == 1


def test_named_devices_are_numbered_alike_in_every_file(read):
    head = "user_id,news_id,click_time,device\n"
    log = read({
        "a_clicks.csv": f"{head}1,1,{T},tablet\n",
        "b_clicks.csv": f"{head}1,1,{T},mobile\n1,1,{T},Tablet\n",
        "c_clicks.csv": f"user_id,news_id,click_time\n1,1,{T}\n",
    })  # fmt: skip
    np.testing.assert_array_equal(log.clicks.device, [1, 0, 1, np.nan])


def test_no_row_is_dropped(read):
    log = read({"clicks.csv": CLICKS + f"007,2,{T},1\n,2,{T},1\n41,,{T},1\n41,2,NULL,1\n"})
    assert len(log.clicks) == 4  # the repeat stays: cleaning is a lesson
    assert log.incomplete.line.tolist() == [6, 7, 8]
    assert set(log.incomplete.file) == {"clicks.csv"}


def test_readers_to_predict_may_be_new(read):
    log = read({"clicks.csv": CLICKS, "user_predict.csv": "user_id,note\n9,new\n007,\n9,\n"})
    assert log.user_ids[log.to_predict].tolist() == ["9", "007"]


def test_a_user_list_with_a_gap(tmp_path):
    (tmp_path / "users.csv").write_text("user_id,note\n1,a\n,b\n")
    with pytest.raises(InputError, match="users.csv, line 3: user '' is empty"):
        read_user_ids(tmp_path / "users.csv")


def test_dates_from_excel_and_parquet(tmp_path):
    table = pd.DataFrame({"user_id": ["007"], "news_id": [2], "time": pd.Timestamp(T, unit="ms")})
    table.to_excel(tmp_path / "a_clicks.xlsx", index=False)
    table.to_parquet(tmp_path / "b_clicks.parquet")
    log = read_click_log(tmp_path)
    assert log.clicks.time.tolist() == [T, T]
    assert (log.user_ids.tolist(), log.article_ids.tolist()) == (["007"], ["2"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("clicks.csv", CLICKS + "1,1,soon,1\n", "clicks.csv, line 5: time 'soon' is not a date"),
        ("clicks.csv", HEADER, "clicks.csv has no row with a reader"),
        ("clicks.csv.gz", "", "look like the same table"),
        ("news.csv", NEWS + "2,7,,1\n", "news.csv, line 5: article '2' has two different rows"),
        ("news.csv", NEWS + "2.0,7,,1\n", "news.csv, line 5: article '2' has two different rows"),
        ("news.csv", NEWS + ",7,,1\n", "news.csv, line 5: article '' is empty"),
        ("news.csv", NEWS + "3,7,,many\n", "news.csv, line 5: words 'many' is not a number"),
        ("news_emb.csv", EMBEDDINGS + "3,x,1\n", "emb.csv, line 5: emb_0 'x' is not a number"),
        ("news_emb.csv", EMBEDDINGS + "3,1,\n", "emb.csv, line 5: emb_1 '' leaves a gap"),
        ("news_emb.csv", "news_id,vector\n1,0.5 0.5\n", "name the vector's columns emb_0"),
    ],
)
def test_errors(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read({"clicks.csv": CLICKS, name: content})


def test_no_click_file(read):
    with pytest.raises(InputError, match="No click file in .*Name it clicks.csv"):
        read({"news.csv": NEWS})
