"""`newsrec init`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

app = typer.Typer()


@app.command()
def init(
    folder: Annotated[Path, Argument(metavar="DIR", file_okay=False)],
    student: Annotated[bool, Option("--student", help="Leave the solutions out.")] = False,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Also replace files that you have changed.")
    ] = False,
) -> None:
    """Copy the lessons, the sample and the manual out of the package into DIR."""
    from helpers.course import workspace

    written, kept = workspace.init(folder.expanduser(), student, overwrite)
    for path in kept:
        print(f"Kept {path}, which differs from the course's. --overwrite replaces it.")
    print(f"Wrote {written} files into {folder}. There, run: jupyter lab")
