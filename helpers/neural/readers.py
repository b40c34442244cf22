"""User encoders: the vectors of a reader's clicks in, one vector for the reader out."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from helpers.neural.layers import AdditiveAttention, SelfAttention, attend
from helpers.neural.sizes import Architecture


class History(NamedTuple):
    clicks: Tensor  # [B, H, d], oldest first, padded on the right with zeros
    mask: Tensor  # [B, H], True where real
    user: Tensor  # [B], 0 for an unknown reader
    augmented: Tensor | None = None  # [B, H, d], the same clicks with changed words


class Attentive(nn.Module):
    """NAML's and TANR's: a weighted mean of the clicks (Xue, Eq. 4-6)."""

    def __init__(self, s: Architecture) -> None:
        super().__init__()
        self.attention = AdditiveAttention(s.dim, s.attention_dim)

    def forward(self, history: History) -> Tensor:
        return self.attention(history.clicks, history.mask)


class SelfAttentive(nn.Module):
    """The clicks look at each other, and then are averaged (Xue, Eq. 2-6).

    Given augmented clicks, the last heads read those. Without them this is NRMS's encoder.
    """

    def __init__(self, s: Architecture) -> None:
        super().__init__()
        self.context = SelfAttention(s.dim, s.dim, s.heads)
        self.attention = AdditiveAttention(s.dim, s.attention_dim)
        self.plain_heads = s.heads - round(s.heads * s.augmented_share)

    def forward(self, history: History) -> Tensor:
        weight, heads = self.context.project.weight, self.context.heads
        if history.augmented is None:
            qkv = F.linear(history.clicks, weight)  # [B, H, 3 * d]
        else:
            plain, changed = weight.tensor_split([len(weight) // heads * self.plain_heads])
            both = F.linear(history.clicks, plain), F.linear(history.augmented, changed)
            qkv = torch.cat(both, -1)
        in_context = attend(qkv, history.mask, heads)  # [B, H, d], Eq. 2-3
        return self.attention(in_context, history.mask)  # [B, d], Eq. 4-6


def final_state(gru: Any, clicks: Tensor, mask: Tensor, start: Tensor | None = None) -> Tensor:
    """A GRU's state after the last real click, which is `start` for an empty history."""
    start = clicks.new_zeros(len(clicks), gru.hidden_size) if start is None else start
    states = torch.cat([start[:, None], gru(clicks, start[None])[0]], 1)  # [B, 1 + H, hidden]
    return states.gather(1, mask.sum(1).view(-1, 1, 1).expand(-1, 1, gru.hidden_size))[:, 0]


class LongAndShort(nn.Module):
    """LSTUR's: an embedding of the reader's id starts a GRU ("ini") or is joined to it ("con")."""

    def __init__(self, s: Architecture, dim: int, users: int) -> None:
        super().__init__()
        self.joined, self.rate = s.lstur == "con", s.id_dropout
        hidden = dim // 2 if self.joined else dim
        self.gru = nn.GRU(dim, hidden, batch_first=True)
        self.users = nn.Embedding(users, dim - hidden if self.joined else dim, padding_idx=0)
        nn.init.zeros_(self.users.weight)

    def forward(self, history: History) -> Tensor:
        user = history.user
        if self.training:  # so that it also learns to serve readers it does not know
            user = user * (torch.rand(len(user), device=user.device) >= self.rate)
        lasting = self.users(user)
        if self.joined:
            return torch.cat([final_state(self.gru, history.clicks, history.mask), lasting], 1)
        return final_state(self.gru, history.clicks, history.mask, lasting)


class MultiInterest(nn.Module):
    """MINS's: each head of a self-attention is a channel with a GRU of its own."""

    def __init__(self, s: Architecture) -> None:
        super().__init__()
        self.detector = SelfAttention(s.dim, s.dim, s.channels)
        self.grus = nn.ModuleList(
            nn.GRU(s.dim // s.channels, s.dim, batch_first=True) for _ in range(s.channels)
        )
        self.attention = AdditiveAttention(s.dim, s.attention_dim)

    def forward(self, history: History) -> Tensor:
        channels = self.detector(history.clicks, history.mask).chunk(len(self.grus), -1)
        states = [final_state(gru, x, history.mask) for gru, x in zip(self.grus, channels)]
        interests = torch.stack(states, 1)  # [B, channels, d]
        return self.attention(interests, history.mask[:, :1].expand(interests.shape[:2]))
