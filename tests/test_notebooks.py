"""What nbval lets through: a notebook never run, a broken link, a path from someone's machine."""

import ast
import re
from pathlib import Path
from urllib.parse import unquote

import nbformat
import pytest

from helpers.course.lesson import SHARED
from helpers.course.parameters import assigned

FOLDER = Path(__file__).parents[1] / "notebooks"
MACHINE_PATH = r"(?<![\w.])/(home|Users|root|tmp|work|var|private|opt)/|\b[A-Z]:\\\w|site-packages"


@pytest.fixture(params=sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem)
def path(request):
    return request.param


@pytest.fixture
def notebook(path):
    return nbformat.read(path, nbformat.NO_CONVERT)


@pytest.fixture
def code(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def test_there_are_lessons():
    assert list(FOLDER.glob("[0-9][0-9]_*.ipynb"))


def test_it_opens_anywhere(path, notebook):
    nbformat.validate(notebook)
    assert notebook.metadata.kernelspec.name == "python3"
    assert "widgets" not in notebook.metadata and "papermill" not in notebook.metadata
    assert path.stat().st_size < 550_000


def test_one_cell_of_parameters_that_the_next_cell_checks(code):
    (at,) = [i for i, cell in enumerate(code) if "parameters" in cell.metadata.get("tags", [])]
    declared = assigned(code[at].source)
    assert len(declared) == len(ast.parse(code[at].source).body) > 0, "only name = literal"
    assert not re.search(r"#.*=", code[at].source), "papermill overlooks a line with = in a comment"
    (start,) = [
        node
        for node in ast.walk(ast.parse(code[at + 1].source))
        if isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] == "start"
    ]
    defaults = SHARED | {keyword.arg: ast.literal_eval(keyword.value) for keyword in start.keywords}
    assert declared == {name: defaults.get(name) for name in declared}, "start() repeats them"


def test_it_was_run_from_top_to_bottom_without_complaint(code):
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    for output in (output for cell in code for output in cell.outputs):
        assert output.output_type != "error" and output.get("name") != "stderr", output


def test_no_machine_paths(notebook, code):
    texts = [cell.source for cell in notebook.cells]
    for output in (output for cell in code for output in cell.outputs):
        texts.append(output.get("text", ""))
        texts += [text for kind, text in output.get("data", {}).items() if kind.startswith("text/")]
    assert not [text[:200] for text in texts if re.search(MACHINE_PATH, text)]


def test_relative_links_resolve(path, notebook):
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    prose = re.sub(r"(?s)```.*?```|`.*?`|\$\$.*?\$\$", "", prose)
    links = re.findall(r"""(?:\]\(|(?:href|src)=")(?!\w+:)([^\s)"#]+)""", prose)
    assert not [link for link in links if not (path.parent / unquote(link)).exists()]
