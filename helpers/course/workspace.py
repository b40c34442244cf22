"""Copy the course out of the package into a folder to work in, laid out as a clone is."""

from importlib.metadata import distribution
from pathlib import Path

from helpers.data.files import InputError, atomic
from helpers.data.sources import PACKAGE, ROOT

PARTS = ["notebooks/**/*", "docs/**/*", "data/README.md", "data/sample/**/*"]
README = """# A course on news recommendation

Run `jupyter lab` in this folder, and open [lesson 00](notebooks/00_start_here.ipynb).
Or run `newsrec run`, which writes every lesson as a web page into `runs/`.

| Folder | Content |
|---|---|
| [notebooks](notebooks) | The lessons and their exercises. They are yours to change |
| [docs](docs) | The manual: [commands](docs/api.md), [errors](docs/troubleshooting.md) and more |
| [data](data/README.md) | The simulated newsroom |
| [helpers](helpers) | The source, to read. Python imports the installed package, not this copy |

`newsrec init .` brings back a file that you have deleted, and keeps those that you have changed.
"""


def contents(student: bool = False) -> dict[str, bytes]:
    """Every file of a workspace, by its path there."""
    found = {file.relative_to(ROOT): file for part in PARTS for file in ROOT.glob(part)}
    source = [file for file in PACKAGE.rglob("*") if file.suffix in (".py", ".csv", ".toml", ".md")]
    found |= {file.relative_to(PACKAGE.parent): file for file in source}
    # Without this file, Python passes over the copy and finds the installed package.
    del found[Path("helpers/__init__.py")]
    unwanted = {"__pycache__", "bundled", "runs", *(["solutions"] if student else [])}
    files = {
        path.as_posix(): file.read_bytes()
        for path, file in sorted(found.items())
        if file.is_file() and not any(part in unwanted or part[0] == "." for part in path.parts)
    }
    licence = distribution("newsrec-course").read_text("licenses/LICENSE") or ""
    return files | {"README.md": README.encode(), "LICENSE": licence.encode()}


def init(folder: Path, student: bool = False, overwrite: bool = False) -> tuple[int, list[Path]]:
    """Write what `folder` lacks. Returns how many files that was, and those kept as they differ."""
    if (folder / "helpers" / "__init__.py").exists():
        raise InputError(f"{folder} holds a package called helpers. Choose another folder.")
    if student and (solutions := folder / "notebooks" / "solutions").exists():
        raise InputError(f"{solutions} exists. For students, choose another folder.")
    written, kept = 0, []
    for name, content in contents(student).items():
        path = folder / name
        if path.is_file() and path.read_bytes() == content:
            continue
        if path.exists() and not overwrite:
            kept.append(path)
            continue
        with atomic(path) as scratch:
            scratch.write_bytes(content)
        written += 1
    return written, kept
