"""The one training loop, for every torch model of the course."""

import copy
import os
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from tqdm.auto import tqdm

from helpers.data.files import InputError
from helpers.training import processes
from helpers.training.checkpoints import Checkpoint
from helpers.training.devices import mixed_precision, pick_device
from helpers.training.gradients import stepping
from helpers.training.model import Model
from helpers.training.regularizer import Losses, Regularizer


@dataclass(frozen=True)
class Training:
    """How long and how fast to train."""

    epochs: int = 3
    learning_rate: float = 1e-3
    patience: int | None = 1  # stop after this many epochs without a better validation score
    seed: int = 0
    device: str = "auto"
    mixed_precision: bool = False
    checkpoint: Path | None = None  # a folder for this fit alone, from `Checkpoints.place`

    def __post_init__(self) -> None:
        if self.epochs < 1 or not self.learning_rate >= 0:
            raise InputError("epochs must be at least 1, and learning_rate at least 0.")


def fit(
    model: Model,
    batches: Callable[[np.random.Generator], Iterable[Any]],
    settings: Training | None = None,
    validate: Callable[[Any], dict[str, float]] | None = None,
    regularizer: Regularizer | None = None,
) -> pd.DataFrame:
    """Train with Adam, and return a row for each epoch.

    `batches(rng)` gives one epoch. The first value of `validate(model)` is the one to maximise:
    with `patience`, the model ends with the weights of its best epoch.
    """
    settings, regularizer = settings or Training(), regularizer or Regularizer()
    torch.manual_seed(settings.seed + processes.share()[0])  # each process its own dropout
    rng = np.random.default_rng(settings.seed)
    model.to(device := pick_device(settings.device))
    optimizer = torch.optim.Adam(model.parameters(), settings.learning_rate, fused=True)
    regularizer.begin(model)
    checkpoint = Checkpoint(settings.checkpoint, model, optimizer, regularizer, rng)
    done = checkpoint.restore()  # nothing yet, unless an earlier run was cut short
    while (epoch := len(done.rows) + 1) <= settings.epochs and not done.stopped:
        with mixed_precision(device, settings.mixed_precision):
            row = run_epoch(model, progress(batches(rng), f"epoch {epoch}"), optimizer, regularizer)
        model.eval()
        with torch.no_grad():
            scores = processes.from_first(validate(model)) if validate else {}
        done.rows.append({"epoch": epoch, **row, **scores})
        if scores and settings.patience is not None:
            if (score := next(iter(scores.values()))) > done.best_score:
                done.best_score, done.best_epoch = score, epoch
                done.best_weights = copy.deepcopy(model.state_dict())
            else:
                done.stopped = epoch - done.best_epoch >= settings.patience
        checkpoint.save(done)
    if done.best_weights is not None:
        model.load_state_dict(done.best_weights)
    model.eval()
    return pd.DataFrame(done.rows)


def run_epoch(
    model: Model, batches: Iterable[Any], optimizer: torch.optim.Optimizer, regularizer: Regularizer
) -> dict[str, float]:
    """One pass over the data. Returns the mean of each loss term, the seconds and the samples."""

    def update() -> None:
        if (extra := model.extra_loss(batch)) is not None:
            extra.backward()
        processes.average_gradients(model, len(batch.target))
        apply_gradients()
        torch.clear_autocast_cache()  # its bfloat16 copies of the weights are now out of date

    model.train()
    started, samples = time.perf_counter(), 0
    totals: dict[str, torch.Tensor] = {}  # kept on the device: reading one would make a GPU wait
    with stepping(model, optimizer) as apply_gradients:
        for step, batch in enumerate(batches):
            batch = model.prepare(batch)
            losses = regularizer.step(model, batch, update)
            for name, value in losses.items():
                totals[name] = totals.get(name, 0) + value.detach() * len(batch.target)
            samples += len(batch.target)
            if step % 100 == 0 and not totals["loss"].isfinite():
                break
    if not samples:
        raise InputError("There is nothing to train on: the data gives no samples.")
    means = {name: total.item() / samples for name, total in totals.items()}
    _refuse_nan(totals, model, samples)
    return means | {"seconds": time.perf_counter() - started, "samples": samples}


def _refuse_nan(losses: Losses, model: Model, samples: int) -> None:
    """The weights count too: a last bad update shows in no loss."""
    sums = {"loss" if name == "loss" else f"{name} loss": total for name, total in losses.items()}
    sums |= {f"weights {name}": weight.detach().sum() for name, weight in model.named_parameters()}
    for name, total in sums.items():
        if not total.isfinite():
            raise InputError(
                f"The {name} became {total.item()} within {samples} samples. Either an input "
                "holds NaN, or the learning rate or the perturbation radius is too large."
            )


def progress(items: Iterable[Any], label: str) -> Iterable[Any]:
    """A progress bar, unless NEWSREC_QUIET is set, as when outputs are stored or verified."""
    return items if os.environ.get("NEWSREC_QUIET") else tqdm(items, desc=label, leave=False)
