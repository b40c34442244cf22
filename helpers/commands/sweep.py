"""`newsrec sweep`."""

import typer

app = typer.Typer()
