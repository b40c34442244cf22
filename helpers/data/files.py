"""The error every reader raises, and reading and writing that cannot lose data."""

import gzip
import io
import os
import shutil
import uuid
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

import pandas as pd

MAX_BYTES = 4 * 2**30  # of one file, unpacked; MIND-large's biggest is about a third of this


class InputError(ValueError):
    """Something the user can put right. The message says what, where and how."""


def bad_line(file: object, line: int, problem: str) -> InputError:
    """An error that points at one line of a file."""
    return InputError(f"{file}, line {line}: {problem}")


def members(archive: Path) -> list[str]:
    """The files in a zip, without the hidden ones that macOS adds."""
    try:
        with zipfile.ZipFile(archive) as opened:
            entries = opened.infolist()
    except (OSError, zipfile.BadZipFile) as error:
        raise _unreadable(archive, error) from error
    _check_size(archive, max((entry.file_size for entry in entries), default=0))
    names = [entry.filename for entry in entries if not entry.is_dir()]
    return [name for name in names if not PurePosixPath(name).name.startswith(".")]


def read_bytes(path: Path, member: str | None = None) -> bytes:
    """A plain file, a gzip or one member of a zip. Archives are never unpacked to disk."""
    try:
        if path.suffix.lower() == ".zip":
            names = [name for name in members(path) if member in (None, name)]
            if len(names) != 1:
                raise InputError(f"{path} holds {len(names)} files, not one table. Unpack it.")
            with zipfile.ZipFile(path) as archive:
                return archive.read(names[0])
        _check_size(path, path.stat().st_size)
        if path.suffix.lower() != ".gz":
            return path.read_bytes()
        content = io.BytesIO()
        with gzip.open(path) as stream:
            while content.write(stream.read(2**24)):
                _check_size(path, content.tell())
        return content.getvalue()
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise _unreadable(path, error) from error


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path} unpacks to more than the limit of {MAX_BYTES:,} bytes. Split it.")


def _unreadable(path: Path, error: Exception) -> InputError:
    return InputError(f"Cannot read {path}: {error}. Check the path, or copy it again.")


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path for a file or folder, and move it to `path` only once it is whole."""
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise InputError(f"{path} is a device or a pipe, and cannot be replaced. Give a file.")
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = _scratch(path)
    _settle(path)
    try:
        yield scratch
        for file in filter(Path.is_file, [scratch, *scratch.rglob("*")]):
            with file.open("r+b") as written:  # or a power cut may leave the name without content
                os.fsync(written.fileno())
        if scratch.is_dir() and path.is_dir():  # a folder cannot replace a folder in one move
            path.rename(_set_aside(path))
        os.replace(scratch, path)
    finally:
        _settle(path)
        if scratch.is_dir():
            shutil.rmtree(scratch)
        scratch.unlink(missing_ok=True)


def surviving(folder: Path) -> Path:
    """`folder`, or its last whole version if `atomic` was killed between its two moves."""
    old = _set_aside(folder.resolve())
    return old if old.is_dir() and not folder.exists() else folder


def _settle(path: Path) -> None:
    """Put back a folder that was set aside, or drop it if its successor has arrived."""
    if surviving(path) != path:
        _set_aside(path).rename(path)
    elif _set_aside(path).is_dir():
        shutil.rmtree(_set_aside(path).rename(_scratch(path)))  # never half a folder by that name


def _set_aside(path: Path) -> Path:
    return path.parent / f".{path.name}.replaced"


def _scratch(path: Path) -> Path:
    return path.with_name(f".{uuid.uuid4().hex[:8]}.{path.name}")


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write a table whole or not at all. Text that a spreadsheet would run gets a leading '."""
    frame = frame.copy()
    for name in frame.select_dtypes(exclude=["number", "bool", "datetime"]):
        frame[name] = _inert(frame[name])
    header = _inert(frame.columns.to_series()).tolist()
    with atomic(Path(path)) as scratch:
        frame.to_csv(scratch, header=header, index=False, lineterminator="\n")


def _inert(cells: pd.Series) -> pd.Series:
    text = cells.astype("str").str.replace(r"\r\n?", "\n", regex=True)  # csv may leave \r unquoted
    # Where a spreadsheet parts cells at semicolons, a cell can begin in the middle of ours.
    text = text.str.replace(r"([;\t\n])(=|[+\-@][^;\t\n]*[(|])", r"\1'\2", regex=True)
    plain_id = text.str.fullmatch(r"[+\-@][\w.\-]*")  # such as -17 or @ann: nothing to run
    return text.mask(text.str.match(r"[=+\-@\t\n]") & ~plain_id, "'" + text)
