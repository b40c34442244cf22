"""A lesson as a row of blocks: paragraphs, equations, figures, tables and code, each as HTML."""

import base64
import math
import mimetypes
import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from itertools import groupby
from pathlib import Path
from urllib.parse import quote, unquote

import mistune
from bs4 import BeautifulSoup, Tag
from nbconvert.filters import strip_ansi
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

ROOM = 19  # lines of code that fit on a slide; every height here is in such lines
SHORT = 14  # a longer cell stays in the notebook
MATHS = re.compile(r"(?s)(```.*?```|`[^`]*`|\\\$)|\$\$(.+?)\$\$|\$([^$]+)\$")
KINDS = {"ul": "list", "ol": "list", "table": "table", "pre": "code", "details": "quiz"}
markdown = mistune.create_markdown(escape=False, plugins=["table"])


@dataclass
class Block:
    kind: str
    html: str
    height: float = 0
    name: str = ""  # what a listing lists


def read_blocks(notebook: NotebookNode, folder: Path) -> list[Block]:
    blocks: list[Block] = []
    after_equation = False
    for kind, group in groupby(notebook.cells, lambda cell: cell.cell_type):
        cells = list(group)
        if kind == "markdown":
            text = [block for cell in cells for block in _from_markdown(cell, folder)]
            marks = [block.kind for block in text if block.kind in ("h2", "h3", "equation")]
            after_equation = marks[-1:] == ["equation"]
            blocks += text
        elif kind == "code" and any(block.kind == "h2" for block in blocks):  # past the set-up
            results = [[block for o in cell.outputs for block in _from_output(o)] for cell in cells]
            drawn = any(b.kind in ("figure", "table", "html") for found in results for b in found)
            for cell, found in zip(cells, results):
                blocks += [*_worked(cell.source, after_equation or not drawn), *found]
    return blocks


def soup(html: str) -> BeautifulSoup:
    return BeautifulSoup(html, "html.parser")


def _worked(source: str, example: bool) -> list[Block]:
    """A cell's code, if it is a worked example or a command, and not the making of a figure."""
    source = re.sub(r"(?m)^course\.listing\(.*\)$", "", source).strip()
    plumbing = re.search(r"\b(plt|sns|lesson)\.|course\.(diagram|intervals|compare|expl)", source)
    wanted = example or re.search(r"(?m)^(\s*assert |!|%%writefile)", source)
    if plumbing or not wanted or not 0 < len(source.splitlines()) <= SHORT:
        return []
    return [_code("code", source)]


def _from_markdown(cell: NotebookNode, folder: Path) -> Iterator[Block]:
    page = soup(str(markdown(MATHS.sub(_tex, cell.source))))
    for link in page.select("a"):  # the other lessons and the manual do not travel with a deck
        link.unwrap()
    for image in page.select("img"):
        path = folder / unquote(str(image["src"]))
        stored = cell.get("attachments", {}).get(path.name.removeprefix("attachment:"))
        if stored:
            image["src"] = "data:{};base64,{}".format(*next(iter(stored.items())))
        elif "://" in image["src"]:
            image.replace_with(str(image.get("alt", "")))
        else:
            data = base64.b64encode(path.read_bytes()).decode()
            image["src"] = f"data:{mimetypes.guess_type(path)[0]};base64,{data}"
    for tag in page.find_all(True, recursive=False):
        kind = KINDS.get(tag.name, "prose")
        if re.fullmatch(r"h\d", tag.name):
            yield Block(min(tag.name, "h3"), tag.decode_contents())
        elif tag.get("class") == ["equation"]:
            yield Block("equation", str(tag), 3 + len(tag.contents))
        elif tag.name == "img" or tag.img:
            yield Block("figure", str(tag.img or tag), 13)
        elif kind == "table":
            yield from _table(tag)
        elif kind == "code":
            yield _printed(tag.text)
        elif kind == "list":
            yield from bullets([item.decode_contents() for item in tag("li", recursive=False)], tag)
        else:
            yield Block(kind, tag.decode_contents(), ROOM)


def _tex(found: re.Match[str]) -> str:
    """Hide mathematics from the Markdown parser. deck.js typesets it."""
    code, shown, inline = found.groups()
    if code:
        return code
    # A row of equations may break where it has a wide gap, unless a group spans the gap.
    whole = inline or re.search(r"\\(begin|left)", shown)
    parts = [inline or shown] if whole else re.split(r"(?:\\qquad\s*)+(?![^{]*\})", shown)
    spans = "".join(f'<span data-tex="{quote(part)}"></span>' for part in parts if part.strip())
    return spans if inline else f'\n\n<div class="equation">{spans}</div>\n\n'


