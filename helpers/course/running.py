"""Run lessons with papermill, and keep an HTML copy of each."""

import hashlib
import os
import re
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

import nbformat
import papermill
import zmq
from nbclient.exceptions import DeadKernelError
from nbconvert import HTMLExporter
from nbconvert.preprocessors import ClearOutputPreprocessor
from traitlets.config import Config

from helpers.course import parameters
from helpers.data.files import InputError, atomic
from helpers.data.sources import ROOT
from helpers.settings import unknown

# Without encryption every kernel starts with a warning, and a lab's machine may be shared.
KERNEL = Config(KernelManager={"transport_encryption": "auto" if zmq.has("curve") else "disabled"})


def find_lessons(names: Sequence[str] = ()) -> list[Path]:
    """Lessons by number, name or path; all of them by default. ./notebooks comes first."""
    pattern = "[0-9][0-9]_*.ipynb"
    found = sorted(Path("notebooks").glob(pattern)) or sorted((ROOT / "notebooks").glob(pattern))
    known = {path.stem: path for path in found} | {path.name[:2]: path for path in found}
    chosen = []
    for name in names:
        path = known.get(name.zfill(2), Path(name))
        if not path.is_file():
            raise unknown("lesson", name, [path.stem for path in found])
        chosen.append(path)
    return chosen or found


def defaults_of(lesson: Path) -> dict[str, Any]:
    try:
        cells = nbformat.read(lesson, 4).cells
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise InputError(f"{lesson} is not a notebook, or is damaged: {error}") from error
    tagged = [cell.source for cell in cells if "parameters" in cell.metadata.get("tags", [])]
    return parameters.assigned("\n".join(tagged))


def share_out(lessons: Sequence[Path], given: Mapping[str, Any]) -> dict[Path, dict[str, Any]]:
    """Each lesson's share of the parameters. One that no lesson takes is an error."""
    defaults = {lesson: defaults_of(lesson) for lesson in lessons}
    names = sorted({name for found in defaults.values() for name in found})
    for name in given:
        if name not in names:
            raise unknown("parameter", name, names)
    return {
        lesson: parameters.check(found, {name: given[name] for name in given if name in found})
        for lesson, found in defaults.items()
    }


def fingerprint(path: Path, pattern: str = "*", skip: Path | None = None) -> str:
    """Changes when a file's bytes do, or the name or bytes of any visible file in a folder."""
    path, whole = path.resolve(), hashlib.sha256()
    # rglob enters no linked folder, but it does start in one, and a split is often a link.
    found = [path, *path.glob(pattern), *(f for top in path.glob("*/") for f in top.rglob(pattern))]
    files = [file for file in found if file.is_file()]
    for name, file in sorted((file.relative_to(path).parts, file) for file in files):
        hidden = any(part.startswith(".") for part in name)
        if not hidden and not (skip and file.is_relative_to(skip.resolve())):
            with file.open("rb") as stream:
                whole.update(os.fsencode("/".join(name)))
                whole.update(hashlib.file_digest(stream, "sha256").digest())
    return whole.hexdigest()


def execute(lesson: Path, out: Path, values: Mapping[str, Any]) -> str:
    """Run one lesson into `out`. Returns "", or the error that stopped it."""
    bar = sys.stderr.isatty()
    # A cell's `!newsrec` must find this installation even where no environment is active.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    with _environment(NEWSREC_QUIET="1", PATH=path), atomic(out) as scratch:
        try:
            papermill.execute_notebook(
                lesson,
                scratch,
                dict(values),
                progress_bar=bar,
                request_save_on_cell_execute=False,
                kernel_name="python3",
                config=KERNEL,
                extra_arguments=["--log-level=CRITICAL"],  # or a normal shutdown logs an error
            )
        except papermill.PapermillExecutionError as error:
            return f"{error.ename}: {error.evalue}"
        except DeadKernelError:  # papermill has saved nothing
            notebook = ClearOutputPreprocessor().preprocess(nbformat.read(lesson, 4), {})[0]
            notebook.metadata["papermill"] = {"exception": True}
            nbformat.write(notebook, scratch)
            return "the kernel died, most often for lack of memory"
    return ""


def run(names: Sequence[str], given: Mapping[str, Any], out: Path | None, overwrite: bool) -> bool:
    """Run lessons into `out`, by default a new folder in runs/. True when all of them finished."""
    plan = share_out(find_lessons(names), given)
    out = out or Path("runs") / time.strftime("%Y-%m-%d_%H%M%S")
    for lesson in plan:
        if (out / lesson.name).resolve() == lesson.resolve():
            raise InputError(f"--out {out} would replace the lesson itself. Choose another folder.")
        if (out / lesson.name).exists() and not overwrite:
            raise InputError(
                f"{out / lesson.name} exists. Choose another --out, or add --overwrite."
            )
    errors = []
    for lesson, values in plan.items():
        started = time.perf_counter()
        errors.append(execute(lesson, out / lesson.name, values))
        print(
            f"{lesson.stem}: {errors[-1] or 'done'} ({time.perf_counter() - started:.0f} s)",
            flush=True,
        )
        _write_html(out / lesson.name)
    print(f"Open {out / 'index.html'}")
    return not any(errors)


def store(names: Sequence[str]) -> None:
    """Refresh the outputs kept in the lessons: default parameters, on the CPU."""
    for lesson in find_lessons(names):
        started = time.perf_counter()
        with tempfile.TemporaryDirectory() as folder, _environment(CUDA_VISIBLE_DEVICES="-1"):
            if error := execute(lesson, Path(folder) / lesson.name, {}):
                raise InputError(f"{lesson} is unchanged, since it stopped with {error}")
            executed = nbformat.read(Path(folder) / lesson.name, 4)
        notebook = nbformat.read(lesson, 4)
        for cell, done in zip(notebook.cells, executed.cells, strict=True):
            if cell.cell_type == "code":
                cell.outputs, cell.execution_count = done.outputs, done.execution_count
        notebook.metadata.pop("widgets", None)
        with atomic(lesson) as scratch:
            nbformat.write(notebook, scratch)
        print(f"{lesson.stem}: stored ({time.perf_counter() - started:.0f} s)", flush=True)


def _write_html(executed: Path) -> None:
    """The notebook as a page, and an index of all the pages in its folder."""
    notebook = nbformat.read(executed, 4)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = re.sub(
                r"(\]\([\w-]+)\.ipynb", r"\1.html", cell.source
            )  # to other lessons
    page, _ = HTMLExporter().from_notebook_node(notebook, {"metadata": {"name": executed.stem}})
    with atomic(executed.with_suffix(".html")) as scratch:
        scratch.write_text(page, encoding="utf-8")
    items = ""
    for path in sorted(executed.parent.glob("[!.]*.ipynb")):
        details = nbformat.read(path, 4).metadata.get("papermill", {})
        outcome = "stopped with an error" if details.get("exception") else "finished"
        seconds, given = details.get("duration") or 0, details.get("parameters") or ""
        note = f"{outcome} after {seconds:.0f} s {given}"
        items += (
            f'<li><a href="{quote(path.stem)}.html">{escape(path.stem)}</a>: {escape(note)}</li>\n'
        )
    head = '<!doctype html><meta charset="utf-8"><title>Lessons</title>'
    head += '<body style="font:16px/1.7 sans-serif">'
    with atomic(executed.parent / "index.html") as scratch:
        scratch.write_text(f"{head}<h1>Lessons</h1>\n<ul>\n{items}</ul>\n", encoding="utf-8")


@contextmanager
def _environment(**variables: str) -> Iterator[None]:
    before = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
