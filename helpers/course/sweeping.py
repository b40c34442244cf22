"""Run one lesson for every combination of some parameters, and sum up what it records.

Each run leaves its notebook and then a small JSON file. The tables are made from those files, so
a sweep can stop at any moment. sweep.json says which experiment the folder belongs to.
"""

import hashlib
import json
import time
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import matplotlib as mpl
import nbformat
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats

from helpers.course import plots, running
from helpers.course.display import about
from helpers.data.files import InputError, atomic, write_csv
from helpers.data.sources import PACKAGE, ROOT
from helpers.evaluation.intervals import Interval

INPUTS = ("dataset", "word_vectors", "clicks", "articles")  # parameters that may name files
DETAILS = ("status", "error", "seconds", "notebook")
OWN_FILES = ("run-" + "[0-9a-f]" * 12 + ".*", "results.csv", "summary.csv", "summary.png")

Values = dict[str, Any]


def sweep(
    lesson: str | Path,
    grid: Mapping[str, Sequence[Any]],
    fixed: Mapping[str, Any] | None = None,
    out: Path | None = None,
    overwrite: bool = False,
) -> tuple[pd.DataFrame, pd.DataFrame, Path]:
    """Do the runs that `out` lacks, failed ones included. Returns results, summary and `out`."""
    (path,) = running.find_lessons([str(lesson)])
    fixed = running.share_out([path], fixed or {})[path]
    plan = combinations(path, grid, fixed)
    out = out or Path("runs") / f"sweep-{path.stem}-{_name([sorted(grid), fixed])}"
    _claim(out, _stamp(path, plan, fixed, out), overwrite)
    (out / "summary.png").unlink(missing_ok=True)  # if killed, leave no plot of an older table
    todo = [values for values in plan if _outcome(out, values)["status"] != "done"]
    print(f"{path.stem}: {len(plan)} runs, {len(plan) - len(todo)} of them done before", flush=True)
    tables = _tabulate(out, plan)
    try:
        # Every setting gets its first seed before any gets its second.
        seeds = list(dict.fromkeys(values.get("seed") for values in plan))
        for values in sorted(todo, key=lambda values: seeds.index(values.get("seed"))):
            _run(path, out, values, fixed)
            tables = _tabulate(out, plan)
    finally:
        with atomic(out / "summary.png") as scratch:
            plot(tables[1]).savefig(scratch)
    return *tables, out


def combinations(lesson: Path, grid: Mapping[str, Sequence[Any]], fixed: Values) -> list[Values]:
    """Every choice of one value for each name, checked and with the type of its default."""
    if not grid or any(isinstance(values, str) or not len(values) for values in grid.values()):
        raise InputError("Give a list of values for each name, as in: --grid seed=0,1,2")
    columns = []
    for name, values in grid.items():
        if name in fixed:
            raise InputError(f"{name} is in the grid and is also set with -p. Leave one out.")
        if name in DETAILS or name in ("measure", "runs", "planned", *Interval._fields):
            raise InputError(f"'{name}' is a column of the sweep's tables. Rename the parameter.")
        typed = [running.share_out([lesson], {name: value})[lesson][name] for value in values]
        if len(set(typed)) < len(typed):
            raise InputError(f"The grid has one value of {name} twice, which would count double.")
        columns.append(typed)
    return [dict(zip(grid, chosen)) for chosen in product(*columns)]


def t_interval(values: Sequence[float] | np.ndarray) -> Interval:
    """The mean of a few runs, with Student's 95% interval. One run has none."""
    n, mean = len(values), float(np.mean(values)) if len(values) else np.nan
    margin = stats.t.ppf(0.975, n - 1) * np.std(values, ddof=1) / n**0.5 if n > 1 else np.nan
    return Interval(mean, mean - margin, mean + margin)


def summarise(results: pd.DataFrame) -> pd.DataFrame:
    """A row for each setting and measure. `runs` of the `planned` seeds gave a number."""
    names = [name for name in results.loc[:, :"status"].columns[:-1] if name != "seed"]
    measures, rows = results.loc[:, "notebook":].columns[1:], []
    for key, group in (
        results.groupby(names, sort=False, dropna=False) if names else [((), results)]
    ):
        found = {m: group[m].dropna().to_numpy() for m in measures if group[m].notna().any()}
        for measure, values in (found or {"": np.array([])}).items():  # or it would vanish
            counts = {"measure": measure, "runs": len(values), "planned": len(group)}
            rows.append(dict(zip(names, key)) | counts | t_interval(values)._asdict())
    return pd.DataFrame(rows)


