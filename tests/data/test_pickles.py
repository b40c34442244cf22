import os
import pickle

import numpy as np
import pytest

from helpers.data.files import InputError
from helpers.data.pickles import read_pickled_matrix

MATRIX = np.arange(6).reshape(2, 3) / 4


def read(tmp_path, content):
    (tmp_path / "vectors.pickle").write_bytes(content)
    return read_pickled_matrix(tmp_path / "vectors.pickle")


@pytest.mark.parametrize("protocol", [3, 4, 5])
@pytest.mark.parametrize(("kind", "order"), [("<f4", "C"), ("<f8", "F"), (">f4", "C")])
def test_a_matrix_comes_back(tmp_path, protocol, kind, order):
    found = read(tmp_path, pickle.dumps(MATRIX.astype(kind, order), protocol))
    np.testing.assert_array_equal(found, MATRIX.astype(np.float32), strict=True)


def test_numpy_1_named_its_module_differently(tmp_path):
    content = pickle.dumps(MATRIX, 3).replace(b"numpy._core", b"numpy.core")
    assert b"numpy.core.multiarray" in content
    np.testing.assert_array_equal(read(tmp_path, content), MATRIX)


@pytest.mark.parametrize("inside_an_array", [False, True])
def test_no_code_runs(tmp_path, inside_an_array):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    content = pickle.dumps(np.array([[Payload()]]) if inside_an_array else Payload())
    with pytest.raises(InputError, match=r"asks to run \w+\.mkdir"):
        read(tmp_path, content)
    assert not (tmp_path / "ran").exists()
    pickle.loads(content)  # the control: the ordinary way does run it
    assert (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"article_id,emb_0\n",
        pickle.dumps(MATRIX)[:-20],
        pickle.dumps(MATRIX[0]),
        pickle.dumps(MATRIX.astype(object)),
        pickle.dumps(MATRIX.astype(int)),
        pickle.dumps({"a": [0.5]}),
    ],
    ids=["empty", "text", "cut short", "one row", "objects", "integers", "dict"],
)
def test_anything_else_is_refused(tmp_path, content):
    with pytest.raises(InputError, match="vectors.pickle is not a plain matrix.*articles_emb.csv"):
        read(tmp_path, content)
