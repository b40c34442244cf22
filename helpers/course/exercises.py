"""Run the checks of an exercise notebook, and the four tests that checks are written with.

A lesson's checks are the functions `exercise_1`, `exercise_2`... in notebooks/exercises/checks/.
Each takes the student's answers by name, and raises `Wrong` with a hint (docs/exercises.md).
"""

import copy
import hashlib
import inspect
import itertools
import re
import runpy
import textwrap
import traceback
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from helpers.course.plots import set_style
from helpers.data.sources import ROOT
from helpers.settings import choose

CHECKS = ROOT / "notebooks" / "exercises" / "checks"
PASSED, WRONG, UNTRIED = "passed", "not yet", "not attempted"
Check = Callable[..., None]


class Wrong(Exception):
    """An answer fails. The message names the likely mistake."""


def check_files(folder: Path) -> dict[str, Path]:
    """The files of checks in a folder, by the number of their lesson."""
    return {path.name[:2]: path for path in sorted(folder.glob("[0-9][0-9]_*.py"))}


def load(path: Path | str) -> dict[str, Check]:
    """The checks in one file, by the number of their exercise."""
    found = runpy.run_path(str(path)).items()
    return {name[9:]: check for name, check in found if re.fullmatch(r"exercise_\d+", name)}


def judge(check: Check, answers: Mapping[str, Any]) -> tuple[str, str]:
    """The verdict on one exercise, and a hint. `answers` are a notebook's variables."""
    given = {name: answers.get(name, ...) for name in inspect.signature(check).parameters}
    if all(value is ... for value in given.values()):
        return UNTRIED, "" if given.keys() <= answers.keys() else "Run its cell first."
    try:
        check(**given)
    except NotImplementedError:
        return UNTRIED, ""
    except Wrong as mistake:
        return WRONG, str(mistake)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.line for frame in frames if frame.name in given and frame.line]
        where = f" in `{lines[-1]}`" if lines else ""
        return WRONG, f"Your code raised {type(error).__name__}{where}: {error}"
    return PASSED, ""


def start(lesson: str, answers: Mapping[str, Any]) -> Callable[..., None]:
    """A notebook's `check`. `check(2)` judges exercise 2, and `check()` all of them."""
    beside = Path("../exercises/checks" if Path.cwd().name == "solutions" else "checks")
    checks = load(choose("lesson", lesson, check_files(CHECKS) | check_files(beside)))
    set_style()

    def check(exercise: int | None = None) -> None:
        for name in checks if exercise is None else [str(exercise)]:
            verdict, hint = judge(choose("exercise", name, checks), answers)
            print(f"Exercise {name}: {verdict}.")
            for line in hint.splitlines() if exercise else []:
                print(textwrap.fill(line, 90, initial_indent="  ", subsequent_indent="  "))

    return check


def seal(name: str, answer: float | str) -> str:
    """What a check stores in place of an answer, so that nobody reads it there by accident."""
    text = "".join(sorted(answer)) if isinstance(answer, str) else round(answer * 1000)
    return hashlib.sha256(f"{name} {text}".encode()).hexdigest()[:10]


def expect(condition: Any, hint: str) -> None:
    if not condition:
        raise Wrong(hint)


def number(name: str, value: Any, sealed: str, mistakes: Mapping[float, str], hint: str) -> None:
    """`value` is within 0.01 of the sealed number. `mistakes` has hints for likely wrong ones."""
    expect(value is not ..., f"`{name}` is still to be filled in.")
    found = _array(value)
    expect(found.size == 1, f"`{name}` should be one number, and is {_shown(value)}.")
    value = found.item()
    if abs(value) < 1e12 and sealed in [seal(name, value + i / 1000) for i in range(-10, 11)]:
        return
    near = [(abs(value - x), text) for x, text in mistakes.items() if abs(value - x) <= 0.01]
    raise Wrong(f"`{name}` is not {value:.4g}. {min(near)[1] if near else hint}")


def statements(name: str, value: Any, sealed: str, **hints: str) -> None:
    """`value` has the letters of the true statements. Each letter's hint says where to look."""
    letters = set(re.sub(r"\band\b|[\W_]", "", str(value).lower()))
    expect(letters and letters <= hints.keys(), f"Give letters from {', '.join(hints)}, in quotes.")
    choices = map("".join, itertools.product(*[("", letter) for letter in hints]))
    (true,) = [choice for choice in choices if seal(name, choice) == sealed]
    for letter in sorted(letters ^ set(true)):
        raise Wrong(f"Think again about ({letter}). {hints[letter]}")


def returns(
    function: Callable[..., Any],
    case: str,
    arguments: Mapping[str, Any],
    expected: Any,
    mistakes: Sequence[tuple[Any, str]] = (),
    tolerance: float = 0.002,
) -> None:
    """`function` gives `expected` and leaves its arguments alone. A mistake is (result, hint)."""
    copies = copy.deepcopy(list(arguments.values()))
    result = function(*copies)
    if result is ...:
        raise NotImplementedError
    expect(result is not None, "Your function returns nothing. Does it end with `return`?")
    for (name, before), after in zip(arguments.items(), copies):
        same = callable(before) or _close(after, before, 0)
        expect(same, f"Your function changes its argument `{name}`. Work on a copy.")
    if not _close(result, expected, tolerance):
        hints = [hint for wrong, hint in mistakes if _close(result, wrong, tolerance)]
        lines = [*hints[:1], f"It fails for {case}:"]
        lines += [f"{name} = {_shown(x)}" for name, x in arguments.items() if not callable(x)]
        raise Wrong("\n".join([*lines, f"Expected {_shown(expected)}", f"Got {_shown(result)}"]))


def _array(value: Any) -> np.ndarray:
    try:
        return np.array(value.tolist() if hasattr(value, "tolist") else value, dtype=float)
    except (TypeError, ValueError):
        raise Wrong(f"Expected a number or an array of numbers, and got {value!r:.80}.") from None


def _close(a: Any, b: Any, tolerance: float) -> bool:
    a, b = _array(a), _array(b)
    return a.shape == b.shape and np.allclose(a, b, rtol=0, atol=tolerance, equal_nan=True)


def _shown(value: Any) -> str:
    if hasattr(value, "columns"):
        return str(value.to_dict("list"))
    as_text = np.array2string(_array(value), threshold=50, separator=", ", formatter=_DIGITS)
    return " ".join(as_text.split())


_DIGITS: Any = {"float_kind": lambda x: f"{round(x, 3) + 0:.10g}"}
