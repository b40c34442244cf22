import csv
import os
import subprocess
import sys

import pandas as pd
import pytest

from helpers.data.files import InputError, atomic, surviving, write_csv

KILLED_BETWEEN_THE_MOVES = """
import os, sys, pathlib
from helpers.data.files import atomic

os.replace = lambda *paths: os._exit(9)  # as a kill does, this runs no `finally`
with atomic(pathlib.Path(sys.argv[1])) as scratch:
    scratch.mkdir()
"""


def test_a_file_appears_only_when_whole(tmp_path):
    path = tmp_path / "new folder" / "résultat.txt"
    with atomic(path) as scratch:
        scratch.write_text("whole")
        assert not path.exists()
    assert path.read_text() == "whole"
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("inside", ["", "weights"])
def test_an_interrupted_write_keeps_the_old_result(tmp_path, inside):
    def write(path, text):
        (path / inside).parent.mkdir(exist_ok=True)
        (path / inside).write_text(text)

    path = tmp_path / "result"
    write(path, "old")
    with pytest.raises(KeyboardInterrupt), atomic(path) as scratch:
        write(scratch, "half")
        raise KeyboardInterrupt
    assert (path / inside).read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_folder_replaces_a_folder(tmp_path):
    for name in ("first", "second"):
        with atomic(tmp_path / "model") as scratch:
            scratch.mkdir()
            (scratch / name).touch()
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["model", "second"]


def test_a_kill_between_the_two_moves_loses_nothing(tmp_path):
    (model := tmp_path / "model").mkdir()
    (model / "weights").write_text("old")
    assert subprocess.run([sys.executable, "-c", KILLED_BETWEEN_THE_MOVES, model]).returncode == 9
    assert not model.exists() and (surviving(model) / "weights").read_text() == "old"
    with pytest.raises(KeyboardInterrupt), atomic(model):
        raise KeyboardInterrupt
    assert (model / "weights").read_text() == "old" and surviving(model) == model


def test_a_second_move_that_fails_puts_the_old_folder_back(tmp_path, monkeypatch):
    def in_use(*paths):
        raise PermissionError("as on Windows, while another program has the file open")

    (model := tmp_path / "model").mkdir()
    (model / "weights").write_text("old")
    monkeypatch.setattr("os.replace", in_use)
    with pytest.raises(PermissionError), atomic(model) as scratch:
        scratch.mkdir()
    assert (model / "weights").read_text() == "old" and list(tmp_path.iterdir()) == [model]


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps no pipes among files")
def test_a_pipe_or_device_is_never_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="device or a pipe"):
        write_csv(pd.DataFrame({"a": [1]}), tmp_path / "pipe")
    assert (tmp_path / "pipe").is_fifo()


@pytest.mark.parametrize("separator", ",;\t")
def test_no_formula_begins_inside_a_headline(tmp_path, separator):
    titles = ["Fine ;-) -5; +3", "a\r=1+1", "a;=1+1", "a\t@SUM(A1)", "a\n+SUM(A1);=2", "\r=1"]
    write_csv(pd.DataFrame({"id": 1, "title": titles}), tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as file:
        found = [cell for row in csv.reader(file, delimiter=separator) for cell in row]
    assert not [cell for cell in found if cell.startswith(("=", "@SUM", "+SUM"))]
    assert pd.read_csv(tmp_path / "a.csv").title.tolist()[:2] == [titles[0], "a\n'=1+1"]


def test_the_header_stays_text_too(tmp_path):
    write_csv(pd.DataFrame({"=1+1": [1], "ndcg@5": ["é"], 7: [2]}), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes() == "'=1+1,ndcg@5,7\n1,é,2\n".encode()


def test_headlines_stay_text_in_a_spreadsheet_and_ids_stay_as_they_are(tmp_path):
    formulas, plain = ["=1+1", "+SUM(A1)", "-2+3", "@SUM(A1)"], ["007", "-17", "-x_Y", "@ann", ""]
    write_csv(pd.DataFrame({"text": formulas + plain[:-1] + [None], "n": -1.5}), tmp_path / "a.csv")
    saved = pd.read_csv(tmp_path / "a.csv", dtype=str, na_filter=False)
    assert saved.text.tolist() == ["'" + text for text in formulas] + plain
    assert set(saved.n) == {"-1.5"}
