"""The small layers that every encoder is built from."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

LOW = -1e4  # a logit that softmax turns into exactly zero, and that half precision can hold


def precise(x: Tensor) -> Tensor:
    """At least float32, for the places where mixed precision would hurt."""
    return x.to(torch.promote_types(x.dtype, torch.float32))


def draw_mask(x: Tensor, rate: float) -> tuple[Tensor, float]:
    """Ones for the entries that dropout keeps, and the factor that makes up for the others.

    Drawing a mask costs a CPU more than the layer before it. So one 64-bit random number decides
    eight entries, and the rate is rounded to a 256th.
    """
    cut = min(round(rate * 256), 255)
    bits = x.new_empty(x.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
    keep = bits.view(torch.uint8)[: x.numel()].view(x.shape).ge_(cut)
    return keep.to(x.dtype), 256 / (256 - cut)


def dropout(x: Tensor, rate: float, training: bool = True) -> Tensor:
    if not training or rate == 0:
        return x
    keep, factor = draw_mask(x, rate)
    return x * keep.mul_(factor)


class SumRows(torch.autograd.Function):
    """`table[rows].sum(1)` for rows [T, k], without the [T, k, d] tensor in between.

    The gradient is a sum of rows too: each row of the table gets those of the tokens that read it.
    Computed that way, it is several times faster than `embedding_bag`'s own.
    """

    @staticmethod
    def forward(ctx: Any, table: Tensor, rows: Tensor) -> Tensor:
        ctx.rows, ctx.size = rows, len(table)
        return F.embedding_bag(rows, table, mode="sum")

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        read, order = ctx.rows.flatten().sort(stable=True)
        starts = torch.searchsorted(read, torch.arange(ctx.size, device=read.device))
        tokens = order // ctx.rows.shape[1]
        return F.embedding_bag(tokens, gradient.contiguous(), starts, mode="sum"), None


class AdditiveAttention(nn.Module):
    """A weighted mean whose weights are learned (Xue, Eq. 4-6, 8-10 and 13-15)."""

    def __init__(self, dim: int, hidden: int) -> None:
        super().__init__()
        self.project = nn.Linear(dim, hidden)  # V and v
        self.query = nn.Linear(hidden, 1, bias=False)  # q

    def logits(self, x: Tensor) -> Tensor:
        """[..., d] -> [...]: how much each vector deserves (Eq. 8)."""
        return self.query(self.project(x).tanh_()).squeeze(-1)

    @staticmethod
    def normalise(logits: Tensor, mask: Tensor) -> Tensor:
        """Softmax over the real entries (Eq. 9). A row of padding alone gets all zeros."""
        return logits.masked_fill(~mask, LOW).softmax(dim=-1) * mask

    def weights(self, x: Tensor, mask: Tensor) -> Tensor:
        return self.normalise(self.logits(x), mask)  # [B, L]

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        """x [B, L, d] and mask [B, L] (True where real) -> [B, d] (Eq. 10)."""
        return (self.weights(x, mask).unsqueeze(-1) * x).sum(dim=-2)


def attend(qkv: Tensor, mask: Tensor | None, heads: int) -> Tensor:
    """Scaled dot-product attention within each row (Eq. 2-3).

    qkv [B, L, heads * 3 * h] holds each head's query, key and value side by side.
    Returns [B, L, heads * h].
    """
    query, key, value = qkv.unflatten(-1, (heads, 3, -1)).unbind(-2)  # each [B, L, heads, h]
    logits = (query.transpose(1, 2) * query.shape[-1] ** -0.5) @ key.permute(0, 2, 3, 1)
    if mask is not None:
        logits += (~mask[:, None, None, :] * LOW).to(logits.dtype)  # [B, heads, L, L]
    return (logits.softmax(-1) @ value.transpose(1, 2)).transpose(1, 2).flatten(2)


class SelfAttention(nn.Module):
    """Multi-head self-attention: each vector is rewritten as a mix of those in its row."""

    def __init__(self, dim: int, out: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Linear(dim, 3 * out, bias=False)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        return attend(self.project(x), mask, self.heads)  # [B, L, out]
