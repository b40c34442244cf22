"""Write the lessons as slide decks that need no internet."""

import re
import shutil
import tempfile
from collections.abc import Sequence
from html import escape
from pathlib import Path
from urllib.parse import quote

import nbformat

from helpers.course.running import execute, find_lessons
from helpers.course.slides_blocks import read_blocks, soup
from helpers.course.slides_plan import Slide, plan
from helpers.data.files import InputError, atomic

ASSETS = Path(__file__).parent / "slides_assets"
HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="generator" content="newsrec slides">
<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">
<title>{title}</title>
<link rel="stylesheet" href="slides_assets/reveal/reveal.css">
<link rel="stylesheet" href="slides_assets/katex/katex.min.css">
<link rel="stylesheet" href="slides_assets/deck.css">
"""
SCRIPTS = ["reveal/reveal.js", "reveal/notes.js", "katex/katex.min.js", "deck.js"]
KEYS = """<p><kbd>Space</kbd> goes on, and reveals the answer to a quiz question. <kbd>S</kbd> opens
the speaker's view, with the notes and a clock. <kbd>F</kbd> fills the screen, <kbd>O</kbd> shows
all slides, and <kbd>B</kbd> blanks the screen. To take the decks along, copy this whole folder.</p>
"""


def build(names: Sequence[str], out: Path, overwrite: bool = False, rerun: bool = False) -> None:
    """A deck for each lesson in `out`, and an index of all the decks there."""
    decks = {out / f"{lesson.stem}.html": lesson for lesson in find_lessons(names)}
    index = out / "index.html"
    for path in [*decks, *([] if _is_ours(index) else [index])]:
        if path.exists() and not overwrite:
            raise InputError(f"{path} exists. Choose another --out, or add --overwrite.")
    made = {path: slides_of(lesson, rerun) for path, lesson in decks.items()}
    shutil.copytree(ASSETS, out / ASSETS.name, copy_function=shutil.copyfile, dirs_exist_ok=True)
    for path, slides in made.items():
        _write(path, _deck(slides))
        print(f"{path.stem}: {len(slides)} slides")
    _write(index, _index([p for p in sorted(out.glob("*.html")) if p != index and _is_ours(p)]))
    print(f"Open {index}")


def slides_of(lesson: Path, rerun: bool = False) -> list[Slide]:
    try:
        notebook = nbformat.read(lesson, 4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise InputError(f"{lesson} is not a notebook: {error}") from None
    if rerun:
        notebook = _with_sharp_figures(notebook, lesson)
    for number, cell in enumerate(notebook.cells, 1):
        if cell.cell_type == "code" and cell.source.strip():
            failed = any(output.output_type == "error" for output in cell.outputs)
            if failed or cell.execution_count is None:
                raise InputError(
                    f"{lesson}, cell {number}, {'ended in an error' if failed else 'was not run'}. "
                    "Run the lesson and save it, or add --rerun."
                )
    blocks = read_blocks(notebook, lesson.parent)
    if not blocks or blocks[0].kind != "h1" or all(block.kind != "h2" for block in blocks):
        raise InputError(f"{lesson} must begin with a '# Title', and have '## Sections'.")
    return plan(blocks)


def _with_sharp_figures(notebook: nbformat.NotebookNode, lesson: Path) -> nbformat.NotebookNode:
    """Stored figures are sized for a page. This runs a copy that draws them twice as finely."""
    print(f"Running {lesson.stem}", flush=True)
    setting = "%config InlineBackend.figure_format = 'retina'"
    notebook.cells.insert(0, nbformat.v4.new_code_cell(setting))
    with tempfile.TemporaryDirectory() as folder:
        copy, done = Path(folder) / lesson.name, Path(folder) / "done" / lesson.name
        nbformat.write(notebook, copy)
        if error := execute(copy, done, {}):
            raise InputError(f"{lesson} stopped with {error}")
        return nbformat.read(done, 4)


def _deck(slides: list[Slide]) -> str:
    title = escape(soup(slides[0].title).text)
    sections = "\n".join(map(_section, slides))
    scripts = "".join(f'<script src="slides_assets/{name}"></script>' for name in SCRIPTS)
    footer = f'<footer><a href="index.html">{title}</a></footer>'
    body = f'<div class="reveal"><div class="slides">\n{sections}\n{footer}</div></div>'
    return f"{HEAD.format(title=title)}<body>{body}\n{scripts}</body></html>\n"


def _section(slide: Slide) -> str:
    body = "\n".join(block.html for block in slide.blocks)
    notes = "".join(f"<p>{note}</p>" for note in slide.notes)
    if slide.kinds == ["quiz"]:
        question, _, answer = body.replace("<summary>", "").partition("</summary>")
        body = f'<p>{question}</p><div class="fragment">{answer}</div>'
        notes = answer + notes
    lead, caption = (f"<p>{text}</p>" if text else "" for text in (slide.lead, slide.caption))
    return (
        f'<section class="is-{slide.kinds[0]}"><h2>{slide.title}</h2>{lead}\n'
        f'<div class="body">{body}</div>{caption}\n<aside class="notes">{notes}</aside></section>'
    )


def _index(decks: list[Path]) -> str:
    items = ""
    for deck in decks:
        page = deck.read_text(encoding="utf-8")
        title, count = re.findall("<title>(.*?)</title>", page, re.S)[0], page.count("<section ")
        items += f'<li><a href="{quote(deck.name)}">{title}</a> <span>{count} slides</span></li>\n'
    body = f'<body class="index"><h1>Slides</h1>\n<ul>\n{items}</ul>\n{KEYS}</body></html>\n'
    return HEAD.format(title="Slides") + body


def _is_ours(page: Path) -> bool:
    return page.is_file() and b'content="newsrec slides"' in page.read_bytes()[:200]


def _write(path: Path, page: str) -> None:
    with atomic(path) as scratch:
        scratch.write_text(page, encoding="utf-8")
