"""Which words two titles share, and which each has to itself."""

from __future__ import annotations

import re
from dataclasses import dataclass

from rapidfuzz.fuzz import ratio

from stocktake.knowledge.traits import Traits

_HAS_DIGIT = re.compile(r"\d").search
_SAME_SPELLING = 86


@dataclass(slots=True)
class Side:
    """One title in a comparison. Numbers are indices of its words."""

    traits: Traits
    shared: set[int]
    own: list[int]
    model: int | None  # The first shared word with a digit.
    anchor: int  # The model, or else the first shared word.
    head: int  # The segment that holds the anchor.

    def follows_shared(self, index: int) -> bool:
        return index - 1 in self.shared and self.traits.segments[index - 1] == self.traits.segments[index]

    def word_before(self, index: int) -> str | None:
        return self.traits.words[index - 1] if index - 1 in self.shared else None


def is_code(word: str) -> bool:
    return bool(_HAS_DIGIT(word))


def align(a: Traits, b: Traits) -> tuple[Side, Side]:
    in_a, in_b = _shared(a, b), _shared(b, a)
    for index, word in enumerate(a.words):
        if index not in in_a and len(word) > 4 and word.isalpha():
            for place, candidate in enumerate(b.words):
                if place not in in_b and _is_respelling(word, candidate):
                    in_a.add(index)
                    in_b.add(place)
    brands = a.brand | b.brand
    return _side(a, in_a, brands), _side(b, in_b, brands)


def _shared(title: Traits, other: Traits) -> set[int]:
    theirs = other.runs
    shared = {index for index, word in enumerate(title.words) if word in theirs}
    for run in title.runs.keys() & theirs.keys():
        shared.update(title.runs[run])
    return shared


def _is_respelling(word: str, other: str) -> bool:
    return word[0] == other[0] and other.isalpha() and ratio(word, other) >= _SAME_SPELLING


def _side(traits: Traits, shared: set[int], brands: frozenset[str]) -> Side:
    words = traits.words
    own = [index for index, word in enumerate(words) if index not in shared and word not in brands]
    in_order = sorted(shared)
    model = next((index for index in in_order if is_code(words[index]) and words[index] not in brands), None)
    named = [index for index in in_order if words[index] not in brands and words[index][0] != "#"] or in_order or [0]
    anchor = named[0] if model is None else model
    return Side(traits, shared, own, model, anchor, traits.segments[anchor] if words else 0)
