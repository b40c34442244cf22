"""Do the shortcuts cost accuracy? The packed models against forms that share nothing.

    python benchmarks/shortcuts.py DATA [--word-vectors FILE] [--epochs 3] [--seeds 1]

In the other forms every slot has its own copy of its article and every token its own word vector,
so each gets its own dropout mask. "padded" also computes on all the padding.
"""

import argparse
import os
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch.nn import functional as F

from helpers.data.mind import read_mind
from helpers.evaluation.intervals import paired_interval
from helpers.neural.batches import Batch
from helpers.neural.models import MODELS
from helpers.neural.packing import Text
from helpers.neural.sizes import Architecture
from helpers.neural.vocabulary import Vocabulary
from helpers.training.model import Model
from helpers.training.recipe import Recipe
from helpers.training.trained import train


def with_padding(text: Text) -> Text:
    """The same text, with every padded position counted as a token."""
    (articles, width), places = text.grid.shape, torch.arange(text.grid.numel()).to(text.grid)
    grid, every = (places + 1).view_as(text.grid) * (text.grid > 0), places[:articles]
    return Text(F.pad(text.ids.flatten(), (1, 0)), grid, places, every * width, every, [])


def unshared(name: str, padded: bool, vocabulary: Vocabulary, sizes: Architecture) -> Model:
    model = MODELS[name](vocabulary, sizes)
    prepare = model.prepare

    def one_copy_a_slot(batch: Batch) -> Batch:
        slots = torch.cat([batch.history, batch.candidates], 1)
        kept = torch.ones_like(slots, dtype=torch.bool) if padded else slots >= 0
        places = torch.where(slots >= 0, kept.flatten().cumsum(0).view_as(slots) - 1, -1)
        history, candidates = places.tensor_split([batch.history.shape[1]], 1)
        news = batch.news.take(slots[kept])
        batch = prepare(replace(batch, news=news, history=history, candidates=candidates))
        spread = with_padding if padded else Text.per_token
        texts = {"title": spread(batch.news.title), "abstract": spread(batch.news.abstract)}
        return replace(batch, news=replace(batch.news, **texts))

    model.prepare = one_copy_a_slot  # type: ignore[method-assign]
    return model


if __name__ == "__main__":
    os.environ["NEWSREC_QUIET"] = "1"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--word-vectors", default="corpus")
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--seeds", type=int, default=1)
    given = parser.parse_args()
    train_split, dev = read_mind(given.data)
    MODELS["padded naml"] = partial(unshared, "naml", True)
    MODELS["unshared augmented"] = partial(unshared, "augmented", False)
    for method, pair in [
        ("none", ["naml", "padded naml"]),
        ("at4d", ["augmented", "unshared augmented"]),
    ]:
        tables = []
        for model in pair:
            settings = {"word_vectors": given.word_vectors, "epochs": given.epochs}
            recipe = Recipe.of(model=model, regularizer=method, **settings)
            runs = [train(train_split, replace(recipe, seed=s), dev) for s in range(given.seeds)]
            curve = np.mean([[r.history.seconds.cumsum(), r.history.auc] for r in runs], 0).T
            print(f"{model} + {method}:", ", ".join(f"{auc:.3f} at {s:.0f} s" for s, auc in curve))
            tables.append(sum(run.evaluate(dev) for run in runs) / given.seeds)
        for measure in ("auc", "ilad_category", "ilad_text", "ilad_own"):
            mean, low, high = paired_interval(tables[0][measure], tables[1][measure])  # type: ignore[index]
            print(
                f"  {measure}, packed minus the other: {mean:+.4f} ({low:+.4f} to {high:+.4f})",
                flush=True,
            )
