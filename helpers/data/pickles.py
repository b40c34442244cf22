"""Read Globo's pickled embedding matrix without running anything that the pickle names."""

import io
import pickle
from pathlib import Path
from typing import Any

import numpy as np

from helpers.data.files import InputError, read_bytes


class _Record:
    """Stands in for NumPy's array and dtype, and only writes down what it is given."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _ArrayUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.split(".")[0] == "numpy" and name in (
            "_reconstruct",
            "_frombuffer",
            "ndarray",
            "dtype",
        ):
            return _Record
        raise pickle.UnpicklingError(f"it asks to run {module}.{name}")


def read_pickled_matrix(path: Path) -> np.ndarray:
    """The 2-d float array in `path`, as float32."""
    content = io.BytesIO(read_bytes(path))
    try:
        record = _ArrayUnpickler(content).load()
        if hasattr(record, "state"):
            _, (rows, columns), dtype, fortran, data = record.state
        else:  # pickle protocol 5
            data, dtype, (rows, columns), order = record.arguments
            fortran = order == "F"
        kind = {"f2": "f2", "f4": "f4", "f8": "f8"}[dtype.arguments[0]]
        matrix = np.frombuffer(data, dtype.state[1] + kind)
        return matrix.reshape((rows, columns), order="F" if fortran else "C").astype(
            "f4", copy=False
        )
    except (
        pickle.UnpicklingError,
        EOFError,
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
    ) as error:
        raise InputError(
            f"{path} is not a plain matrix of numbers ({error}). Save it as articles_emb.csv."
        ) from error
