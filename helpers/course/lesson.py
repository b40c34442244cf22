"""A lesson's set-up cell: checked parameters, seeds, plot style, and checks on results."""

import sys
from dataclasses import dataclass
from typing import Any

from IPython import get_ipython
from IPython.display import display

from helpers.course import parameters
from helpers.course.plots import set_style

SHARED = {"dataset": "sample", "size": "small", "seed": 0, "device": "auto"}


@dataclass(frozen=True)
class Lesson:
    """`changed` names the parameters that differ from the lesson's defaults."""

    changed: tuple[str, ...]

    def check(self, condition: Any, claim: str) -> None:
        """Assert a claim about a result. Claims are made for the default parameters only."""
        if self.changed:
            print(f"Not checked, since you changed {', '.join(self.changed)}: {claim}")
        elif not condition:
            raise AssertionError(f"This should hold with the default parameters: {claim}")
        else:
            print(f"Checked: {claim}")

    def record(self, **results: float) -> None:
        """Keep headline numbers in the executed notebook, in an output's metadata."""
        numbers = {name: float(value) for name, value in results.items()}
        display(
            {"text/plain": f"Recorded: {', '.join(numbers)}"},
            raw=True,
            metadata={"newsrec": numbers},
        )


def start(**defaults: Any) -> Lesson:
    """Call in the cell after the parameters.

    `defaults` repeats the lesson's own parameters at the values for which its checks hold.
    `dataset`, `size`, `seed` and `device` need no repeating.
    """
    shell = get_ipython()
    if shell is None:
        raise RuntimeError("course.start() belongs in a notebook.")
    names = shell.user_ns
    names.update(parameters.check(*parameters.injected(names["In"])))
    defaults = SHARED | defaults
    values = parameters.check(defaults, {name: names[name] for name in defaults if name in names})
    names.update(values)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(values.get("seed", 0))
    set_style()
    return Lesson(tuple(n for n, v in values.items() if v != defaults[n] and n != "device"))
