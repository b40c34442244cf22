import nbformat
import pytest
from nbformat import v4

CELLS = [
    "seed = 0\nepochs = 2\nshuffle = True",
    "from helpers import course\n\nlesson = course.start(epochs=2, shuffle=True)",
    'print(epochs, shuffle)\nlesson.check(epochs == 2, "two epochs")\nlesson.record(auc=0.5)',
]


@pytest.fixture
def lesson(tmp_path, monkeypatch):
    """A tiny lesson in ./notebooks of an otherwise empty working folder."""
    cells = [v4.new_code_cell(source) for source in CELLS]
    cells[0].metadata.tags = ["parameters"]
    cells.append(v4.new_markdown_cell("[Next](08_more.ipynb)"))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    path = tmp_path / "mon cours é" / "notebooks" / "07_tiny.ipynb"
    path.parent.mkdir(parents=True)
    nbformat.write(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
    monkeypatch.chdir(path.parents[1])
    return path
