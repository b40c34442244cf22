"""Training a model on impressions, and what comes out of it."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
import torch

from helpers.data.files import InputError
from helpers.data.mind import Impressions
from helpers.data.ragged import Ragged
from helpers.evaluation.accuracy import accuracy
from helpers.evaluation.report import evaluate
from helpers.neural.batches import Encoded, Epoch
from helpers.neural.models import MODELS, NewsModel
from helpers.neural.scoring import encode_articles, score_all
from helpers.neural.vocabulary import Vocabulary
from helpers.training import processes
from helpers.training.checkpoints import Checkpoints, Folder, keeping
from helpers.training.devices import pick_device
from helpers.training.loop import Training, fit
from helpers.training.model import Model
from helpers.training.recipe import Recipe


@dataclass
class Trained:
    """A model with the vocabulary and the settings that belong to it."""

    model: Model
    vocabulary: Vocabulary
    recipe: Recipe
    history: pd.DataFrame  # a row for each epoch

    def encode(self, split: Impressions) -> Encoded:
        device = next(self.model.parameters()).device
        return Encoded(split, self.vocabulary, self.recipe.architecture, device)

    def score(self, split: Impressions) -> np.ndarray:
        """A score for each candidate, beside `split.candidates.values`. No label is read."""
        return score_all(self.model, self.encode(split))

    def article_vectors(self, split: Impressions) -> np.ndarray | None:
        """A row for each of `split.news`; None for a model that has no such vectors."""
        if not isinstance(self.model, NewsModel):
            return None
        return encode_articles(self.model, self.encode(split).news).cpu().numpy()

    def evaluate(self, split: Impressions) -> pd.DataFrame:
        return evaluate(split, self.score(split), self.article_vectors(split))


def untrained(split: Impressions, recipe: Recipe) -> Trained:
    """The model as training finds it."""
    if recipe.live:
        raise InputError("Train this model with helpers.training.live.train_live.")
    sizes, device = recipe.architecture, pick_device(recipe.device)
    if sizes.bert:
        from helpers.neural.unbert import with_bert

        vocabulary = with_bert(Vocabulary.build(split, sizes, "random"), sizes.bert)
    else:
        vocabulary = Vocabulary.build(split, sizes, recipe.word_vectors, recipe.seed)
    torch.manual_seed(recipe.seed)
    model = MODELS[recipe.model](vocabulary, sizes)
    return Trained(model.to(device).eval(), vocabulary, recipe, pd.DataFrame())


def train(
    split: Impressions, recipe: Recipe, watch: Impressions | None = None, checkpoints: Folder = None
) -> Trained:
    """Train on all of `split`. The AUC on `watch` is recorded each epoch, and decides nothing.

    Without a number of epochs, a first run finds the best one on the split's last day.
    With a folder for `checkpoints`, a call that was cut short goes on when it is made again.
    """
    with keeping(checkpoints) as kept:
        if not recipe.epochs:
            earlier, last_day = split.split_last_day()
            clicks = max(earlier.clicked().sum(), 1)
            most = recipe.max_epochs or int(np.clip(60_000 // clicks, 3, 8))
            trial = _fit(earlier, recipe, last_day, most, 3, kept).history
            recipe = replace(recipe, epochs=int(trial.auc.fillna(0).argmax()) + 1)
        return _fit(split, recipe, watch, recipe.epochs, None, kept)


def _fit(
    split: Impressions,
    recipe: Recipe,
    watch: Impressions | None,
    epochs: int,
    patience: int | None,
    checkpoints: Checkpoints,
) -> Trained:
    result = untrained(split, recipe)
    batches = partial(
        Epoch,
        result.encode(split),
        batch_size=recipe.batch_size,
        negatives=recipe.negatives,
        grouped=recipe.grouped,
        share=processes.share(),
    )
    validate = None if watch is None else partial(_auc, data=result.encode(watch))
    settings = Training(
        epochs, recipe.learning_rate, patience, recipe.seed, recipe.device, recipe.mixed_precision
    )
    start = result.model.state_dict()  # it stands for the word vectors too, and a pretrained BERT
    place = checkpoints.place(split, watch, recipe, settings, pick_device(recipe.device), start)
    settings = replace(settings, checkpoint=place)
    result.history = fit(result.model, batches, settings, validate, recipe.make_regularizer())
    return result


def _auc(model: Model, data: Encoded) -> dict[str, float]:
    scores = Ragged(score_all(model, data), data.split.candidates.offsets)
    return {"auc": accuracy(scores, data.split.clicked()).auc.mean()}
