"""Lists of unequal length, kept as one flat array so that nothing has to loop over them."""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Ragged:
    """List i is `values[offsets[i] : offsets[i + 1]]`."""

    values: np.ndarray
    offsets: np.ndarray

    @classmethod
    def from_lengths(cls, values: np.ndarray, lengths: np.ndarray) -> Self:
        return cls(values, np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, i: int) -> np.ndarray:
        return self.values[self.offsets[i] : self.offsets[i + 1]]

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    @property
    def owners(self) -> np.ndarray:
        """For each value, the list that it belongs to."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def positions(self, rows: np.ndarray) -> np.ndarray:
        """Where in `values` the lists `rows` lie, one list after another."""
        lengths = self.offsets[rows + 1] - self.offsets[rows]
        shifts = self.offsets[rows] - (np.cumsum(lengths) - lengths)
        return np.repeat(shifts, lengths) + np.arange(lengths.sum())

    def take(self, rows: np.ndarray) -> Self:
        return self.from_lengths(self.values[self.positions(rows)], self.lengths[rows])

    def padded(self, width: int, keep: str = "first", fill: int = 0) -> np.ndarray:
        """[lists, width], padded on the right. A longer list keeps its "first" or "last" values."""
        lengths = np.minimum(self.lengths, width)
        starts = self.offsets[:-1] if keep == "first" else self.offsets[1:] - lengths
        table = np.full((len(self), width), fill, self.values.dtype)
        for column in range(width):
            rows = lengths > column
            table[rows, column] = self.values[starts[rows] + column]
        return table
