"""`newsrec sweep`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from helpers.commands.options import take_parameters
from helpers.data.files import InputError

app = typer.Typer()


@app.command(context_settings={"ignore_unknown_options": True})
def sweep(
    arguments: Annotated[list[str], Argument(metavar="LESSON [-p NAME VALUE]...")],
    grid: Annotated[
        list[str], Option(metavar="NAME=A,B...", help="The values of a parameter. Give any number.")
    ],
    out: Annotated[
        Path | None, Option(help="Default: a folder in runs/, the same for the same command.")
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Discard the folder's runs, and start again.")
    ] = False,
) -> None:
    """Run a lesson for each combination of values. Give the command again to resume."""
    from helpers.course import sweeping

    words, fixed = take_parameters(arguments)
    if not words:
        raise InputError("Name a lesson, as in: newsrec sweep 07 --grid seed=0,1,2")
    axes: dict[str, list[str]] = {}
    for text in [*grid, *words[1:]]:  # one --grid may be followed by several
        name, equals, values = text.partition("=")
        if not equals or name.startswith("-"):
            raise InputError(f"A sweep takes one lesson and --grid NAME=A,B, not '{text}'.")
        if name in axes:
            raise InputError(f"{name} is in the grid twice. Give its values in one list.")
        axes[name] = [value.strip() for value in values.split(",")]
    results, summary, out = sweeping.sweep(words[0], axes, fixed, out, overwrite)
    print(summary.round(4).to_string(index=False, na_rep="-"))
    print(f"results.csv, summary.csv and summary.png are in {out}")
    if failed := (results.status == "failed").sum():
        raise InputError(f"{failed} of {len(results)} runs failed. The same command retries them.")
