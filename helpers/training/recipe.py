"""Every setting of one training run, and the names of the regularizers."""

from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Self

from helpers.data.files import InputError
from helpers.neural.models import MODELS
from helpers.neural.sizes import SIZES, Architecture
from helpers.settings import choose, convert, unknown
from helpers.training import methods
from helpers.training.at4d import AT4D
from helpers.training.distance import Distance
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
    "distance": Distance,
}


@dataclass(frozen=True)
class LiveSettings:
    """What `live` adds to the settings of its content model."""

    content: str = "naml"
    blocks: int = 4  # the log is cut into these, to get content scores that are out of sample
    combiner_epochs: int = 10
    variety: float = 0.0  # the strength of MMR

    def __post_init__(self) -> None:
        if self.blocks < 2 or self.combiner_epochs < 1:
            raise InputError("blocks must be at least 2, and combiner_epochs at least 1.")
        if not 0 <= self.variety <= 1:
            raise InputError(f"variety must lie between 0 and 1, not {self.variety}.")


LIVE = {"live": LiveSettings(), "live-diverse": LiveSettings(variety=0.7)}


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
    live: LiveSettings | None = None  # for the models of LIVE, which `train_live` trains

    @classmethod
    def of(cls, **given: Any) -> Self:
        """From flat, checked settings: `Recipe.of(regularizer="at4d", radius=0.1, dim=128)`."""
        choose("model", given.get("model", cls.model), MODELS | LIVE)
        live = LIVE.get(given.get("model", cls.model))
        sizes = choose("size", given.get("size", cls.size), SIZES)
        method = choose("regularizer", given.get("regularizer", cls.regularizer), REGULARIZERS)
        nested = ("architecture", "options", "live")
        own = {f.name: f.default for f in fields(cls) if f.name not in nested}
        if given.get("size") == "paper":
            own |= {"learning_rate": 0.0002, "mixed_precision": True}
        if given.get("bert"):
            own |= {
                "learning_rate": 0.00003,
                "mixed_precision": True,
            }  # or a pretrained one forgets
        groups = [own, asdict(sizes), asdict(method()), asdict(live) if live else {}]
        for name, value in given.items():
            group = next((group for group in groups if name in group), None)
            if group is None:
                raise unknown("setting", name, [name for group in groups for name in group])
            group[name] = convert(name, value, type(group[name]))
        method(**groups[2])  # so that a bad value is refused before any work is done
        if live:
            live = replace(live, **groups[3])
            choose("content model", live.content, MODELS)
        sizes = replace(sizes, **groups[1])
        return cls(**own, architecture=sizes, options=groups[2], live=live)  # type: ignore[arg-type]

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
        content = self.live.content if self.live else self.model
        if self.architecture.bert and content != "unbert":
            raise InputError(f"bert is a setting of unbert, not of {content}.")

    def make_regularizer(self) -> Regularizer:
        return choose("regularizer", self.regularizer, REGULARIZERS)(**self.options)
