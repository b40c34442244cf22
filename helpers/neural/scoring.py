"""A score for every candidate of a split, without doing any work twice."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from helpers.data.ragged import Ragged
from helpers.neural.batches import Encoded
from helpers.neural.models import NewsModel, TwoTower
from helpers.neural.packing import News
from helpers.neural.readers import History
from helpers.training.loop import progress
from helpers.training.model import Model

CHUNK = 1024  # articles, or readers, at a time
WIDTH = 4  # candidates to a row, for models that look at reader and candidate together


@torch.no_grad()
def encode_articles(model: NewsModel, news: News) -> Tensor:
    """[articles, d]."""
    model.eval()
    starts = range(0, len(news), CHUNK)
    return torch.cat([model.news(news.take(slice(at, at + CHUNK))) for at in starts])


@torch.no_grad()
def score_all(model: Model, data: Encoded) -> np.ndarray:
    """Scores beside `data.split.candidates.values`."""
    model.eval()
    if not len(data.split):
        return np.zeros(0, np.float32)
    separable = isinstance(model, TwoTower) and type(model).match is TwoTower.match
    return (_two_towers if separable else _together)(model, data).cpu().numpy()  # type: ignore[arg-type]


def _two_towers(model: TwoTower, data: Encoded) -> Tensor:
    """Each article once, each distinct reader and history once, then inner products."""
    shown = data.split.candidates
    vectors = encode_articles(model, data.news)
    table = F.pad(vectors, (0, 0, 1, 0))
    key = (data.history_of * (data.user_of.max() + 1) + data.user_of).cpu().numpy()
    _, first, reader_of = np.unique(key, return_index=True, return_inverse=True)
    tastes = []
    for impressions in data.tensor(first).split(CHUNK // 4):
        rows = data.history(impressions)
        history = History(F.embedding(rows + 1, table), rows >= 0, data.user_of[impressions])
        tastes.append(model.taste(history))
    taste = torch.cat(tastes)
    readers, articles = data.tensor(reader_of[shown.owners]), data.tensor(shown.values)
    pairs = zip(readers.split(4 * CHUNK), articles.split(4 * CHUNK))
    return torch.cat([(F.embedding(r, taste) * F.embedding(a, vectors)).sum(1) for r, a in pairs])


def _together(model: Model, data: Encoded) -> Tensor:
    """Any model: impressions are cut into rows of WIDTH candidates, and scored as batches."""
    shown = data.split.candidates
    starts = np.flatnonzero(
        (np.arange(len(shown.values)) - shown.offsets[shown.owners]) % WIDTH == 0
    )
    rows = data.tensor(
        Ragged(shown.values, np.r_[starts, len(shown.values)]).padded(WIDTH, fill=-1)
    )
    size = CHUNK if isinstance(model, NewsModel) else CHUNK // 16
    chunks = list(zip(data.tensor(shown.owners[starts]).split(size), rows.split(size)))
    logits = [model(data.batch(*chunk)) for chunk in progress(chunks, "scoring")]
    return torch.cat(logits)[rows >= 0]
