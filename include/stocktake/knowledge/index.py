"""Finding the few titles, among very many, that are worth comparing with one."""

from __future__ import annotations

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import partial
from heapq import nlargest
from itertools import pairwise
from math import log

from stocktake.values.quantities import normalised
from stocktake.values.quantities_units import unaccented

_PIECE = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff\u0e00-\u0e7f]|\d+|[^\W\d_\u3040-\u30ff\u4e00-\u9fff\u0e00-\u0e7f]+")
_MOST_PIECES = 60
_POSTINGS_PER_SEARCH = 3000


def title_keys(title: str) -> set[str]:
    """Runs of letters and of digits, alone and in pairs, so that spacing and punctuation do not matter."""
    pieces = _PIECE.findall(unaccented(normalised(title).casefold()))[:_MOST_PIECES]
    return {*pieces, *(first + second for first, second in pairwise(pieces))}


class TitleIndex:
    """Titles by their keys. A search reads only its rarest keys, so its cost does not grow with the index."""

    def __init__(self, titles: Iterable[str]) -> None:
        self._postings: dict[str, array[int]] = defaultdict(partial(array, "I"))
        self._sizes = array("H")
        for number, title in enumerate(titles):
            keys = title_keys(title)
            self._sizes.append(len(keys))
            for key in keys:
                self._postings[key].append(number)

    def weight(self, word: str) -> float:
        """How telling a word is, from 1 if no title has it down to about 0.2 if all do."""
        count, total = len(self._postings.get(word, ())), len(self._sizes) + 20
        return max(0.2, log(total / (count + 1)) / log(total))

    def nearest(self, title: str, count: int) -> list[int]:
        """The numbers of the titles that share most with this one, best first."""
        keys = sorted((len(self._postings[key]), key) for key in title_keys(title) if key in self._postings)
        scores: Counter[int] = Counter()
        budget = _POSTINGS_PER_SEARCH
        for size, key in keys:
            if size > budget and scores:
                break
            budget -= size
            weight = round(100 * self.weight(key))
            for number in self._postings[key]:
                scores[number] = scores.get(number, 0) + weight
        # Of titles that share as much, the shortest has least besides.
        return nlargest(count, scores, key=lambda number: scores[number] - self._sizes[number])
