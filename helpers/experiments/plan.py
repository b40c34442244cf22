"""Which runs each experiment compares, and the settings of each run."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from helpers.data.files import InputError
from helpers.settings import choose, convert, unknown
from helpers.training.recipe import LIVE, REGULARIZERS, Recipe

RECIPE = Path(__file__).with_name("recipe.toml")
GROUPS = ["all", "size", "model", "regularizer", "paper", "small"]  # its tables
PLUG_IN = ["naml", "dkn", "tanr", "nrms", "lstur", "mins"]
METHODS = ["rdrop", "fgsm", "fgm", "pgd", "freeat", "freelb", "smart", "rat", "at4d"]
FULL = "augmented + at4d"
VARIANTS: dict[str, dict[str, Any]] = {
    "rates 0": {"swap": 0.0, "deletion": 0.0},
    **{f"without {term}": {"without": term} for term in ("kl", "cls", "impd")},
}
METHOD_SETTINGS = {f.name for method in REGULARIZERS.values() for f in fields(method)}

Pairs = list[tuple[str, str]]  # (a run, the run that it is compared with)


def comparisons(models: Sequence[str] = (), methods: Sequence[str] = ()) -> dict[str, Pairs]:
    """The four experiments, joined by models and regularizers of your own.

    A run is named "MODEL", "MODEL + REGULARIZER", or either of those and ", VARIANT".
    """
    bare, plain, unaugmented = "augmented, rates 0", "augmented", f"{FULL}, rates 0"
    experiments = {
        "models": [(FULL, name) for name in [*PLUG_IN, "unbert", *models]],
        "adversarial": [(f"{plain} + {name}", plain) for name in [*METHODS, *methods]],
        "ablation": [
            *[(FULL, other) for other in (bare, plain, unaugmented)],
            *[(FULL, f"{FULL}, without {term}") for term in ("kl", "cls", "impd")],
            *[(plain, bare), (unaugmented, bare), (unaugmented, plain)],
        ],
        "plug-in": [(f"{name} + at4d", name) for name in [*PLUG_IN, *models]],
    }
    return {name: list(dict.fromkeys(pairs)) for name, pairs in experiments.items()}


def names_in(pairs: Pairs) -> list[str]:
    return list(dict.fromkeys(name for pair in pairs for name in reversed(pair)))


@dataclass(frozen=True)
class Run:
    """One training run. `train_on` and `score_on` count impressions; 0 is all of them."""

    name: str
    recipe: Recipe
    train_on: int = 0
    score_on: int = 0


@dataclass(frozen=True)
class Plan:
    """A recipe file's tables, and the settings that override them for every run."""

    tables: dict[str, Any]
    given: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def read(cls, file: Path = RECIPE, **given: Any) -> Self:
        try:
            tables = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        except ValueError as error:
            raise InputError(f"{file} is not a recipe in TOML: {error}") from error
        known = [f"{source}.{group}" for source in ("paper", "ours") for group in GROUPS]
        for source, groups in tables.items():
            for group in groups if isinstance(groups, dict) else [""]:
                if f"{source}.{group}" not in known:
                    raise unknown(f"table of {file}:", f"{source}.{group}", known)
        return cls(tables, given)

    def table(self, *path: str) -> dict[str, Any]:
        """One table of the file, with the paper's settings and ours together."""
        found: dict[str, Any] = {}
        for part in self.tables.values():
            for key in path:
                part = part.get(key, {})
            found |= part
        return found

    @property
    def seeds(self) -> range:
        shared = {"seed": 0, "seeds": 1} | self.table("all") | dict(self.given)
        first, count = (convert(name, shared[name], int) for name in ("seed", "seeds"))
        if count < 1:
            raise InputError(f"seeds must be at least 1, not {count}.")
        return range(first, first + count)

    def run(self, name: str, seed: int, **changes: Any) -> Run:
        parts, _, variant = name.partition(", ")
        model, _, method = parts.partition(" + ")
        if model in LIVE:
            raise InputError(f"{model} uses the live protocol, and is never ranked beside these.")
        method = method or "none"
        size = self.given.get("size", self.table("all").get("size", "small"))
        settings: dict[str, Any] = {}
        for path in [
            ["all"],
            ["size", size],
            ["model", model],
            ["regularizer", method],
            [size, model],
        ]:
            settings |= self.table(*path)
        own = {f.name for f in fields(choose("regularizer", method, REGULARIZERS))}
        foreign = (METHOD_SETTINGS - own) | ({"bert"} if model != "unbert" else set())
        settings |= {key: value for key, value in self.given.items() if key not in foreign}
        settings |= VARIANTS.get(variant, {}) | changes
        settings |= {"model": model, "regularizer": method, "seed": seed}
        settings.pop("seeds", None)
        subsets = [convert(key, settings.pop(key, 0), int) for key in ("train_on", "score_on")]
        return Run(name, Recipe.of(**settings), *subsets)
