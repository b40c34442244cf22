"""`newsrec simulate`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

app = typer.Typer()


@app.command()
def simulate(
    out: Path,
    times: Annotated[
        float, Option(min=0.1, max=500, help="Size, as a multiple of the sample's.")
    ] = 1,
    seed: int = 0,
) -> None:
    """Write a simulated newsroom. The defaults give the sample."""
    from helpers.data import simulator

    counts = {
        name: round(n * times) for name, n in vars(simulator.Scale()).items() if name != "shown"
    }
    simulator.simulate(out, simulator.Scale(**counts), seed)
    print(f"Wrote {out / 'clicks'} and {out / 'impressions'}")
