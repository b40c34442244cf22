"""A small network that turns each candidate's signals into one score."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from helpers.data.mind import Impressions
from helpers.data.ragged import Ragged
from helpers.neural.batches import draw_samples
from helpers.training.loop import Training, fit
from helpers.training.model import Model

HIDDEN, NEGATIVES, BATCH = 64, 8, 256


class Choices(NamedTuple):
    inputs: Tensor  # [B, 1 + K, 2 * signals], the click first
    target: Tensor


def among_rivals(signals: pd.DataFrame, split: Impressions) -> Tensor:
    """Each signal, and its lead over the impression's mean: [candidates, 2 * signals]."""
    lead = signals - signals.groupby(split.candidates.owners).transform("mean")
    return torch.from_numpy(np.hstack([signals, lead], dtype=np.float32))


class Combiner(Model):
    def __init__(self, signals: int) -> None:
        super().__init__()
        self.centre = nn.Buffer(torch.zeros(2 * signals))
        self.spread = nn.Buffer(torch.ones(2 * signals))
        self.layers = nn.Sequential(
            nn.Linear(2 * signals, HIDDEN), nn.ReLU(), nn.Dropout(0.2), nn.Linear(HIDDEN, 1)
        )

    def logits(self, inputs: Tensor) -> Tensor:
        return self.layers((inputs - self.centre) / self.spread)[..., 0]

    def forward(self, batch: Choices) -> Tensor:
        return self.logits(batch.inputs)

    @torch.no_grad()
    def rate(self, signals: pd.DataFrame, split: Impressions) -> np.ndarray:
        """Scores beside `split.candidates.values`."""
        return self.eval().logits(among_rivals(signals, split)).numpy()


def fit_combiner(signals: pd.DataFrame, split: Impressions, settings: Training) -> Combiner:
    """Learn to pick each click out of non-clicks of its impression, as the content models do."""
    torch.manual_seed(settings.seed)
    inputs, combiner = among_rivals(signals, split), Combiner(signals.shape[1])
    combiner.centre[:], combiner.spread[:] = inputs.mean(0), inputs.std(0).clamp(min=0.05)
    rows = replace(split, candidates=Ragged(np.arange(len(inputs)), split.candidates.offsets))

    def batches(rng: np.random.Generator) -> Iterator[Choices]:
        samples = torch.from_numpy(rng.permutation(draw_samples(rows, NEGATIVES, rng)[1]))
        for part in samples.split(BATCH) if len(samples) else ():
            yield Choices(inputs[part], torch.zeros_like(part[:, 0]))

    fit(combiner, batches, settings)
    return combiner
