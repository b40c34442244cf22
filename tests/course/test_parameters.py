from types import SimpleNamespace

import matplotlib
import nbformat
import pytest
from click.testing import CliRunner
from papermill import PapermillExecutionError
from papermill.cli import papermill

from helpers.course import lesson as set_up
from helpers.course.parameters import assigned
from helpers.data.files import InputError

DECLARED = 'dataset = "sample"\ndevice = "auto"\nepochs = 2\nrate = 0.1'


@pytest.fixture
def start(monkeypatch):
    """Run cells as a kernel would, and then the set-up cell."""

    def run(*cells):
        names = {"In": ["", *cells, "lesson = course.start()"]}
        for cell in cells:
            exec(cell, names)
        monkeypatch.setattr(set_up, "get_ipython", lambda: SimpleNamespace(user_ns=names))
        return set_up.start(epochs=2, rate=0.1), names

    with matplotlib.rc_context():
        yield run


def test_assigned_reads_literals_only():
    source = 'a = 1\nb: str = "x"  # c = 2\nd = a + 1\ne: int\nprint(a)'
    assert assigned(source) == {"a": 1, "b": "x"}


def test_passed_values_take_the_type_of_the_default(start):
    lesson, names = start(DECLARED, '# Parameters\nrate = 1\nepochs = "3"\ndevice = "cpu"')
    assert (repr(names["rate"]), repr(names["epochs"])) == ("1.0", "3")
    assert lesson.changed == ("epochs", "rate")  # the device changes no claim


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([DECLARED, "# Parameters\nseed = 1"], "Unknown parameter 'seed'"),
        ([DECLARED, "# Parameters\nepochs = 2.5"], "epochs must be a whole number"),
        ([DECLARED.replace("= 2", '= "two"')], "epochs must be a whole number"),
    ],
)
def test_wrong_parameters(start, cells, message):
    with pytest.raises(InputError, match=message):
        start(*cells)


@pytest.mark.parametrize(
    "cells",
    [
        [DECLARED, "epoch = 7"],
        [DECLARED + "\nmine = [epochs]", "# Parameters\nepochs = 2"],
        ["import os", "# Parameters\n" + DECLARED],
        [DECLARED, '# Parameters\nPAPERMILL_INPUT_PATH = "a.ipynb"'],
    ],
)
def test_other_variables_are_left_alone(start, cells):
    assert start(*cells)[0].changed == ()


def test_a_claim_is_checked_for_the_defaults_only(start, capsys):
    with pytest.raises(AssertionError, match="it learns"):
        start(DECLARED)[0].check(False, "it learns")
    start(DECLARED + "\nepochs = 0")[0].check(False, "it learns")
    assert capsys.readouterr().out == "Not checked, since you changed epochs: it learns\n"


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [("epohcs", "3", "Did you mean 'epochs'"), ("epochs", "many", "must be a whole number")],
)
def test_plain_papermill_stops_at_a_wrong_parameter(lesson, name, value, message):
    result = CliRunner().invoke(papermill, [str(lesson), "out.ipynb", "-p", name, value])
    assert isinstance(result.exception, PapermillExecutionError)
    assert message in result.exception.evalue


def test_plain_papermill_reads_false_as_false(lesson):
    result = CliRunner().invoke(papermill, [str(lesson), "out.ipynb", "-p", "shuffle", "false"])
    assert result.exit_code == 0
    assert nbformat.read("out.ipynb", 4).cells[3].outputs[0].text.startswith("2 False")
