"""Labels that take more than a list of words: notes on tax and on currency, and stand-ins for a missing value."""

from __future__ import annotations

import re
from functools import cache

from stocktake.text import lexicon
from stocktake.text.lexicon import entries, pattern_of
from stocktake.text.lexicon import label as label

_BLANK = re.compile(r"[-–—?.0]*|.*\{\{.*")
_RATE = r"\d\d?(?:[.,]\d)? ?%"


@cache
def words(concept: str) -> re.Pattern[str]:
    """As the lexicon's `words`, and for `gross`, `net` and `prices_in` with the phrases that are built of parts."""
    if concept == "prices_in":
        return re.compile(rf"{_any('prices')}[^.!?]{{0,40}}?[ (:]", re.IGNORECASE)
    if concept not in ("gross", "net"):
        return lexicon.words(concept)
    side, plus = ("with", "") if concept == "gross" else ("without", r"|\+")
    tax = rf"(?:{_RATE} ?|{_any('statutory')}\.? )?{_any('tax')}\.?(?: ?(?:@ ?)?{_RATE})?"
    before, after = _any(f"{side}_before"), _any(f"{side}_after")
    return re.compile(rf"(?:(?:{before}\.?{plus}) ?{tax}|{tax} {after}\.?|{_any(concept)}\.?)", re.IGNORECASE)


def is_placeholder(text: str) -> bool:
    """Whether the text stands where a value is missing, as N/A does."""
    return bool(_BLANK.fullmatch(text) or lexicon.words("no_value").fullmatch(text))


def _any(concept: str) -> str:
    return pattern_of(entries(concept))
