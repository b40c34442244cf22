"""Everything that shapes a model. A model reads the settings that concern it."""

from dataclasses import dataclass, fields

from helpers.data.files import InputError


@dataclass(frozen=True)
class Architecture:
    """The defaults are size "small"."""

    word_dim: int = 50  # a file of word vectors brings its own
    word_scale: float = 1.5  # the spread of loaded vectors; those from the corpus get a third
    dim: int = 64  # filters of the CNN, and the length of an article's vector
    attention_dim: int = 32
    category_dim: int = 64
    heads: int = 4
    title: int = 20  # words kept
    abstract: int = 30
    history: int = 50  # the newest clicks are kept
    dropout: float = 0.3
    swap: float = 0.1  # augmented: w1 of Xue's Eq. 1
    deletion: float = 0.1  # augmented: w2
    augmented_share: float = 0.5  # augmented: the share of heads that read the changed articles
    lstur: str = "ini"  # or "con"
    id_dropout: float = 0.5  # LSTUR: how often training hides who the reader is
    topic_weight: float = 0.2  # TANR
    channels: int = 4  # MINS
    bert: str = ""  # UNBERT: a pretrained BERT's name or folder; a tiny new one if empty
    bert_tokens: int = 96  # UNBERT: the length of its input
    bert_history: int = 10  # UNBERT: the newest clicks that go into it

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if field.type is int and value < 1:
                raise InputError(f"{field.name} must be at least 1, not {value}.")
            most = 100 if field.name in ("word_scale", "topic_weight") else 1
            if field.type is float and not 0 <= value <= most:
                raise InputError(f"{field.name} must lie between 0 and {most}, not {value}.")
        if self.dim % self.heads or self.dim % self.channels:
            raise InputError(
                f"dim ({self.dim}) must be a multiple of heads ({self.heads}) "
                f"and of channels ({self.channels})."
            )
        if self.lstur not in ("ini", "con"):
            raise InputError(f"lstur must be ini or con, not '{self.lstur}'.")


SIZES = {
    "small": Architecture(),
    "paper": Architecture(
        word_dim=300,
        word_scale=0.4,
        dropout=0.2,
        dim=400,
        attention_dim=200,
        category_dim=100,
        heads=20,
        title=30,
        abstract=50,
        bert_tokens=256,
        bert_history=20,
    ),
}
