"""The manual stays true: its links resolve, its examples run, and its names and messages exist."""

import ast
import importlib
import inspect
import re
import shlex
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from helpers.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "data" / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
API = (ROOT / "docs" / "api.md").read_text("utf-8")


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them. A repeated heading gets -1, -2 and so on."""
    headings = [re.sub(r"\]\(.*?\)", "", line) for line in re.findall(r"(?m)^#+ (.*)", prose(page))]
    names = Counter(re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings)
    return {f"{name}-{i}" if i else name for name, times in names.items() for i in range(times)}


def broken_links(page):
    text, broken = re.sub(r"`[^`\n]*`", "", prose(page)), []
    for link in re.findall(r"""(?m)(?:\]\(|(?:href|src)="|^\[.+\]: )(?!\w+:)([^\s)"]+)""", text):
        file, _, anchor = unquote(link).partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (
            anchor and target.suffix == ".md" and anchor not in anchors(target)
        ):
            broken.append(link)
    return broken


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_and_anchors_resolve(page):
    assert not broken_links(page)


def test_a_broken_link_is_found(tmp_path):
    good = "[a](#what-train-writes) [b](a.md#why-1) [c](https://example.org) `[d](e)`"
    bad = "[f](b.md) ![g](c.png) [h](#why-2) [i](a.md#comment)"
    page = f"# What `train` writes\n## Why?\n## Why\n```\n# comment\n```\n{good} {bad}\n"
    (tmp_path / "a.md").write_text(page, "utf-8")
    assert broken_links(tmp_path / "a.md") == ["b.md", "c.png", "#why-2", "a.md#comment"]


def test_the_api_pages_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in re.findall(r"(?s)```(\w*)\n(.*?)```", API):
        if language == "python":
            exec(code, names)
        else:
            for line in code.splitlines():
                result = CliRunner().invoke(app, shlex.split(line)[1:], catch_exceptions=False)
                assert result.exit_code == 0, result.output
    assert Path("prediction.txt").read_bytes() == Path("nrms/prediction.txt").read_bytes()
    assert names["gain"].low > 0 and len(names["scores"]) == len(names["dev"].candidates.values)


def test_the_api_page_has_every_command_with_its_options():
    rows = {name: row for row, name in re.findall(r"(?m)^(\| `newsrec (\w+).*)", API)}
    commands = get_command(app).commands
    assert rows.keys() == commands.keys()
    for name, command in commands.items():
        row = rows[name].replace("those of `train`", rows["train"])
        options = {word for param in command.params for word in param.opts if word[0] == "-"}
        assert set(re.findall(r"[ `](--?[a-z][\w-]*)", row)) - {"-p"} == options - {"--overwrite"}


def test_the_api_page_names_real_functions_and_their_first_arguments():
    rows = re.findall(r"(?m)^\| `(helpers[\w.]*)` \|(.*?)\|", API)
    assert len(rows) > 15
    for module, cell in rows:
        for name, arguments in re.findall(r"`([\w.]+)(?:\((.*?)\))?`", cell):
            found = eval(name, vars(importlib.import_module(module)))
            if arguments:
                listed = arguments.split(", ")
                assert list(inspect.signature(found).parameters)[: len(listed)] == listed, name


def test_troubleshooting_quotes_real_messages():
    trees = [ast.parse(file.read_bytes()) for file in (ROOT / "helpers").rglob("*.py")]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    texts = [node.value for node in nodes if isinstance(node, ast.Constant)]
    for node in nodes:
        if isinstance(node, ast.JoinedStr):
            texts.append(
                "".join(p.value if isinstance(p, ast.Constant) else "{}" for p in node.values)
            )
    source = "\n".join(text for text in texts if isinstance(text, str))
    tables = re.findall(
        r"(?m)^\| Message .*\n((?:\|.*\n)+)", prose(ROOT / "docs/troubleshooting.md")
    )
    quoted = re.findall(r"(?m)^\| `(.*?)` \|", "".join(tables))
    assert len(quoted) > 30
    patterns = {text: ".*".join(map(re.escape, text.split("..."))) for text in quoted}
    assert not [text for text, pattern in patterns.items() if not re.search(pattern, source)]
