"""From text to words, in any script."""

import unicodedata
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc


def tokenize_all(texts: Iterable[str]) -> pa.ListArray:
    """Each text as a list of lower-case runs of letters, accents and digits.

    Chinese and Japanese put no spaces between words, so each of their characters is a token.
    """
    column = pa.array([unicodedata.normalize("NFKC", text).lower() for text in texts], pa.string())
    column = pc.replace_substring_regex(column, r"[\p{Han}\p{Hiragana}\p{Katakana}]", r" \0 ")
    column = pc.ascii_trim_whitespace(pc.replace_substring_regex(column, r"[^\pL\pM\pN ]+", " "))
    words = pc.ascii_split_whitespace(pc.if_else(pc.equal(column, ""), None, column))
    return words.fill_null([])


def tokenize(text: str) -> list[str]:
    return tokenize_all([text])[0].as_py()
