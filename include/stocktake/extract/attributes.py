"""Attributes that a description mentions, for products that have no specification."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from stocktake.record import Spec
from stocktake.text.quantities import parse_value

_MAX_NAME = 50
_MAX_VALUE = 100
_CLAUSE_BREAK = re.compile(r"[\n;；|•。]|(?<=[^\W\d]{2}|.[\d)\"%]|\s[^\W\d])\.(?=\s+[^\sa-z]|\s*$)")
_SEPARATOR = re.compile(r"\s*[:：=]\s*|\s+[-–—]\s+")
_NUMBER = r"\d+(?:[.,]\d+)*"
_QUANTITY = re.compile(
    rf"(?:\s(?:is|of|von|beträgt|de|di|van|составляет))?\s({_NUMBER}(?:\s?[x×–-]\s?{_NUMBER})*\s?(?:[^\W\d][\w/²³]{{0,11}}|[%\"″]|°[CF]))"
)
_UNSPACED = 0x0E00  # Thai, Chinese and Japanese, from here up, put no space before a word.


def find_attributes(description: str, known_names: Collection[str]) -> list[Spec]:
    """`Weight: 540 g`, `Colour – black` and `a weight of 540 g`, for known names only and once for each."""
    names = _folded(frozenset(known_names))
    found: dict[str, Spec] = {}
    for clause in _CLAUSE_BREAK.split(description) if names else []:
        for name, value in (*_stated(clause, names), *_measured(clause, names)):
            found.setdefault(name.casefold(), Spec(name, value, canonical_name=names[name.casefold()]))
    return list(found.values())


@lru_cache(maxsize=8)
def _folded(names: frozenset[str]) -> dict[str, str]:
    return {" ".join(name.casefold().split()).rstrip(":"): name for name in sorted(names)}


def _stated(clause: str, names: dict[str, str]) -> Iterator[tuple[str, str]]:
    marks = [(mark, _name_before(clause, mark.start(), names)) for mark in _SEPARATOR.finditer(clause)]
    marks = [(mark, name) for mark, name in marks if name or mark[0].strip() in ":："]
    for place, (mark, name) in enumerate(marks):
        value = clause[mark.end() :]
        if place + 1 < len(marks):
            following, next_name = marks[place + 1]
            value = clause[mark.end() : following.start() - len(next_name or "")]
            if not next_name:  # An unknown name follows a comma; with none, the colon is the value's, as in 16:9.
                value = value.rpartition(", ")[0] or clause[mark.end() :].partition(", ")[0]
        value = value.strip(" ,，、")
        if name and 0 < len(value) <= _MAX_VALUE:
            yield name, value


def _measured(clause: str, names: dict[str, str]) -> Iterator[tuple[str, str]]:
    for quantity in _QUANTITY.finditer(clause):
        if name := _name_before(clause, quantity.start(), names):
            last = re.split(r"[x×–-]\s?(?=\d)", quantity[1])[-1]
            if (typed := parse_value(last)) and typed.unit:
                yield name, quantity[1]


def _name_before(text: str, end: int, names: dict[str, str]) -> str | None:
    """The longest known name that ends here."""
    for start in range(max(0, end - _MAX_NAME), end):
        starts_word = start == 0 or not text[start - 1].isalnum() or ord(text[start]) >= _UNSPACED
        if starts_word and text[start:end].casefold() in names:
            return text[start:end]
    return None
