import pandas as pd
import pytest

from helpers.data.files import atomic, write_csv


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


def test_headlines_stay_text_in_a_spreadsheet_and_ids_stay_as_they_are(tmp_path):
    formulas, plain = ["=1+1", "+SUM(A1)", "-2+3", "@SUM(A1)"], ["007", "-17", "-x_Y", "@ann", ""]
    write_csv(pd.DataFrame({"text": formulas + plain[:-1] + [None], "n": -1.5}), tmp_path / "a.csv")
    saved = pd.read_csv(tmp_path / "a.csv", dtype=str, na_filter=False)
    assert saved.text.tolist() == ["'" + text for text in formulas] + plain
    assert set(saved.n) == {"-1.5"}
