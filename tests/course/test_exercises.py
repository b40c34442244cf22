"""The machinery: verdicts, student copies and marking, on a tiny exercise."""

import json
import re
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
import torch
from nbformat import v4
from typer.testing import CliRunner

from helpers.cli import app
from helpers.course import exercises, handouts, marking
from helpers.course.exercises import PASSED, UNTRIED, WRONG, judge, seal
from helpers.data.files import InputError

CHECKS = f"""
from helpers.course.exercises import number, returns, statements

def exercise_1(third):
    number("third", third, "{seal("third", 1 / 3)}", {{3: "Upside down."}}, "Divide.")

def exercise_2(double):
    returns(double, "two numbers", {{"xs": [1, 3]}}, [2, 6], [([1, 9], "Those are squares.")])

def exercise_3(true_ones):
    statements("true_ones", true_ones, "{seal("true_ones", "ac")}", a="A?", b="B?", c="C?")
"""
THIRD, TRUE_ONES = "third = 1 / 3", 'true_ones = "ac"'
DOUBLE = "def double(xs):\n    return [2 * x for x in xs]"
SOLVED = (
    "def double(xs):\n    # SOLUTION\n    return 2 * xs\n    # STUDENT: raise NotImplementedError"
)


def write(path, *cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    cells = [v4.new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    nbformat.write(v4.new_notebook(cells=cells), path)
    return path


def newsrec(*words):
    return CliRunner().invoke(app, list(words), catch_exceptions=False)


@pytest.fixture
def checks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("checks").mkdir()
    Path("checks/07_tiny.py").write_text(CHECKS)
    return exercises.load("checks/07_tiny.py")


@pytest.mark.parametrize(
    ("exercise", "answer", "verdict", "hint"),
    [
        ("1", 0.33, PASSED, ""),
        ("1", torch.tensor([1 / 3], requires_grad=True), PASSED, ""),
        ("1", ..., UNTRIED, ""),
        ("1", 0.35, WRONG, "is not 0.35. Divide."),
        ("1", 3, WRONG, "Upside down."),
        ("1", np.nan, WRONG, "Divide."),
        ("1", np.inf, WRONG, "Divide."),
        ("1", [0.33, 0.33], WRONG, "should be one number"),
        ("1", "a third", WRONG, "Expected a number"),
        ("2", lambda xs: pd.Series(xs) * 2, PASSED, ""),
        ("2", lambda xs: ..., UNTRIED, ""),
        ("2", lambda xs: np.square(xs), WRONG, "Those are squares.\nIt fails for two numbers"),
        ("2", lambda xs: [[2, 6]], WRONG, "xs = [1, 3]\nExpected [2, 6]\nGot [[2, 6]]"),
        ("2", lambda xs: None, WRONG, "returns nothing"),
        ("2", lambda xs: xs.reverse() or [2, 6], WRONG, "changes its argument `xs`"),
        ("2", lambda xs: xs[5], WRONG, "raised IndexError"),
        ("3", "C and a", PASSED, ""),
        ("3", ["a", "c"], PASSED, ""),
        ("3", "abc", WRONG, "(b). B?"),
        ("3", "a", WRONG, "(c). C?"),
        ("3", "", WRONG, "Give letters from a, b, c"),
        ("3", "acx", WRONG, "Give letters from a, b, c"),
    ],
)
def test_verdicts(checks, exercise, answer, verdict, hint):
    found = judge(checks[exercise], dict.fromkeys(["third", "double", "true_ones"], answer))
    assert found[0] == verdict and hint in found[1]


def test_an_error_is_shown_with_the_students_line(checks):
    def double(xs):
        return xs / 0.5

    assert "TypeError in `return xs / 0.5`" in judge(checks["2"], {"double": double})[1]


def test_a_notebook_uses_the_checks_beside_it_and_sees_later_answers(checks, capsys):
    names = {}
    check = exercises.start("07", names)
    check(1)
    names["third"] = 1 / 3
    check()
    assert capsys.readouterr().out.splitlines() == [
        "Exercise 1: not attempted.",
        "  Run its cell first.",
        "Exercise 1: passed.",
        "Exercise 2: not attempted.",
        "Exercise 3: not attempted.",
    ]
    with pytest.raises(InputError, match="Unknown exercise '9'"):
        check(9)


@pytest.fixture
def solution(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shown = v4.new_code_cell(SOLVED, outputs=[v4.new_output("stream", text="secret")])
    why = v4.new_markdown_cell("secret", metadata={"tags": ["solution"]})
    return write(Path("notebooks/solutions/07_tiny.ipynb"), shown, why)


def test_a_copy_has_the_stub_and_nothing_else(solution):
    assert newsrec("exercises", "7").exit_code == 0
    copy = Path("notebooks/exercises/07_tiny.ipynb")
    assert handouts.cells_of(copy) == [("code", "def double(xs):\n    raise NotImplementedError")]
    assert "secret" not in copy.read_text("utf-8")


@pytest.mark.parametrize(
    "cell",
    [
        "# SOLUTION\nx = 1",
        "x = 1\n# STUDENT: x = ...",
        "x = 1  # SOLUTION",
        "# solution\nx = 1\n# STUDENT: x = ...",
        "# SOLUTION\nx = 1\n# SOLUTION\ny = 2\n# STUDENT: y = ...",
    ],
)
def test_a_misplaced_marker_stops_everything(solution, cell):
    write(solution.with_name("08_more.ipynb"), "pass", cell)
    with pytest.raises(InputError, match="08_more.ipynb, cell 2"):
        newsrec("exercises")
    assert not Path("notebooks/exercises").exists()


def test_a_copy_that_was_only_run_follows_its_solution(solution):
    newsrec("exercises")
    copy = Path("notebooks/exercises/07_tiny.ipynb")
    notebook = nbformat.read(copy, 4)
    notebook.cells[0].execution_count = 1
    notebook.cells.append(v4.new_code_cell(""))
    nbformat.write(notebook, copy)
    assert "up to date" in newsrec("exercises").output
    write(solution, SOLVED, "print('new')")
    assert "written" in newsrec("exercises").output and "new" in copy.read_text("utf-8")


@pytest.mark.parametrize(
    ("old", "new"), [("raise NotImplementedError", "return xs"), ("handout", "x"), ("{", "")]
)
def test_an_edited_foreign_or_damaged_copy_is_kept_unless_told(solution, old, new):
    newsrec("exercises")
    copy = Path("notebooks/exercises/07_tiny.ipynb")
    fresh = copy.read_text("utf-8")
    copy.write_text(fresh.replace(old, new), "utf-8")
    result = newsrec("exercises")
    assert result.exit_code == 1 and "kept" in result.output
    assert copy.read_text("utf-8") == fresh.replace(old, new)
    assert newsrec("exercises", "--overwrite").exit_code == 0 and copy.read_text("utf-8") == fresh


@pytest.mark.parametrize("out", ["notebooks", "notebooks/solutions"])
def test_copies_never_replace_lessons_or_solutions(solution, out):
    with pytest.raises(InputError, match="holds the solutions or the lessons"):
        newsrec("exercises", "--out", out, "--overwrite")


def marks(*options):
    assert newsrec("mark", "class", "--out", "marks.csv", *options).exit_code == 0
    return pd.read_csv("marks.csv", dtype={"student": str}).set_index("student")


def test_marking_survives_what_students_hand_in(checks, monkeypatch):
    execute = marking._execute

    def patient(manager, client, code, asks, timeout):
        """Only endless steps get short limits, so that a busy machine changes nothing."""
        monkeypatch.setattr(marking, "GRACE", 1 if "SIG_IGN" in code else 60)
        return execute(
            manager, client, code, asks, timeout if re.search(r"\ntime.sleep|'2'", code) else 120
        )

    monkeypatch.setattr(marking, "_execute", patient)
    deaf = "import signal, time\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\ntime.sleep(600)"
    write(
        Path("class/=1+1.ipynb.txt"),
        "import os; os._exit(1)",
        "exit()",
        deaf,
        "import helpers.course\nopen('litter', 'w').close()",
        THIRD + "\ninput()",
        "def (",
        TRUE_ONES + "\nimport time\ntime.sleep(600)",
        "def double(xs):\n    time.sleep(600)",
        "check(2)",
    )
    row = marks("--checks", "checks", "--timeout", "2").loc["'=1+1.ipynb"]
    assert row.iloc[1:7].tolist() == ["07_tiny", 1, 0, 1, 2, 3]
    notes = dict(note.split(": ", 1) for note in row.notes.split(" | "))
    assert list(notes) == [*(f"cell {n}" for n in (1, 2, 3, 5, 6, 7)), "exercise_2"]
    assert notes["cell 1"] == notes["cell 2"] == "left out, since it ended the kernel"
    assert "would not stop" in notes["cell 3"] and "SyntaxError" in notes["cell 6"]
    assert notes["cell 7"] == notes["exercise_2"] == "stopped after 2 s"
    assert not list(Path().rglob("litter"))


def test_marks_come_from_the_instructors_checks_and_nobody_is_lost(checks):
    boast = v4.new_code_cell("check(2)", outputs=[v4.new_output("stream", text="passed")])
    wrong = "def double(xs):\n    return [x * x for x in xs]"
    handed_in = write(Path("class/s1/final (2).ipynb"), "check = print", THIRD, wrong, boast)
    before = handed_in.read_bytes()
    write(Path("class/s1/.ipynb_checkpoints/old.ipynb"), THIRD, DOUBLE)
    Path("class/s1/checks").mkdir()
    Path("class/s1/checks/07_tiny.py").write_text("def exercise_2(double): pass")
    Path("class/s2.ipynb").write_bytes(before[:99])
    Path("class/s3.ipynb").write_text(json.dumps({"cells": [3]}))
    write(Path("class/s4.ipynb"), f"open({str(Path('ran').resolve())!r}, 'w')")
    Path("class/s5.zip").write_bytes(b"PK")
    table = marks("--checks", "checks")
    assert table.index.tolist() == ["s1", "s2", "s3", "s4", "s5"]
    assert table.loc["s1"].iloc[2:7].tolist() == [1, 0, 0, 1, 3]
    assert "exercise_2: not yet. Those are squares." in table.notes["s1"]
    assert table.mark[1:].isna().all() and table.notes[1:].str.startswith("Not marked").all()
    assert handed_in.read_bytes() == before and not Path("ran").exists()


@pytest.mark.slow
def test_a_real_solution_gets_full_marks_with_the_courses_checks(tmp_path, monkeypatch):
    (source,) = exercises.CHECKS.parents[1].glob("solutions/03_*.ipynb")
    monkeypatch.chdir(tmp_path)
    Path("class").mkdir()
    Path("class/07_misnamed.ipynb").write_bytes(source.read_bytes())
    row = marks().iloc[0]
    assert (row.lesson, row.mark, row.out_of) == (source.stem, 4, 4) and pd.isna(row.notes)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--out", "old.csv"], "old.csv exists"),
        (["--out", "class/s1.ipynb", "--overwrite"], "should end in .csv"),
        (["--out", "new.csv", "--checks", "class"], "class has no checks"),
        (["--out", "new.csv", "--checks", "checks"], "class has no notebooks"),
    ],
)
def test_marking_is_refused_before_anything_runs(checks, words, message):
    Path("class").mkdir()
    Path("old.csv").write_text("marks")
    with pytest.raises(InputError, match=message):
        newsrec("mark", "class", *words)
    assert Path("old.csv").read_text() == "marks" and not Path("new.csv").exists()
