"""Names and values typed by people, checked against what the code expects."""

import difflib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from helpers.data.files import InputError

WORDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def unknown(what: str, name: str, choices: Iterable[str]) -> InputError:
    """An error that lists the choices, the nearest first."""
    choices = list(choices)
    close = difflib.get_close_matches(str(name), choices, n=1)
    hint = f" Did you mean '{close[0]}'?" if close else ""
    return InputError(f"Unknown {what} '{name}'.{hint} Choose from: {', '.join(choices)}.")


def choose[T](what: str, name: str, registry: Mapping[str, T]) -> T:
    """`registry[name]`, or an error that says what there is."""
    if name not in registry:
        raise unknown(what, name, registry)
    return registry[name]


def convert(name: str, value: Any, kind: type[Any]) -> Any:
    """`value` as `kind`. Text from a command line is parsed, so that "false" is False."""
    if type(value) is kind:
        return value
    if (kind is float and type(value) is int) or (kind is str and isinstance(value, Path)):
        return kind(value)
    try:
        if isinstance(value, str) and kind is bool:
            return {"true": True, "false": False}[value.lower()]
        if isinstance(value, str) and kind in (int, float):
            return kind(value)
    except (KeyError, ValueError):
        pass
    raise InputError(f"{name} must be {WORDS.get(kind, kind.__name__)}, not {value!r}.")
