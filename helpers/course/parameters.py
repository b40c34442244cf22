"""Lesson parameters. papermill only warns about a misspelt one; here it is an error."""

import ast
from collections.abc import Mapping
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
    return {
        node.targets[0].id: ast.literal_eval(node.value)
        for node in ast.parse(source).body
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name)
    }


def injected(cells: list[str]) -> tuple[dict[str, Any], dict[str, Any]]:
    """(declared, passed): what the parameters cell and papermill's cell after it assign.

    `cells` are the sources that the kernel has run. Only those two are read, so a student's own
    variables never count as parameters.
    """
    for before, cell in zip(cells[-3:], cells[-3:][1:]):
        if cell.startswith("# Parameters\n"):
            return assigned(before), assigned(cell)
    return {}, {}
