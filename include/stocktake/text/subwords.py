"""Cuts a phrase in any script into words, and a word into the subwords of a vocabulary and its character n-grams."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

AMOUNT = "$"  # The word that stands for the amount whose role is sought.
_NGRAM_SIZES = (3, 4, 5)
_LONGEST_SUBWORD = 20
_LONGEST_WORD = 60
_HAN = "\u3400-\u9fff"
_WORD = re.compile(rf"\d+(?:[.,]\d+)*|[/+%=?~{_HAN}]|(?:(?![{_HAN}])[^\W\d_]|[\u0300-\u036f\u0900-\u0eff])+")
_SPELLING = str.maketrans({"×": " x ", "〜": "~", "؟": "?", "≥": "+", "İ": "i", "\u00ad": "", "\u0640": ""})
_VOWEL_POINTS = re.compile("[\u05b0-\u05bd\u064b-\u0652]")
# Numbers that change a phrase's meaning, as in "0 left", "1 kg", "30 days" and "100 g". The others are few or many.
_TELLING_NUMBERS = {"0": "0", "1": "1", "30": "30", "100": "100"} | dict.fromkeys("2345", "2")
_MANY = "10"


class Subword(NamedTuple):
    row: int  # In the vocabulary; one past its end for a character that it lacks.
    ngrams: tuple[int, ...]  # The keys of the word's n-grams that start in this subword.


def normalised(text: str) -> str:
    return _VOWEL_POINTS.sub("", unicodedata.normalize("NFKC", text).translate(_SPELLING).lower())


def split_words(text: str) -> list[str]:
    """The words in lower case, with one stand-in for numbers of a kind, and only the punctuation that has a meaning."""
    found = _WORD.findall(normalised(text))
    return [_number(word) if word[0].isdecimal() else word[:_LONGEST_WORD] for word in found]


def key_of(subword: str) -> int:
    """A vocabulary is stored as sorted checksums, which take no time to load. `##` starts a subword inside a word."""
    return crc32(subword.encode())


def split_subwords(word: str, vocabulary: NDArray[np.uint32]) -> list[Subword]:
    """WordPiece: takes the longest known subword from the left, again and again."""
    subwords, start, padded = [], 0, f"<{word}>"
    while start < len(word):
        row, end = _longest_known(word, start, vocabulary)
        places = range(start + bool(start), end + 1)
        ngrams = [padded[at : at + size] for at in places for size in _NGRAM_SIZES if at + size <= len(padded)]
        subwords.append(Subword(row, tuple(map(key_of, ngrams))))
        start = end
    return subwords


def rows_of(keys: Sequence[int], table: NDArray[np.uint32]) -> list[int]:
    """Each key's place among the table's sorted keys, or one past their end."""
    sought = np.array(keys, np.uint32)
    rows = table.searchsorted(sought)
    found: list[int] = np.where(table.take(rows, mode="clip") == sought, rows, len(table)).tolist()
    return found


def _longest_known(word: str, start: int, vocabulary: NDArray[np.uint32]) -> tuple[int, int]:
    ends = range(min(len(word), start + _LONGEST_SUBWORD), start, -1)
    rows = rows_of([key_of("##" * bool(start) + word[start:end]) for end in ends], vocabulary)
    known = ((row, end) for row, end in zip(rows, ends, strict=True) if row < len(vocabulary))
    return next(known, (len(vocabulary), start + 1))


def _number(digits: str) -> str:
    plain = "".join(str(unicodedata.decimal(digit, ".")) for digit in digits)
    return _TELLING_NUMBERS.get(plain, _MANY)