def plot(summary: pd.DataFrame) -> Figure:
    """A panel for each measure. A setting that lacks some of its runs says so in its label."""
    names = summary.loc[:, :"measure"].columns[:-1]
    labels = [_label(row[names]) or "all runs" for _, row in summary.iterrows()]
    summary = summary.assign(label=labels)
    parts = {m: summary[summary.measure.isin([m, ""])] for m in summary.measure if m}
    parts = parts or {"no results": summary}
    heights = [0.9 + 0.3 * len(rows) for rows in parts.values()]
    with mpl.rc_context():
        plots.set_style()
        figure = Figure(figsize=(8, sum(heights)))
        axes = figure.subplots(len(parts), squeeze=False, height_ratios=heights)[:, 0]
        for ax, (measure, rows) in zip(axes, parts.items()):
            bars = ": mean over seeds, and 95% interval" if rows.low.notna().any() else ""
            title = plots.literal(measure) + bars
            found = rows[list(Interval._fields)].to_numpy()
            plots.intervals(dict(zip(map(str, rows.index), found)), title, ax=ax)
            notes = [f" ({n} of {of} runs)" * (n < of) for n, of in zip(rows.runs, rows.planned)]
            ax.set_yticklabels([plots.literal(a, 500) + b for a, b in zip(rows.label, notes)])
    return figure


def _run(lesson: Path, out: Path, values: Values, fixed: Values) -> None:
    stamp = _stamp(lesson, [values], fixed, out)
    _claim(out, stamp)  # hours may have passed, and the lesson been edited
    executed, started = out / f"run-{_name(values)}.ipynb", time.perf_counter()
    error = running.execute(lesson, executed, fixed | values)
    recorded: Values = {}
    for cell in [] if error else nbformat.read(executed, 4).cells:
        for output in cell.get("outputs", []):
            recorded |= output.get("metadata", {}).get("newsrec", {})
    if not error and not recorded:
        error = "it recorded nothing. Keep a number with lesson.record(name=value)."
    seconds = round(time.perf_counter() - started, 1)
    details = zip(DETAILS, ["failed" if error else "done", error, seconds, executed.name])
    outcome = dict(details) | {"parameters": fixed | values, "recorded": recorded}
    _claim(out, stamp)  # or another sweep may have taken the folder over
    _write(outcome, executed.with_suffix(".json"))
    print(f"{_label(values)}: {error or 'done'} ({about(seconds, 0)} s)", flush=True)


def _outcome(out: Path, values: Values) -> Values:
    path = out / f"run-{_name(values)}.json"
    return _read(path) if path.exists() else {"status": "not run", "recorded": {}}


def _tabulate(out: Path, plan: list[Values]) -> tuple[pd.DataFrame, pd.DataFrame]:
    rows = []
    for values in plan:
        outcome = _outcome(out, values)
        row = values | {name: outcome.get(name) for name in DETAILS}
        named = {f"recorded {n}" if n in row else n: x for n, x in outcome["recorded"].items()}
        rows.append(row | {name: float(number) for name, number in named.items()})
    results = pd.DataFrame(rows)
    summary = summarise(results)
    write_csv(results, out / "results.csv")
    write_csv(summary, out / "summary.csv")
    return results, summary


def _stamp(lesson: Path, plan: list[Values], fixed: Values, out: Path) -> dict[str, str]:
    """What runs must share to stand in one table. Prose and stored outputs are no part of it."""
    code = [cell.source for cell in nbformat.read(lesson, 4).cells if cell.cell_type == "code"]
    stamp = {
        "the lesson's code": _name(code),
        "the code in helpers": running.fingerprint(PACKAGE, "*.py"),
        "the names in the grid": ", ".join(sorted(plan[0])),
        "the -p settings": _label(dict(sorted(fixed.items()))),
    }
    every = [running.defaults_of(lesson) | fixed | values for values in plan]
    for source in sorted({str(values[n]) for values in every for n in INPUTS if values.get(n)}):
        path = ROOT / "data" / "sample" if source == "sample" else Path(source).expanduser()
        if path.exists():
            stamp[f"the data '{source}'"] = running.fingerprint(path, skip=out)
    return stamp


def _claim(out: Path, stamp: dict[str, str], overwrite: bool = False) -> None:
    """Make `out` this experiment's folder, or say why it cannot be."""
    path = out / "sweep.json"
    if not path.exists() and (out.is_file() or any(out.glob("[!.]*"))):
        raise InputError(f"{out} exists and is not a sweep's folder. Choose another --out.")
    before = _read(path) if path.exists() and not overwrite else {}
    if changed := [what for what in stamp if before.get(what, stamp[what]) != stamp[what]]:
        raise InputError(
            f"The runs in {out} belong to another experiment. Changed since: {'; '.join(changed)}. "
            "Undo that, choose another --out, or add --overwrite to discard them."
        )
    for old in [file for pattern in OWN_FILES for file in out.glob(pattern)] if overwrite else []:
        old.unlink()
    _write(before | stamp, path)


def _name(value: Any) -> str:
    """Twelve characters that are safe in a file's name, whatever the value holds."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def _label(values: Any) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items())


def _read(path: Path) -> Values:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is damaged: {error}. Restore it, or add --overwrite.") from error


def _write(content: Values, path: Path) -> None:
    with atomic(path) as scratch:
        scratch.write_text(json.dumps(content, indent=1), encoding="utf-8")
