"""Going on from the last finished epoch, to the weights that an unbroken run would have reached.

A checkpoint is one safetensors file with JSON in its header, so reading it runs nothing.
"""

import hashlib
import json
import math
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from helpers.data.files import InputError, atomic
from helpers.data.sources import PACKAGE
from helpers.training import processes
from helpers.training.model import Model
from helpers.training.regularizer import Regularizer


@dataclass
class Progress:
    """How far a fit has come."""

    rows: list[dict[str, float]] = field(default_factory=list)  # one for each finished epoch
    best_score: float = -math.inf
    best_epoch: int = 0
    best_weights: dict[str, Tensor] | None = None
    stopped: bool = False  # early, for lack of a better score


@dataclass
class Checkpoint:
    """All that changes during one fit. Without a folder, nothing is read or written.

    Each process has a file of its own, and drops an epoch only once all of them hold the next.
    """

    folder: Path | None
    model: Model
    optimizer: torch.optim.Optimizer
    regularizer: Regularizer
    rng: np.random.Generator

    def save(self, progress: Progress) -> None:
        if self.folder is None:
            return
        device = next(self.model.parameters()).device
        state = {
            "progress": vars(progress),
            "model": self.model.state_dict(),
            "optimizer": list(self.optimizer.state_dict()["state"].items()),
            "regularizer": self.regularizer.state_dict(),
            "numpy": self.rng.bit_generator.state,
            "torch": torch.get_rng_state(),
            "cuda": torch.cuda.get_rng_state(device) if device.type == "cuda" else None,
        }
        earlier = _files(self.folder)
        _write(state, self.folder / f"{len(progress.rows)}.{_ending()}")
        processes.from_all(None)  # wait for the others
        earlier.pop(len(progress.rows), None)
        for file in earlier.values():
            file.unlink(missing_ok=True)

    def restore(self) -> Progress:
        """Put everything back as it was after the last epoch that every process has saved."""
        if self.folder is None:
            return Progress()
        files = _files(self.folder)
        epoch = max(set(files).intersection(*processes.from_all(list(files))), default=0)
        if not epoch:
            return Progress()
        state = _read(files[epoch])
        self.model.load_state_dict(state["model"])
        averages = {"state": dict(state["optimizer"])}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | averages)
        self.regularizer.load_state_dict(state["regularizer"])
        self.rng.bit_generator.state = state["numpy"]
        torch.set_rng_state(state["torch"])
        if state["cuda"] is not None:
            torch.cuda.set_rng_state(state["cuda"], next(self.model.parameters()).device)
        processes.from_all(None)  # so that none cleans up while another still reads
        _say(f"Resuming after epoch {epoch}, from {self.folder}")
        return Progress(**state["progress"])


@dataclass
class Checkpoints:
    """The checkpoints of a run: a subfolder for each of its fits, named by what decides the fit."""

    folder: Path | None
    code: Any = None  # the source of any plugins
    used: list[Path] = field(default_factory=list)

    def place(self, *inputs: Any) -> Path | None:
        """The subfolder for a fit. Other inputs, or other code, lead to another."""
        if self.folder is None:
            return None
        files = sorted([*PACKAGE.glob("neural/*.py"), *PACKAGE.glob("training/*.py")])
        code = [self.code, *(file.read_bytes() for file in files)]
        place = self.folder / fingerprint([inputs, code, processes.share()[1]]).hex()[:16]
        if not self.used and not place.exists() and any(self.folder.glob("*/*.safetensors")):
            _say(f"Starting afresh: {self.folder} holds only other settings, data or code.")
        if processes.share()[0] == 0:  # the first process finishes last, so it cleans up
            self.used.append(place)
        return place


Folder = str | Path | Checkpoints | None


@contextmanager
def keeping(folder: Folder, code: Any = None) -> Iterator[Checkpoints]:
    """Checkpoints that last until the outermost such block has ended without an error."""
    if isinstance(folder, Checkpoints):
        yield folder
        return
    checkpoints = Checkpoints(None if folder is None else Path(folder).expanduser(), code)
    yield checkpoints
    for place in checkpoints.used:
        shutil.rmtree(place, ignore_errors=True)
        with suppress(OSError):  # it stays if it holds anything else
            place.parent.rmdir()


def fingerprint(value: Any) -> bytes:
    """A hash of the content of settings, tables, arrays and tensors, however nested."""
    match value:
        case Tensor():
            return fingerprint(value.detach().cpu().flatten().view(torch.uint8).numpy())
        case np.ndarray():
            return hashlib.sha256(np.ascontiguousarray(value).data).digest()
        case pd.DataFrame():
            lists = dict.fromkeys(value.columns[value.dtypes == np.dtype("O")], "str")
            return fingerprint(pd.util.hash_pandas_object(value.astype(lists)).to_numpy())
        case dict():
            return fingerprint(list(value.items()))
        case list() | tuple():
            return hashlib.sha256(b"".join(map(fingerprint, value))).digest()
        case _ if is_dataclass(value):
            return fingerprint(vars(value))
    return hashlib.sha256(repr(value).encode()).digest()


def _ending() -> str:
    return f"process{processes.share()[0]}.safetensors"


def _files(folder: Path) -> dict[int, Path]:
    """This process's checkpoints, by epoch."""
    return {int(file.name.split(".")[0]): file for file in folder.glob(f"[0-9]*.{_ending()}")}


def _write(state: dict[str, Any], path: Path) -> None:
    tensors: dict[str, Tensor] = {}

    def set_aside(value: Any) -> Any:
        if not isinstance(value, Tensor):
            return value.item()  # one of NumPy's numbers
        tensors[name := str(len(tensors))] = value.detach().to("cpu", copy=True).contiguous()
        return {"@tensor": name, "device": str(value.device)}

    header = {"state": json.dumps(state, default=set_aside)}
    with atomic(path) as scratch:
        save_file(tensors, scratch, header)


def _read(path: Path) -> dict[str, Any]:
    def put_back(found: dict[str, Any]) -> Any:
        if "@tensor" not in found:
            return found
        return file.get_tensor(found["@tensor"]).to(found["device"], copy=True)

    try:
        with safe_open(path, "pt") as file:
            return json.loads(file.metadata()["state"], object_hook=put_back)
    except (SafetensorError, LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"The checkpoint {path} is damaged ({error}). Delete it, and that fit starts again."
        ) from error


def _say(message: str) -> None:
    if processes.share()[0] == 0:
        print(message, file=sys.stderr)
