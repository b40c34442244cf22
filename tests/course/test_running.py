import os
from pathlib import Path

import nbformat
import pytest

from helpers.course import running
from helpers.data.files import InputError


def add_lesson(beside, name, *sources):
    notebook = nbformat.read(beside, 4)
    notebook.cells = [nbformat.v4.new_code_cell(source) for source in sources]
    nbformat.write(notebook, beside.with_name(name))
    return beside.with_name(name)


def test_lessons_by_number_name_or_path(lesson):
    found = running.find_lessons(["7", "07", "07_tiny", str(lesson)])
    assert [path.resolve() for path in found] == [lesson.resolve()] * 4
    with pytest.raises(InputError, match="Unknown lesson '08'.*07_tiny"):
        running.find_lessons(["08"])


def test_each_lesson_gets_the_parameters_that_it_takes(lesson):
    other = add_lesson(lesson, "08_more.ipynb", "pass")
    assert running.share_out([lesson, other], {"epochs": "3"}) == {lesson: {"epochs": 3}, other: {}}


@pytest.mark.parametrize(
    ("given", "out", "message"),
    [
        ({"epoch": "3"}, "new", "Did you mean 'epochs'"),
        ({"shuffle": "no"}, "new", "shuffle must be true or false"),
        ({}, "notebooks", "would replace the lesson itself"),
        ({}, "earlier", "exists. .*--overwrite"),
    ],
)
def test_refused_before_anything_runs(lesson, given, out, message):
    Path("earlier").mkdir()
    Path("earlier", lesson.name).write_text("a result")
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    with pytest.raises(InputError, match=message):
        running.run([], given, Path(out), overwrite=out == "notebooks")
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


def test_a_run_goes_on_after_a_failure_and_says_so(lesson, capsys):
    add_lesson(lesson, "01_broken.ipynb", "1 / 0")
    source, environment = lesson.read_bytes(), dict(os.environ)
    assert not running.run([], {"epochs": "3"}, None, overwrite=False)
    printed = capsys.readouterr().out
    assert "01_broken: ZeroDivisionError" in printed and "07_tiny: done" in printed
    (out,) = Path("runs").iterdir()
    *printed, recorded = nbformat.read(out / lesson.name, 4).cells[3].outputs
    assert "".join(part.text for part in printed).startswith("3 True\nNot checked")
    assert recorded.metadata.newsrec == {"auc": 0.5}
    assert 'href="08_more.html"' in (out / "07_tiny.html").read_text("utf-8")
    index = (out / "index.html").read_text("utf-8")
    assert "01_broken</a>: stopped with an error" in index and "07_tiny</a>: finished" in index
    assert (lesson.read_bytes(), dict(os.environ)) == (source, environment)


def test_a_kernel_that_dies_is_a_failed_lesson(lesson):
    dying = add_lesson(lesson, "01_dying.ipynb", "import os; os._exit(1)")
    assert "kernel died" in running.execute(dying, Path("out.ipynb"), {})
    assert nbformat.read("out.ipynb", 4).metadata.papermill.exception


def test_store_keeps_outputs_and_nothing_of_papermill(lesson):
    broken = add_lesson(lesson, "08_broken.ipynb", "1 / 0")
    source = broken.read_bytes()
    with pytest.raises(InputError, match="08_broken.ipynb is unchanged"):
        running.store([])
    assert broken.read_bytes() == source
    cells = nbformat.read(lesson, 4).cells
    assert [cell.get("execution_count") for cell in cells] == [1, 2, 3, None]
    assert cells[2].outputs[0].text.startswith("2 True")
    assert "papermill" not in lesson.read_text("utf-8")
