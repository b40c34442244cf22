"""The `newsrec` command."""

import io
import sys

import typer

from helpers.commands import (
    exercises,
    init,
    recommend,
    reproduce,
    run,
    simulate,
    slides,
    sweep,
    train,
)
from helpers.data.files import InputError

app = typer.Typer(
    help="A course on news recommendation.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (run, sweep, train, recommend, reproduce, slides, exercises, init, simulate):
    app.add_typer(module.app)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows pipe cannot encode every headline
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
