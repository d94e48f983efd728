"""How much a price buys: the pack size, and the weight or volume."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from stocktake.matching import vocabulary
from stocktake.matching.vocabulary import any_of
from stocktake.text.quantities import Quantity, find_quantities, normalised, same_quantity
from stocktake.text.quantities_units import spellings
from stocktake.text.spreadsheets import column_key

SOLD_BY = {"g": "kg", "ml": "l"}  # For a base unit, the unit of a thousand in which prices are compared.

_AMOUNT = r"\d+(?:[.,]\d+)? ?(?:k?g|[mc]?l|oz|fl|[gt]b|к?г|м?л)\b"
PACK = re.compile(
    rf"\b(?:(?:{any_of('pack_of')}) (\d{{1,4}})(?![\d.,]| ?(?:k?g|m?l|oz|[cm]?m|[gt]b)\b)"
    rf"(?: (?:{any_of('pack_count')})\b)?|(?P<two>{any_of('pack_of_two')})\b|(?P<one>{any_of('pack_of_one')})\b)"
    rf"|(?<![.,\dA-Za-z])(?<![x×] )(\d{{1,3}}) ?[x×] ?(?={_AMOUNT})"
    rf"|(?<![.,\dA-Za-z])(?<![A-Za-z]-)(\d{{1,4}})[ -]?(?:{any_of('pack_count')})(?![\da-zа-яà-ÿ])"
    r"|(?:(?<=\d[gl] )|(?<=\d[ kmc][gl] )|(?<=\d [kmc][gl] ))[x×] ?(\d{1,3})\b"
    r"|^(\d{1,2}) ?[x×] (?!\d)",
    re.IGNORECASE,
)
_BARE_G = re.compile(r"(?<![\w.,-])(16|32|64|128|256|512|[1-9]\d{1,3}[05])G\b")
_SPACE_IN_DIGITS = re.compile(r"(?<=\d) (?=\d)(?!000)")  # "Phone 7 256 GB" holds no thousands.
_TALLY = re.compile(rf"\d[ -]?(?:{any_of('pack_tally')})$", re.IGNORECASE)
_TIMES = re.compile("[x×]", re.IGNORECASE)


class Contents(NamedTuple):
    amount: float
    per: str  # kg, l or piece


feature_key = lru_cache(maxsize=1 << 14)(column_key)


def pack_size(name: str | None, specs: Mapping[str, str] | None = None) -> int | None:
    """How many items are sold together, by the name or else the specifications. None if neither says."""
    if found := PACK.search(normalised(name or "")):
        return stated_count(found)
    for feature, value in (specs or {}).items():
        if feature_key(feature) in vocabulary.PACK_FEATURES and (count := re.fullmatch(r"(\d{1,4})\D*", value)):
            typed = find_quantities(value)
            if not typed or not typed[0].unit or typed[0].unit.base == "piece":  # A "pack size" may be 500 g.
                return int(count[1]) or None
    return None


def stated_count(found: re.Match[str]) -> int | None:
    return 2 if found["two"] else 1 if found["one"] else int(next(filter(None, found.groups()))) or None


def for_quantities(text: str) -> str:
    """A normalised title, respelt so that its quantities are read right: 128G is memory, and 400G a weight."""
    text = _BARE_G.sub(lambda found: found[1] + ("GB" if int(found[1]).bit_count() == 1 else "g"), text)
    return _SPACE_IN_DIGITS.sub("\t", text)


def contents(name: str, specs: Mapping[str, str] | None = None) -> Contents | None:
    """The whole weight or volume, or else the count. None if neither is stated, or if the title is unclear."""
    text = for_quantities(normalised(name))
    packs = list(PACK.finditer(text))
    if len(set(map(stated_count, packs))) > 1:
        return None
    count, measures = pack_size(text, specs), _measures(PACK.sub(" | ", text))
    if not measures:
        features = vocabulary.CONTENT_FEATURES | vocabulary.PACK_FEATURES
        stated = next((value for feature, value in (specs or {}).items() if feature_key(feature) in features), "")
        if _measures(normalised(stated)) and not count:
            return contents(stated)
        return Contents(count, "piece") if count else None
    first = measures[0]
    if first.unit is None or not all(len(each.readings) == 1 and same_quantity(first, each) for each in measures):
        return None
    # "6 x 500 ml" and "500 ml, pack of 6" multiply, but "80 pieces, 250 g" may give the weight of all.
    if count and count > 1 and not (packs and (_TIMES.search(packs[0][0]) or _is_multipack(packs[0][0]))):
        return Contents(count, "piece")
    amount = (count or 1) * first.readings[0] / 1000
    return Contents(amount, SOLD_BY[first.unit.base]) if amount > 0 else None


def variant_contents(name: str, options: str, specs: Mapping[str, str]) -> Contents | None:
    """A variant's options outrank a weight or volume in the name, which may be that of another variant."""
    if not options:
        return contents(name, specs)
    if _measures(normalised(options)) and not pack_size(name):
        return contents(options)
    return contents(f"{name}, {options}", specs)


def hint_pattern() -> str:
    """An expression in RE2's syntax that every title with contents matches, to spare reading the others."""
    units = "|".join("[ .]*".join(map(re.escape, spelling)) for spelling in spellings(*SOLD_BY))
    phrases = "|".join(map(any_of, ("pack_of", "pack_of_two", "pack_of_one")))
    return rf"(?i)\pN[\pZ-]*(?:(?:{units}|{any_of('pack_count')})(?:[^a-z]|x|$)|[x×]\pZ)|{phrases}"


def _measures(text: str) -> list[Quantity]:
    return [each for each in find_quantities(text) if each.unit and each.unit.base in SOLD_BY]


def _is_multipack(phrase: str) -> bool:
    """A count of packs, and not of the pieces in one."""
    return not any(each.unit for each in find_quantities(phrase)) and not re.search(_TALLY, phrase)
