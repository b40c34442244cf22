"""Layers over packed text. Each equals its padded textbook form, and skips the padding."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from helpers.neural.layers import AdditiveAttention, SumRows, attend, dropout
from helpers.neural.packing import Text


class WordCNN(nn.Module):
    """A convolution over words (Xue, Eq. 7, before the ReLU).

    It is linear in each word of its window. So every distinct word is multiplied once by each
    tap of the kernel, and a token's output is a sum of those rows.
    """

    def __init__(self, dim: int, out: int, width: int = 3) -> None:
        super().__init__()
        self.width = width
        self.taps = nn.Linear(dim, width * out, bias=False)  # the kernel
        self.bias = nn.Parameter(torch.zeros(out))  # b
        nn.init.normal_(self.taps.weight, std=(dim * width) ** -0.5)

    def forward(self, vectors: Tensor, text: Text) -> Tensor:
        """A vector for each distinct word [W, d] -> a vector for each token [T, out]."""
        share = self.bias.repeat(self.width) / self.width  # every tap brings its part of b
        table = F.linear(vectors, self.taps.weight, share).view(-1, len(self.bias))  # [W * 3, out]
        tap = torch.arange(self.width, device=vectors.device)
        return SumRows.apply(table, text.windows(self.width) * self.width + tap)


class WordSelfAttention(nn.Module):
    """Self-attention among the words of each article. Within a block, nothing needs a mask."""

    def __init__(self, dim: int, out: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Linear(dim, 3 * out, bias=False)

    def forward(self, vectors: Tensor, text: Text) -> Tensor:
        tokens = F.embedding(text.grid.take(text.real), self.project(vectors))  # [T, 3 * out]
        return torch.cat([attend(x, None, self.heads).flatten(0, 1) for x in text.split(tokens)])


class TextEncoder(nn.Module):
    """Words in context, then additive attention over them (Xue, Eq. 7-10)."""

    def __init__(self, context: nn.Module, dim: int, hidden: int, rate: float) -> None:
        super().__init__()
        self.context, self.rate = context, rate
        self.attention = AdditiveAttention(dim, hidden)

    def read(self, vectors: Tensor, text: Text) -> tuple[Tensor, Tensor]:
        """Each token in context [T, d], and its attention weight laid out as [A, L]."""
        tokens = self.context(dropout(vectors, self.rate, self.training), text)
        if isinstance(self.context, WordCNN):
            tokens = tokens.relu_()
        tokens = dropout(tokens, self.rate, self.training)
        logits = text.spread(self.attention.logits(tokens))
        return tokens, self.attention.normalise(logits, text.grid > 0)

    def forward(self, vectors: Tensor, text: Text) -> Tensor:
        """[W, word_dim] -> [A, d]."""
        tokens, weights = self.read(vectors, text)
        weights = weights.flatten()[text.real].to(tokens.dtype)  # [T]
        every = torch.arange(len(tokens), device=tokens.device)
        sums = F.embedding_bag(every, tokens, text.starts, mode="sum", per_sample_weights=weights)
        return sums.index_select(0, text.rank)
