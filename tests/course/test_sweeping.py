import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbformat import v4
from scipy import stats
from typer.testing import CliRunner

from helpers.cli import app
from helpers.course import running, sweeping
from helpers.data.files import InputError

OUT = Path("my sweep")


def edit(lesson, cell, source):
    notebook = nbformat.read(lesson, 4)
    notebook.cells[cell].source = source
    nbformat.write(notebook, lesson)


def newsrec(line):
    return CliRunner().invoke(app, ["sweep", *line.split(), "--out", str(OUT)])


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def ran(lesson, monkeypatch):
    """The runs made, by a stand-in for the kernel. Its lesson fails at 0 epochs."""
    calls = []

    def execute(lesson, out, values):
        calls.append(values)
        numbers = {"auc": values.get("epochs", 2) + values.get("seed", 0) ** 2 / 10, "epochs": 9}
        output = v4.new_output("display_data", {}, metadata={"newsrec": numbers})
        nbformat.write(v4.new_notebook(cells=[v4.new_code_cell(outputs=[output])]), out)
        return "=ZeroDivisionError" if values.get("epochs") == 0 else ""

    edit(lesson, 0, 'seed = 0\nepochs = 2\nshuffle = True\ndataset = "mine"')
    Path("mine").mkdir()
    Path("mine/clicks.csv").write_text("1")
    Path("package").mkdir()
    Path("package/model.py").write_text("1")
    monkeypatch.setattr(running, "execute", execute)
    monkeypatch.setattr(sweeping, "PACKAGE", Path("package"))
    return calls


def test_the_interval_is_students():
    values = [0.61, 0.58, 0.60, 0.64]
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert np.allclose(sweeping.t_interval(values), [0.6075, *expected])
    assert np.array_equal(sweeping.t_interval([0.6]), [0.6, np.nan, np.nan], equal_nan=True)


def test_a_failed_run_has_a_row_and_no_numbers(ran):
    done = newsrec("07 --grid epochs=0,1,3 seed=0,1,2 -p shuffle false")
    assert "3 of 9 runs failed" in str(done.exception)
    assert [values["seed"] for values in ran] == [0] * 3 + [1] * 3 + [2] * 3
    assert {values["shuffle"] for values in ran} == {False}
    results = pd.read_csv(OUT / "results.csv")
    assert results.status.tolist() == ["failed"] * 3 + ["done"] * 6
    assert results.error[0] == "'=ZeroDivisionError" and results.auc[:3].isna().all()
    assert results.epochs.tolist() == [0, 0, 0, 1, 1, 1, 3, 3, 3]
    assert (results["recorded epochs"][3:] == 9).all()
    assert all((OUT / name).is_file() for name in results.notebook)
    summary = pd.read_csv(OUT / "summary.csv").query("measure != 'recorded epochs'")
    assert summary[["epochs", "runs", "planned"]].to_numpy().tolist() == [
        [0, 0, 3], [1, 3, 3], [3, 3, 3]
    ]  # fmt: skip
    expected = sweeping.t_interval([3, 3.1, 3.4])
    assert np.allclose(summary[["mean", "low", "high"]].iloc[-1], expected)
    assert (OUT / "summary.png").read_bytes().startswith(b"\x89PNG")


def test_the_plot_shows_the_summary_and_what_it_lacks(ran):
    _, summary, _ = sweeping.sweep("07", {"epochs": [0, 1], "seed": [0, 1]})
    ax = sweeping.plot(summary).axes[0]
    assert [text.get_text() for text in ax.get_yticklabels()] == [
        "epochs=0 (0 of 2 runs)", "epochs=1"
    ]  # fmt: skip
    assert np.allclose(ax.lines[2].get_xdata(), sweeping.t_interval([1, 1.1])[1:])


def test_only_seeds_make_an_interval(ran):
    _, summary, _ = sweeping.sweep("07", {"epochs": [1, 2]})
    assert summary["mean"].notna().all() and summary.low.isna().all()
    _, summary, _ = sweeping.sweep("07", {"seed": [1, 2]})
    assert summary.runs.tolist() == [2, 2] and summary.low.notna().all()


def test_a_sweep_of_failures_still_ends_in_its_files(ran):
    *_, out = sweeping.sweep("07", {"epochs": [0]})
    assert pd.read_csv(out / "summary.csv").runs.tolist() == [0] and (out / "summary.png").exists()


def test_a_second_call_does_only_what_failed_or_is_new(ran, lesson):
    *_, first = sweeping.sweep("07", {"epochs": [0, 1], "seed": [0]})
    ran.clear()
    edit(lesson, 3, "Other prose.")
    results, _, second = sweeping.sweep("07", {"seed": ["0", "1"], "epochs": ["01", "0"]})
    assert first == second
    assert [(v["epochs"], v["seed"]) for v in ran] == [(0, 0), (1, 1), (0, 1)]
    assert results.auc.dropna().tolist() == [1, 1.1]
    assert sweeping.sweep("07", {"epochs": [1], "seed": [0]}, {"shuffle": False})[2] != first


