"""Mark a folder of students' notebooks. This runs their code, with the marker's own rights."""

import ast
import inspect
import json
import queue
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from jupyter_client.manager import KernelManager

from helpers.course import exercises
from helpers.course.handouts import DAMAGED, cells_of
from helpers.course.running import KERNEL
from helpers.data.files import InputError

GRACE = 5  # seconds for an interrupted cell to stop
JUDGE = """import json as _json
from helpers.course import exercises as _marker
_verdict = _json.dumps(_marker.judge(_marker.load({path!r})[{number!r}], globals()))"""


class KernelLost(Exception):
    """A cell ended its kernel, or could not be interrupted."""


def mark(folder: Path, checks: Path, timeout: float) -> pd.DataFrame:
    """A row for each notebook under `folder`: 1 or 0 for each exercise, the sum, and notes."""
    files = exercises.check_files(checks.resolve())
    if not files:
        raise InputError(f"{checks} has no checks. Their files are named like 07_topic.py.")
    lessons = {path: exercises.load(path) for path in files.values()}
    inside = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    visible = [path for path in inside if not any(part[0] == "." for part in path.parts)]
    notebooks = [path for path in visible if ".ipynb" in path.name.lower()]
    if not notebooks:
        raise InputError(f"{folder} has no notebooks. Unpack any archives first.")
    print(f"Running the code in {len(notebooks)} notebooks, against the checks in {checks}")
    rows = []
    for path in notebooks:
        rows.append({"student": _student(path), "file": path.as_posix()})
        rows[-1] |= _mark_one(folder / path, lessons, timeout)
        print(f"{str(path)!r}: {rows[-1].get('mark', 'not marked')}", flush=True)
    for path in visible:  # whoever handed in only an archive or a PDF must not vanish
        if _student(path) not in {row["student"] for row in rows}:
            rows.append({"student": _student(path), "file": path.as_posix()})
            rows[-1]["notes"] = "Not marked: no notebook was handed in."
    numbers = sorted({number for found in lessons.values() for number in found}, key=int)
    marks = [*(f"exercise_{number}" for number in numbers), "mark", "out_of"]
    table = pd.DataFrame(rows, columns=["student", "file", "lesson", *marks, "notes"])
    return table.astype(dict.fromkeys(marks, "Int64")).sort_values(["student", "file"])


def recognise(code: str, lessons: Mapping[Path, Mapping[str, exercises.Check]]) -> Path | None:
    """The checks whose answers this code defines, whatever its file is called."""

    def evidence(path: Path) -> int:
        names = {n for check in lessons[path].values() for n in inspect.signature(check).parameters}
        defined = sum(bool(re.search(rf"(?m)^(def {n}\(|{n} *=)", code)) for n in names)
        return defined + 2 * (f'exercises.start("{path.name[:2]}"' in code)

    best = max(lessons, key=evidence)
    return best if evidence(best) >= 2 else None


def _student(path: Path) -> str:
    return path.parts[0] if len(path.parts) > 1 else path.stem


def _mark_one(path: Path, lessons: Mapping[Path, Any], timeout: float) -> dict[str, Any]:
    try:
        cells = enumerate(cells_of(path), 1)
        code = {f"cell {place}": text for place, (kind, text) in cells if kind == "code"}
    except (*DAMAGED, OSError) as error:
        return {"notes": f"Not marked: the file is damaged ({type(error).__name__}: {error})."}
    checks = recognise("\n".join(code.values()), lessons)
    if checks is None:
        return {"notes": "Not marked: it has the answers of no lesson that there are checks for."}
    steps = {name: re.sub(r"(?m)^check\(\d*\)$", "", text) for name, text in code.items()}
    asked = {f"exercise_{n}": JUDGE.format(path=str(checks), number=n) for n in lessons[checks]}
    outcomes = _run(steps | asked, list(asked), timeout)
    marks = {name: int(outcomes[name] == exercises.PASSED) for name in asked}
    notes = [f"{name}: {text}" for name, text in outcomes.items() if text != exercises.PASSED]
    total = {"mark": sum(marks.values()), "out_of": len(marks), "notes": " | ".join(notes)}
    return {"lesson": checks.stem, **marks, **total}


def _run(steps: Mapping[str, str], asked: Sequence[str], timeout: float) -> dict[str, str]:
    """Each check's verdict and each cell's error. After a lost kernel, begin without that step."""
    lost: dict[str, str] = {}
    while True:
        outcomes = {}
        with _kernel() as (manager, client):
            try:
                for name, code in steps.items():
                    if name not in lost:
                        outcomes[name] = _execute(manager, client, code, name in asked, timeout)
            except KernelLost as error:
                lost[name] = str(error)
                continue
        outcomes |= lost
        return {name: " ".join(outcomes[name].split())[:200] for name in steps if outcomes[name]}


def _execute(manager: KernelManager, client: Any, code: str, asks: bool, timeout: float) -> str:
    wanted = {"verdict": "_verdict"} if asks else {}
    client.execute(code, user_expressions=wanted, allow_stdin=False, stop_on_error=False)
    reply = _reply(manager, client, timeout)
    if reply is None:
        manager.interrupt_kernel()
        if _reply(manager, client, GRACE) is None:
            raise KernelLost(f"left out, since it ran over {timeout:g} s and would not stop")
        return f"stopped after {timeout:g} s"
    if any(part["source"] == "ask_exit" for part in reply.get("payload", [])):
        raise KernelLost("left out, since it ended the kernel")
    if reply["status"] != "ok":
        return f"{reply.get('ename')}: {reply.get('evalue')}"
    if not asks:
        return ""
    text = reply["user_expressions"]["verdict"]["data"]["text/plain"]
    return ". ".join(filter(None, json.loads(ast.literal_eval(text))))


def _reply(manager: KernelManager, client: Any, seconds: float) -> dict[str, Any] | None:
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        try:
            message = client.get_shell_msg(timeout=0.2)
            if message["msg_type"] == "execute_reply":
                return message["content"]
        except queue.Empty:
            if not manager.is_alive():
                raise KernelLost("left out, since it ended the kernel") from None
    return None


@contextmanager
def _kernel() -> Iterator[tuple[KernelManager, Any]]:
    """A fresh kernel in an empty folder. What it prints or draws is never read."""
    manager = KernelManager(kernel_name="python3", config=KERNEL)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        manager.start_kernel(
            cwd=folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            extra_arguments=["--HistoryManager.hist_file=:memory:"],
        )
        client = manager.client()
        try:
            client.start_channels()
            client.wait_for_ready(timeout=120)
            client.iopub_channel.stop()
            yield manager, client
        finally:
            client.stop_channels()
            manager.shutdown_kernel(now=True)
