"""A saved model is one folder of JSON and safetensors. Loading it runs none of its content."""

import copy
import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import pandas as pd
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file
from safetensors.torch import load_model, save_model
from torch import nn

from helpers.data.files import InputError, atomic, surviving
from helpers.neural.models import MODELS
from helpers.neural.sizes import Architecture
from helpers.neural.vocabulary import Vocabulary
from helpers.training.devices import pick_device
from helpers.training.live import Live
from helpers.training.live_combiner import Combiner
from helpers.training.recipe import LiveSettings, Recipe
from helpers.training.trained import Trained

FORMAT = 1
FILES = {"model.json", "vocabulary.json", "weights.safetensors", "metrics.json", "prediction.txt"}
FILES |= {"live.json", "live.safetensors", "combiners.safetensors"}


def check_target(folder: Path, overwrite: bool) -> None:
    """Only an earlier model is ever replaced, and only on request."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give a folder for the model.")
    found = {path.name for path in surviving(folder).glob("*")}
    if found - FILES:
        raise InputError(
            f"{folder} holds {min(found - FILES)}, no part of a model. Choose another."
        )
    if found and not overwrite:
        raise InputError(f"{folder} holds a model. Choose another folder, or ask to overwrite it.")


def save(result: Trained | Live, folder: str | Path, overwrite: bool = False) -> None:
    """Write the folder whole or not at all."""
    check_target(Path(folder), overwrite)
    trained = result.content if isinstance(result, Live) else result
    about = {
        "format": FORMAT,
        "protocol": "live" if isinstance(result, Live) else "content",
        "recipe": asdict(trained.recipe),
        "history": trained.history.to_dict("records"),
    }
    names = {key: value for key, value in vars(trained.vocabulary).items() if key != "start"}
    with atomic(Path(folder)) as scratch:
        scratch.mkdir()
        write_json(about, scratch / "model.json")
        write_json(names, scratch / "vocabulary.json", indent=None)
        _save_weights(trained.model, scratch / "weights.safetensors")
        if isinstance(result, Live):
            _save_live(result, scratch)


def load(folder: str | Path, device: str = "auto") -> Trained | Live:
    folder, place = surviving(Path(folder)), pick_device(device)
    try:
        about = _read_json(folder / "model.json")
        if about["format"] != FORMAT:
            raise InputError(f"{folder} has format {about['format']}. Update newsrec-course.")
        recipe = Recipe(
            **about["recipe"] | {"architecture": Architecture(**about["recipe"]["architecture"])}
        )
        if recipe.model not in MODELS:
            raise InputError(
                f"{folder} holds a '{recipe.model}', which comes from a plugin. "
                "Give its file with --plugin, or run the cell that registers it."
            )
        vocabulary = Vocabulary(**_read_json(folder / "vocabulary.json"))
        vocabulary.bert = _without_code(vocabulary.bert)
        model = MODELS[recipe.model](vocabulary, recipe.architecture)
        load_model(model, folder / "weights.safetensors")
        history, recipe = pd.DataFrame(about["history"]), replace(recipe, device=device)
        trained = Trained(model.to(place).eval(), vocabulary, recipe, history)
        return _load_live(trained, folder) if about.get("protocol") == "live" else trained
    except (OSError, LookupError, TypeError, RuntimeError, SafetensorError) as error:
        raise InputError(f"{folder} is not a whole saved model: {error}") from error


def _save_weights(model: nn.Module, path: Path) -> None:
    """From a copy: on a card a GRU's weights share one block, which safetensors refuses."""
    save_model(copy.deepcopy(model).cpu(), str(path))


def _without_code(bert: dict[str, Any]) -> dict[str, Any]:
    """A BERT's sizes alone. Other settings can name code for transformers to download and run."""
    if not bert:
        return {}
    config = bert["config"].items()
    sizes = {k: v for k, v in config if isinstance(v, int | float) or k == "hidden_act"}
    return {"tokenizer": bert["tokenizer"], "config": sizes}


def _save_live(live: Live, folder: Path) -> None:
    """A column of names in the past is kept as numbers, beside a list of the distinct names."""
    arrays, names = {name: column.to_numpy() for name, column in live.past.items()}, {}
    for name in ("article", "category", "reader"):
        arrays[name], distinct = live.past[name].factorize()
        names[name] = distinct.tolist()
    signals = len(live.combiners["labelled"].get_buffer("centre")) // 2
    about = {"settings": asdict(live.settings), "signals": signals, "names": names}
    write_json(about, folder / "live.json", indent=None)
    save_file({"words": live.words, **arrays}, folder / "live.safetensors")
    _save_weights(live.combiners, folder / "combiners.safetensors")


def _load_live(content: Trained, folder: Path) -> Live:
    about, arrays = _read_json(folder / "live.json"), load_file(folder / "live.safetensors")
    words = arrays.pop("words")
    named = {name: pd.Index(names)[arrays[name]] for name, names in about["names"].items()}
    kinds = ("labelled", "unlabelled")
    combiners = nn.ModuleDict({kind: Combiner(about["signals"]) for kind in kinds})
    load_model(combiners, folder / "combiners.safetensors")
    settings = LiveSettings(**about["settings"])
    return Live(content, settings, words, pd.DataFrame(arrays | named), combiners)


def write_json(value: Any, path: Path, indent: int | None = 2) -> None:
    path.write_bytes((json.dumps(value, indent=indent, ensure_ascii=False) + "\n").encode())


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is damaged ({error}). Copy it again.") from error
