"""The checks that every impression model passes. Run them on your own:

MODELS["mine"] = my_builder
check_model("mine")
"""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch.nn import functional as F

from helpers.data.mind import Impressions
from helpers.data.ragged import Ragged
from helpers.training import saving
from helpers.training.recipe import Recipe
from helpers.training.trained import Trained, train

TINY = {"word_vectors": "random", "word_dim": 16, "dim": 32, "history": 6, "bert_tokens": 16}
PLANTED = TINY | {"epochs": 4, "learning_rate": 0.005, "batch_size": 32, "dropout": 0.0}
PLANTED["word_dim"] = 32  # with fewer, some random starts leave two subjects merged


def planted(impressions: int, seed: int = 0, shuffled: bool = False) -> Impressions:
    """Readers who click only the one subject in their history. `shuffled` clicks at random."""
    rng, subjects, each = np.random.default_rng(seed), np.array(["sport", "music", "food"]), 20
    subject = pd.Series(subjects.repeat(each))
    filler = pd.Series(["", "news", "news today", "latest big news"] * (len(subject) // 4))
    news = pd.DataFrame({
        "id": [f"N{i}" for i in subject.index],
        "category": subject,
        "subcategory": subject,
        "title": subject + " " + filler,
        "abstract": filler,
        "title_entities": [[(name.upper(), name)] for name in subject],
    })  # fmt: skip
    liked, lengths = rng.integers(3, size=impressions), rng.integers(1, 5, impressions)
    past = liked.repeat(lengths) * each + rng.integers(each, size=lengths.sum())
    shown = rng.permuted(np.tile(np.arange(3), (impressions, 1)), axis=1)  # one of each subject
    clicked = rng.integers(3, size=impressions) if shuffled else liked
    articles = shown * each + rng.integers(each, size=shown.shape)
    rows = pd.DataFrame({
        "id": np.arange(impressions).astype(str),
        "user": [f"U{number % 50}" for number in range(impressions)],
        "time": pd.date_range("2024-01-01", periods=impressions, freq="10min"),
        "history": np.arange(impressions),
    })  # fmt: skip
    candidates = Ragged.from_lengths(articles.ravel(), np.full(impressions, 3))
    labels = (shown == clicked[:, None]).ravel()
    return Impressions(
        "planted", news, rows, Ragged.from_lengths(past, lengths), candidates, labels
    )


def learns_a_planted_signal(trained: Trained, split: Impressions) -> None:
    auc = trained.evaluate(split).auc.mean()
    assert auc > 0.9, f"AUC is {auc:.2f}. Do both the history and the candidate reach the score?"


def learns_nothing_from_shuffled_clicks(trained: Trained, split: Impressions) -> None:
    fooled = train(planted(640, shuffled=True), trained.recipe)
    auc = fooled.evaluate(planted(600, seed=2, shuffled=True)).auc.mean()
    assert abs(auc - 0.5) < 0.07, f"AUC is {auc:.2f} on random clicks."
    loss = fooled.history.loss.iloc[-1]
    assert loss > 1.2, f"The loss fell to {loss:.2f}. Does the model see which candidate is first?"


@torch.no_grad()
def ignores_padding(trained: Trained, split: Impressions) -> None:
    data, model = trained.encode(split), trained.model
    batch = data.batch(data.tensor(np.arange(8)), data.tensor(split.candidates.padded(3)[:8]))
    wider = {n: F.pad(x, (0, 3)) if x.dim() == 2 else x for n, x in batch.news.padded().items()}
    more = replace(batch, history=F.pad(batch.history, (0, 3), value=-1))
    _same(model(batch), model(more), "Padding the history changes the scores. Use its mask.")
    more = replace(batch, news=batch.news.pack(**wider))
    _same(model(batch), model(more), "Padding the text changes the scores. Mask word id 0.")


def ignores_batch_neighbours(trained: Trained, split: Impressions) -> None:
    alone = np.concatenate([trained.score(split.take(np.array([i]))) for i in range(4)])
    message = "Scores depend on the rest of the batch. Check the axis of each softmax and mean."
    _same(trained.score(split)[: len(alone)], alone, message)


def copes_with_the_unknown(trained: Trained, split: Impressions) -> None:
    unseen = split.news.assign(title="unheard of", category="new", subcategory="new")
    cases = {
        "an empty history": {"histories": Ragged(np.zeros(0, int), np.zeros(len(split) + 1, int))},
        "an unknown reader": {"rows": split.rows.assign(user="nobody")},
        "an unseen article": {"news": unseen},
        "an article without text": {"news": unseen.assign(title="", abstract="")},
        "a split without labels": {"labels": None},
    }
    for case, changes in cases.items():
        scores = trained.score(replace(split, **changes))  # type: ignore[arg-type]
        assert np.isfinite(scores).all(), f"Scores are not finite for {case}. Is it 0 / 0?"


def reloads_to_the_same_scores(trained: Trained, split: Impressions) -> None:
    with tempfile.TemporaryDirectory() as folder:
        saving.save(trained, Path(folder) / "model")
        torch.manual_seed(trained.recipe.seed + 1)  # whatever is not saved now starts differently
        again = saving.load(Path(folder) / "model", trained.recipe.device)
    message = "Scores change on reloading. Keep every tensor as a parameter or a buffer."
    _same(trained.score(split), again.score(split), message)


CHECKS: list[Callable[[Trained, Impressions], None]] = [
    learns_a_planted_signal,
    learns_nothing_from_shuffled_clicks,
    ignores_padding,
    ignores_batch_neighbours,
    copes_with_the_unknown,
    reloads_to_the_same_scores,
]


def check_model(name: str, **settings: Any) -> list[str]:
    """Run every check on a registered model. Returns their names, or raises AssertionError."""
    trained = train(planted(640), Recipe.of(model=name, **PLANTED | settings))
    for check in CHECKS:
        check(trained, planted(200, seed=1))
    return [check.__name__.replace("_", " ") for check in CHECKS]


def _same(a: Any, b: Any, message: str) -> None:
    assert torch.allclose(torch.as_tensor(a), torch.as_tensor(b), rtol=5e-3, atol=5e-3), message
