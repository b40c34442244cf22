"""Every setting of one training run, and the names of the regularizers."""

from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Self

from helpers.data.files import InputError
from helpers.neural.models import MODELS
from helpers.neural.sizes import SIZES, Architecture
from helpers.settings import choose, convert, unknown
from helpers.training import methods
from helpers.training.at4d import AT4D
from helpers.training.regularizer import Regularizer

REGULARIZERS: dict[str, type[Regularizer]] = {
    "none": Regularizer,
    "rdrop": methods.RDrop,
    "fgsm": methods.FGSM,
    "fgm": methods.FGM,
    "pgd": methods.PGD,
    "freeat": methods.FreeAT,
    "freelb": methods.FreeLB,
    "smart": methods.SMART,
    "rat": methods.RAT,
    "at4d": AT4D,
}


@dataclass(frozen=True)
class Recipe:
    """Made by `Recipe.of`, which also takes the fields of Architecture and the regularizer."""

    model: str = "naml"
    regularizer: str = "none"
    size: str = "small"
    word_vectors: str = "corpus"  # or "random", a file, or a name that gensim can download
    epochs: int = 0  # 0: as many as do best on the last day of train
    max_epochs: int = 0  # where that search ends; 0: at 8 on a small log, down to 3 on a large one
    learning_rate: float = 0.001
    batch_size: int = 64
    negatives: int = 4
    grouped: bool = False  # keep a reader's samples in one batch
    mixed_precision: bool = False  # on at paper size, where matrix products take most of the time
    seed: int = 0
    device: str = "auto"
    architecture: Architecture = field(default_factory=Architecture)
    options: dict[str, Any] = field(default_factory=dict)  # the regularizer's fields

    @classmethod
    def of(cls, **given: Any) -> Self:
        """From flat, checked settings: `Recipe.of(regularizer="at4d", radius=0.1, dim=128)`."""
        choose("model", given.get("model", cls.model), MODELS)
        sizes = choose("size", given.get("size", cls.size), SIZES)
        method = choose("regularizer", given.get("regularizer", cls.regularizer), REGULARIZERS)
        own = {f.name: f.default for f in fields(cls) if f.name not in ("architecture", "options")}
        if given.get("size") == "paper":
            own |= {"learning_rate": 0.0002, "mixed_precision": True}
        if given.get("bert"):
            own |= {
                "learning_rate": 0.00003,
                "mixed_precision": True,
            }  # or a pretrained one forgets
        groups = [own, asdict(sizes), asdict(method())]
        for name, value in given.items():
            group = next((group for group in groups if name in group), None)
            if group is None:
                raise unknown("setting", name, [name for group in groups for name in group])
            group[name] = convert(name, value, type(group[name]))
        method(**groups[2])  # so that a bad value is refused before any work is done
        return cls(**own, architecture=replace(sizes, **groups[1]), options=groups[2])  # type: ignore[arg-type]

    def __post_init__(self) -> None:
        least = {
            "epochs": 0,
            "max_epochs": 0,
            "learning_rate": 0,
            "batch_size": 1,
            "negatives": 1,
            "seed": 0,
        }
        for name, value in least.items():
            if not getattr(self, name) >= value:
                raise InputError(f"{name} must be at least {value}, not {getattr(self, name)}.")
        if self.architecture.bert and self.model != "unbert":
            raise InputError(f"bert is a setting of unbert, not of {self.model}.")

    def make_regularizer(self) -> Regularizer:
        return choose("regularizer", self.regularizer, REGULARIZERS)(**self.options)
