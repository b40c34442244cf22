"""Turn a column of text into ids, numbers or times, or name the line that is none of these."""

import warnings

import numpy as np
import pandas as pd
import pyarrow as pa

from helpers.data.files import bad_line

EMPTY = ["", "NA", "N/A", "#N/A", "n/a", "NaN", "nan", "null", "NULL", "None", "NaT", "\\N"]
NUMBER = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"


def refuse(column: pd.Series, bad: pd.Series | np.ndarray, problem: str) -> None:
    """Raise for the first cell marked `bad`, quoting it."""
    if bad.any():
        row = int(np.argmax(bad))
        cell = str(column.iloc[row])[:60]
        raise bad_line(column.attrs["file"], column.index[row], f"{column.name} {cell!r} {problem}")


def filled(column: pd.Series) -> pd.Series:
    """`column`, which must have no empty cell."""
    refuse(column, column == "", "is empty. Fill it in or delete the row.")
    return column


def ids(column: pd.Series) -> pd.Series:
    """Ids stay text, leading zeros and all. Only a float export's '17.0' is put back to '17'."""
    rounded = column.str.fullmatch(r"[0-9][.,][0-9]+[eE]\+[0-9]+")
    refuse(column, rounded, "was rounded by a spreadsheet. Export the column as text.")
    as_float = column.str.fullmatch(r"-?[0-9]+\.0")
    return column.mask(as_float, column.str.removesuffix(".0")) if as_float.any() else column


def numbers(column: pd.Series) -> pd.Series:
    """Floats, NaN where the cell is empty. A comma is a decimal comma."""
    problem = "is not a number. Mend or empty it."
    try:
        values = pa.array(column).cast("float64")  # enough for a clean column, and quick
    except pa.ArrowInvalid:
        text = column.mask(column.isin(EMPTY)).str.replace(",", ".", regex=False)
        refuse(column, text.notna() & ~text.str.fullmatch(NUMBER), problem)
        values = pa.array(text).cast("float64")
    refuse(column, np.isinf(values), problem)
    return pd.Series(np.asarray(values), column.index, name=column.name)


def vectors(table: pd.DataFrame) -> np.ndarray:
    """[rows, columns] of float32. A row is whole, or else empty and so all NaN."""
    matrix = np.stack([numbers(table[name]).to_numpy(np.float32) for name in table]).T
    missing = np.isnan(matrix)
    gaps = missing & ~missing.all(axis=1, keepdims=True)
    if gaps.any():
        at = int(gaps.any(axis=0).argmax())
        refuse(
            table.iloc[:, at], gaps[:, at], "leaves a gap in its vector. Mend or delete the row."
        )
    return matrix


def counts(column: pd.Series) -> pd.Series:
    """Whole numbers as floats. '1,234' and '1.234' can only be a thousand and more."""
    grouped = column.str.fullmatch("[1-9][0-9]{0,2}([,.' \xa0\u202f][0-9]{3})+")
    return numbers(column.mask(grouped, column.str.replace("[^0-9]", "", regex=True)))


def codes(column: pd.Series) -> pd.Series:
    """A categorical column as floats: its own numbers, or its names numbered in sorted order."""
    positions, distinct = pd.factorize(column, use_na_sentinel=False)
    text = pd.Series(distinct).mask(distinct.isin(EMPTY))
    if text.dropna().str.fullmatch(NUMBER).all():
        values = text.astype("float64").to_numpy()
    else:
        values = np.where(text.notna(), pd.factorize(text.str.casefold(), sort=True)[0], np.nan)
    return pd.Series(values[positions], column.index, name=column.name)


def times(column: pd.Series) -> pd.Series:
    """Epoch milliseconds as floats, from epoch numbers in any unit or dates (UTC if no zone)."""
    rounded = column.str.fullmatch(r"[0-9]([.,][0-9]{1,8})?[eE]\+?[0-9]+")
    refuse(column, rounded, "was rounded by a spreadsheet. Export the column as text or dates.")
    is_number = column.str.fullmatch(NUMBER)
    value = numbers(column.where(is_number))
    unit = np.select([value < 1e11, value < 1e14, value < 1e17], [1e3, 1, 1e-3], 1e-6)
    result = (value * unit).round()
    odd = (result < 3e11) | (result > 7e12)  # before 1979 or after 2191, as 202403311405 would be
    refuse(column, odd, "is no epoch time. Write dates as 2024-03-31 14:05:00.")
    is_date = ~is_number & ~column.isin(EMPTY)
    if is_date.any():
        result[is_date] = _dates(column[is_date])
    return result


def _dates(column: pd.Series) -> pd.Series:
    year_last = r"^(\d{1,2})([-/.])(\d{1,2})[-/.]\d{2,4}"  # matching is quick, extracting is not
    parts = column[column.str.match(year_last)].str.extract(year_last).reindex(column.index)
    first, second = parts[0].astype("float64"), parts[2].astype("float64")
    day_first = bool((first > 12).any() or (parts[1] == ".").any())
    cure = "Write dates as 2024-03-31 14:05:00."
    if day_first:
        refuse(column, second > 12, f"has the month first, and other rows the day. {cure}")
    elif not (second > 12).any():
        refuse(
            column, first.notna() & (first != second), f"could be day/month or month/day. {cure}"
        )
    has_year = column.str.contains(r"\d{4}|\d[-/.]\w+[-/.]\d\d")  # else pandas takes today's
    refuse(column, ~has_year, f"is not a date. {cure}")
    moments = pd.to_datetime(column, format="ISO8601", errors="coerce", utc=True).dt.as_unit("ms")
    for layout in (None, "mixed"):  # one layout for all rows is fast; row by row takes the rest
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            parsed = pd.to_datetime(
                column[moments.isna()], format=layout, dayfirst=day_first, errors="coerce", utc=True
            )
        moments = moments.fillna(parsed.dt.as_unit("ms"))
    refuse(column, moments.isna(), f"is not a date. {cure}")
    return moments.astype("int64").astype("float64")
