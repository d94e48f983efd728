"""Finding the few titles, among very many, that are most like one: TF-IDF over character 4-grams and words."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from math import log
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from stocktake.matching.traits import UNSPACED
from stocktake.text.quantities import normalised
from stocktake.text.quantities_units import unaccented

Keys = NDArray[np.uint32]
Numbers = NDArray[np.int64]
Scores = NDArray[np.float64]
Hashed = TypeVar("Hashed", int, Numbers)

_WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_GRAM = 4
_LONGEST_TEXT = 160
_CHUNK = 10_000
_POSTINGS_PER_SEARCH = 4000
_PADDING = 20  # Imagined titles, so that a handful of real ones does not make every word seem common.
# An odd multiplier for each place in a word or a gram.
_FACTORS = [pow(0x9E3779B1, place + 1, 1 << 32) for place in range(_LONGEST_TEXT + _GRAM)]
_FACTOR_ARRAY = np.array(_FACTORS, np.uint32)


class TitleIndex:
    """Texts by their hashed keys, in 8 bytes a key. A search reads only its rarest keys, so its cost is bounded."""

    def __init__(self, texts: Iterable[str], count: int) -> None:
        self._shift = 32 - min(max(count, 1 << 8).bit_length() + 8, 23)
        texts = iter(texts)
        chunks = [self._hash(chunk) for chunk in iter(lambda: list(islice(texts, _CHUNK)), [])] or [self._hash([])]
        self._starts = np.concatenate([[0], *(sizes for _, sizes in chunks)]).cumsum()
        self._keys = np.concatenate([keys for keys, _ in chunks])  # Of text 0, then of text 1, and so on.
        del chunks
        self._total = count + _PADDING
        counts = np.zeros(1 << (32 - self._shift), np.int64)
        for first in range(0, count, _CHUNK):
            np.add.at(counts, self._chunk(first)[0], 1)
        self._offsets = np.concatenate([[0], counts.cumsum()])
        # What a shared key adds to a dot product. IDF is squared, since one rare code outweighs many usual words.
        self._weights = np.log(self._total / np.maximum(counts, 1)).astype(np.float32) ** 4
        self._postings = np.empty(len(self._keys), np.uint32)  # The texts that have key 0, then key 1, and so on.
        self._norms = np.ones(count)
        self._invert(count)
        self._query = np.zeros_like(self._weights)
        self.count = lru_cache(maxsize=1 << 17)(self._count)

    def keys(self, text: str) -> Keys:
        return self._hash([text])[0]

    def keys_of(self, number: int) -> Keys:
        return self._keys[self._starts[number] : self._starts[number + 1]]

    def sharing_rare_keys(self, keys: Keys) -> tuple[Numbers, Scores]:
        """The numbers of texts that share the rarest of these keys, in order, and a rough similarity for each."""
        starts = self._offsets[keys]
        sizes = self._offsets[keys + 1] - starts
        order = np.argsort(sizes, kind="stable")
        order = order[sizes[order] > 0]
        order = order[: max(2, int(sizes[order].cumsum().searchsorted(_POSTINGS_PER_SEARCH)))]
        sizes = np.minimum(sizes[order], _POSTINGS_PER_SEARCH)
        numbers, which = np.unique(self._postings[_spans(starts[order], sizes)], return_inverse=True)
        shared = np.bincount(which, np.repeat(self._weights[keys[order]], sizes))
        return numbers.astype(np.int64), shared / self._norms[numbers]

    def cosines(self, keys: Keys, numbers: Numbers) -> Scores:
        starts = self._starts[numbers]
        sizes = self._starts[numbers + 1] - starts
        self._query[keys] = self._weights[keys]
        shared = self._query[self._keys[_spans(starts, sizes)]]
        self._query[keys] = 0
        sums = np.bincount(np.repeat(np.arange(len(numbers)), sizes), shared, len(numbers))
        return sums / (self._norms[numbers] * self._norm(keys))

    def cosine(self, one: str, other: str) -> float:
        keys, sizes = self._hash([one, other])
        ours, theirs = keys[: sizes[0]], keys[sizes[0] :]
        shared = self._weights[np.intersect1d(ours, theirs, assume_unique=True)].sum()
        return float(shared / (self._norm(ours) * self._norm(theirs)))

    def rarity(self, word: str) -> float:
        """How telling a word is, from 1 if at most two texts have it, towards 0 if all do."""
        return log(self._total / max(self.count(word, range(len(self._norms))), 2)) / log(self._total / 2)

    def _count(self, word: str, numbers: range) -> int:
        """How many of these texts have the word."""
        total = sum(ord(letter) * factor for letter, factor in zip(word, _FACTORS[_GRAM:], strict=False))
        key = _mixed(total & 0xFFFFFFFF) >> self._shift
        postings = self._postings[self._offsets[key] : self._offsets[key + 1]]
        first, last = postings.searchsorted(np.array([numbers.start, numbers.stop], np.uint32))
        return int(last - first)

    def _norm(self, keys: Keys) -> float:
        return float(self._weights[keys].sum()) ** 0.5 or 1.0

    def _chunk(self, first: int) -> tuple[Keys, Numbers]:
        """The keys of a chunk of texts, and the text that each belongs to."""
        starts = self._starts[first : first + _CHUNK + 1]
        return self._keys[starts[0] : starts[-1]], first + np.repeat(np.arange(len(starts) - 1), np.diff(starts))

    def _invert(self, count: int) -> None:
        """A counting sort, a chunk at a time, which needs no second copy of the keys."""
        filled = self._offsets[:-1].copy()
        for first in range(0, count, _CHUNK):
            keys, owners = self._chunk(first)
            squares = np.bincount(owners - first, self._weights[keys])
            self._norms[first : first + len(squares)] = np.sqrt(np.where(squares > 0, squares, 1))
            packed = np.sort(keys.astype(np.int64) << 32 | owners)
            distinct, sizes = np.unique(packed >> 32, return_counts=True)
            self._postings[_spans(filled[distinct], sizes)] = packed & 0xFFFFFFFF
            filled[distinct] += sizes

    def _hash(self, texts: Sequence[str]) -> tuple[Keys, Numbers]:
        """The distinct keys of each text in turn, and how many each has. Grams run across spaces and hyphens."""
        worded = [_WORD.findall(unaccented(normalised(text).casefold())[:_LONGEST_TEXT]) for text in texts]
        lengths = np.array([len(word) for words in worded for word in words], np.int64)
        if not len(lengths):
            return np.empty(0, np.uint32), np.zeros(len(texts), np.int64)
        letters = np.frombuffer("".join(map("".join, worded)).encode("utf-32-le"), np.uint32)
        word_owners = np.repeat(np.arange(len(texts)), [len(words) for words in worded])
        places = _spans(np.full(len(lengths), _GRAM), lengths)
        words = np.add.reduceat(letters * _FACTOR_ARRAY[places], lengths.cumsum() - lengths, dtype=np.uint32)
        owners, count = np.repeat(word_owners, lengths), max(len(letters) - _GRAM + 1, 0)
        grams = sum(letters[place : place + count] * _FACTOR_ARRAY[place] for place in range(_GRAM))
        is_whole = owners[:count] == owners[_GRAM - 1 :]
        keys = _mixed(np.concatenate([words, np.asarray(grams)[is_whole]]).astype(np.int64)) >> self._shift
        packed = np.sort(np.concatenate([word_owners, owners[:count][is_whole]]) << 32 | keys)
        packed = packed[np.diff(packed, prepend=-1) > 0]
        return (packed & 0xFFFFFFFF).astype(np.uint32), np.bincount(packed >> 32, minlength=len(texts))


def _mixed(value: Hashed) -> Hashed:
    """Spread a 32-bit sum over the high bits."""
    return (value ^ (value >> 15)) * 0x2C1B3C6D & 0xFFFFFFFF


def _spans(starts: Numbers, sizes: Numbers) -> Numbers:
    """The ranges of these starts and sizes, joined."""
    ends = sizes.cumsum()
    return np.repeat(starts - ends + sizes, sizes) + np.arange(ends[-1] if len(ends) else 0)
