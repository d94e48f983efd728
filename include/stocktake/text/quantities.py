"""Typed values: "1,2 kg" and "1200 g" are the same weight, and "Oui" is "Yes"."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from math import isclose
from typing import NamedTuple

from stocktake.text.lexicon import entries, pattern_of
from stocktake.text.quantities_locale import guess_locale, read_number
from stocktake.text.quantities_units import Unit, booleans, find_unit, unaccented

__all__ = ["Quantity", "TypedValue", "find_quantities", "guess_locale", "parse_value", "same_quantity", "same_value"]


class TypedValue(NamedTuple):
    """A number in its family's base unit (none for a plain count), or a boolean."""

    number: float | None = None
    unit: str | None = None
    boolean: bool | None = None


class Quantity(NamedTuple):
    """A number found in a text, with its unit if it has one."""

    readings: tuple[float, ...]  # In the base unit. Two where the locale does not settle "1,200".
    unit: Unit | None
    step: float  # What the last written digit is worth, in the base unit.
    start: int
    end: int


_LONGEST_TYPED = 64
_LONGEST_COMPARED = 600
_LONGEST_COUNT = 7  # Longer runs of digits are codes.
_ROUNDING_LIMIT = 0.05
_QUANTITY = re.compile(
    r"(?<![A-Za-wyz\d])(?<!\d[.,])(?P<minus>(?<![^\s(])[-−](?=\d))?"
    r"(?:(?:(?P<whole>\d{1,3})[ -])?(?P<above>\d{1,2})/(?P<below>2|3|4|8|16|32|64)(?![\d.,/])"
    r"(?= ?(?:[\"”]|''|in|lb|oz))"
    r"|(?P<number>[1-9]\d{0,2}(?:[ '’]\d{3})+(?![\d])(?:[.,]\d+)?|\d{1,15}(?:[.,]\d{1,15})*|(?<!\S)\.\d{1,15}))"
)
_UNIT_WORD = re.compile(r"[ -]?(?:''|’’|′′|[\"”%×]|° ?[CFСcf]\b|°|[^\W\d]+(?:[/·*][^\W\d]+)?(?:[23]\b|\(A\))?)\.?")
_TIMES = re.compile(r" ?(?:\(?[LWHDBTP]\)?)? ?[x×*х] ?", re.IGNORECASE)
_RANGE = re.compile(rf" ?(?:[-–—~/…]|\.\.\.?|{'|'.join(entries('measure_range'))}) ?")
_ABOUT = re.compile(rf"(?:{pattern_of(entries('approximately'))}|[~≈+]) ?", re.IGNORECASE)
_VULGAR_FRACTION = re.compile(r"(?<=\d)(?=[¼½¾⅛⅜⅝⅞])")
_WORDS = re.compile(r"[^\W\d_]+|\d+|[+<>≤≥]")


@lru_cache(maxsize=1 << 16)
def parse_value(text: str, locale: str | None = None) -> TypedValue | None:
    """The value if the whole text is one quantity or boolean. None for anything else, and where it is ambiguous."""
    if len(text) > _LONGEST_TYPED:
        return None
    text = normalised(text)
    boolean = booleans().get(text.casefold().rstrip("."))
    if boolean is not None:
        return TypedValue(boolean=boolean)
    quantity = _whole_quantity(text, locale)
    if not quantity or len(quantity.readings) != 1:
        return None
    return TypedValue(float(f"{quantity.readings[0]:.12g}"), quantity.unit.base if quantity.unit else None)


def same_value(a: str, b: str, locale_a: str | None = None, locale_b: str | None = None) -> bool:
    """Whether two texts say the same, whatever their case, spacing, punctuation, units and order of list items."""
    if a == b:
        return True
    one, other = _meaning(a, locale_a), _meaning(b, locale_b)
    if one.squeezed == other.squeezed:
        return True
    if one.words != other.words or len(one.quantities) != len(other.quantities):
        return False
    if not one.quantities:
        return bool(one.words)
    if all(map(same_quantity, one.quantities, other.quantities)):
        return True
    # Shops differ on whether width, height or depth comes first.
    is_box = len(one.quantities) == 3 and all(each.unit and each.unit.base == "mm" for each in one.quantities)
    return is_box and all(map(same_quantity, _by_size(one.quantities), _by_size(other.quantities)))


def same_quantity(a: Quantity, b: Quantity) -> bool:
    if (a.unit and a.unit.base) != (b.unit and b.unit.base):
        return False
    if any(isclose(x, y, rel_tol=1e-9) for x in a.readings for y in b.readings):
        return True  # An exact agreement also settles which reading was meant.
    if not a.unit or not b.unit or len(a.readings) != 1 or len(b.readings) != 1:
        return False
    x, y = a.readings[0], b.readings[0]
    if a.unit.base == "GB":  # 1 TB is sold as 1000 GB and as 1024 GB.
        binary = 1.024 if a.unit.factor > b.unit.factor else 1 / 1.024
        return a.unit != b.unit and isclose(x * binary, y, rel_tol=1e-9)
    gap = abs(x - y)
    is_close = a.unit.base == "°C" or gap <= _ROUNDING_LIMIT * max(abs(x), abs(y))
    return a.unit.metric != b.unit.metric and is_close and gap <= 0.505 * max(a.step, b.step)


def normalised(text: str) -> str:
    """With single spaces and plain digits and signs, as `find_quantities` expects."""
    if not text.isascii():
        text = _VULGAR_FRACTION.sub(" ", text).replace("º", "°").replace("″", '"').replace("™", "").replace("®", "")
        text = unicodedata.normalize("NFKC", text).replace("⁄", "/").replace("\u200e", "").replace("\u200f", "")
    return " ".join(text.split())


