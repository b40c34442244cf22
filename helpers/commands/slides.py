"""`newsrec slides`."""

import typer

app = typer.Typer()
