"""`newsrec recommend`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from helpers.commands.options import (
    Data,
    Device,
    Overwrite,
    keep,
)

app = typer.Typer()


@app.command()
def recommend(
    data: Data,
    model: Annotated[
        str,
        Option(
            help="popular, recent, userknn, itemknn, als, lstm-early, lstm-late, "
            "lstm-history or ranker."
        ),
    ],
    out: Annotated[Path, Option(help="The CSV file to write.")],
    k: Annotated[int, Option("-k", min=1, help="Articles for each reader.")] = 5,
    users: Annotated[Path | None, Option(help="A table with a user_id column.")] = None,
    now: Annotated[
        bool,
        Option(
            "--now",
            help="Lists for the end of the log, not for just after each reader's last click.",
        ),
    ] = False,
    seed: int = 0,
    device: Device = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Fit on a click log and write each reader's likeliest next articles."""
    from helpers.clicklog.recommend import recommend_to_file

    keep(out, overwrite)
    lists = recommend_to_file(data, model, k, out, users, seed, device, now)
    print(f"Wrote lists for {len(lists):,} readers to {out}")
