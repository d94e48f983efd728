"""The lexicon's words as they stand in URLs, where they may be glued to others: `addtocart`."""

from __future__ import annotations

import re

from stocktake.text.lexicon import entries


def any_of(concept: str) -> str:
    """A regular expression for the concept's entries, the longest first, with no test for the edges of words."""
    return f"(?:{'|'.join(map(re.escape, sorted(entries(concept), key=len, reverse=True)))})"
