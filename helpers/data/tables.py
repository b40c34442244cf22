"""Read a table as people save it. Every cell arrives as text, indexed by its line in the file."""

import csv
import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from helpers.data.files import InputError, bad_line, read_bytes

Columns = Mapping[str, Sequence[str]]  # our name -> other names that files use for it
SUFFIXES = (".csv", ".tsv", ".txt", ".gz", ".zip", ".parquet", ".xlsx")
HEADER_WITHIN = 30  # lines


def plain(name: str) -> str:
    """'Click Time', 'click_time' and 'clickTime' are one name."""
    return re.sub(r"[\W_]", "", name).lower()


def read_table(
    path: str | Path, required: Columns, optional: Columns | None = None, others: bool = False
) -> pd.DataFrame:
    """The wanted columns under our names, and with `others` the rest too. Empty rows are skipped."""
    path = Path(path)
    wanted = {**required, **(optional or {})}
    ours = {plain(other): name for name, names in wanted.items() for other in [name, *names]}
    if path.suffix.lower() == ".parquet":
        table = _parquet(path)
    else:
        text = _text(path)
        line, start, separator, header = _find_header(text, ours, required)
        table = parse(text[start:].encode(), path, header, separator, first_line=line + 1)
    table.columns = pd.Index([ours.get(plain(name), name) for name in table.columns])
    for name, names in wanted.items():
        if (table.columns == name).sum() > 1:
            raise InputError(f"{path}: more than one column could be '{name}'. Keep only one.")
        if name in required and name not in table:
            raise InputError(
                f"{path}, line 1: no '{name}' column in the header. "
                f"Call it one of: {', '.join([*names, name])}."
            )
    table = table.loc[:, [name in wanted or (others and name != "") for name in table.columns]]
    table.attrs["file"] = path
    return table


def parse(
    content: bytes,
    file: object,
    names: Sequence[str],
    separator: str,
    first_line: int = 1,
    quoted: bool = True,
) -> pd.DataFrame:
    """Split UTF-8 bytes into stripped cells. A row with the wrong number of cells is an error."""
    ragged: list[pyarrow.csv.InvalidRow] = []

    def note(row: pyarrow.csv.InvalidRow) -> str:
        ragged.append(row)
        return "error" if row.text.strip(separator + " \t") else "skip"

    keys = [str(i) for i in range(len(names))]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(content if content.strip(b"\xef\xbb\xbf") else b"\n"),
            pyarrow.csv.ReadOptions(column_names=keys, use_threads=False, block_size=2**24),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                quote_char='"' if quoted else False,
                newlines_in_values=quoted,
                ignore_empty_lines=False,
                invalid_row_handler=note,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.large_string())),
        ).to_pandas()
    except pa.ArrowInvalid as error:
        if "Expected" in str(error):
            row = ragged[-1]
            problem = (
                f"{row.actual_columns} cells where {len(names)} belong. Mend or delete the row."
            )
            raise bad_line(file, first_line + row.number - 1, problem) from None
        raise InputError(f"{file}: {error}. Save it as UTF-8 text.") from None
    lines = np.delete(np.arange(len(table) + len(ragged)), [row.number - 1 for row in ragged])
    if quoted and b'"' in content:  # a quoted cell may run over several lines
        breaks = sum(table[key].str.count("\n").to_numpy() for key in keys)
        lines = lines + np.cumsum(breaks) - breaks
    table.index = pd.Index(lines + first_line, name="line")
    for key in keys:
        table[key] = table[key].str.strip()
    filled = (table != "").any(axis=1)
    table = table if filled.all() else table[filled]
    table.columns = pd.Index(names)
    table.attrs["file"] = file
    return table


def _find_header(
    text: str, ours: Mapping[str, str], required: Columns
) -> tuple[int, int, str, list[str]]:
    """The line and separator that show most of our columns: (line, its end, separator, names)."""
    best, found = (-1, -1, -1), (1, 0, ",", [""])
    for number, line in zip(
        range(1, HEADER_WITHIN + 1), re.finditer(r"([^\r\n]*)(\r\n?|\n|$)", text)
    ):
        for separator in ",;\t|":
            names = next(csv.reader([line[1][:100_000]], delimiter=separator), [])
            known = {ours.get(plain(name)) for name in names} - {None}
            score = (len(known & set(required)), len(known), len(names) if known else 0)
            if score > best:
                best, found = score, (number, line.end(), separator, [n.strip() for n in names])
    if best[0] == 0:
        return 1, len(text), ",", [""]  # no header: the caller names the column that it misses
    return found


def _text(path: Path) -> str:
    from charset_normalizer import from_bytes

    content = read_bytes(path)
    if path.suffix.lower() == ".xlsx":
        try:
            sheet = pd.read_excel(
                io.BytesIO(content), header=None, dtype=str, na_filter=False, engine="openpyxl"
            )
        except (zipfile.BadZipFile, KeyError, ValueError) as error:
            raise InputError(f"{path} is not an Excel workbook. Save it again.") from error
        return sheet.to_csv(index=False, header=False)
    return str(from_bytes(content).best() or "")


def _parquet(path: Path) -> pd.DataFrame:
    try:
        table = pd.read_parquet(pa.BufferReader(read_bytes(path)))
    except pa.ArrowException as error:
        raise InputError(f"{path} is not a whole Parquet file. Save it again.") from error
    table = table.reset_index(drop=table.index.name is None).astype("str").fillna("")
    return table.set_axis(pd.RangeIndex(1, len(table) + 1, name="line"))
