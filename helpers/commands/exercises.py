"""`newsrec exercises` and `newsrec mark`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from helpers.commands.options import Overwrite, keep
from helpers.data.files import InputError, write_csv

app = typer.Typer()


@app.command()
def exercises(
    lessons: Annotated[list[str] | None, Argument(metavar="[LESSON]...")] = None,
    out: Annotated[Path, Option(file_okay=False)] = Path("notebooks/exercises"),
    overwrite: Annotated[
        bool, Option("--overwrite", help="Also replace copies with answers in them.")
    ] = False,
) -> None:
    """Make the students' exercise notebooks from the solutions."""
    from helpers.course import handouts

    if not handouts.generate(lessons or [], out, overwrite):
        raise typer.Exit(1)


@app.command()
def mark(
    folder: Annotated[Path, Argument(exists=True, file_okay=False, help="Students' notebooks.")],
    out: Annotated[Path, Option(dir_okay=False, help="The table of marks, as CSV.")],
    checks: Annotated[
        Path | None, Option(help="A folder of your own checks. Default: the course's.")
    ] = None,
    timeout: Annotated[float, Option(min=1, help="Seconds for each cell and each check.")] = 60,
    overwrite: Overwrite = False,
) -> None:
    """Mark exercise notebooks. This RUNS the students' code, with your rights.

    It is no sandbox: use a container, or an account that holds nothing of value.
    """
    from helpers.course import marking
    from helpers.course.exercises import CHECKS

    if out.suffix.lower() != ".csv":
        raise InputError(f"--out {out} should end in .csv.")
    keep(out, overwrite)
    table = marking.mark(folder, checks or CHECKS, timeout)
    write_csv(table, out)
    print(f"Wrote {out}. Rows without a mark, to look at by hand: {table['mark'].isna().sum()}")
