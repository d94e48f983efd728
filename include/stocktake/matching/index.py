"""Finding the few titles, among very many, that are worth comparing with one."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from math import log
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from stocktake.matching.traits import UNSPACED
from stocktake.text.quantities import normalised
from stocktake.text.quantities_units import unaccented

_PIECE = re.compile(rf"[{UNSPACED}]|\d+|[^\W\d_{UNSPACED}]+")
_MOST_PIECES = 40
_POSTINGS_PER_SEARCH = 2000
_NUMBER_BITS = 32
_NUMBER_MASK = (1 << _NUMBER_BITS) - 1


def _keys(title: str) -> set[int]:
    """Hashes of the runs of letters and of digits, alone and in pairs, so that spacing does not matter."""
    pieces = [piece.encode() for piece in _PIECE.findall(unaccented(normalised(title).casefold()))[:_MOST_PIECES]]
    return {*map(crc32, pieces), *(crc32(first + second) for first, second in pairwise(pieces))}


class TitleIndex:
    """Titles by their keys, in 8 bytes a key. A search reads only its rarest keys, so its cost is bounded."""

    def __init__(self, titles: Iterable[str]) -> None:
        postings, sizes = array("Q"), array("B")
        for number, title in enumerate(titles):
            keys = _keys(title)
            sizes.append(len(keys))
            postings.extend([key << _NUMBER_BITS | number for key in keys])
        self._postings = np.frombuffer(postings, np.uint64)  # The key above, the title's number below.
        self._postings.sort()
        self._sizes = np.frombuffer(sizes, np.uint8)
        self._total = len(sizes) + 20  # So that a handful of titles does not make every word seem common.
        self.weight = lru_cache(maxsize=1 << 16)(self._weight)

    def nearest(self, title: str, count: int) -> list[int]:
        """The numbers of the titles that share most with this one, best first."""
        numbers, scores = self.search(title)
        return numbers[np.argsort(-scores, kind="stable")[:count]].tolist()

    def search(self, title: str) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """The numbers of titles that share rare keys with this one, and a score for each."""
        starts, sizes = self._spans(sorted(_keys(title)))
        order = np.argsort(sizes, kind="stable")
        order = order[sizes[order] > 0]
        order = order[: max(1, int(np.searchsorted(sizes[order].cumsum(), _POSTINGS_PER_SEARCH)))]
        starts, sizes = starts[order], np.minimum(sizes[order], _POSTINGS_PER_SEARCH)
        places = np.repeat(starts - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum())
        numbers, which = np.unique(self._postings[places].astype(np.int64) & _NUMBER_MASK, return_inverse=True)
        scores = np.bincount(which, np.repeat(np.log(self._total / sizes), sizes))
        return numbers, scores - 0.02 * self._sizes[numbers]  # Of titles that share as much, the shortest is nearest.

    def _weight(self, word: str) -> float:
        """How telling a word is, from 1 if no title has it down to 0.3 if most do."""
        count = int(self._spans([crc32(word.encode())])[1][0])
        return max(0.3, log(self._total / (count + 1)) / log(self._total))

    def _spans(self, keys: list[int]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        lowest = np.array(keys, np.uint64) << np.uint64(_NUMBER_BITS)
        starts = self._postings.searchsorted(lowest)
        return starts, self._postings.searchsorted(lowest | np.uint64(_NUMBER_MASK)) - starts
