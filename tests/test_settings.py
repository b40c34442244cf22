from pathlib import Path

import pytest

from helpers.data.files import InputError
from helpers.settings import choose, convert, unknown


@pytest.mark.parametrize(
    ("value", "expected"),
    [("false", False), ("True", True), ("3", 3), ("1e-3", 0.001), (2, 2.0), (Path("a"), "a")],
)
def test_convert(value, expected):
    found = convert("x", value, type(expected))
    assert found == expected and type(found) is type(expected)


@pytest.mark.parametrize(
    ("value", "kind", "wanted"),
    [
        ("maybe", bool, "true or false"),
        (0, bool, "true or false"),
        (2.5, int, "a whole number"),
        ("2.5", int, "a whole number"),
        (True, int, "a whole number"),
        ("fast", float, "a number"),
        (None, str, "text"),
    ],
)
def test_convert_refuses(value, kind, wanted):
    with pytest.raises(InputError, match=f"epochs must be {wanted}, not {value!r}"):
        convert("epochs", value, kind)


def test_choose_suggests_the_nearest():
    registry = {"naml": 1, "lstur": 2}
    assert choose("model", "naml", registry) == 1
    with pytest.raises(InputError, match="model 'nalm'. Did you mean 'naml'.*from: naml, lstur"):
        choose("model", "nalm", registry)
    assert str(unknown("model", "x", iter(registry))).endswith("'x'. Choose from: naml, lstur.")
