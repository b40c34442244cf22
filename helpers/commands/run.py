"""`newsrec run`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from helpers.commands.options import (
    Overwrite,
    take_parameters,
)
from helpers.data.files import InputError

app = typer.Typer()


@app.command(context_settings={"ignore_unknown_options": True})
def run(
    lessons: Annotated[list[str] | None, Argument(metavar="[LESSON]... [-p NAME VALUE]...")] = None,
    out: Annotated[Path | None, Option(help="Default: a new folder in runs/.")] = None,
    overwrite: Overwrite = False,
    store: Annotated[
        bool, Option("--store", help="Refresh the outputs in the lessons themselves.")
    ] = False,
) -> None:
    """Run lessons (07 names one; all by default). -p sets a parameter."""
    from helpers.course import running

    words, values = take_parameters(lessons or [])
    if store and (values or out):
        raise InputError("--store keeps the default run in the lesson. Leave out -p and --out.")
    if store:
        running.store(words)
    elif not running.run(words, values, out, overwrite):
        raise typer.Exit(1)
