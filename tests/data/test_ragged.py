import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from helpers.data.ragged import Ragged

LISTS = st.lists(st.lists(st.integers(1, 99), max_size=5), min_size=1, max_size=6)


def pack(lists):
    return Ragged.from_lengths(np.array(sum(lists, []), int), np.array([len(x) for x in lists]))


@given(LISTS, st.data())
def test_take_agrees_with_python_lists(lists, data):
    rows = data.draw(st.lists(st.integers(0, len(lists) - 1), max_size=8))
    taken = pack(lists).take(np.array(rows, int))
    assert [taken[i].tolist() for i in range(len(taken))] == [lists[row] for row in rows]
    assert taken.owners.tolist() == [i for i, row in enumerate(rows) for _ in lists[row]]


@given(LISTS, st.integers(1, 6))
def test_padding_keeps_the_first_or_the_last(lists, width):
    for keep, part in (("first", slice(width)), ("last", slice(-width, None))):
        expected = [(values[part] + [-1] * width)[:width] for values in lists]
        assert pack(lists).padded(width, keep, fill=-1).tolist() == expected
