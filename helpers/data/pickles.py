"""Read Globo's pickled embedding matrix without running anything that the pickle names."""

import io
import pickle
from pathlib import Path
from typing import Any

import numpy as np

from helpers.data.files import InputError, read_bytes

ARRAY_PARTS = ("_reconstruct", "_frombuffer", "ndarray", "dtype")


class _Record:
    """Stands in for NumPy's array and dtype, and only writes down what it is given."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _ArrayUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.split(".")[0] == "numpy" and name in ARRAY_PARTS:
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
        kind = np.dtype(dtype.state[1] + dtype.arguments[0])
        if kind.kind != "f":
            raise TypeError(f"it holds {kind}")
        matrix = np.frombuffer(data, kind).reshape((rows, columns), order="F" if fortran else "C")
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise InputError(
            f"{path} is not a plain matrix of floats ({error}). Save it as articles_emb.csv."
        ) from error
    return matrix.astype(np.float32, copy=False)
