import gzip
import math

import numpy as np
import pytest

from helpers.data.files import InputError
from helpers.neural.wordvectors import coverage, load_word_vectors

BINARY = b"2 2\n" + b"".join(
    word + np.array(row, "<f4").tobytes() + b"\n"
    for word, row in [(b"Sport ", [1, 2]), ("café ".encode(), [3, 4])]
)


def test_coverage_counts_running_text_and_distinct_words():
    found = coverage(["The cat, the dog", "the Dog and eel"], ["the", "cat", "unused"])
    assert found[:2] == (4 / 8, 2 / 5) and found.missing[0] == "dog"
    assert sorted(found.missing) == ["and", "dog", "eel"]
    assert coverage(["cat"], []).tokens == 0 and math.isnan(coverage([""], ["cat"]).tokens)


@pytest.mark.parametrize("name", ["v.bin", "v.bin.gz"])
def test_word2vecs_own_binary_layout(tmp_path, name):
    (tmp_path / name).write_bytes(gzip.compress(BINARY) if name.endswith("gz") else BINARY)
    vectors = load_word_vectors(tmp_path / name, set())
    assert vectors.T.to_dict("list") == {"sport": [1, 2], "café": [3, 4]}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.bin", BINARY[:-6], "as binary word2vec"),
        ("v.txt", b"3 2\nsport 1 2\nnews 3 4\n", "announces 3 words and holds 2"),
        ("v.txt", b"", "holds no word vectors"),
    ],
)
def test_a_file_cut_short(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_word_vectors(tmp_path / name, set())
