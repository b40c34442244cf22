"""What the training loop and the regularizers ask of a model."""

from typing import Any

from torch import Tensor, nn
from torch.nn import functional as F


class Model(nn.Module):
    """A forward pass cut in two, so that a regularizer can disturb the vectors in between."""

    sites: tuple[str, ...] = ("news",)  # where the cut can be made; the first is the default

    def prepare(self, batch: Any) -> Any:
        """Change a training batch once, before all the passes of its step (augmentation)."""
        return batch

    def embed(self, batch: Any, site: str) -> Tensor:
        """The vectors at `site`, [..., d]. Padding is a vector of zeros."""
        raise NotImplementedError

    def score(self, embedded: Tensor, batch: Any, site: str) -> Tensor:
        """Logits [samples, choices] from those vectors."""
        raise NotImplementedError

    def loss(self, logits: Tensor, batch: Any) -> Tensor:
        """Cross-entropy of the right choice (Xue, Eq. 17), averaged over the samples."""
        return F.cross_entropy(logits, batch.target)

    def extra_loss(self, batch: Any) -> Tensor | None:
        """A second task, counted once per update (TANR's topics)."""
        return None

    def forward(self, batch: Any) -> Tensor:
        return self.score(self.embed(batch, self.sites[0]), batch, self.sites[0])
