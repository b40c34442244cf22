"""Tables, numbers and source listings for the lessons. Text from data is always escaped.

A number from training differs a little between processors. It is shown as ~0.612, and nbval masks
what follows a ~ (tests/nbval.cfg). Everything else must match the stored output exactly.
"""

import inspect
import textwrap
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import display
from pygments import highlight as colour
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

MEASURED = Path(__file__).parent / "measured"


def about(value: float, digits: int = 3) -> str:
    """A trained number or a timing, marked as one."""
    return f"~{float(value):z,.{digits}f}"


def show(
    frame: pd.DataFrame | pd.Series, trained: Sequence[str] | bool = (), digits: int = 3
) -> None:
    """Display a table. `trained` names the columns that vary between machines, or True for all.

    The index is shown unless it only counts rows. It is never masked, so keep it fixed.
    """
    frame = pd.DataFrame(frame)
    masked = list(frame.columns) if trained is True else list(trained or ())
    if not pd.api.types.is_integer_dtype(frame.index) or frame.index.name:
        frame = frame.reset_index(
            names=[name or "" for name in frame.index.names], allow_duplicates=True
        )
    columns, head = [], ""
    for name, column in frame.items():
        numeric = pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)
        style = f'style="text-align:{"right" if numeric else "left"}"'
        mark = ' class="trained"' if name in masked else ""
        texts = [_cell(value, name in masked, digits) for value in column]
        columns.append([f"<td {style}{mark}>{text}</td>" for text in texts])
        head += f"<th {style}>{_text(name)}</th>"
    body = "".join(f"<tr>{''.join(row)}</tr>\n" for row in zip(*columns))
    table = f"<table><thead><tr>{head}</tr></thead><tbody>\n{body}</tbody></table>"
    _display(table, f"Table: {', '.join(map(str, frame.columns))}")


def highlight(words: Sequence[str], weights: Iterable[float], label: str = "") -> None:
    """A line of words, shaded from the lightest to the heaviest. Hovering gives the weight."""
    shares = [float(weight) for weight in weights][: len(words)]
    low = min(shares, default=0)
    span = max(shares, default=0) - low + 1e-9
    spans = [
        f'<span title="{about(share, 2)}" style="padding:2px 3px;'
        f'background:rgba(230,159,0,{(share - low) / span:.2f})">{_text(word)}</span>'
        for word, share in zip(words, shares)
    ]
    _display(
        f'<p style="line-height:1.9"><b>{_text(label)}</b> {" ".join(spans)}</p>', " ".join(words)
    )


def listing(*objects: Any) -> None:
    """The source of functions, methods or classes, straight from `helpers`."""
    for item in objects:
        source = textwrap.dedent(inspect.getsource(item))
        place = f"# {item.__module__.replace('.', '/')}.py: {item.__qualname__}\n"
        style = "font:12px/1.35 monospace;padding:8px;color:#111;background:#f8f8f8"
        formatter = HtmlFormatter(noclasses=True, prestyles=style)
        _display(colour(place + source, PythonLexer(), formatter), place.strip())


def measured(name: str) -> pd.DataFrame:
    """A table of scores on real data. docs/results.md gives the command behind each."""
    return pd.read_csv(MEASURED / f"{name}.csv")


def _cell(value: Any, trained: bool, digits: int) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "&ndash;"
    if pd.api.types.is_float(value):
        return about(value, digits) if trained else f"{value:,.{digits}f}"
    if pd.api.types.is_integer(value):
        return about(value, 0) if trained else str(value)
    return _text(value)


def _text(value: Any) -> str:
    # JupyterLab reads $...$ as mathematics even inside a table, unless a tag parts the signs.
    return escape(str(value)).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")


def _display(html: str, summary: str) -> None:
    wrapped = f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'
    display({"text/html": wrapped, "text/plain": summary}, raw=True)
