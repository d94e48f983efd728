"""Whether two descriptions are of the same product.

Similar titles prove little: the nearest title to a product's is usually its sibling's. So the words that two titles
do not share are searched for a reason to say no, and only then are the shared ones counted.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from stocktake.matching.alignment import Dialects, Side, align
from stocktake.matching.differences import other_model, other_variant
from stocktake.matching.traits import Traits, pack_size
from stocktake.matching.vocabulary import KINDS, SIZES
from stocktake.text.gtin import checked_gtin

__all__ = ["Comparison", "Weight", "compare", "gtin_key", "is_sibling_mpn", "mpn_key", "pack_size"]

Weight = Callable[[str], float]  # How telling a word is.

_PLACEHOLDERS = frozenset({"na", "none", "null", "nan", "unknown", "doesnotapply", "notapplicable", "nichtzutreffend"})
_MODEL_SCORE = 0.82
_PART_NUMBER_SCORE = 0.92
_MIN_COVER = 0.4


class Comparison(NamedTuple):
    score: float  # 0 to 1: how alike the names are. 0 if they name different models.
    model_difference: str | None  # Another brand, model or edition, or an accessory.
    variant_difference: str | None  # Another capacity, colour, size, pack or bundle.
    model: str | None  # The model number that both names hold.
    sequels: tuple[str | None, str | None] = (None, None)  # The word that only that name has after the model number.

    @property
    def difference(self) -> str | None:
        return self.model_difference or self.variant_difference


def gtin_key(text: str | None) -> str | None:
    """A valid GTIN in 13 digits (14 for a carton), whether its leading zeros were kept, lost or added."""
    code = re.sub(r"[\s-]", "", text or "")
    if len(code) == 10 and (book := checked_gtin(f"ISBN {code}")):
        return book
    if not (code.isascii() and code.isdigit() and 7 <= len(code) <= 14 and checked_gtin(code.zfill(14))):
        return None
    return code.lstrip("0").zfill(13)


def mpn_key(text: str | None) -> str | None:
    """A part number without case and punctuation. None for what shops write when they have none."""
    key = re.sub(r"[^\w+]|_", "", (text or "").casefold())
    return key if len(key) > 1 and key not in _PLACEHOLDERS and key.strip("0x") else None


def is_sibling_mpn(part: str | None, other: str | None) -> bool:
    """Z5-B and Z5-W. Numbers that are nothing alike may be a shop's own, and say nothing."""
    if not part or not other or part in other or other in part:
        return False
    return part[:2] == other[:2] or re.sub(r"\d", "0", part) == re.sub(r"\d", "0", other)


def compare(a: Traits, b: Traits, weight: Weight = lambda word: 1.0, dialects: Dialects = ((), ())) -> Comparison:
    one, other = align(a, b, dialects)
    if difference := other_model(one, other):
        return Comparison(0.0, difference, None, None)
    model = max(one.code(), other.code(), key=len) if _name_a_model(one, other) else None
    sequels = (None, None) if one.part not in (None, one.model) else (one.word_after_model(), other.word_after_model())
    return Comparison(_score(one, other, weight, model), None, other_variant(one, other), model, sequels)


def _score(one: Side, other: Side, weight: Weight, model: str | None) -> float:
    if not one.shared or not other.shared:
        return 0.0
    (inner_share, inner), (outer_share, outer) = sorted(
        ((_share(side, weight), side) for side in (one, other)), key=lambda pair: -pair[0]
    )
    if model:
        floor = _MODEL_SCORE if one.part is None else _PART_NUMBER_SCORE
        return floor + (1 - floor) * (inner_share + outer_share) / 2
    # With no model number, one name must lie within the other, with little put in between, and make up much of it.
    cover = _share(outer, weight, lambda index: outer.traits.segments[index] == outer.head)
    if cover < _MIN_COVER or (len(inner.shared) == 1 and cover < 1):
        return 0.5 * inner_share * cover
    words = outer.traits.words
    first, last = min(outer.shared), max(words.index(words[index]) for index in outer.shared)
    unbroken = _share(outer, weight, lambda index: first <= index <= last)
    return inner_share**2 * unbroken**0.5 * (0.7 + 0.25 * cover + 0.05 * outer_share)


def _name_a_model(one: Side, other: Side) -> bool:
    """A shared code needs company: shared words, and a title that has nothing else before it."""
    if one.model is None or other.model is None:
        return False
    if one.part is not None:
        return True
    if all(any(index < side.anchor for index, _ in side.own_names()) for side in (one, other)):
        return False
    if one.traits.words[one.model].replace(".", "").isdigit():
        return any(side.anchor - 1 in side.shared for side in (one, other))
    return any(one.traits.words[index] not in one.traits.codes for index in one.shared) or not (one.own and other.own)


def _share(side: Side, weight: Weight, counts: Callable[[int], bool] | None = None) -> float:
    """How much of a title, or of some of its words, the other title has too."""
    words = side.traits.words
    shared = sum(weight(words[index]) for index in side.shared if not counts or counts(index))
    own = sum(weight(word) * _importance(word) for index, word in side.own_words() if not counts or counts(index))
    return shared / (shared + own) if shared else 0.0


def _importance(word: str) -> float:
    """Of a word that only one title has. Colours and sizes are judged apart."""
    if word[0] == "#" or word in SIZES or (len(word) == 1 and word.isascii() and word.isalpha()):
        return 0.05
    return 0.3 if word in KINDS else 1.0
