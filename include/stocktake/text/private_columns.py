"""Which headings of a user's table speak of what must not be published."""

from __future__ import annotations

import re
from functools import cache

from stocktake.text import lexicon
from stocktake.text.spreadsheets import column_key


def is_private(heading: str) -> bool:
    """Whether some run of the heading's words speaks of a cost, a margin or a supplier."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold())
    runs = ("".join(words[start:end]) for start in range(len(words)) for end in range(start + 1, len(words) + 1))
    return not _keys().isdisjoint(runs) or _within_words().search("".join(words)) is not None


@cache
def _keys() -> frozenset[str]:
    return frozenset(map(column_key, lexicon.entries("column_private", "column_cost")))


@cache
def _within_words() -> re.Pattern[str]:
    """Compounds hold a word with no space around it. A short one would be found in others by chance."""
    return re.compile("|".join(key for key in _keys() if len(key) > 7 or key > "\u3040"))
