import re
from urllib.parse import unquote

import pytest
from typer.testing import CliRunner

from helpers.cli import app
from helpers.course import workspace
from helpers.data.files import InputError

LESSON, SOLUTION = "notebooks/00_start.ipynb", "notebooks/solutions/01_clean.ipynb"
LITTER = ["notebooks/.ipynb_checkpoints/00.ipynb", "notebooks/runs/00.html", "data/globo/a.csv"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Where to copy a very small course."""
    for name in [LESSON, SOLUTION, "data/sample/a.csv", "helpers/__init__.py", *LITTER]:
        (file := tmp_path / "clone" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(b"the course's")
    monkeypatch.setattr(workspace, "ROOT", tmp_path / "clone")
    monkeypatch.setattr(workspace, "PACKAGE", tmp_path / "clone" / "helpers")
    return tmp_path / "mes cours é"


def init(*words):
    result = CliRunner().invoke(app, ["init", *map(str, words)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def files(folder):
    return {file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()}


def test_students_get_all_but_the_solutions(folder):
    init(folder, "--student")
    assert files(folder) == {LESSON, "data/sample/a.csv", "README.md", "LICENSE"}
    assert "MIT" in (folder / "LICENSE").read_text("utf-8")
    assert "Wrote 1 files" in init(folder) and SOLUTION in files(folder)
    with pytest.raises(InputError, match="solutions exists"):
        init(folder, "--student")


def test_an_edited_notebook_is_replaced_only_on_request(folder):
    init(folder)
    for name in (LESSON, "notebooks/mine.ipynb"):
        (folder / name).write_bytes(b"my work")
    (folder / SOLUTION).unlink()
    assert re.findall(r"Kept .*(00_start)|Wrote (\d+)", init(folder)) == [
        ("00_start", ""),
        ("", "1"),
    ]
    assert (folder / LESSON).read_bytes() == b"my work" and (folder / SOLUTION).exists()
    init(folder, "--overwrite")
    assert (folder / LESSON).read_bytes() == b"the course's"
    assert (folder / "notebooks/mine.ipynb").read_bytes() == b"my work"


def test_a_clone_is_left_alone(folder):
    with pytest.raises(InputError, match="holds a package called helpers"):
        init(folder.parent / "clone", "--overwrite")


def test_the_real_lessons_and_manual_link_only_to_what_is_copied(tmp_path):
    contents = {tmp_path / name: content for name, content in workspace.contents().items()}
    present, links = {*contents, *(above for path in contents for above in path.parents)}, set()
    for path, content in contents.items():
        if path.suffix in (".ipynb", ".md"):
            found = re.findall(r"\]\((?!\w+:)([\w./%-]*[./][\w./%-]+)[)#]", content.decode())
            links |= {(path.parent / unquote(link)).resolve() for link in found}
    for_developers = [tmp_path / "benchmarks", tmp_path / "tests"]
    assert len(links) > 20
    assert not {link for link in links - present if link.parent not in for_developers}
