"""Word vectors: trained on the articles with gensim, or loaded from GloVe or word2vec files."""

import io
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from helpers.data.files import InputError, bad_line, read_bytes
from helpers.data.sources import download_folder
from helpers.neural.text import tokenize_all

WORDS_SEEN = 3_000_000  # word2vec passes over a small corpus until it has read this many words
SPARE_WORDS = 50_000  # a file's commonest words are kept too, for articles not yet written


@lru_cache(maxsize=2)
def train_word_vectors(texts: tuple[str, ...], dim: int, seed: int = 0) -> pd.DataFrame:
    """Skip-gram word2vec, as a row for each word. One worker, so that a seed repeats itself."""
    from gensim.models import Word2Vec

    sentences = tokenize_all(texts).to_pylist()
    passes = int(np.clip(WORDS_SEEN // max(sum(map(len, sentences)), 1), 3, 20))
    model = Word2Vec(
        sentences, vector_size=dim, sg=1, min_count=1, epochs=passes, seed=seed, workers=1
    )
    return pd.DataFrame(model.wv.vectors, model.wv.index_to_key)


def load_word_vectors(source: str | Path, wanted: set[str]) -> pd.DataFrame:
    """The `wanted` words and the commonest others, in lower case, from a file or a gensim name."""
    path = Path(source).expanduser()
    if not path.is_file() and str(source).startswith(("glove-", "word2vec-", "fasttext-")):
        path = _download(str(source))
    if ".bin" in path.suffixes or path.name.startswith("word2vec-google"):
        vectors = _read_binary(path)
    else:
        vectors = _read_text(path, wanted)
    vectors.index = vectors.index.str.lower()
    keep = vectors.index.isin(wanted) | (np.arange(len(vectors)) < SPARE_WORDS)
    return vectors[keep & ~vectors.index.duplicated()]  # the commoner spelling comes first


class Coverage(NamedTuple):
    """How much of some text a set of word vectors knows."""

    tokens: float  # the share of the running text
    words: float  # the share of the distinct words
    missing: list[str]  # the others, commonest first


def coverage(texts: Iterable[str], known: Iterable[str]) -> Coverage:
    """Of `texts`, by the words `known`. Both shares are NaN where the texts have no words."""
    counts = pd.Series(tokenize_all(texts).flatten()).value_counts()
    found = pd.Series(counts.index.isin(list(known)), counts.index)
    return Coverage(float(found.repeat(counts).mean()), found.mean(), list(found.index[~found]))


def _read_text(path: Path, wanted: set[str]) -> pd.DataFrame:
    """A word and its numbers on each line. gensim is not needed, and errors name their line."""
    words: list[str] = []
    rows, dim, count, announced = [], 0, 0, 0
    lines = io.TextIOWrapper(io.BytesIO(read_bytes(path)), "utf-8-sig", errors="replace")
    for number, line in enumerate(lines, 1):
        first, *rest = line.split(maxsplit=1) or [""]
        if not first:
            continue
        if not words and first.isdecimal() and "".join(rest).strip().isdecimal():
            announced = int(first)  # word2vec's header
            continue
        dim, count = dim or len(line.split()) - 1, count + 1
        if len(words) < SPARE_WORDS or first.lower() in wanted:
            word, *values = line.rsplit(maxsplit=dim)
            try:
                row = np.array(values, np.float32)
            except ValueError:
                row = np.array([np.nan], np.float32)
            if len(row) != dim or not dim or not np.isfinite(row).all() or _overlong(word):
                problem = f"expected a word and {dim or 'its'} numbers. Mend or delete the row."
                raise bad_line(path, number, problem)
            words.append(word.strip())
            rows.append(row)
    if not words:
        raise InputError(f"{path} holds no word vectors. Copy it again.")
    if count < announced:
        raise InputError(
            f"{path} announces {announced:,} words and holds {count:,}. Copy it again, or if you "
            "shortened it yourself, delete its first line."
        )
    return pd.DataFrame(np.stack(rows), words)


def _overlong(word: str) -> bool:
    """A few GloVe words hold spaces. One that ends in a decimal is a row with numbers to spare."""
    *head, last = word.split()
    return bool(head) and "." in last and last.lstrip("-").replace(".", "", 1).isdigit()


def _read_binary(path: Path) -> pd.DataFrame:
    from gensim.models import KeyedVectors

    try:
        loaded = KeyedVectors.load_word2vec_format(str(path.resolve()), binary=True)
    except (OSError, EOFError, ValueError) as error:
        raise InputError(f"Cannot read {path} as binary word2vec: {error}") from error
    return pd.DataFrame(loaded.vectors, loaded.index_to_key, copy=False)


def _download(name: str) -> Path:
    """gensim checks the checksum. Asking for the path keeps it from running its loader script."""
    from gensim import downloader

    folder = download_folder() / "gensim"
    path = folder / name / f"{name}.gz"
    if not path.is_file():
        downloader.BASE_DIR, downloader._PARENT_DIR = str(folder), str(folder.parent)
        try:
            downloader.load(name, return_path=True)
        except Exception as error:  # gensim raises the bare class for a wrong checksum
            raise InputError(f"Could not download {name}: {error}. Or give a file.") from error
    return path
