import csv
import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from helpers.data import mind
from helpers.data.files import InputError
from helpers.data.mind import read_mind, read_split, write_prediction

ENTITY = '[{"WikidataId": "Q1", "SurfaceForms": ["Aldermoor"]}]'
NEWS = (
    f'N1\tsport\ttennis\t"Aldermoor seed wins\tNA\t\t{ENTITY}\t[]\n'
    'N2\tliving\tfood\t"Crème" of the crop\t\t\t[]\t[]\n'
    'N3\tlocal\tcrime\tnull\tIt ends in a quote"\t\t\t\n'
)
BEHAVIORS = (
    "1\tU1\t11/13/2019 9:05:58 AM\tN2 N1\tN3-1 N2-0\n"
    "2\tU2\t11/11/2019 1:05:00 PM\t\tN1-0 N2-1 N3-0\n"
    "3\tU1\t11/09/2019 12:00:01 AM\tN3\tN1-1 N3-0\n"
)
ENTITIES = "Q1\t0.25\t-0.5\t\nQ2\t1\t2\t\n"
FILES = {"news.tsv": NEWS, "behaviors.tsv": BEHAVIORS, "entity_embedding.vec": ENTITIES}


def write(path, changes=(), inside=""):
    """A split as a folder, or as a zip if `path` is called one."""
    files = {inside + name: text for name, text in (FILES | dict(changes)).items()}
    files = {n: t.encode() if isinstance(t, str) else t for n, t in files.items() if t is not None}
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
    else:
        (path / inside).mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (path / name).write_bytes(content)
    return path


def lists(ragged):
    return [ragged[i].tolist() for i in range(len(ragged))]


def assert_is_the_split(split):
    assert split.news.title.tolist() == ['"Aldermoor seed wins', '"Crème" of the crop', "null"]
    assert split.news.abstract.tolist() == ["NA", "", 'It ends in a quote"']
    assert split.news.title_entities.tolist() == [[("Q1", "Aldermoor")], [], []]
    assert split.rows.id.tolist() == ["1", "2", "3"]
    times = ["2019-11-13 09:05:58", "2019-11-11 13:05:00", "2019-11-09 00:00:01"]
    assert split.rows.time.tolist() == list(pd.to_datetime(times))
    assert [split.history(i).tolist() for i in range(3)] == [[1, 0], [], [2]]  # by row, not reader
    assert lists(split.candidates) == [[2, 1], [0, 1, 2], [0, 2]]
    assert split.labels.tolist() == [1, 0, 0, 1, 0, 1, 0]
    assert split.entity_vectors.T.to_dict("list") == {"Q1": [0.25, -0.5], "Q2": [1, 2]}


def resaved(text, quoting=csv.QUOTE_MINIMAL):
    out = io.StringIO()
    rows = [line.split("\t") for line in text.splitlines()]
    csv.writer(out, delimiter="\t", quoting=quoting).writerows(rows)
    return out.getvalue()


SAVED = {
    "clean": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "no last line end": lambda text: text[:-1],
    "empty rows": lambda text: "\n" + text.replace("\n", "\n \n") + "\t\t\n",
    "one more tab": lambda text: text.replace("\n", "\t\n"),
    "through pandas": resaved,
    "all quoted": lambda text: resaved(text, csv.QUOTE_ALL),
}


@pytest.mark.parametrize("way", SAVED)
def test_as_people_save_it(tmp_path, way):
    changes = {name: SAVED[way](text) for name, text in FILES.items()}
    assert_is_the_split(read_split(write(tmp_path, changes)))


@pytest.mark.parametrize("name", ["dev", "dev.zip"])
@pytest.mark.parametrize("inside", ["", "MINDsmall_dev/"])
def test_folders_and_zips_nested_or_not(tmp_path, name, inside):
    assert_is_the_split(read_split(write(tmp_path / name, {"._news.tsv": "litter"}, inside)))


def test_gzip_iso_times_a_repeated_article_and_small_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(mind, "BLOCK", 2)
    changes = {
        "news.tsv": None,
        "news.tsv.gz": gzip.compress((NEWS + NEWS).encode()),
        "behaviors.tsv": BEHAVIORS.replace("11/11/2019 1:05:00 PM", "2019-11-11 13:05:00"),
    }
    assert_is_the_split(read_split(write(tmp_path, changes)))


def test_an_archive_writes_nothing(tmp_path):
    (tmp_path / "data").mkdir()
    path = write(tmp_path / "data" / "dev.zip", inside="../")
    assert_is_the_split(read_split(path))
    assert [p for p in tmp_path.rglob("*") if p.is_file()] == [path]


def test_an_unlabelled_split_can_only_be_ranked(tmp_path):
    changes = {"behaviors.tsv": BEHAVIORS.replace("-0", "").replace("-1", "")}
    split = read_split(write(tmp_path / "test", changes))
    assert split.labels is None and lists(split.candidates) == [[2, 1], [0, 1, 2], [0, 2]]
    with pytest.raises(InputError, match="test has no labels"):
        split.clicked()
    write_prediction(split, np.array([2, 1, 1, 3, 2, 1, 2]), tmp_path / "prediction.txt")
    assert (tmp_path / "prediction.txt").read_bytes() == b"1 [2,1]\n2 [1,3,2]\n3 [1,2]\n"


