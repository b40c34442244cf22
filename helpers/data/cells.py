"""Turn a column of text into ids, numbers or times, or name the line that is none of these."""

import warnings

import numpy as np
import pandas as pd

from helpers.data.files import bad_line

EMPTY = ["", "NA", "N/A", "#N/A", "n/a", "NaN", "nan", "null", "NULL", "None", "NaT", "\\N"]
NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"


def refuse(column: pd.Series, bad: pd.Series | np.ndarray, problem: str) -> None:
    """Raise for the first cell marked `bad`, quoting it."""
    if bad.any():
        row = int(np.argmax(bad))
        cell = str(column.iloc[row])[:60]
        raise bad_line(column.attrs["file"], column.index[row], f"{column.name} {cell!r} {problem}")


def ids(column: pd.Series) -> pd.Series:
    """Ids stay text, leading zeros and all. Only a float export's '17.0' is put back to '17'."""
    rounded = column.str.fullmatch(r"\d[.,]\d+E\+\d+")
    refuse(column, rounded, "was rounded by a spreadsheet. Export the column as text.")
    return column.mask(column.str.fullmatch(r"\d+\.0"), column.str.removesuffix(".0"))


def numbers(column: pd.Series) -> pd.Series:
    """Floats, NaN where the cell is empty. A comma is a decimal comma."""
    text = column.mask(column.isin(EMPTY)).str.replace(",", ".", regex=False)
    refuse(column, text.notna() & ~text.str.fullmatch(NUMBER), "is not a number. Mend or empty it.")
    return text.astype("float64[pyarrow]").astype("float64")


def counts(column: pd.Series) -> pd.Series:
    """Whole numbers as floats. '1,234' and '1.234' can only be a thousand and more."""
    grouped = column.str.fullmatch(r"[1-9]\d{0,2}([,.' \xa0\x{202f}]\d{3})+")
    return numbers(column.mask(grouped, column.str.replace(r"\D", "", regex=True)))


def codes(column: pd.Series) -> pd.Series:
    """A categorical column as floats: its own numbers, or its names numbered in sorted order."""
    text = column.mask(column.isin(EMPTY))
    if text.dropna().str.fullmatch(NUMBER).all():
        return numbers(column)
    numbered = pd.Series(pd.factorize(text.str.casefold(), sort=True)[0], column.index)
    return numbered.where(text.notna()).astype("float64")


def times(column: pd.Series) -> pd.Series:
    """Epoch milliseconds as floats, from epoch numbers in any unit or from dates (UTC if no zone)."""
    text = column.mask(column.isin(EMPTY))
    rounded = text.str.fullmatch(r"\d([.,]\d{1,8})?[eE]\+?\d+")
    refuse(column, rounded, "was rounded by a spreadsheet. Export the column as text or dates.")
    is_number = text.str.fullmatch(NUMBER)
    value = numbers(column.where(is_number, ""))
    unit = np.select([value < 1e11, value < 1e14, value < 1e17], [1e3, 1, 1e-3], 1e-6)
    result = (value * unit).round()
    odd = (result < 1e11) | (result > 7e12)  # before 1973 or after 2191
    refuse(column, odd, "is no epoch time. Write dates as 2024-03-31 14:05:00.")
    is_date = text.notna() & ~is_number
    if is_date.any():
        result[is_date] = _dates(column[is_date])
    return result


def _dates(column: pd.Series) -> pd.Series:
    parts = column.str.extract(r"^(\d{1,2})([-/.])(\d{1,2})[-/.]\d{2,4}")
    first, second = parts[0].astype("float64"), parts[2].astype("float64")
    day_first = bool((first > 12).any() or (parts[1] == ".").any())
    cure = "Write dates as 2024-03-31 14:05:00."
    if day_first:
        refuse(column, second > 12, f"has the month first, and other rows the day. {cure}")
    elif not (second > 12).any():
        refuse(
            column, first.notna() & (first != second), f"could be day/month or month/day. {cure}"
        )
    moments = pd.to_datetime(column, format="ISO8601", errors="coerce", utc=True).dt.as_unit("ms")
    for layout in (None, "mixed"):  # one layout for all rows is fast; row by row takes the rest
        left = moments.isna() & column.str.contains(r"\d{4}|\d[-/.]\w+[-/.]\d\d")  # needs a year
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            parsed = pd.to_datetime(
                column[left], format=layout, dayfirst=day_first, errors="coerce", utc=True
            )
        moments = moments.fillna(parsed.dt.as_unit("ms"))
    refuse(column, moments.isna(), f"is not a date. {cure}")
    return moments.astype("int64").astype("float64")
