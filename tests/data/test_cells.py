import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.data import cells
from helpers.data.files import InputError

MOMENT = 1_711_893_900_000  # 2024-03-31 14:05:00 UTC


def column(*texts):
    series = pd.Series(texts, range(2, len(texts) + 2), dtype="str", name="value")
    series.attrs["file"] = "table.csv"
    return series


def test_ids_keep_leading_zeros_and_lose_a_float_point():
    texts = column("007", "17.0", "1.5", "N3", "NA", "12e4")
    assert cells.ids(texts).tolist() == ["007", "17", "1.5", "N3", "NA", "12e4"]


def test_numbers():
    found = cells.numbers(column("1.5", "-0,25", "", "NA", "1e-3", "+2"))
    np.testing.assert_array_equal(found, [1.5, -0.25, np.nan, np.nan, 0.001, 2])
    assert found.index.tolist() == [2, 3, 4, 5, 6, 7]


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1), st.booleans())
def test_floats_come_back_exactly(values, decimal_comma):
    texts = [repr(value).replace(".", "," if decimal_comma else ".") for value in values]
    assert cells.numbers(column(*texts)).tolist() == values


def test_counts_read_thousands():
    found = cells.counts(column("1,250", "1.250", "1 250", "1\u202f250", "87", "87.0"))
    assert found.tolist() == [1250, 1250, 1250, 1250, 87, 87]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["17", "2", "", "2.0"], [17, 2, np.nan, 2]),
        (["Tablet", "mobile", "", "tablet"], [1, 0, np.nan, 1]),
        (["\uff13", "1"], [1, 0]),  # a full-width 3 is a name
        (["", ""], [np.nan, np.nan]),
    ],
)
def test_codes(texts, expected):
    np.testing.assert_array_equal(cells.codes(column(*texts)), expected)


@pytest.mark.parametrize(
    "text",
    [
        "1711893900",
        "1711893900.0",
        "1711893900000",
        "1711893900000000",
        "1711893900000000000",
        "2024-03-31 14:05:00",
        "2024-03-31T14:05:00Z",
        "2024-03-31T16:05:00+02:00",
        "2024/03/31 14:05",
        "31/03/2024 14:05",
        "31.03.2024 14:05:00",
        "3/31/2024 2:05:00 PM",
        "31 March 2024 14:05",
    ],
)
def test_one_moment_however_it_is_written(text):
    np.testing.assert_array_equal(cells.times(column(text, "")), [MOMENT, np.nan])


@pytest.mark.parametrize("texts", [("01/04/2024", "31/03/2024"), ("04/01/2024", "03/31/2024")])
def test_one_row_settles_the_order_of_day_and_month(texts):
    days = pd.to_datetime(cells.times(column(*texts)), unit="ms").dt.strftime("%Y-%m-%d")
    assert days.tolist() == ["2024-04-01", "2024-03-31"]


@pytest.mark.parametrize(
    ("read", "good", "bad", "cause"),
    [
        (cells.ids, "7", "1.50683E+15", "rounded by a spreadsheet"),
        (cells.filled, "7", "", "is empty"),
        (cells.numbers, "7", "about 3", "not a number"),
        (cells.numbers, "7", "inf", "not a number"),
        (cells.numbers, "7", "1e999", "not a number"),
        (cells.numbers, "7", "\uff13", "not a number"),
        (cells.times, "1711893900", "1.71189E+12", "rounded by a spreadsheet"),
        (cells.times, "1711893900", "45382.58", "no epoch time"),  # Excel's day number
        (cells.times, "1711893900", "202403311405", "no epoch time"),
        (cells.times, "2024-03-31", "01/02/2024", "day/month or month/day"),
        (cells.times, "31/03/2024", "03/31/2024", "month first"),
        (cells.times, "2024-03-31", "14:05", "not a date"),
        (cells.times, "2024-03-31", "now", "not a date"),
        (cells.times, "2024-03-31", "2024-02-30", "not a date"),
    ],
)
def test_a_bad_cell_is_named_with_its_line(read, good, bad, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read(column(good, bad))
    assert str(caught.value).startswith(f"table.csv, line 3: value {bad!r}")
