"""Words that hint at specifications, or at what only looks like them. They are evidence, never a requirement."""

from __future__ import annotations

import re
import unicodedata
from enum import IntEnum
from functools import cache, lru_cache

from stocktake.text.lexicon import entries, pattern_of, words


class Cue(IntEnum):
    """What a heading, id or class says about the block it belongs to."""

    AGAINST = -1
    NONE = 0
    WEAK = 1
    STRONG = 2


@lru_cache(maxsize=50_000)
def fold(text: str) -> str:
    """Lower-case words without accents, with camelCase and snake_case taken apart."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold().replace("đ", "d").replace("ł", "l").replace("ı", "i")
    if not spaced.isascii():
        bare = (
            character for character in unicodedata.normalize("NFKD", spaced) if not "\u0300" <= character <= "\u036f"
        )
        spaced = unicodedata.normalize("NFC", "".join(bare))
    return " ".join(re.findall(r"[^\W_]+", spaced))


@cache
def _pattern(concept: str) -> re.Pattern[str]:
    """The lexicon's entries, to be searched for in folded text. Class names spell them without accents."""
    return re.compile(pattern_of("*".join(map(fold, entry.split("*"))) for entry in entries(concept)))


@lru_cache(maxsize=50_000)
def cue_of(text: str) -> Cue:
    folded = fold(text)
    own, other = _pattern("spec_heading").search(folded), _pattern("other_heading").search(folded)
    if other:  # "Specifications & reviews" heads both, where "Compare specifications" and `spec-filter` do not.
        return Cue.WEAK if own and own.start() < other.start() and " " in text.strip() else Cue.AGAINST
    return Cue.STRONG if own else Cue.WEAK if _pattern("detail_heading").search(folded) else Cue.NONE


def says_specifications(text: str) -> bool:
    return _pattern("spec_heading").search(fold(text)) is not None


@lru_cache(maxsize=50_000)
def kind_of_name(name: str) -> str:
    """One of "attribute", "offer" (price, stock and the like), "unrelated" (no property of a product), "unknown"."""
    folded = fold(name)
    offer = _pattern("offer_name").search(folded)
    if offer and not offer.start():
        return "offer"
    if _pattern("attribute_name").search(folded):
        return "attribute"
    if offer and " " not in folded:  # Scripts with no spaces put the telling word last.
        return "offer"
    is_size = (size := words("clothing_size").match(folded)) and not any(map(str.isalpha, folded[size.end() :]))
    return "unrelated" if is_size or _pattern("unrelated_name").match(folded) else "unknown"