def _from_output(output: NotebookNode) -> Iterator[Block]:
    data = output.get("data", {"text/plain": output.get("text", "")})
    text = strip_ansi(data.get("text/plain", ""))
    pictures = [kind for kind in data if kind.startswith("image/")]
    if pictures:
        kind, picture = pictures[0], data[pictures[0]]
        source = f",{quote(picture)}" if "svg" in kind else f";base64,{picture.strip()}"
        size = re.search(r"Figure size ([\d.]+)x([\d.]+)", text)
        tall = size and float(size[2]) > 0.6 * float(size[1])  # it needs the slide to itself
        html = f'<img src="data:{kind}{source}" alt="A figure of the lesson">'
        yield Block("figure", html, ROOM if tall else 13)
    elif "text/html" in data:
        page = soup(data["text/html"])
        if page.table:
            yield from _table(page.table)
        elif page.pre and text.startswith("# "):  # from course.listing
            yield from _listing(*page.pre.text.split("\n", 1))
        else:
            yield Block("still" if page.select(".still") else "html", str(page), 2)
    elif output.get("name") != "stderr":
        checks = r"(?m)^(?:Checked|Not checked|Recorded)\b.*\n?"
        for line in re.findall(checks, text):
            yield Block("aside", escape(line) if "Recorded" not in line else "")
        lines = re.sub(checks, "", text).strip("\n").splitlines()
        for part in _pages(lines, [1 + len(line) // 90 for line in lines], ROOM - 3):
            yield _printed("\n".join(part))


def _code(kind: str, source: str, name: str = "") -> Block:
    html = highlight(source, PythonLexer(), HtmlFormatter(nowrap=True))
    return Block(kind, f'<pre class="code">{html}</pre>', len(source.splitlines()) + 1, name)


def _printed(text: str) -> Block:
    height = sum(1 + len(line) // 90 for line in text.splitlines()) + 1
    return Block("printed", f'<pre class="printed">{escape(text.rstrip())}</pre>', height)


def _listing(place: str, source: str) -> Iterator[Block]:
    """Cut at blank lines where that is enough, and after colouring, which needs whole strings."""
    coloured = highlight(source, PythonLexer(), HtmlFormatter(nowrap=True)).splitlines()
    parts = [list(lines) for filled, lines in groupby(coloured, bool) if filled]
    parts = [piece for part in parts for piece in _pages(part, [1] * len(part), ROOM + 1)]
    pages = _pages(parts, [len(part) + 1 for part in parts], ROOM + 2)
    for number, page in enumerate(pages, 1):
        name = place.removeprefix("# ") + (f" ({number} of {len(pages)})" * (len(pages) > 1))
        html = "\n\n".join("\n".join(part) for part in page)
        yield Block("listing", f'<pre class="code">{html}</pre>', ROOM, name)


def _table(table: Tag) -> Iterator[Block]:
    rows = table.select("tbody > tr")
    heights = [1.15 + len(row.text) // 95 * 0.9 for row in rows]
    for page in _pages(list(zip(rows, heights)), heights, ROOM - 2):
        body = "".join(str(row) for row, _ in page)
        html = f"<table>{table.thead or ''}<tbody>{body}</tbody></table>"
        yield Block("table", html, 2 + sum(height for _, height in page))


def bullets(items: list[str], like: Tag | None = None) -> Iterator[Block]:
    heights = [1.9 + len(soup(item).text) // 70 * 1.4 for item in items]
    name, first = like.name if like else "ul", 1
    for page in _pages(list(zip(items, heights)), heights, ROOM):
        body = "".join(f"<li>{item}</li>" for item, _ in page)
        yield Block("list", f'<{name} start="{first}">{body}</{name}>', sum(h for _, h in page))
        first += len(page)


def _pages(items: list, heights: list, room: float) -> list[list]:
    """The items in order, on pages of about equal height and at most `room`."""
    even = sum(heights) / max(1, math.ceil(sum(heights) / room))
    pages: list[list] = []
    used = math.inf
    for item, height in zip(items, heights):
        if used >= even or used + height > room:
            pages.append([])
            used = 0
        pages[-1].append(item)
        used += height
    return pages
