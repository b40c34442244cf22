"""Read a table as people save it. Every cell arrives as text, indexed by its line in the file."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from helpers.data import cells
from helpers.data.files import InputError, bad_line, members, read_bytes

Columns = Mapping[str, Sequence[str]]  # our name -> other names that files use for it
SUFFIXES = (".csv", ".tsv", ".txt", ".gz", ".zip", ".parquet", ".xlsx")
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # given more, the guess garbles Western accents
HEADER_WITHIN = 30  # lines


def plain(name: str) -> str:
    """'Click Time', 'click_time' and 'clickTime' are one name."""
    return re.sub(r"[\W_]", "", name).lower()


def read_table(
    path: str | Path,
    required: Columns,
    optional: Columns | None = None,
    others: bool = False,
    chosen: Columns | None = None,
) -> pd.DataFrame:
    """The wanted columns under our names, and with `others` the rest. Empty rows are skipped.

    `chosen` holds the user's own names for our columns, which win over the usual ones.
    """
    path = Path(path).expanduser()
    wanted = {**required, **(optional or {})}
    content = _as_utf8(path)
    line, start, separator, header = _find_header(content, _ours(wanted, chosen), required)
    keep = _pick(header, required, wanted, chosen, others, f"{path}, line {line}")
    table = parse(content, path, header, separator, first_line=line + 1, start=start)
    table.attrs["header"] = header
    return table.iloc[:, list(keep)].set_axis(list(keep.values()), axis=1)


def read_frame(
    frame: pd.DataFrame,
    name: str,
    required: Columns,
    optional: Columns | None = None,
    others: bool = False,
    chosen: Columns | None = None,
) -> pd.DataFrame:
    """`read_table` for a DataFrame, whose rows count as lines from 1. A named index is a column."""
    if any(level is not None and level not in frame for level in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    header = [str(column).strip() for column in frame.columns]
    keep = _pick(header, required, {**required, **(optional or {})}, chosen, others, name)
    table = frame.iloc[:, list(keep)].astype("str").fillna("")
    table = table.set_axis(range(len(keep)), axis=1)
    for key in table:
        accented = ~table[key].str.isascii()
        table.loc[accented, key] = table.loc[accented, key].str.normalize("NFC")
        table[key] = table[key].str.strip()
    table.index, table.columns = pd.RangeIndex(1, len(table) + 1, name="line"), [*keep.values()]
    table.attrs = {"file": name, "header": header}
    return table


def _ours(wanted: Columns, chosen: Columns | None) -> dict[str, str]:
    """Any known spelling -> our name."""
    usual = {plain(other): name for name, names in wanted.items() for other in [name, *names]}
    return usual | {plain(other): name for name in wanted for other in (chosen or {}).get(name, ())}


def _pick(
    header: list[str],
    required: Columns,
    wanted: Columns,
    chosen: Columns | None,
    others: bool,
    place: str,
) -> dict[int, str]:
    """Which columns of `header` to keep, and under which names."""
    ours = _ours(wanted, chosen)
    keep: dict[int, str] = {}
    for name, aliases in wanted.items():
        found = [i for i, theirs in enumerate(header) if ours.get(plain(theirs)) == name]
        for theirs in reversed((chosen or {}).get(name, ())):
            found = [i for i in found if plain(header[i]) == plain(theirs)] or found
        name_it = "" if chosen is None else f' Or say which it is: columns={{"{name}": "..."}}.'
        if len(found) > 1:
            both = " and ".join(header[i] for i in found)
            problem = f"more than one column could be '{name}': {both}. Keep only one."
            raise InputError(f"{place}: {problem}{name_it}")
        if name in required and not found:
            cure = f"Call it one of: {', '.join([*aliases, name])}.{name_it}"
            has = ", ".join(header)[:200]
            raise InputError(f"{place}: no '{name}' column in the header ({has}). {cure}")
        keep |= dict.fromkeys(found, name)
    for i, theirs in enumerate(header):
        if others and theirs and i not in keep:
            keep[i] = f"{theirs} (other)" if theirs in wanted else theirs
    return keep


def parse(
    content: bytes,
    file: object,
    names: Sequence[str],
    separator: str,
    first_line: int = 1,
    quoted: bool = True,
    start: int = 0,
) -> pd.DataFrame:
    """Split UTF-8 bytes, from `start` on, into stripped cells, one for each of `names`."""
    quote = '"' if quoted and content.find(b'"', start) >= 0 else None
    body = memoryview(content)[start:]
    table = _split_regular(body, len(names), separator, quote)
    if table is None:
        rows = _split_by_row(body, len(names), separator, quote, file, first_line)
        blocks = [pd.DataFrame(columns=range(len(names)), dtype="str")]
        while block := dict(islice(rows, 10_000)):  # Python's strings are too big to keep all
            blocks.append(pd.DataFrame(list(block.values()), list(block), dtype="str"))
        table = pd.concat(blocks)
    table.index = pd.Index(table.index + first_line, name="line")
    for key in table:
        table[key] = table[key].str.strip()
    filled = (table != "").any(axis=1)
    table = table if filled.all() else table[filled]
    table.columns = pd.Index(names)
    table.attrs["file"] = file
    return table


def one_row_each(table: pd.DataFrame, key: str) -> pd.DataFrame:
    """An exact repeat of a row is harmless, and goes. Two versions of one `key` are an error."""
    if cells.filled(table[key]).duplicated().any():
        table = table.drop_duplicates()
        cells.refuse(table[key], table[key].duplicated(), "has two different rows. Keep one.")
    return table


def _split_regular(
    body: memoryview, width: int, separator: str, quote: str | None
) -> pd.DataFrame | None:
    """The quick way, for files in which every line is a row of `width` cells. Otherwise None."""
    keys = [str(i) for i in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(body),
            pyarrow.csv.ReadOptions(column_names=keys, use_threads=False, block_size=2**24),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                quote_char=quote or False,
                newlines_in_values=bool(quote),
                ignore_empty_lines=False,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.large_string())),
        ).to_pandas()
    except pa.ArrowInvalid:
        return None
    if quote and any(table[key].str.contains("[\r\n]").any() for key in keys):
        return None
    return table


def _split_by_row(
    body: memoryview, width: int, separator: str, quote: str | None, file: object, first_line: int
) -> Iterator[tuple[int, list[str]]]:
    """The careful way, which names a bad row. Yields (lines before the row, its cells)."""
    lines = io.TextIOWrapper(io.BytesIO(body), "utf-8-sig", newline="")
    reader = csv.reader(lines, delimiter=separator, quotechar=quote, strict=True)
    at = 0
    try:
        for row in reader:
            if "".join(row).strip():
                if len(row) < width or "".join(row[width:]).strip():
                    problem = f"{len(row)} cells where {width} belong. Mend or delete the row."
                    raise bad_line(file, first_line + at, problem)
                yield at, row[:width]
            at = reader.line_num
    except csv.Error as error:
        cure = 'Close each quoted cell, and write a quote mark inside one as "".'
        raise bad_line(file, first_line + at, f"{error}. {cure}") from None
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None


def _find_header(
    content: bytes, ours: Mapping[str, str], required: Columns
) -> tuple[int, int, str, list[str]]:
    """The line and separator that show most of our columns: (line, its end, separator, names)."""
    best, found = (0, 0, 0), (1, 0, ",", [""])
    lines = re.finditer(rb"([^\r\n]*)(\r\n?|\n|$)", content)
    for number, line in zip(range(1, HEADER_WITHIN + 1), lines):
        text = line[1][:100_000].decode(errors="ignore")
        for separator in ",;\t|":
            names = next(csv.reader([text], delimiter=separator), [])
            known = {ours.get(plain(name)) for name in names} - {None}
            score = (len(known & set(required)), len(known), len(names) if known else 0)
            if score > best:
                best, found = score, (number, line.end(), separator, [n.strip() for n in names])
    return found


def _as_utf8(path: Path) -> bytes:
    """Any of the SUFFIXES as delimited text, so that one parser reads them all."""
    read = {".xlsx": _from_excel, ".parquet": _from_parquet}.get(path.suffix.lower(), _from_text)
    return unicodedata.normalize("NFC", read(path)).encode()


def _from_text(path: Path) -> str:
    from charset_normalizer import from_bytes

    text = from_bytes(read_bytes(path), cp_isolation=ENCODINGS).best()
    if text is None:
        raise InputError(f"{path} is not UTF-8, UTF-16 or Windows-1252 text. Save it as UTF-8.")
    return str(text)


def _from_excel(path: Path) -> str:
    members(path)  # a workbook is a zip, with the same limit
    try:
        sheets = pd.read_excel(
            path, None, header=None, dtype=str, na_filter=False, engine="openpyxl"
        )
    except (KeyError, ValueError, OSError) as error:
        raise InputError(f"{path} is not an Excel workbook. Save it again.") from error
    used = [sheet for sheet in sheets.values() if not sheet.empty]
    if len(used) > 1:
        raise InputError(f"{path} has {len(used)} sheets in use. Give each table its own file.")
    return used[0].to_csv(index=False, header=False) if used else ""


def _from_parquet(path: Path) -> str:
    try:
        table = pd.read_parquet(pa.BufferReader(read_bytes(path)), dtype_backend="pyarrow")
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path} is not a whole Parquet file. Save it again.") from error
    return table.to_csv(index=any(table.index.names))
