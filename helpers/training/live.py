"""`live` and `live-diverse`: a content model joined with what the site has seen until just now."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from torch import nn

from helpers.data.files import InputError
from helpers.data.mind import Impressions
from helpers.evaluation.report import evaluate
from helpers.evaluation.rerank import mmr
from helpers.training.checkpoints import Folder, keeping
from helpers.training.live_combiner import Combiner, fit_combiner
from helpers.training.live_crowd import DELAY, crowd_signals, sightings
from helpers.training.live_taste import mean_word_vectors, taste_signals
from helpers.training.loop import Training
from helpers.training.recipe import LiveSettings, Recipe
from helpers.training.trained import Trained, train


@dataclass
class Live:
    """Scores under the live protocol. It may read a split's labels once they are 10 minutes old."""

    content: Trained
    settings: LiveSettings
    words: np.ndarray  # a vector for each word of the content model's vocabulary
    past: pd.DataFrame  # the sightings of the training log
    combiners: nn.ModuleDict  # one for "labelled" splits, and one for "unlabelled"

    @property
    def history(self) -> pd.DataFrame:
        return self.content.history

    def signals(self, split: Impressions, content: np.ndarray | None = None) -> pd.DataFrame:
        """A row for each candidate. `content` replaces the content model's scores."""
        neural = pd.Series(self.content.score(split) if content is None else content)
        neural -= neural.groupby(split.candidates.owners).transform("mean")
        vectors = mean_word_vectors(split.news, self.content.vocabulary.words, self.words)
        parts = [taste_signals(split, vectors), crowd_signals(self.past, split)]
        return pd.concat([neural.rename("content: neural score"), *parts], axis=1)

    def combiner(self, split: Impressions) -> Combiner:
        return self.combiners["unlabelled" if split.labels is None else "labelled"]  # type: ignore[return-value]

    def score(self, split: Impressions) -> np.ndarray:
        """A score for each candidate, beside `split.candidates.values`."""
        scores = self.combiner(split).rate(self.signals(split), split)
        return mmr(split, scores, self.settings.variety) if self.settings.variety else scores

    def article_vectors(self, split: Impressions) -> np.ndarray | None:
        return self.content.article_vectors(split)

    def evaluate(self, split: Impressions) -> pd.DataFrame:
        return evaluate(split, self.score(split), self.article_vectors(split))


def train_live(split: Impressions, recipe: Recipe, checkpoints: Folder = None) -> Live:
    """Train the content model, and then the combiners on scores that are out of sample."""
    if recipe.live is None:
        raise InputError(f"train_live takes live or live-diverse, not {recipe.model}.")
    time = split.rows.time
    order = time.argsort(kind="stable").to_numpy()
    # What the weights learn must be old enough for a split that follows at once.
    settled = split.take(order[: (time <= time.max() - pd.Timedelta(DELAY, "ms")).sum()])
    if len(settled) < recipe.live.blocks:
        raise InputError(
            f"live needs {recipe.live.blocks} impressions or more before the last 10 minutes, "
            f"and {split.name} has {len(settled)}. Give a longer log, with real times."
        )
    with keeping(checkpoints) as kept:
        plain = replace(recipe, model=recipe.live.content, live=None)
        content = train(settled, plain, checkpoints=kept)
        words = content.vocabulary.table().weight.detach().numpy()
        live = Live(content, recipe.live, words, sightings(split), nn.ModuleDict())
        rehearsed, signals = rehearse(live, settled, kept)
        training = Training(recipe.live.combiner_epochs, 0.002, seed=recipe.seed, device="cpu")
        for kind, table in signals.items():
            settings = replace(training, checkpoint=kept.place(kind, table, rehearsed, training))
            live.combiners[kind] = fit_combiner(table, rehearsed, settings)
    return live


def rehearse(
    live: Live, split: Impressions, checkpoints: Folder = None
) -> tuple[Impressions, dict[str, pd.DataFrame]]:
    """Each block of a time-ordered log is a test for a model of the blocks before it."""
    blocks = np.array_split(np.arange(len(split)), live.settings.blocks)
    labelled, unlabelled = [], []
    for rows in blocks[1:]:
        before, block = split.take(np.arange(rows[0])), split.take(rows)
        content = train(before, live.content.recipe, checkpoints=checkpoints).score(block)
        labelled.append(live.signals(block, content))
        unlabelled.append(live.signals(replace(block, labels=None), content))
    signals = {"labelled": pd.concat(labelled), "unlabelled": pd.concat(unlabelled)}
    return split.take(np.concatenate(blocks[1:])), signals
