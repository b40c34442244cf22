"""`newsrec reproduce`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from helpers.commands.options import Data, Device, Overwrite, Plugins, load_plugins, take_pairs
from helpers.settings import choose

app = typer.Typer()


@app.command()
def reproduce(
    experiment: Annotated[str, Argument(help="models, adversarial, ablation, plug-in or all.")],
    data: Data,
    out: Annotated[Path, Option(help="Experiments that share this folder share their runs.")],
    model: Annotated[
        list[str] | None, Option(help="A model of your own, to join models and plug-in.")
    ] = None,
    regularizer: Annotated[
        list[str] | None, Option(help="A regularizer of your own, to join adversarial.")
    ] = None,
    size: Annotated[str | None, Option(help="small, or the recipe's paper.")] = None,
    word_vectors: Annotated[
        str | None, Option(help="As for train. The recipe has GloVe 300-d, which downloads once.")
    ] = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    seed: Annotated[int | None, Option(help="The first seed.")] = None,
    seeds: Annotated[int | None, Option(help="How many. The recipe has five.")] = None,
    device: Device = "auto",
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="For every run that has this setting."),
    ] = None,
    recipe: Annotated[
        Path | None, Option(help="An edited copy of recipe.toml.", exists=True, dir_okay=False)
    ] = None,
    estimate: Annotated[bool, Option("--estimate", help="Stop after the time estimate.")] = False,
    plugin: Plugins = None,
    overwrite: Overwrite = False,
) -> None:
    """One of Xue's experiments, as CSV, LaTeX and a plot. Run it again to resume."""
    from helpers.experiments.plan import RECIPE, Plan, comparisons
    from helpers.experiments.reproduce import reproduce

    load_plugins(plugin)
    source = "".join(path.read_bytes().hex() for path in plugin or [])
    code = dict.fromkeys([*(model or []), *(regularizer or [])], source) if source else {}
    every = comparisons(model or [], regularizer or [])
    choices = {name: {name: pairs} for name, pairs in every.items()} | {"all": every}
    given: dict[str, Any] = {"size": size, "word_vectors": word_vectors, "epochs": epochs}
    given |= {"batch_size": batch_size, "seed": seed, "seeds": seeds, "device": device}
    given = {key: value for key, value in given.items() if value is not None}
    plan = Plan.read(recipe or RECIPE, **given | take_pairs(settings))
    reproduce(choose("experiment", experiment, choices), data, plan, out, code, estimate, overwrite)
