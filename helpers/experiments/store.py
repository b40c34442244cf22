"""Finished runs on disk, each filed under all that decides its result, so none is done twice."""

import hashlib
import json
import re
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from helpers.data.files import atomic
from helpers.data.mind import Impressions
from helpers.experiments.plan import Run
from helpers.training.trained import train


@dataclass
class Store:
    """Runs on one pair of splits. `code` maps the name of a plugin's part to its source."""

    folder: Path
    train: Impressions
    dev: Impressions
    code: dict[str, str] = field(default_factory=dict)

    @cached_property
    def data(self) -> str:
        """A digest of both splits."""
        digest = hashlib.sha256()
        for split in (self.train, self.dev):
            lists = [*vars(split.histories).values(), *vars(split.candidates).values()]
            for array in [*lists, split.clicked()]:
                digest.update(np.ascontiguousarray(array).data)
            for table in (split.rows, split.news.astype(str)):
                digest.update(pd.util.hash_pandas_object(table).to_numpy())
        return digest.hexdigest()

    def path(self, run: Run) -> Path:
        recipe = replace(run.recipe, device="")
        if (vectors := Path(recipe.word_vectors)).is_file():  # the same file, wherever it lies
            recipe = replace(recipe, word_vectors=f"{vectors.name}, {vectors.stat().st_size}")
        code = [self.code.get(part) for part in (recipe.model, recipe.regularizer)]
        about = json.dumps([asdict(recipe), run.train_on, run.score_on, code, self.data])
        name = re.sub(r"\W+", "-", f"{recipe.model} {recipe.regularizer} {recipe.seed}")
        return self.folder / f"{name}-{hashlib.sha256(about.encode()).hexdigest()[:12]}.parquet"

    def result(self, run: Run, epochs: int = 0) -> pd.DataFrame:
        """A row for each impression of `dev`, empty outside a subset. Trains if it has to.

        `epochs` is what another run has found, for a recipe that leaves them open.
        """
        if not (path := self.path(run)).exists():
            recipe = replace(run.recipe, epochs=run.recipe.epochs or epochs)
            split = self.train.sample(run.train_on or len(self.train))
            trained = train(split, recipe, checkpoints=path.with_suffix(".checkpoints"))
            order = np.random.default_rng(0).permutation(len(self.dev))
            rows = np.sort(order[: run.score_on or None])
            table = trained.evaluate(self.dev.take(rows)).set_axis(rows)
            table = table.assign(
                epochs=trained.recipe.epochs, seconds=trained.history.seconds.sum()
            )
            with atomic(path) as scratch:
                table.reindex(range(len(self.dev))).astype("float32").to_parquet(scratch)
        return pd.read_parquet(path).astype(float)
