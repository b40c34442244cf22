"""The error every reader raises, and reading and writing that cannot lose data."""

import gzip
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
            names = opened.namelist()
    except zipfile.BadZipFile as error:
        raise InputError(
            f"{archive} is not a whole zip file. Delete it and fetch it again."
        ) from error
    return [n for n in names if not n.endswith("/") and not PurePosixPath(n).name.startswith(".")]


def read_bytes(path: Path, member: str | None = None) -> bytes:
    """A plain file, a gzip or one member of a zip. Archives are never unpacked to disk."""
    too_big = InputError(f"{path} unpacks to more than the limit of {MAX_BYTES:,} bytes. Split it.")
    try:
        if path.suffix.lower() == ".zip":
            names = [member] if member else members(path)
            if len(names) != 1:
                raise InputError(f"{path} holds {len(names)} files, not one table. Unpack it.")
            with zipfile.ZipFile(path) as archive:
                if archive.getinfo(names[0]).file_size > MAX_BYTES:
                    raise too_big
                return archive.read(names[0])
        if path.stat().st_size > MAX_BYTES:
            raise too_big
        if path.suffix.lower() != ".gz":
            return path.read_bytes()
        content = bytearray()
        with gzip.open(path) as stream:
            while block := stream.read(2**24):
                content += block
                if len(content) > MAX_BYTES:
                    raise too_big
        return bytes(content)
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"Cannot read {path}: {error}. Check the path, or copy it again."
        ) from error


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
        formula = text.str.match(r"[=+\-@\t\r]") & ~text.str.fullmatch(r"-\d+")
        frame[name] = text.mask(formula, "'" + text)
    with atomic(Path(path)) as scratch:
        frame.to_csv(scratch, index=False, lineterminator="\n")
