"""Lesson parameters. papermill only warns about a misspelt one; here it is an error."""

import ast
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from helpers.settings import convert, unknown


def check(defaults: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """`given`, each value as the type of its default."""
    for name in given:
        if name not in defaults:
            raise unknown("parameter", name, defaults)
    return {name: convert(name, value, type(defaults[name])) for name, value in given.items()}


def assigned(source: str) -> dict[str, Any]:
    """The `name = literal` lines of a cell."""
    found = {}
    for node in ast.parse(source).body:
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                with suppress(ValueError):  # not a literal
                    found[name] = ast.literal_eval(value)  # type: ignore[arg-type]
    return found


def injected(cells: list[str]) -> tuple[dict[str, Any], dict[str, Any]]:
    """(declared, passed): what the parameters cell and papermill's cell after it assign.

    `cells` are the sources that the kernel has run, the set-up cell last. Only the two before it
    are read, so a student's own variables never count as parameters.
    """
    if len(cells) < 3 or not cells[-2].startswith("# Parameters\n"):
        return {}, {}
    declared, passed = assigned(cells[-3]), assigned(cells[-2])
    if not declared:  # the comment is a student's, on the parameters cell itself
        return {}, {}
    return declared, {n: value for n, value in passed.items() if not n.startswith("PAPERMILL_")}
