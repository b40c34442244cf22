"""From files to files: what `newsrec train` and `newsrec predict` do."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from helpers.data.files import atomic
from helpers.data.mind import Impressions, read_mind, read_split, write_prediction
from helpers.data.ragged import Ragged
from helpers.evaluation.accuracy import ranks
from helpers.evaluation.report import evaluate
from helpers.training import processes, saving
from helpers.training.checkpoints import keeping
from helpers.training.live import Live, train_live
from helpers.training.recipe import Recipe
from helpers.training.trained import Trained, train


def train_and_score(
    data: str | Path,
    recipe: Recipe,
    out: str | Path,
    overwrite: bool = False,
    plugins: Sequence[Path] = (),
) -> dict[str, Any]:
    """Train on `train`, rank `dev`, and write the model, prediction.txt and metrics.json.

    Until those are written, OUT.checkpoints lets the same call go on from its last finished epoch.
    `plugins` names the files that were run for it, so that a change to one starts afresh.
    """
    out = Path(out)
    saving.check_target(out, overwrite)
    train_split, dev = read_mind(data)
    dev.clicked()  # without labels, say so now and not after training
    with keeping(f"{out.resolve()}.checkpoints", [file.read_bytes() for file in plugins]) as kept:
        with processes.joined(recipe.device):
            rank, count = processes.share()
            trained = (train_live if recipe.live else train)(train_split, recipe, checkpoints=kept)
        return _score_and_save(trained, dev, count, out, overwrite) if rank == 0 else {}


def _score_and_save(
    trained: Trained | Live, dev: Impressions, count: int, out: Path, overwrite: bool
) -> dict[str, Any]:
    scores = trained.score(dev)
    table = evaluate(dev, scores, trained.article_vectors(dev))
    history = trained.history
    metrics = {name: None if math.isnan(mean) else mean for name, mean in table.mean().items()} | {
        "protocol": "live" if isinstance(trained, Live) else "content",
        "impressions": len(dev),
        "skipped": int(table.auc.isna().sum()),  # all clicked, or none
        "epochs": len(history),
        "samples_per_second": float(count * history.samples.sum() / history.seconds.sum()),
    }
    saving.check_target(out, overwrite)  # again: hours may have passed
    with atomic(out) as scratch:
        saving.save(trained, scratch)
        _write_ranks(dev, scores, scratch / "prediction.txt")
        saving.write_json(metrics, scratch / "metrics.json")
    return metrics  # type: ignore[return-value]


def predict(model: str | Path, split: str | Path, out: str | Path, device: str = "auto") -> int:
    """Write prediction.txt for one split, labelled or not. Returns how many impressions it has."""
    trained = saving.load(model, device)
    impressions = read_split(split)
    _write_ranks(impressions, trained.score(impressions), Path(out))
    return len(impressions)


def _write_ranks(split: Impressions, scores: np.ndarray, path: Path) -> None:
    write_prediction(split, ranks(Ragged(scores, split.candidates.offsets)), path)
