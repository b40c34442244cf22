import gzip
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from helpers.data.files import InputError
from helpers.neural import wordvectors
from helpers.neural.augmentation import augment, delete, swap
from helpers.neural.batches import draw_samples
from helpers.neural.layers import dropout
from helpers.neural.packing import Text
from helpers.neural.sizes import Architecture
from helpers.neural.text import tokenize
from helpers.neural.vocabulary import Vocabulary
from helpers.neural.wordvectors import load_word_vectors, train_word_vectors
from helpers.training.suite import planted


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Blåbær på ØEN!", ["blåbær", "på", "øen"]),
        ("Cafe\u0301 ﬁnal", ["café", "final"]),
        ("हिन्दी समाचार", ["हिन्दी", "समाचार"]),
        ("新闻 2024", ["新", "闻", "2024"]),
        ('"NA"\tnull', ["na", "null"]),
        (" ... ", []),
        ("", []),
    ],
)
def test_tokenize(text, words):
    assert tokenize(text) == words


def padded(rows):
    return torch.tensor([row + [0] * (8 - len(row)) for row in rows])


titles = st.lists(st.lists(st.integers(1, 9), max_size=8), min_size=1, max_size=6)


@given(titles)
def test_packing_loses_nothing(rows):
    text = Text.pack(padded(rows))
    assert torch.equal(text.ids, padded(rows))
    assert torch.equal(text.per_token().ids, padded(rows))
    assert len(text.real) == sum(map(len, rows))
    assert text.words.tolist() == sorted({0, *sum(rows, [])})


@given(titles, st.floats(0, 1))
def test_swap_keeps_the_words_and_deletion_their_order(rows, rate):
    torch.manual_seed(0)
    for row, mixed, cut in zip(rows, swap(padded(rows), rate), delete(padded(rows), rate)):
        assert Counter(mixed[: len(row)].tolist()) == Counter(row) and not mixed[len(row) :].any()
        kept, rest = cut[: (cut > 0).sum()].tolist(), iter(row)
        assert all(word in rest for word in kept) and bool(kept) == bool(row)


def test_augmentation_rates():
    torch.manual_seed(0)
    ids = torch.arange(1, 11).expand(4000, 10)
    assert torch.equal(augment(ids, 0, 0), ids)
    assert (delete(ids, 0.3) > 0).float().mean().item() == pytest.approx(0.7, abs=0.01)
    assert (delete(ids, 1) > 0).sum(1).eq(1).all()
    assert (swap(ids, 0.1) != ids).sum(1).eq(2).all()  # ten words at 0.1 is one swap
    assert (swap(ids, 0.05) != ids).any(1).float().mean().item() == pytest.approx(0.5, abs=0.03)


def test_dropout_keeps_the_mean():
    torch.manual_seed(0)
    dropped = dropout(torch.ones(100_000), 0.2)
    assert (dropped == 0).float().mean().item() == pytest.approx(0.2, abs=0.01)
    assert dropped.mean().item() == pytest.approx(1, abs=0.01)


def test_a_sample_is_a_click_and_non_clicks_of_its_impression(newsroom):
    split = newsroom[0]
    owners, articles = draw_samples(split, 4, np.random.default_rng(0))
    assert len(owners) == split.labels.sum()
    for i, (click, *others) in zip(owners, articles):
        one = split.take(np.array([i]))
        skipped = set(one.candidates.values[~one.labels])
        assert click in one.candidates.values[one.labels]
        assert set(others) <= skipped and len(set(others)) == min(4, len(skipped))


def test_non_clicks_are_drawn_evenly(newsroom):
    one = newsroom[0].take(np.full(3000, np.argmax(newsroom[0].candidates.lengths == 12)))
    counts = pd.Series(
        draw_samples(one, 4, np.random.default_rng(0))[1][:, 1:].ravel()
    ).value_counts()
    assert counts.min() > 0.85 * counts.max()


def test_the_vocabulary_marks_what_it_does_not_know():
    split, sizes = planted(5), Architecture(title=3)
    vocabulary = Vocabulary.build(split, sizes, "random")
    row = {"title": ["Odd sport news today"], "abstract": [""], "category": ["chess"]}
    row |= {"subcategory": ["food"], "title_entities": [[("SPORT", "Sport"), ("NEW", "news")]]}
    news = vocabulary.encode(pd.DataFrame(row), sizes)
    assert [vocabulary.words[i] for i in news.title.ids[0]] == ["[UNK]", "sport", "news"]
    assert [vocabulary.entities[i] for i in news.entities.ids[0]] == ["", "SPORT", ""]
    assert (news.category.item(), news.subcategory.item()) == (0, 1)


def test_word2vec_puts_a_topic_together_and_repeats_itself(newsroom):
    texts = tuple(newsroom[0].news.title[:600] + " " + newsroom[0].news.abstract[:600])
    vectors = train_word_vectors.__wrapped__(texts, 16)
    assert vectors.equals(train_word_vectors.__wrapped__(texts, 16))
    near = vectors.loc[["striker", "goalkeeper", "bakery"]].T.corr()["striker"]
    assert near["goalkeeper"] > near["bakery"]


@pytest.mark.parametrize(
    "content",
    [
        b"sport 1 2\nnews 3 4.5\n",
        b"2 2\nSport 1 2 \nnews 3 4.5 \n",
        b"\xef\xbb\xbfsport\t1\t2\r\n\r\nnews\t3\t4.5\r\nSPORT\t9\t9",
    ],
)
@pytest.mark.parametrize("name", ["v.txt", "v.txt.gz"])
def test_vector_files_as_people_have_them(tmp_path, content, name):
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)
    vectors = load_word_vectors(tmp_path / name, set())
    assert vectors.T.to_dict("list") == {"sport": [1, 2], "news": [3, 4.5]}


def test_binary_word2vec(tmp_path):
    from gensim.models import KeyedVectors

    vectors = KeyedVectors(2)
    vectors.add_vectors(["Sport", "news"], np.array([[1, 2], [3, 4]]))
    vectors.save_word2vec_format(str(tmp_path / "v.bin"), binary=True)
    assert load_word_vectors(tmp_path / "v.bin", set()).loc["sport"].tolist() == [1, 2]


@pytest.mark.parametrize("row", ["news 3", "news 3 x", "news 3.5 4 5", "news nan 1"])
def test_a_bad_vector_names_its_line(tmp_path, row):
    (tmp_path / "v.txt").write_text(f"sport 1 2\n\n{row}\n")
    with pytest.raises(InputError, match=r"v.txt, line 3: expected a word and 2 numbers"):
        load_word_vectors(tmp_path / "v.txt", set())


def test_a_file_gives_wanted_words_and_the_commonest_others(tmp_path, monkeypatch):
    monkeypatch.setattr(wordvectors, "SPARE_WORDS", 1)
    (tmp_path / "v.txt").write_text("the 1 0\nrare 5 5\nsport 0 1\n")
    vocabulary = Vocabulary.build(planted(5), Architecture(), str(tmp_path / "v.txt"))
    assert "the" in vocabulary.words and "rare" not in vocabulary.words
    table = vocabulary.table().weight
    assert table.shape[1] == 2 and not table[0].any()
    assert table[vocabulary.words.index("sport")].argmax() == 1
