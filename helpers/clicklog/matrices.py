"""Sparse tables of readers and articles, and the best few entries of each of their rows."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import sparse


def table(
    rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int], values: np.ndarray | None = None
) -> sparse.csr_array:
    """A sparse table that sums the values given for each cell, or without values holds a 1."""
    data = np.ones(len(rows), np.float32) if values is None else values.astype(np.float32)
    cells = (rows.astype(np.int32), columns.astype(np.int32))
    result = sparse.csr_array((data, cells), shape=shape)
    if values is None:
        result.data[:] = 1
    return result


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    """Scale each row to length 1, so that the product of two rows is their cosine."""
    length = np.sqrt(matrix.power(2).sum(axis=1))
    scaled = matrix.copy()
    scaled.data /= np.repeat(length, np.diff(matrix.indptr))
    return scaled


def without(matrix: sparse.csr_array, banned: sparse.csr_array) -> sparse.csr_array:
    """The matrix, whose entries must be positive, with nothing where `banned` holds a 1."""
    left = matrix - banned * np.inf
    left.data.clip(0, out=left.data)
    left.eliminate_zeros()
    return left


def in_threads(work: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
    """`work` for each item, on up to four cores. scipy's products release Python's lock."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        return list(pool.map(work, items))


def spans(starts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ranges start .. start + length laid end to end: whose each index is, and the index."""
    owner = np.repeat(np.arange(len(starts)), lengths)
    return owner, np.arange(len(owner)) + (starts - lengths.cumsum() + lengths)[owner]


@lru_cache(maxsize=8)
def lottery(size: int) -> tuple[np.ndarray, np.ndarray]:
    """A fixed random ticket for each column, and each ticket's column. Ties go by ticket.

    Ids often follow time or topic, so breaking ties by id would smuggle in a feature.
    """
    tickets = np.random.default_rng(0).permutation(size)
    return tickets, tickets.argsort()


def top_k(scores: sparse.csr_array, k: int) -> sparse.csr_array:
    """Keep the k largest entries of each row, stored best first. Scores must be positive.

    Row, score and ticket are packed into one 64-bit integer, so a single sort orders all rows.
    The bits of a positive float, read as an integer, sort as the float does.
    """
    height, width = scores.shape
    bits = int(width).bit_length()
    most = 1 << (32 - bits)  # the rows that fit beside 31 bits of score
    if height > most:
        return stack([top_k(scores[row : row + most], k) for row in range(0, height, most)])
    tickets, holders = lottery(width)
    sizes, largest = np.diff(scores.indptr), np.int32(2**31 - 1)
    keys = np.repeat(np.arange(height) << 31, sizes)
    keys |= largest - scores.data.astype(np.float32, copy=False).view(np.int32)
    keys <<= bits
    keys |= tickets[scores.indices]
    keys.sort()
    kept = np.minimum(sizes, k)
    keys = keys[spans(scores.indptr[:-1], kept)[1]]
    values = (largest - (keys >> bits & largest)).astype(np.int32).view(np.float32)
    columns = holders[keys & (1 << bits) - 1].astype(np.int32)
    starts = np.append(0, kept.cumsum()).astype(np.int32)
    return sparse.csr_array((values, columns, starts), shape=scores.shape)


def stack(blocks: list[sparse.csr_array]) -> sparse.csr_array:
    """Blocks of rows, one under the other."""
    return sparse.vstack(blocks, format="csr")


def top_lists(scores: sparse.csr_array, k: int) -> np.ndarray:
    """[rows, k]: the columns of each row's largest entries, best first, then -1."""
    best = top_k(scores, k)
    lists = np.full((scores.shape[0], k), -1)
    lists[np.arange(k) < np.diff(best.indptr)[:, None]] = best.indices
    return lists


def cosine_neighbours(matrix: sparse.csr_array, k: int, block: int = 4096) -> sparse.csr_array:
    """For each row its k most similar other rows. Full rows exist only a block at a time."""
    unit = unit_rows(matrix)
    turned = unit.T.tocsr()
    size = matrix.shape[0]
    itself = sparse.eye_array(size, dtype=np.float32, format="csr")

    def nearest(start: int) -> sparse.csr_array:
        rows = slice(start, start + block)
        return top_k(without(top_k(unit[rows] @ turned, k + 1), itself[rows]), k)

    return stack(in_threads(nearest, range(0, size, block)))
