"""`newsrec init`."""

import typer

app = typer.Typer()
