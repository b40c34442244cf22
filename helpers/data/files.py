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
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex[:8]}.{path.name}")
    try:
        yield scratch
        if scratch.is_dir() and path.is_dir():  # a folder cannot replace a folder in one move
            old = path.rename(scratch.with_name(scratch.name + ".old"))
            scratch.rename(path)
            shutil.rmtree(old)
        else:
            os.replace(scratch, path)
    finally:
        if scratch.is_dir():
            shutil.rmtree(scratch)
        scratch.unlink(missing_ok=True)


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write a table whole or not at all. Text that a spreadsheet would run gets a leading '."""
    frame = frame.copy()
    for name in frame.select_dtypes(exclude=["number", "bool", "datetime"]):
        text = frame[name].astype("str")
        plain_id = text.str.fullmatch(r"[+\-@][\w.\-]*")  # such as -17 or @ann: nothing to run
        formula = text.str.match(r"[=+\-@\t\r]") & ~plain_id
        frame[name] = text.mask(formula, "'" + text)
    with atomic(Path(path)) as scratch:
        frame.to_csv(scratch, index=False, lineterminator="\n")
