"""Sliders and text boxes that redraw a figure, and a still of it where nobody can move them."""

import inspect
from collections.abc import Callable, Iterable
from typing import Any

import ipywidgets
from IPython import get_ipython
from IPython.display import display

from helpers.course.display import _display, _text


def explore(draw: Callable[..., Any], /, **stops: Iterable[float]) -> None:
    """Call `draw` whenever one of its arguments is changed. Each starts at its default.

    An argument named in `stops` gets a slider over those values, and any other a text box.
    papermill and nbval get one plain call, so a stored lesson holds a picture and no widget.
    """
    values = {name: given.default for name, given in inspect.signature(draw).parameters.items()}
    if get_ipython().get_parent()["content"].get("allow_stdin"):  # a person is at the keyboard
        controls = {name: _control(name, value, stops.get(name)) for name, value in values.items()}
        display(
            ipywidgets.VBox([*controls.values(), ipywidgets.interactive_output(draw, controls)])
        )
    else:
        settings = ", ".join(f"{name} = {value!r}" for name, value in values.items())
        note = f"Run the notebook to change this: {settings}"
        _display(f'<p class="still"><i>{_text(note)}</i></p>', note)
        draw()


def _control(name: str, value: Any, stops: Iterable[float] | None) -> ipywidgets.Widget:
    look = {
        "description": name.replace("_", " "),
        "style": {"description_width": "7em"},
        "layout": {"width": "min(40em, 95%)"},
    }
    if stops is None:
        return ipywidgets.Text(value, **look)
    options = {f"{stop:g}": stop for stop in sorted([*stops, value])} | {f"{value:g}": value}
    return ipywidgets.SelectionSlider(options=options, value=value, **look)
