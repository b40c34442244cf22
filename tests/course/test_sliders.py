from types import SimpleNamespace

import nbformat
import numpy as np
import pytest

from helpers.course import sliders
from helpers.course.running import execute


@pytest.fixture
def shown(monkeypatch):
    """What `explore` displays to a person at the keyboard."""
    shell = SimpleNamespace(get_parent=lambda: {"content": {"allow_stdin": True}})
    monkeypatch.setattr(sliders, "get_ipython", lambda: shell)
    monkeypatch.setattr(sliders, "display", (boxes := []).append)
    return boxes


def test_it_draws_at_once_and_after_every_change(shown):
    calls = []
    stops = np.linspace(0, 1, 11)  # one of them is 0.7000000000000001
    sliders.explore(lambda draw=0.7, words="a": calls.append((draw, words)), draw=stops)
    slider, box, _ = shown[0].children
    assert len(slider.options) == 11
    slider.index = 10
    box.value = "b"
    assert calls == [(0.7, "a"), (1, "a"), (1, "b")]


def test_a_default_between_the_stops_becomes_one(shown):
    sliders.explore(lambda hours=3: None, hours=[4, 1])
    assert list(shown[0].children[0].options) == ["1", "3", "4"]


def test_a_run_without_a_person_keeps_a_still_and_no_widget(lesson):
    notebook = nbformat.read(lesson, 4)
    source = "course.explore(lambda rate=0.5, words='<b>$x$': print(2 * rate), rate=[0, 1])"
    notebook.cells.append(nbformat.v4.new_code_cell(source))
    nbformat.write(notebook, lesson)
    assert execute(lesson, out := lesson.with_name("out.ipynb"), {}) == ""
    note, still = nbformat.read(out, 4).cells[-1].outputs
    assert still.text == "1.0\n"
    assert "rate = 0.5" in note.data["text/html"] and "&lt;b&gt;" in note.data["text/html"]
    assert "widget" not in out.read_text(encoding="utf-8")
