"""How each shop words its titles, which tells whether a word's absence means anything."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from stocktake.matching import vocabulary
from stocktake.matching.alignment import Dialects
from stocktake.matching.traits import plain_word

_WORD = re.compile(r"\b[^\W\d_]{2,}\b")
_AFTER_MODEL = re.compile(r"\d ([^\W\d]{3,})\b")
_ALWAYS_TELLING = vocabulary.EDITIONS | vocabulary.ACCESSORIES | vocabulary.BUNDLES | vocabulary.CONDITIONS
_MIN_TITLES = 10
_MIN_SHARE = 0.02


class Habits:
    def __init__(self, shops: Sequence[int], names: Sequence[str]) -> None:
        self.sequels: dict[int, set[str]] = defaultdict(set)  # For each shop, the words after its model numbers.
        counts: dict[int, Counter[str]] = defaultdict(Counter)
        for shop, name in zip(shops, names, strict=True):
            counts[shop].update(_WORD.findall(name.casefold()))
            if found := _AFTER_MODEL.search(name):
                self.sequels[shop].add(plain_word(found[1].casefold()))
        self._used = {shop: set(map(plain_word, words)) for shop, words in counts.items()}
        self._common = {
            shop: {
                plain_word(word)
                for word, count in counts[shop].items()
                if count >= max(_MIN_TITLES, _MIN_SHARE * total)
            }
            for shop, total in Counter(shops).items()
        }
        self.dialects = lru_cache(maxsize=4096)(self._dialects)

    def _dialects(self, one: int, other: int) -> Dialects:
        ours, theirs = (self._common[a] - self._used[b] - _ALWAYS_TELLING for a, b in ((one, other), (other, one)))
        return ours - vocabulary.PARTS, theirs - vocabulary.PARTS