def find_quantities(text: str, locale: str | None = None) -> list[Quantity]:
    """Every number in a normalised text. In "10 x 20 cm" and "5-8 kg" the unit belongs to both."""
    found = list(_scan(text, locale))
    for index in range(len(found) - 2, -1, -1):
        this, following = found[index], found[index + 1]
        if following.unit and not this.unit and _joins(text[this.end : following.start]):
            readings = tuple(value * following.unit.factor + following.unit.offset for value in this.readings)
            found[index] = Quantity(readings, following.unit, this.step * following.unit.factor, this.start, this.end)
    return found


def _joins(between: str) -> bool:
    return bool(_TIMES.fullmatch(between) or _RANGE.fullmatch(between))


def _scan(text: str, locale: str | None) -> Iterator[Quantity]:
    position = 0
    while match := _QUANTITY.search(text, position):
        position = match.end()
        if match["number"]:
            numbers = [] if _is_code(match["number"]) else read_number(match["number"], locale)
        else:
            numbers = [(int(match["whole"] or 0) + int(match["above"]) / int(match["below"]), 1)]
        if not numbers:
            continue
        unit, position = _unit_at(text, position, numbers[0][0], locale)
        factor, offset = (unit.factor, unit.offset) if unit else (1, 0)
        sign = -1 if match["minus"] else 1
        readings = tuple(sign * value * factor + offset for value, _ in numbers)
        yield Quantity(readings, unit, factor / 10 ** numbers[0][1], match.start(), position)


def _is_code(number: str) -> bool:
    return number.isdecimal() and (len(number) > _LONGEST_COUNT or (len(number) > 2 and number[0] == "0"))


def _unit_at(text: str, start: int, number: float, locale: str | None) -> tuple[Unit | None, int]:
    """The longest run of up to three words that is a unit, and where it ends."""
    best: tuple[Unit | None, int] = (None, start)
    end = start
    for _ in range(3):
        word = _UNIT_WORD.match(text, end)
        if not word:
            break
        end = word.end()
        spelling = text[start:end].strip(" -.")
        if "/" in spelling and not find_unit(spelling):  # "8GB/SSD"
            spelling = spelling.partition("/")[0]
            end = text.index("/", start)
        elif spelling[-1] in "xх" and text[end : end + 1].isdigit() and len(spelling) > 1:  # "10cmx20cm"
            spelling, end = spelling[:-1], end - 1
        unit = find_unit(spelling, locale)
        if unit and _is_plausible(unit, spelling, number, text[end : end + 2]):
            best = unit, end
    return best


def _is_plausible(unit: Unit, spelling: str, number: float, following: str) -> bool:
    if following.strip(" -")[:1].isdigit() and (unit.base == "x" or spelling.lower() in {"in", "to", "a"}):
        return False  # "10 x 20", "2 in 1"
    if following[:1].isdigit() and spelling.isalpha():
        return False  # Part of a code.
    if unit.base == "K":
        return number >= 1000  # 4K is a resolution.
    is_year = 1900 <= number <= 2100 and (unit == Unit("month", 12) or spelling == "г")
    return not is_year


def _whole_quantity(text: str, locale: str | None) -> Quantity | None:
    about = _ABOUT.match(text)
    text = text[about.end() :] if about else text
    if not text or not (text[0].isdecimal() or text[0] in "-−."):
        return None
    found = list(_scan(text, locale))
    if not found or found[0].start or len(found) > 2:
        return None
    first, last = found[0], found[-1]
    if len(found) == 1:
        return first if first.end == len(text) else None
    if not first.unit or not last.unit or first.unit.base != last.unit.base or first.unit == last.unit:
        return None
    between, rest = text[first.end : last.start].strip(), text[last.end :]
    if (between, rest) in {("(", ")"), ("/", "")}:  # "60,5 cm (23.8 Zoll)"
        return first if same_quantity(first, last) else None
    if not between and not rest and len(last.readings) == 1 and 0 < last.readings[0] < first.unit.factor:  # "1 lb 4 oz"
        return last._replace(readings=tuple(value + last.readings[0] for value in first.readings))
    return None


class _Meaning(NamedTuple):
    squeezed: str
    words: tuple[str, ...]
    quantities: list[Quantity]


@lru_cache(maxsize=1 << 14)
def _meaning(text: str, locale: str | None) -> _Meaning:
    text = normalised(text)
    squeezed = text.casefold().replace(" ", "")
    boolean = booleans().get(text.casefold().rstrip("."))
    if boolean is not None:
        return _Meaning(squeezed, (repr(boolean),), [])
    if len(text) > _LONGEST_COMPARED:
        return _Meaning(squeezed, tuple(_WORDS.findall(text.casefold())), [])
    if whole := _whole_quantity(text, locale):
        return _Meaning(squeezed, (), [whole])
    quantities = find_quantities(text, locale)
    edges = zip([0, *(each.end for each in quantities)], [*(each.start for each in quantities), len(text)], strict=True)
    pieces = [text[start:end] for start, end in edges]
    rest = " ".join(piece for piece in pieces if not _joins(piece))
    return _Meaning(squeezed, tuple(sorted(_WORDS.findall(unaccented(rest.casefold())))), quantities)


def _by_size(quantities: list[Quantity]) -> list[Quantity]:
    return sorted(quantities, key=lambda quantity: quantity.readings)
