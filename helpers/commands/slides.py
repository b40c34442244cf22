"""`newsrec slides`."""

import time
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from helpers.commands.options import Overwrite

app = typer.Typer()


@app.command()
def slides(
    lessons: Annotated[list[str] | None, Argument(metavar="[LESSON]...")] = None,
    out: Annotated[Path | None, Option(help="Default: a new folder in runs/.")] = None,
    overwrite: Overwrite = False,
    rerun: Annotated[
        bool, Option("--rerun", help="Run the lessons first, for sharper figures.")
    ] = False,
) -> None:
    """Make slide decks from the lessons (07 names one; all by default). They work offline."""
    from helpers.course.slides import build

    out = out or Path("runs") / time.strftime("slides_%Y-%m-%d_%H%M%S")
    build(lessons or [], out, overwrite, rerun)
