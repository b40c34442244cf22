"""Options that several subcommands take."""

import runpy
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from helpers.data.files import InputError

Data = Annotated[str, Argument(help="A folder, 'sample', or a named set such as mind-small.")]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an earlier result.")]
Plugins = Annotated[
    list[Path] | None,
    Option(
        help="Run this Python file first, to register your own parts.", exists=True, dir_okay=False
    ),
]


def take_parameters(arguments: list[str]) -> tuple[list[str], dict[str, str]]:
    """Part `-p NAME VALUE` from the other arguments. typer has no repeated two-value option."""
    words, values = list(arguments), {}
    while "-p" in words:
        at = words.index("-p")
        if len(words) < at + 3:
            raise InputError("-p takes a name and a value, as in: -p epochs 2")
        values[words[at + 1]] = words[at + 2]
        del words[at : at + 3]
    return words, values


def take_pairs(settings: list[str] | None) -> dict[str, str]:
    """The KEY=VALUE of each --set."""
    for pair in settings or []:
        if "=" not in pair:
            raise InputError(f"--set takes KEY=VALUE, not '{pair}'.")
    return dict(pair.split("=", 1) for pair in settings or [])


def load_plugins(plugins: list[Path] | None) -> None:
    for path in plugins or []:
        runpy.run_path(str(path), run_name=path.stem)


def keep(out: Path, overwrite: bool) -> None:
    """Refuse, before any work is done, to replace a result."""
    taken = any(out.iterdir()) if out.is_dir() else out.exists() and out.stat().st_size > 0
    if taken and not overwrite:
        raise InputError(f"{out} exists. Choose another --out, or add --overwrite.")
