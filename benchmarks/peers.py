"""Install Microsoft Recommenders in an environment of its own, and time it there."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ENVIRONMENT = HERE.parent / ".venv-peers"
NEEDS = "tensorflow-cpu<2.16 numpy<2 pandas<3 scikit-learn pyyaml tqdm retrying requests"


def peer_python() -> Path:
    """The peers' interpreter. The first call builds its environment."""
    python = ENVIRONMENT / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    if not (ENVIRONMENT / ".ready").exists():
        if not (older := os.environ.get("PEER_PYTHON")):
            raise SystemExit("Recommenders needs TensorFlow 2.15: set PEER_PYTHON to Python 3.11.")
        subprocess.run([older, "-m", "venv", ENVIRONMENT], check=True)
        install = [str(python), "-m", "pip", "install", "--quiet"]
        subprocess.run([*install, *NEEDS.split()], check=True)
        subprocess.run([*install, "--no-deps", "recommenders==1.2.1"], check=True)
        (ENVIRONMENT / ".ready").touch()
    return python


def time_recommenders(
    data: str | Path,
    train: Sequence[str] = ("naml", "nrms", "lstur"),
    steps: int = 6,
    evaluate: str | None = None,
) -> dict[str, Any]:
    """What recommenders_peer.py prints for `data`, a folder in MIND's format."""
    command = [peer_python(), HERE / "recommenders_peer.py", data, "--steps", steps]
    command += ["--train", *train, *(["--evaluate", evaluate] if evaluate else [])]
    done = subprocess.run([str(part) for part in command], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"Recommenders failed:\n{done.stderr[-3000:]}")
    return json.loads(done.stdout.splitlines()[-1])
