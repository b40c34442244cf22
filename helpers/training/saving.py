"""A saved model is one folder of JSON and safetensors. Loading it runs none of its content."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import pandas as pd
from safetensors import SafetensorError
from safetensors.torch import load_model, save_model

from helpers.data.files import InputError, atomic
from helpers.neural.models import MODELS
from helpers.neural.sizes import Architecture
from helpers.neural.vocabulary import Vocabulary
from helpers.training.devices import pick_device
from helpers.training.recipe import Recipe
from helpers.training.trained import Trained

FORMAT = 1
FILES = {"model.json", "vocabulary.json", "weights.safetensors", "metrics.json", "prediction.txt"}


def check_target(folder: Path, overwrite: bool) -> None:
    """Only an earlier model is ever replaced, and only on request."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give a folder for the model.")
    found = {path.name for path in folder.glob("*")}
    if found - FILES:
        raise InputError(
            f"{folder} holds {min(found - FILES)}, no part of a model. Choose another."
        )
    if found and not overwrite:
        raise InputError(f"{folder} holds a model. Choose another folder, or ask to overwrite it.")


def save(trained: Trained, folder: str | Path, overwrite: bool = False) -> None:
    """Write the folder whole or not at all."""
    check_target(Path(folder), overwrite)
    about = {
        "format": FORMAT,
        "recipe": asdict(trained.recipe),
        "history": trained.history.to_dict("records"),
    }
    names = {key: value for key, value in vars(trained.vocabulary).items() if key != "start"}
    with atomic(Path(folder)) as scratch:
        scratch.mkdir()
        write_json(about, scratch / "model.json")
        write_json(names, scratch / "vocabulary.json", indent=None)
        save_model(trained.model, str(scratch / "weights.safetensors"))


def load(folder: str | Path, device: str = "auto") -> Trained:
    folder, place = Path(folder), pick_device(device)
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
        vocabulary.bert.pop("download", None)
        model = MODELS[recipe.model](vocabulary, recipe.architecture)
        load_model(model, folder / "weights.safetensors")
        history = pd.DataFrame(about["history"])
    except (OSError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        raise InputError(f"{folder} is not a whole saved model: {error}") from error
    return Trained(model.to(place).eval(), vocabulary, replace(recipe, device=device), history)


def write_json(value: Any, path: Path, indent: int | None = 2) -> None:
    path.write_text(json.dumps(value, indent=indent, ensure_ascii=False) + "\n", encoding="utf-8")


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is damaged ({error}). Copy it again.") from error
