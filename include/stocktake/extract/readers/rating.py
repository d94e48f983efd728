"""Ratings and counts of reviews. Zero is how shops write 'none yet'."""

from __future__ import annotations

import re

from stocktake.text.lexicon import words

_BEST = 5
_NUMBER = re.compile(r"(?<![\d.,])\d{1,3}(?:[.,]\d+)?(?!\d)")
_ON_A_SCALE = re.compile(
    r"(?<![\d.,/])(\d{1,3}(?:[.,]\d+)?) ?(?:/|(?:[^\W\d]+ ){1,3}) ?(5|10|100)(?:[.,]0)?(?![\d/%]|[.,]\d)"
)
_COUNT = re.compile(r"(?<![\d.,/])(\d{1,3}(?:[., ]\d{3})+|\d+)(?![\d.,])")


def read_rating(text: str, best: float = _BEST, worded: bool = False) -> float | None:
    """Out of 5. With `worded`, only a text that names its scale counts, as '4.5 out of 5' does."""
    if found := _ON_A_SCALE.search(text):
        number, best = found[1], float(found[2])
    elif not worded and (found := _NUMBER.search(text)):
        number = found[0]
    else:
        return None
    rating = float(number.replace(",", "."))
    return round(rating * _BEST / best, 2) if 0 < rating <= best else None


def read_review_count(text: str, worded: bool = False) -> int | None:
    """With `worded`, only a number beside the word for reviews counts, or one in brackets."""
    text = _ON_A_SCALE.sub("", text)
    for found in _COUNT.finditer(text):
        before, after = text[: found.start()], text[found.end() :]
        is_count = words("reviews").match(after.lstrip()) or (before.endswith("(") and after.startswith(")"))
        if is_count or not worded or words("reviews").fullmatch(before.strip(" :：")):
            return int(re.sub(r"\D", "", found[0])) or None
    return None
