"""Make the students' exercise notebooks from the solutions."""

import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path

import nbformat
from nbformat import NotebookNode, v4

from helpers.data.files import InputError, atomic
from helpers.data.sources import ROOT
from helpers.settings import choose

# From "# SOLUTION" to the "# STUDENT: code" lines, whose code takes the place of it all.
BLOCK = re.compile(
    r"(?m)^ *# SOLUTION\n(?:(?! *# S(?:OLUTION|TUDENT)).*\n)*((?: *# STUDENT: .*\n)+)"
)
MARKER = re.compile(r"(?i)#\s*(solution|student)\b")
DAMAGED = (ValueError, LookupError, TypeError, RecursionError)


def cells_of(path: Path) -> list[tuple[str, str]]:
    """(kind, text) for each cell. Forgives all else in the file, or raises one of `DAMAGED`."""
    cells = json.loads(path.read_bytes())["cells"]
    return [(cell["cell_type"], "".join(cell["source"])) for cell in cells]


def student_copy(solution: Path) -> NotebookNode:
    """The notebook without its solution blocks, its cells tagged `solution`, and its outputs."""
    try:
        source = nbformat.read(solution, 4)
    except (*DAMAGED, nbformat.ValidationError) as error:
        raise InputError(f"Cannot read {solution}: {error}") from error
    cells: list[NotebookNode] = []
    for place, cell in enumerate(source.cells, 1):
        if "solution" in cell.metadata.get("tags", []):
            continue
        text = cell.source
        if cell.cell_type == "code":
            text = BLOCK.sub(lambda block: block[1].replace("# STUDENT: ", ""), text + "\n")[:-1]
            if MARKER.search(text):
                raise InputError(
                    f"{solution}, cell {place}: a block starts with the line '# SOLUTION' "
                    "and ends with one or more lines '# STUDENT: code'."
                )
        new = v4.new_code_cell if cell.cell_type == "code" else v4.new_markdown_cell
        cells.append(new(text, id=f"cell-{len(cells):02d}"))
        if "attachments" in cell:
            cells[-1].attachments = cell.attachments
    kept = {key: source.metadata[key] for key in ("kernelspec",) if key in source.metadata}
    stamp = _stamp([(cell.cell_type, cell.source) for cell in cells])
    about = {"language_info": {"name": "python"}, "newsrec": {"handout": stamp}}
    return v4.new_notebook(cells=cells, metadata=kept | about)


def edited(path: Path) -> bool:
    """Has any cell changed since the file was generated? Running the cells is no change."""
    try:
        stamp = json.loads(path.read_bytes())["metadata"]["newsrec"]["handout"]
        return stamp != _stamp(cells_of(path))
    except DAMAGED:
        return True


def generate(lessons: Sequence[str], out: Path, overwrite: bool) -> bool:
    """Write student copies into `out`. False when an edited one was left as it is."""
    pattern = "notebooks/solutions/[0-9][0-9]_*.ipynb"
    found = sorted(Path().glob(pattern)) or sorted(ROOT.glob(pattern))
    by_number = {path.name[:2]: path for path in found}
    chosen = [choose("lesson", name.split("_")[0].zfill(2), by_number) for name in lessons] or found
    copies = {out / path.name: student_copy(path) for path in chosen}
    if any(out.resolve() in path.resolve().parents[:2] for path in found):
        raise InputError(f"--out {out} holds the solutions or the lessons. Choose another folder.")
    complete = True
    for path, notebook in copies.items():
        stamp = notebook.metadata["newsrec"]["handout"]
        if path.exists() and not overwrite and edited(path):
            print(f"{path}: kept, since it was edited. --overwrite replaces it.")
            complete = False
        elif path.exists() and not overwrite and _stamp(cells_of(path)) == stamp:
            print(f"{path}: up to date")
        else:
            with atomic(path) as scratch:
                nbformat.write(notebook, scratch)
            print(f"{path}: written")
    return complete


def _stamp(cells: Sequence[tuple[str, str]]) -> str:
    # Jupyter adds an empty cell when the last one is run.
    return hashlib.sha256(json.dumps([c for c in cells if c[1]]).encode()).hexdigest()[:16]
