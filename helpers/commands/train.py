"""`newsrec train` and `newsrec predict`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from helpers.commands.options import (
    Data,
    Device,
    Overwrite,
    Plugins,
    keep,
    load_plugins,
    take_pairs,
)

app = typer.Typer()


@app.command()
def train(
    data: Data,
    model: Annotated[
        str,
        Option(help="naml, nrms, lstur, dkn, tanr, mins, unbert, augmented, live or live-diverse."),
    ],
    out: Annotated[Path, Option(help="The folder for the model, its predictions and metrics.")],
    regularizer: Annotated[
        str,
        Option(help="none, rdrop, fgsm, fgm, pgd, freeat, freelb, smart, rat, at4d or distance."),
    ] = "none",
    size: Annotated[str, Option(help="small or paper.")] = "small",
    word_vectors: Annotated[
        str, Option(help="A GloVe or word2vec file, a gensim name, 'corpus' or 'random'.")
    ] = "corpus",
    epochs: Annotated[int | None, Option(help="Default: chosen on the last day of train.")] = None,
    batch_size: int | None = None,
    seed: int = 0,
    device: Device = "auto",
    settings: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Any other setting.")
    ] = None,
    plugin: Plugins = None,
    overwrite: Overwrite = False,
) -> None:
    """Train on DATA's train split and score its dev split. If cut short, run it again to go on."""
    from helpers.training import runs
    from helpers.training.recipe import Recipe

    load_plugins(plugin)
    given = {
        "model": model,
        "regularizer": regularizer,
        "size": size,
        "word_vectors": word_vectors,
        "epochs": epochs,
        "batch_size": batch_size,
        "seed": seed,
        "device": device,
    }
    given |= take_pairs(settings)
    recipe = Recipe.of(**{key: value for key, value in given.items() if value is not None})
    for name, value in runs.train_and_score(data, recipe, out, overwrite, plugin or []).items():
        print(f"{name}: {round(value, 4) if isinstance(value, float) else value}")


@app.command()
def predict(
    model_dir: Path,
    split: Annotated[Path, Argument(help="A folder or zip with behaviors.tsv and news.tsv.")],
    out: Annotated[Path, Option(help="The file to write, in MIND's submission format.")],
    device: Device = "auto",
    plugin: Plugins = None,
    overwrite: Overwrite = False,
) -> None:
    """Rank the impressions of one split, labelled or not, with a saved model."""
    from helpers.training import runs

    load_plugins(plugin)
    keep(out, overwrite)
    print(f"Ranked {runs.predict(model_dir, split, out, device):,} impressions into {out}")