@pytest.mark.parametrize(
    ("change", "line", "named"),
    [
        (lambda lesson: edit(lesson, 2, "pass"), "--grid seed=0,1", "the lesson's code"),
        (lambda _: Path("package/model.py").write_text("2"), "--grid seed=0,1", "in helpers"),
        (lambda _: Path("mine/clicks.csv").write_text("2"), "--grid seed=0,1", "the data 'mine'"),
        (lambda _: None, "--grid seed=0,1 -p epochs 3", "the -p settings"),
        (lambda _: None, "--grid seed=0,1 --grid epochs=3", "the names in the grid"),
    ],
)
def test_another_experiment_is_never_mixed_in(ran, lesson, change, line, named):
    assert newsrec("07 --grid seed=0,5").exit_code == 0
    (OUT / "notes.txt").write_text("mine")
    change(lesson)
    before = files()
    assert named in str(newsrec(f"07 {line}").exception) and files() == before
    ran.clear()
    assert newsrec(f"07 {line} --overwrite").exit_code == 0
    assert len(ran) == len(list(OUT.glob("run-*.json"))) == 2 and (OUT / "notes.txt").exists()


def test_an_edit_between_two_runs_stops_the_sweep(ran, lesson, monkeypatch):
    execute = running.execute
    monkeypatch.setattr(running, "execute", lambda *a: edit(lesson, 2, "pass") or execute(*a))
    assert "the lesson's code" in str(newsrec("07 --grid seed=0,1").exception)
    assert pd.read_csv(OUT / "results.csv").status.tolist() == ["done", "not run"]


def test_a_sweep_may_lie_inside_its_data(ran):
    results, *_ = sweeping.sweep("07", {"seed": [0, 1]}, out=Path("mine/sweep"))
    assert (results.status == "done").all()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("07 --grid epoch=1,2", "Did you mean 'epochs'"),
        ("07 --grid epochs=1,two", "epochs must be a whole number"),
        ("07 --grid seed=1,01", "one value of seed twice"),
        ("07 --grid seed=1 --grid seed=2", "in the grid twice"),
        ("07 --grid seed=1 -p seed 2", "also set with -p"),
        ("07 --grid seed", "NAME=A,B"),
        ("07 08 --grid seed=1", "one lesson"),
        ("09 --grid seed=1", "Unknown lesson"),
        ("mine/clicks.csv --grid seed=1", "not a notebook"),
        ("-p epochs 1 --grid seed=1", "Name a lesson"),
    ],
)
def test_refused_before_anything_runs(ran, line, message):
    error = newsrec(line).exception
    assert isinstance(error, InputError) and message in str(error)
    assert not ran and not OUT.exists()


def test_a_folder_of_other_files_is_left_alone(ran):
    before = files()
    with pytest.raises(InputError, match="not a sweep's folder"):
        sweeping.sweep("07", {"seed": [0]}, out=Path("mine"), overwrite=True)
    assert files() == before


def test_a_lesson_that_records_nothing_has_failed(lesson):
    edit(lesson, 1, "pass")
    edit(lesson, 2, "raise SystemExit(0)")  # which papermill takes for success
    results, *_ = sweeping.sweep("07", {"seed": [0]})
    assert results.status[0] == "failed" and "recorded nothing" in results.error[0]


MAIN = """
from helpers import cli
from helpers.course import sweeping
sweeping.PACKAGE = sweeping.Path("notebooks")  # or editing helpers during the test would fail it
cli.main()
"""
WAITS = """
import os, pathlib, time
with open("started", "a") as log:
    print(seed, file=log)
if seed == 1 and not os.path.exists("waiting"):
    pathlib.Path("waiting").touch()
    time.sleep(600)
lesson.record(auc=seed + 0.5, undefined=float("nan"))
"""


@pytest.mark.parametrize("how", ["kill", pytest.param("ctrl-c", marks=pytest.mark.slow)])
def test_a_real_sweep_resumes_after(how, lesson, monkeypatch):
    if how == "ctrl-c" and os.name == "nt":
        pytest.skip("Windows cannot send Ctrl+C to one process")
    edit(lesson, 2, WAITS)
    line = "07 --grid seed=0,1"
    monkeypatch.setattr(sweeping, "PACKAGE", Path("notebooks"))
    command = [sys.executable, "-c", MAIN, "sweep", *line.split(), "--out", OUT]
    with subprocess.Popen(command) as process:
        while process.poll() is None and not Path("waiting").exists():
            time.sleep(0.1)
        process.kill() if how == "kill" else process.send_signal(signal.SIGINT)
    assert process.returncode != 0
    assert pd.read_csv(OUT / "results.csv").status.tolist() == ["done", "not run"]
    assert newsrec(line).exit_code == 0
    assert Path("started").read_text().split() == ["0", "1", "1"]
    results = pd.read_csv(OUT / "results.csv")
    assert results.auc.tolist() == [0.5, 1.5] and results.undefined.isna().all()
