"""Whether two descriptions are of the same product.

Similar titles prove little: the nearest title to a product's is usually its sibling's. So the words that two titles
do not share are searched for a reason to say no, and only then are the shared ones counted.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from stocktake.knowledge.alignment import Side, align, is_code
from stocktake.knowledge.differences import other_model, other_variant
from stocktake.knowledge.traits import Traits, pack_size
from stocktake.values.gtin import checked_gtin

__all__ = ["Comparison", "Weight", "compare", "gtin_key", "is_sibling_mpn", "mpn_key", "pack_size"]

Weight = Callable[[str], float]  # How telling a word is.

_PLACEHOLDERS = frozenset({"na", "none", "null", "nan", "unknown", "doesnotapply", "notapplicable", "nichtzutreffend"})
_MODEL_SCORE = 0.82
_MIN_COVER = 0.4


class Comparison(NamedTuple):
    score: float  # 0 to 1: how alike the names are. 0 if they name different models.
    model_difference: str | None  # Another brand, model or edition, or an accessory.
    variant_difference: str | None  # Another capacity, colour, size, pack or bundle.
    model: str | None  # The model number that both names hold.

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


def compare(a: Traits, b: Traits, weight: Weight = lambda word: 1.0) -> Comparison:
    one, other = align(a, b)
    if difference := other_model(one, other):
        return Comparison(0.0, difference, None, None)
    model = one.traits.words[one.model] if one.model is not None and other.model is not None else None
    return Comparison(_score(one, other, weight), None, other_variant(one, other), model)


def _score(one: Side, other: Side, weight: Weight) -> float:
    if not one.shared or not other.shared:
        return 0.0
    (inner_share, inner), (outer_share, outer) = sorted(
        ((_share(side, weight), side) for side in (one, other)), key=lambda pair: -pair[0]
    )
    if _names_a_model(one) and _names_a_model(other):
        return _MODEL_SCORE + (1 - _MODEL_SCORE) * (inner_share + outer_share) / 2
    # With no model number, one name must lie within the other and make up much of its main part.
    cover = _share(outer, weight, outer.head)
    if cover < _MIN_COVER or (len(inner.shared) == 1 and cover < 1):
        return 0.5 * inner_share * cover
    return inner_share**2 * (0.7 + 0.25 * cover + 0.05 * outer_share)


def _names_a_model(side: Side) -> bool:
    """A number alone names nothing: it needs a shared word, or the length of a part number."""
    if side.model is None:
        return False
    word = side.traits.words[side.model]
    if word.replace(".", "").isdigit() and len(word) < 6:
        return side.model - 1 in side.shared
    return len(word) >= 6 or any(not is_code(side.traits.words[index]) for index in side.shared) or not side.own


def _share(side: Side, weight: Weight, segment: int | None = None) -> float:
    """How much of a title, or of one segment, the other title has too."""
    words, segments = side.traits.words, side.traits.segments
    shared, own = (
        sum(weight(words[index]) for index in indices if segment in (None, segments[index]))
        for indices in (side.shared, [index for index in side.own if not _is_slight(words[index])])
    )
    return shared / (shared + own) if shared else 0.0


def _is_slight(word: str) -> bool:
    return word[0] == "#" or (len(word) == 1 and word.isascii() and word.isalpha())
