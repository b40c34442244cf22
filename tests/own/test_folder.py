import json
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from helpers import own
from helpers.data.files import InputError
from helpers.training import saving

FORMAT_1 = Path(__file__).parent / "format_1"  # written once, and never again


def test_a_new_process_gives_the_same_list(model, tmp_path):
    model.save(folder := tmp_path / "mon modèle")
    code = "import sys; from helpers import own; print(own.load(sys.argv[1]).recommend('001')"
    code += ".drop(columns='score').to_json(date_format='iso'))"
    printed = subprocess.check_output([sys.executable, "-c", code, folder], text=True)
    assert printed.strip() == model.recommend("001").drop(columns="score").to_json(
        date_format="iso"
    )


def test_updates_column_names_and_the_report_are_kept(quick, site, tmp_path):
    clicks, articles = site()
    articles = articles.rename(columns={"title": "Überschrift"})
    model = quick(own.read(clicks, articles, {"title": "Überschrift"}))
    model.update(
        articles=pd.DataFrame({"id": ["a"], "Überschrift": "Storm"}), now="2024-03-19 03:00"
    )
    model.save(tmp_path)
    loaded = own.load(tmp_path)
    assert repr(loaded) == repr(model) and loaded.recommend("003").equals(model.recommend("003"))
    loaded.update(articles=pd.DataFrame({"id": ["b"], "Überschrift": "Tennis"}))
    assert loaded.recommend("000", among=["a", "b"]).title.sort_values().tolist() == [
        "Storm",
        "Tennis",
    ]


def test_format_1_keeps_opening():
    model = own.load(FORMAT_1 / "recommender", "cpu")
    expected = pd.read_csv(FORMAT_1 / "list.csv", dtype={"article": str}, keep_default_na=False)
    top = model.recommend("001", k=5)
    assert (
        top[["article", "reason"]].to_numpy().tolist() == expected.iloc[:, :2].to_numpy().tolist()
    )
    assert top.score.tolist() == pytest.approx(expected.score.tolist(), abs=1e-3)
    assert model.verdict in repr(model)


def test_only_a_recommender_is_replaced_and_only_on_request(model, tmp_path):
    model.save(folder := tmp_path / "m")
    with pytest.raises(InputError, match="overwrite=True"):
        model.save(folder)
    model.save(folder, overwrite=True)
    for mine in (
        folder / "content" / "notes.txt",
        folder / "notes.txt",
        tmp_path / "data/clicks.parquet",
    ):
        mine.parent.mkdir(exist_ok=True)
        mine.write_text("mine")
        with pytest.raises(InputError, match=f"holds {mine.name}"):
            model.save(folder if folder in mine.parents else mine.parent, overwrite=True)
        assert mine.read_text() == "mine"


def test_a_save_that_fails_leaves_the_earlier_one(model, tmp_path, monkeypatch):
    model.save(tmp_path / "m")
    now = model.now
    model.update(now="2024-04-01")

    def full_disk(*arguments):
        raise OSError("No space left")

    monkeypatch.setattr(saving, "save", full_disk)
    with pytest.raises((OSError, InputError), match="No space left"):
        model.save(tmp_path / "m", overwrite=True)
    assert own.load(tmp_path / "m").now == now and len(list(tmp_path.iterdir())) == 1


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(FORMAT_1 / "recommender", tmp_path / "m")


@pytest.mark.parametrize(
    "name",
    ["recommender.json", "clicks.parquet", "articles.parquet", "content/weights.safetensors"],
)
def test_a_file_cut_short(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:-40])
    with pytest.raises(InputError, match="is not a whole saved"):
        own.load(copy)


def test_another_format_and_no_folder(copy):
    (copy / "recommender.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(InputError, match="has format 2. Update"):
        own.load(copy)
    with pytest.raises(InputError, match="No saved recommender"):
        own.load(copy / "content")


def test_loading_unpickles_nothing(model, tmp_path):
    model.save(tmp_path)
    assert {p.suffix for p in tmp_path.rglob("*.*")} == {".json", ".parquet", ".safetensors"}
    events, watching = [], [True]
    sys.addaudithook(lambda e, _: watching and e == "pickle.find_class" and events.append(e))
    own.load(tmp_path)
    watching.clear()
    assert not events
