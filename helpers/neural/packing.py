"""Articles without their padding: each distinct word once, and real tokens only.

All work whose size depends on the data happens here, before a step. The step itself then never
has to ask a GPU how large something turned out to be.
"""

from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor
from torch.nn import functional as F


def distinct(ids: Tensor) -> tuple[Tensor, Tensor]:
    """(values, places) with `values[places] == ids` and `values[0] == 0`. Needs no sort."""
    seen = torch.bincount(ids.flatten(), minlength=1) > 0
    seen[0] = True
    return seen.nonzero().flatten(), (seen.cumsum(0) - 1)[ids]


@dataclass(frozen=True)
class Text:
    """One field of A articles, padded to L, that holds T tokens of W distinct words.

    Tokens lie end to end, shortest article first, so articles of one length form a block.
    """

    words: Tensor  # [W] ids; the first is padding
    grid: Tensor  # [A, L] places in `words`
    real: Tensor  # [T] each token's place in the flattened grid
    starts: Tensor  # [A] each article's first token, shortest article first
    rank: Tensor  # [A] each article's place in that order
    blocks: list[tuple[int, int]]  # (articles, their length)

    @classmethod
    def pack(cls, ids: Tensor) -> Self:
        """From [A, L] word ids, padded on the right with zeros."""
        lengths, order = (ids > 0).sum(1).sort(stable=True)
        rows, columns = ids[order].nonzero(as_tuple=True)
        counts = torch.bincount(lengths).tolist()
        blocks = [(count, length) for length, count in enumerate(counts) if count and length]
        real = order[rows] * ids.shape[1] + columns
        return cls(*distinct(ids), real, lengths.cumsum(0) - lengths, order.argsort(), blocks)

    @property
    def ids(self) -> Tensor:
        """[A, L] the padded word ids again."""
        return self.words[self.grid]

    def per_token(self) -> Self:
        """The same text with a row of `words` for every token, so each can be perturbed alone."""
        words = F.pad(self.ids.flatten()[self.real], (1, 0))
        places = torch.arange(1, len(words), device=words.device)
        return replace(self, words=words, grid=self.spread(places))

    def spread(self, values: Tensor) -> Tensor:
        """[T] -> [A, L], with zeros as padding."""
        return values.new_zeros(self.grid.numel()).scatter(0, self.real, values).view_as(self.grid)

    def windows(self, width: int) -> Tensor:
        """[T, width]: the words around each token, as places in `words`."""
        padded = F.pad(self.grid, ((width - 1) // 2, width // 2))
        length = self.grid.shape[1]
        first = self.real + self.real // length * (width - 1)  # the token's window in `padded`
        return padded.take(first[:, None] + torch.arange(width, device=first.device))

    def split(self, tokens: Tensor) -> list[Tensor]:
        """[T, d] -> a [articles, length, d] view for each block."""
        parts = tokens.split([count * length for count, length in self.blocks] or [0])
        return [part.unflatten(0, shape) for part, shape in zip(parts, self.blocks or [(0, 1)])]

    def join(self, pooled: list[Tensor]) -> Tensor:
        """An [articles, d] for each block -> [A, d]. An article without words gets zeros."""
        joined = torch.cat(pooled)
        return F.pad(joined, (0, 0, len(self.rank) - len(joined), 0)).index_select(0, self.rank)


@dataclass(frozen=True)
class News:
    """A articles, ready for a news encoder."""

    title: Text
    abstract: Text
    entities: Text  # laid out like `title`: the entity that each of its words names, or 0
    category: Tensor  # [A]
    subcategory: Tensor  # [A]

    @classmethod
    def pack(
        cls,
        title: Tensor,
        abstract: Tensor,
        entities: Tensor,
        category: Tensor,
        subcategory: Tensor,
    ) -> Self:
        packed, (names, grid) = Text.pack(title), distinct(entities)
        named = replace(packed, words=names, grid=grid)
        return cls(packed, Text.pack(abstract), named, category, subcategory)

    def __len__(self) -> int:
        return len(self.category)

    def padded(self, rows: Tensor | slice = slice(None)) -> dict[str, Tensor]:
        """These articles as the plain tensors that `pack` takes."""
        return {
            name: part.words[part.grid[rows]] if isinstance(part, Text) else part[rows]
            for name, part in vars(self).items()
        }

    def take(self, rows: Tensor | slice) -> Self:
        return self.pack(**self.padded(rows))

    def to(self, device: torch.device | str) -> Self:
        return self.pack(**{name: ids.to(device) for name, ids in self.padded().items()})

    def per_token(self) -> Self:
        return replace(self, title=self.title.per_token(), abstract=self.abstract.per_token())
