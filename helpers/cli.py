"""The `newsrec` command. Each subcommand imports what it needs, so that --help is quick."""

import runpy
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from helpers.data.files import InputError

app = typer.Typer(
    help="A course on news recommendation.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Data = Annotated[str, Argument(help="A folder, 'sample', or a named set such as mind-small.")]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an earlier result.")]
Plugins = Annotated[
    list[Path] | None,
    Option(
        help="Run this Python file first, to register your own parts.", exists=True, dir_okay=False
    ),
]


@app.command(context_settings={"ignore_unknown_options": True})
def run(
    lessons: Annotated[list[str] | None, Argument(metavar="[LESSON]... [-p NAME VALUE]...")] = None,
    out: Annotated[Path | None, Option(help="Default: a new folder in runs/.")] = None,
    overwrite: Overwrite = False,
    store: Annotated[
        bool, Option("--store", help="Refresh the outputs in the lessons themselves.")
    ] = False,
) -> None:
    """Run lessons (07 names one; all by default). -p sets a parameter."""
    from helpers.course import running

    words, values = list(lessons or []), {}
    while "-p" in words:  # typer has no repeated two-value option
        at = words.index("-p")
        if len(words) < at + 3:
            raise InputError("-p takes a name and a value, as in: -p epochs 2")
        values[words[at + 1]] = words[at + 2]
        del words[at : at + 3]
    if store and (values or out):
        raise InputError("--store keeps the default run in the lesson. Leave out -p and --out.")
    if store:
        running.store(words)
    elif not running.run(words, values, out, overwrite):
        raise typer.Exit(1)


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
    """Train on DATA's train split and score its dev split."""
    from helpers.training import runs
    from helpers.training.recipe import Recipe

    _load(plugin)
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
    for pair in settings or []:
        key, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not '{pair}'.")
        given[key] = value
    recipe = Recipe.of(**{key: value for key, value in given.items() if value is not None})
    for name, value in runs.train_and_score(data, recipe, out, overwrite).items():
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

    _load(plugin)
    _keep(out, overwrite)
    print(f"Ranked {runs.predict(model_dir, split, out, device):,} impressions into {out}")


@app.command()
def recommend(
    data: Data,
    model: Annotated[
        str,
        Option(
            help="popular, recent, userknn, itemknn, als, lstm-early, lstm-late, "
            "lstm-history or ranker."
        ),
    ],
    out: Annotated[Path, Option(help="The CSV file to write.")],
    k: Annotated[int, Option("-k", min=1, help="Articles for each reader.")] = 5,
    users: Annotated[Path | None, Option(help="A table with a user_id column.")] = None,
    now: Annotated[
        bool,
        Option(
            "--now",
            help="Lists for the end of the log, not for just after each reader's last click.",
        ),
    ] = False,
    seed: int = 0,
    device: Device = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Fit on a click log and write each reader's likeliest next articles."""
    from helpers.clicklog.recommend import recommend_to_file

    _keep(out, overwrite)
    lists = recommend_to_file(data, model, k, out, users, seed, device, now)
    print(f"Wrote lists for {len(lists):,} readers to {out}")


@app.command()
def simulate(
    out: Path,
    times: Annotated[
        float, Option(min=0.1, max=500, help="Size, as a multiple of the sample's.")
    ] = 1,
    seed: int = 0,
) -> None:
    """Write a simulated newsroom. The defaults give the sample."""
    from helpers.data import simulator

    counts = {
        name: round(n * times) for name, n in vars(simulator.Scale()).items() if name != "shown"
    }
    simulator.simulate(out, simulator.Scale(**counts), seed)
    print(f"Wrote {out / 'clicks'} and {out / 'impressions'}")


def _load(plugins: list[Path] | None) -> None:
    for path in plugins or []:
        runpy.run_path(str(path), run_name=path.stem)


def _keep(out: Path, overwrite: bool) -> None:
    """Refuse, before any work is done, to replace a result."""
    taken = any(out.iterdir()) if out.is_dir() else out.exists() and out.stat().st_size > 0
    if taken and not overwrite:
        raise InputError(f"{out} exists. Choose another --out, or add --overwrite.")


def main() -> None:
    try:
        app()
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
