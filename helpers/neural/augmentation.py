"""Random swap and random deletion (Xue, Eq. 1), on [A, L] word ids padded with zeros."""

import torch
from torch import Tensor


def swap(ids: Tensor, rate: float) -> Tensor:
    """Exchange random pairs of words: `rate` swaps for each word, on average. Pairs may overlap."""
    ids, lengths = ids.clone(), (ids > 0).sum(1, keepdim=True)
    swaps = (rate * lengths + torch.rand(lengths.shape, device=ids.device)).floor()  # [A, 1]
    for turn in range(int(rate * ids.shape[1]) + 1):
        draws = torch.rand(len(ids), 2, device=ids.device)
        first = (draws[:, :1] * lengths).long()
        second = (first + 1 + (draws[:, 1:] * (lengths - 1)).long()) % lengths.clamp(min=1)
        pair = torch.cat([first, second], 1) * (turn < swaps)  # (0, 0) changes nothing
        ids.scatter_(1, pair, ids.gather(1, pair.flip(1)))
    return ids


def delete(ids: Tensor, rate: float) -> Tensor:
    """Drop each word with probability `rate`, but never all of them, and close the gaps."""
    luck = torch.rand(ids.shape, device=ids.device).masked_fill(ids == 0, -1)
    keep = (ids > 0) & ((luck >= rate) | (luck == luck.amax(1, keepdim=True)))
    places = keep.cumsum(1) * keep  # from 1; what is dropped lands in column 0
    return ids.new_zeros(len(ids), ids.shape[1] + 1).scatter_(1, places, ids)[:, 1:]


def augment(ids: Tensor, swap_rate: float, deletion_rate: float) -> Tensor:
    return delete(swap(ids, swap_rate), deletion_rate)