@pytest.mark.parametrize(("shown", "labels"), [("a-1 N2", None), ("a-1-0 N2-1", [False, True])])
def test_an_id_that_ends_like_a_label(tmp_path, shown, labels):
    row = f"1\tU1\t11/13/2019 9:05:58 AM\t\t{shown}\n"
    split = read_split(
        write(tmp_path, {"news.tsv": NEWS.replace("N1", "a-1"), "behaviors.tsv": row})
    )
    assert lists(split.candidates) == [[0, 1]]
    np.testing.assert_array_equal(split.labels, labels)


@pytest.mark.parametrize("content", [None, ""])
def test_entities_are_optional(tmp_path, content):
    assert read_split(write(tmp_path, {"entity_embedding.vec": content})).entity_vectors is None


def test_take_sample_and_last_day(tmp_path):
    split = read_split(write(tmp_path))
    taken = split.take(np.array([2, 0]))
    assert lists(taken.candidates) == [[0, 2], [2, 1]] and taken.history(0).tolist() == [2]
    assert split.take(np.array([1])).labels.tolist() == [0, 1, 0]
    assert split.sample(9).rows.id.tolist() == ["1", "2", "3"] and len(split.sample(2)) == 2
    earlier, last = split.split_last_day()
    assert (earlier.rows.id.tolist(), last.rows.id.tolist()) == (["2", "3"], ["1"])


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("behaviors.tsv", "N1-1", "N9-1", ", line 3: 'N9-1' in candidates is not in news.tsv"),
        ("behaviors.tsv", "\tN3\t", "\tN3 N9\t", ", line 3: 'N9' in history is not in news.tsv"),
        ("behaviors.tsv", "N2-1", "N2", ", line 2: 'N2' .* lacks the -0 or -1"),
        ("behaviors.tsv", "N1-1 N3-0", "", ", line 3: candidates '' is empty"),
        ("behaviors.tsv", "\tN1-1 N3-0\n", "", ", line 3: 4 cells where 5 belong"),
        ("behaviors.tsv", "11/11/2019 1:05:00 PM", "noon", ", line 2: time 'noon' is not a date"),
        ("behaviors.tsv", "11/11/2019 1:05:00 PM", "", ", line 2: time '' is empty"),
        ("behaviors.tsv", BEHAVIORS, "", " is empty"),
        ("news.tsv", "N3", "N2", ", line 3: id 'N2' has two different rows"),
        ("news.tsv", "of the", "of\tthe", ", line 2: 9 cells where 8 belong"),
        ("news.tsv", "WikidataId", "Id", ", line 1: the title entities are not MIND's JSON"),
        ("entity_embedding.vec", "\t2\t", "\tx\t", ", line 2: value 2 'x' is not a number"),
        ("entity_embedding.vec", "\t2\t", "\t", ", line 2: 2 cells where 3 belong"),
        ("entity_embedding.vec", "Q2", "Q1", ", line 2: id 'Q1' has two different rows"),
        ("entity_embedding.vec", "\t", " ", ", line 1: .*with tabs between them"),
    ],
)
def test_errors_name_file_and_line(tmp_path, monkeypatch, name, old, new, message):
    monkeypatch.setattr(mind, "BLOCK", 2)
    with pytest.raises(InputError, match=name + message):
        read_split(write(tmp_path / "dev.zip", {name: FILES[name].replace(old, new)}))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_the_format_is_utf8(tmp_path, encoding):
    with pytest.raises(InputError, match="news.tsv is not UTF-8 text. Save it as UTF-8"):
        read_split(write(tmp_path, {"news.tsv": NEWS.encode(encoding)}))


def test_wrong_paths(tmp_path):
    write(tmp_path / "train", {"behaviors.tsv": None})
    cut = write(tmp_path / "cut.zip")
    cut.write_bytes(cut.read_bytes()[:-30])
    for path, message in [
        ("train", "holds 0 files called behaviors.tsv"),
        ("train/news.tsv", "No folder or zip"),
        ("dev", "No folder or zip"),
        ("cut.zip", "Cannot read .*cut.zip.*copy it again"),
    ]:
        with pytest.raises(InputError, match=message):
            read_split(tmp_path / path)


def test_finding_train_and_dev(tmp_path):
    write(tmp_path / "MINDsmall_train.zip")
    with pytest.raises(InputError, match="must hold one 'dev' folder or zip.*Found: none"):
        read_mind(tmp_path)
    write(tmp_path / "valid.zip")
    write(tmp_path / "valid", {"behaviors.tsv": BEHAVIORS.splitlines()[0]})
    assert [len(split) for split in read_mind(tmp_path)] == [3, 1]  # the unpacked copy wins
    write(tmp_path / "MINDdemo_train.zip")
    with pytest.raises(InputError, match="Found: MINDdemo_train.zip, MINDsmall_train.zip"):
        read_mind(tmp_path)
