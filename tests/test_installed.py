"""The course as someone gets it who installs the package, and has no clone."""

import ast
import os
import re
import shutil
import subprocess
import sys
import tomllib
import venv
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
PINS = re.findall(r"(?m)^([\w.-]+)==([^;\s]+)", (ROOT / "requirements.txt").read_text("utf-8"))
PINS = {canonicalize_name(name): version for name, version in PINS}
EXTRAS = [line for lines in PROJECT["optional-dependencies"].values() for line in lines]
DECLARED = [Requirement(line) for line in PROJECT["dependencies"] + EXTRAS]


def run(*words, **options):
    done = subprocess.run(words, capture_output=True, text=True, errors="replace", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def tracked():
    if not (ROOT / ".git").exists():
        pytest.skip("this copy is no git clone")
    return run("git", "ls-files", "-z", cwd=ROOT).strip("\0").split("\0")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_the_course_and_no_download(wheel, tracked):
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert held >= {name for name in tracked if name.startswith("helpers/")}
    assert held >= {
        f"helpers/bundled/{n}" for n in tracked if re.match("notebooks/|docs/|data/", n)
    }
    assert all(name.startswith("helpers/") for name in held)
    assert not [name for name in held if re.search(r"bundled/data/(?!sample|README)|/\.", name)]
    assert wheel.stat().st_size < 15e6


def test_init_works_from_the_wheel_and_its_copy_hides_no_package(wheel, tmp_path):
    shutil.unpack_archive(wheel, site := tmp_path / "site", "zip")
    python = [sys.executable, "-X", "warn_default_encoding", "-W", "error::EncodingWarning:helpers"]
    variables = os.environ | {"PYTHONPATH": str(site)}
    run(*python, "-m", "helpers", "init", "mes cours é", cwd=tmp_path, env=variables)
    folder, lesson = tmp_path / "mes cours é", "notebooks/00_start_here.ipynb"
    assert (folder / lesson).read_bytes() == (site / "helpers/bundled" / lesson).read_bytes()
    assert not (folder / "helpers" / "bundled").exists()
    where = "from helpers.data import sources; print(ascii(str(sources.ROOT)))"
    found = ast.literal_eval(run(*python, "-c", where, cwd=folder, env=variables))
    assert Path(found) == (site / "helpers" / "bundled").resolve()


def test_whatever_the_package_imports_is_declared():
    imported = set()
    for file in (ROOT / "helpers").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [node.module] if hasattr(node, "module") else [n.name for n in node.names]
                imported |= {name.split(".")[0] for name in names}
    owners, declared = packages_distributions(), {canonicalize_name(r.name) for r in DECLARED}
    others = imported - sys.stdlib_module_names - {"helpers"}
    assert "torch" in others
    assert not {n for n in others if not declared & set(map(canonicalize_name, owners.get(n, [n])))}


@pytest.mark.parametrize("need", DECLARED, ids=lambda need: need.name)
def test_the_three_lists_of_packages_agree(need):
    assert [bound.operator for bound in need.specifier] == [">="], "lower bounds only"
    assert PINS[canonicalize_name(need.name)] in need.specifier
    if str(need) in PROJECT["dependencies"] and need.name not in ("implicit", "torch"):  # from pip
        name = {"matplotlib": "matplotlib-base"}.get(need.name, need.name)
        assert f"- {name}{need.specifier}" in (ROOT / "environment.yml").read_text("utf-8")


def test_every_file_can_be_checked_out_on_windows_and_macos(tracked):
    refused = r'(?i)[<>:"\\|?*]|[. ](/|$)|(^|/)(con|prn|aux|nul|com\d|lpt\d)([./]|$)'
    assert not [name for name in tracked if re.search(refused, name) or len(name) > 120]
    assert len({name.lower() for name in tracked}) == len(tracked) > 100


@pytest.mark.slow
def test_a_new_environment_runs_the_lessons_from_a_wheel_and_from_git(wheel, tracked, tmp_path):
    """It downloads the dependencies, at their newest. From git it takes HEAD."""
    venv.create(place := tmp_path / "environnement à moi", with_pip=True)
    programs = place / ("Scripts" if os.name == "nt" else "bin")
    pip, newsrec = [programs / "python", "-m", "pip"], programs / "newsrec"
    run(programs / "python", ROOT / "scripts" / "build_gensim.py")
    for name, source in {"wheel": wheel, "git": f"git+{ROOT.as_uri()}"}.items():
        run(*pip, "install", "--no-compile", source, cwd=tmp_path)
        run(newsrec, "init", folder := tmp_path / f"cours d'été ({name})", cwd=tmp_path)
        run(newsrec, "run", "00", "01", "--out", "résultats 1", cwd=folder)
        pages = sorted((folder / "résultats 1").glob("0*.html"))
        assert len(pages) == 2 and all("Checked: " in page.read_text("utf-8") for page in pages)
        run(*pip, "uninstall", "--yes", "newsrec-course", cwd=tmp_path)
