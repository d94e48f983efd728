"""Which words two titles share, and which each has to itself."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz.fuzz import ratio

from stocktake.matching.traits import Traits
from stocktake.matching.vocabulary import KINDS

# For each title, whether a word is common in its shop and never used by the other.
Dialects = tuple[Callable[[str], bool], Callable[[str], bool]]

_SAME_SPELLING = 86
_PART_NUMBER = re.compile(r"\d{7,}|(?=.*\d)(?=.*[a-z])[a-z\d]{5,}")
# Codes that many products share: processors, resolutions, graphics cards, standards.
_COMMON_CODE = re.compile(
    r"\d+[a-z]{1,2}\d?|\d+(?:in|x)\d+|(?:[rg]tx|[mr]x|\w*ddr|win\w*|usb|wifi|android|ios|ipx?)\d\w*"
)


@dataclass(slots=True)
class Side:
    """One title in a comparison. Numbers are indices of its words."""

    traits: Traits
    shared: set[int]
    own: list[int]
    model: int | None  # The first shared word with a digit.
    part: int | None  # The first shared word that is long and odd enough to be a part number.
    anchor: int  # The model, or else the first shared word.
    head: int  # The segment that holds the anchor.

    def follows_shared(self, index: int) -> bool:
        return index - 1 in self.shared and self.traits.segments[index - 1] == self.traits.segments[index]

    def word_before(self, index: int) -> str | None:
        return self.traits.words[index - 1] if index - 1 in self.shared else None

    def own_words(self) -> list[tuple[int, str]]:
        words = self.traits.words
        return [(index, words[index]) for index in self.own]

    def own_names(self) -> list[tuple[int, str]]:
        """Own words that could be part of a name: no codes, colours or kinds of product."""
        return [(index, word) for index, word in self.own_words() if word.isalpha() and word not in KINDS]

    def code(self) -> str:
        """The most telling of the shared codes."""
        return self.traits.words[self.anchor if self.part is None else self.part]

    def word_after_model(self) -> str | None:
        """If it is this title's own, and could be part of a name."""
        after = (word for index, word in self.own_names() if index - 1 == self.model and self.follows_shared(index))
        return next(after, None)


@lru_cache(maxsize=1 << 14)
def is_part_number(word: str) -> bool:
    return bool(_PART_NUMBER.fullmatch(word)) and not _COMMON_CODE.fullmatch(word)


def align(a: Traits, b: Traits, dialects: Dialects) -> tuple[Side, Side]:
    in_a, in_b = _shared(a, b), _shared(b, a)
    theirs = [(place, word) for place, word in enumerate(b.words) if place not in in_b and word.isalpha()]
    for index, word in enumerate(a.words):
        if index not in in_a and len(word) > 4 and word.isalpha():
            for place, candidate in theirs:
                if word[0] == candidate[0] and ratio(word, candidate) >= _SAME_SPELLING:
                    in_a.add(index)
                    in_b.add(place)
    one, other = _side(a, in_a, a.brand | b.brand), _side(b, in_b, a.brand | b.brand)
    _excuse_brands(one, other)
    _excuse_translations(one, other, dialects)
    return one, other


def _shared(title: Traits, other: Traits) -> set[int]:
    theirs = other.runs
    shared = {index for index, word in enumerate(title.words) if word in theirs}
    for run in title.runs.keys() & theirs.keys():
        shared.update(title.runs[run])
    return shared


def _side(traits: Traits, shared: set[int], brands: frozenset[str]) -> Side:
    words = traits.words
    own = [index for index in range(len(words)) if index not in shared]
    named = [index for index in sorted(shared) if words[index] not in brands and words[index][0] != "#"]
    codes = [index for index in named if words[index] in traits.codes]
    part = next((index for index in codes if is_part_number(words[index])), None)
    anchor = (codes or named or sorted(shared) or [0])[0]
    return Side(traits, shared, own, codes[0] if codes else None, part, anchor, traits.segments[anchor] if words else 0)


def _excuse_translations(one: Side, other: Side, dialects: Dialects) -> None:
    """Where each title has words that the other's shop never uses, they say the same in two languages or styles."""
    if not (one.own and other.own):
        return
    kept = [
        [index for index, word in side.own_words() if not is_dialect(word)]
        for side, is_dialect in zip((one, other), dialects, strict=True)
    ]
    if kept[0] != one.own and kept[1] != other.own:
        one.own, other.own = kept


def _excuse_brands(one: Side, other: Side) -> None:
    """A title may leave the brand out, so long as it has no other name in its place."""
    brands = one.traits.brand | other.traits.brand
    for side, opposite in ((one, other), (other, one)):
        places = {side.word_before(index) for index, word in side.own_words() if word in brands}
        last = max(opposite.shared, default=0) if opposite.model is None else opposite.model
        has_own_brand = any(
            index < last
            and word not in brands
            and (index <= opposite.anchor or index - 1 in opposite.shared)
            and opposite.word_before(index) in places
            for index, word in opposite.own_names()
        )
        if places and (not has_own_brand or one.traits.brand & other.traits.brand):
            side.own = [index for index, word in side.own_words() if word not in brands]
