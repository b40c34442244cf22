"""`newsrec exercises`."""

import typer

app = typer.Typer()
