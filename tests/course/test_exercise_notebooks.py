"""The twelve exercise notebooks and their checks, all run in this process."""

import ast
import inspect
import re
import tomllib
from pathlib import Path
from types import SimpleNamespace

import matplotlib.pyplot as plt
import nbformat
import pytest

from helpers.course import exercises, handouts, marking
from helpers.course.exercises import PASSED, UNTRIED, WRONG, judge

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
SOLUTIONS = sorted((NOTEBOOKS / "solutions").glob("*.ipynb"))
LIKELY = tomllib.loads(Path(__file__).with_name("likely_answers.toml").read_text("utf-8"))


def code_of(path):
    """The code cells, without the one that installs the course on Colab."""
    return [text for kind, text in handouts.cells_of(path) if kind == "code" and "%pip" not in text]


def run(cells, names):
    with pytest.MonkeyPatch.context() as patch, plt.rc_context():
        patch.setattr(plt, "show", lambda: plt.close("all"))
        for cell in cells:
            exec(cell, names)
    return names


@pytest.fixture(scope="module", params=SOLUTIONS, ids=lambda path: path.stem[:2])
def lesson(request):
    path = request.param
    check_file = exercises.CHECKS / f"{path.stem}.py"
    checks, cells = exercises.load(check_file), code_of(path)
    return SimpleNamespace(
        solution=path,
        copy=NOTEBOOKS / "exercises" / path.name,
        check_file=check_file,
        checks=checks,
        answers=dict(zip(checks, [cell for cell in cells if "# SOLUTION" in cell], strict=True)),
        names=run(cells, {}),  # its assertions compare with the helpers, and back the statements
        likely=LIKELY[path.stem[:2]],
    )


def verdict_on(lesson, answer):
    cell = lesson.answers[str(answer["exercise"])]
    for old, new in zip(answer["old"], answer["new"], strict=True):
        assert old in cell
        cell = cell.replace(old, new, 1)
    return judge(lesson.checks[str(answer["exercise"])], run([cell], dict(lesson.names)))


def test_lessons_1_to_12_have_exercises_under_their_own_names():
    names = [path.stem for path in sorted(NOTEBOOKS.glob("*.ipynb")) if "01" < path.stem < "13"]
    assert len(names) == 12 and [path.stem for path in SOLUTIONS] == names
    assert [path.stem for path in sorted(NOTEBOOKS.glob("exercises/*.ipynb"))] == names
    assert [path.stem for path in exercises.check_files(exercises.CHECKS).values()] == names


def test_the_solutions_pass(lesson):
    assert [judge(check, lesson.names) for check in lesson.checks.values()] == [(PASSED, "")] * 4


def test_the_student_copy_is_up_to_date(lesson):
    fresh, stored = handouts.student_copy(lesson.solution), nbformat.read(lesson.copy, 4)
    assert stored == fresh, (
        "Run `newsrec exercises`. With --overwrite it discards edits and outputs."
    )
    nbformat.validate(stored)


def test_an_untouched_copy_runs_to_its_end_and_passes_nothing(lesson, capsys):
    capsys.readouterr()
    names = run(code_of(lesson.copy), {})
    verdicts = [judge(check, names) for check in lesson.checks.values()]
    assert [verdict for verdict, _ in verdicts] == [UNTRIED, UNTRIED, WRONG, UNTRIED]
    assert lesson.likely["planted"] in verdicts[2][1]
    printed = capsys.readouterr()
    assert printed.out.count("Exercise 2: not attempted.") == 2 and not printed.err


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # some of them divide by zero
def test_likely_mistakes_fail_with_their_own_hint(lesson):
    assert {answer["exercise"] for answer in lesson.likely["wrong"]} == {1, 2, 3, 4}
    for answer in lesson.likely["wrong"]:
        verdict, hint = verdict_on(lesson, answer)
        assert verdict == WRONG and answer["hint"] in hint, answer


def test_right_answers_pass_in_other_forms(lesson):
    numbers = inspect.signature(lesson.checks["1"]).parameters
    rounded = {name: round(float(lesson.names[name]), 2) for name in numbers}
    assert judge(lesson.checks["1"], rounded) == (PASSED, "")
    for answer in lesson.likely.get("right", []):
        assert verdict_on(lesson, answer) == (PASSED, ""), answer


def test_students_are_given_no_line_of_a_solution(lesson):
    copy = "\n".join(text for _, text in handouts.cells_of(lesson.copy))
    given = copy + lesson.check_file.read_text("utf-8")
    assert not re.search(r"# SOLUTION|# STUDENT|\*\*Solution", given)
    for cell in lesson.answers.values():
        block = cell.split("# SOLUTION\n")[1].split("# STUDENT")[0]
        lines = [line.split("  # ")[0].strip() for line in block.splitlines()]
        assert any(lines) and not [line for line in lines if line and line in given]
    for cell in nbformat.read(lesson.solution, 4).cells:
        assert "solution" not in cell.metadata.get("tags", []) or cell.source not in copy


def test_no_literal_in_a_check_is_its_answer(lesson):
    calls = [
        node
        for node in ast.walk(ast.parse(lesson.check_file.read_text("utf-8")))
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("number", "statements")
    ]
    assert len(calls) >= 4
    for call in calls:
        answer = lesson.names[call.args[0].value]
        given = {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}
        assert answer not in given.values()
        assert all(abs(wrong - answer) > 0.02 for wrong in given.get("mistakes", []))
        if isinstance(answer, str):  # a hint for each statement, so that none stands out
            assert list(given) == ["sealed", *"abcde"]


def test_links_resolve_and_the_student_copy_needs_no_solutions(lesson):
    for path in (lesson.solution, lesson.copy):
        links = re.findall(r"\]\((\.\./[^)]+)\)", path.read_text("utf-8"))
        assert links and all((path.parent / link).exists() for link in links)
    assert "solutions" not in lesson.copy.read_text("utf-8")


def test_marking_knows_each_exercise_by_its_answers_and_takes_no_lesson_for_one():
    known = {path: exercises.load(path) for path in exercises.CHECKS.glob("*.py")}
    for path in NOTEBOOKS.glob("exercises/*.ipynb"):
        code = "\n".join(cell for cell in code_of(path) if "exercises.start" not in cell)
        assert marking.recognise(code, known).stem == path.stem
    for path in NOTEBOOKS.glob("*.ipynb"):
        assert marking.recognise("\n".join(code_of(path)), known) is None
