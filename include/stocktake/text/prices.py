"""Prices as shops write them, in any locale and script."""

from __future__ import annotations

import re
import unicodedata
from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

from stocktake.text.currencies import SIGN, THREE_DECIMALS, certain_code

_MAX_DIGITS = 15
_SIGN_REACH = 16  # Characters beside a number in which its sign is sought.
_PLAIN = re.compile(r"\d{1,12}(?:\.\d{1,2})?", re.ASCII)
_MACHINE = re.compile(r"\d{1,12}(?:\.\d+)?", re.ASCII)
_NUMBER = re.compile(
    r"""\d{1,3}(?:[ ']\d{3}(?!\d))+(?:[.,]\d{1,2}(?!\d))?   # 1 299,00 and 1'299.00
      | \d+(?:[.,]\d+)*(?:\ ?[.,]\ ?\d\d(?![\d.,%])(?!\ ?[^\W\d]{4}))?   # 1,299.00, and cents set apart: 12, 99
      | (?<![\w.,])[.,]\d\d(?!\d)                            # $.75""",
    re.VERBOSE | re.ASCII,
)
_SIGN_AS_MARK = re.compile(r"(?<![\d.,])(\d{1,3}(?:[ .]\d{3})*|\d+) ?(€|\$(?=\d\d$)) ?(\d\d)(?![\d.,%]| ?[€$%]| \d)")
_TO_ASCII = {
    **dict.fromkeys(map(ord, "\u200b\u200e\u200f\u061c\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufeff")),
    **{ord(old): new for old, new in zip("٫．٬،，’‘`´ʼ％٪", "..,,,'''''%%", strict=True)},
}
_OTHER_DIGIT = re.compile(r"(?![0-9])\d")
_MYRIADS = re.compile(
    r"(?<![\d.,])(\d{1,3}(?:,\d{3})?(?:\.\d{1,4})?|\d{4}) ?[万萬만](?: ?(\d,\d{3}|\d{1,4})(?![\d.,]))?"
)
_KOPECKS = re.compile(r"(?<=\d) ?(руб|р|грн)\.? ?(\d\d) ?(?:коп|к)\b\.?")
_COLON_AS_MARK = re.compile(r"(?<=\d):(?=\d\d ?kr\b)")
_PENCE = re.compile(r"(\D{0,12}?)(?<![\w£$.])(\d\d?) ?([p¢])(?: each)?")
_SUPERSCRIPT_CENTS = re.compile(r"(?<=\d)[.,]?([⁰¹²³⁴-⁹]{2})")


class Price(NamedTuple):
    amount: Decimal | None
    currency: str | None  # An ISO 4217 code; None too for a sign that several currencies share, such as $.


class Amount(NamedTuple):
    """A number in a text, with the currency sign beside it as written."""

    value: Decimal
    sign: str | None
    digits: str
    start: int  # In `plain_digits(text)`, the sign included.
    end: int


def parse_price(text: str, decimal_mark: str | None = None) -> Price:
    """The first amount that has a currency sign, or else the first number that is not a percentage."""
    amount = first_amount(text, decimal_mark)
    sign = amount.sign if amount and amount.sign else find_sign(text)
    return Price(amount.value if amount else None, certain_code(sign) if sign else None)


def machine_price(value: object, decimal_mark: str | None = None) -> Decimal | None:
    """A price from markup or JSON, where a dot is the decimal mark: 3.350 is not thousands."""
    if isinstance(value, bool) or not isinstance(value, (str, int, float, Decimal)):
        return None
    text = str(value).strip()
    if decimal_mark != "," and _MACHINE.fullmatch(text):
        amount = round(Decimal(text), 4) if len(text.partition(".")[2]) > 4 else Decimal(text)
        if text.endswith(".0"):  # How a float prints, not how the shop writes it.
            return round(amount, 0)
        return round(amount, 2) if "." in text and round(amount, 2) == amount else amount
    return None if text.startswith("-") else parse_price(text, decimal_mark).amount


def first_amount(text: str, decimal_mark: str | None = None) -> Amount | None:
    amounts = find_amounts(text, decimal_mark)
    return next((amount for amount in amounts if amount.sign), amounts[0] if amounts else None)


def holds_price(text: str) -> bool:
    """Whether the text has a number with a currency's sign, word or code beside it."""
    return any(amount.sign for amount in find_amounts(text))


def find_sign(text: str) -> str | None:
    found = _signs()[0].search(text)
    return found[0] if found else None


@lru_cache(maxsize=4096)
def find_amounts(text: str, decimal_mark: str | None = None) -> tuple[Amount, ...]:
    """Every number that could be a price. `decimal_mark` settles only what the digits leave open, as in 3.350."""
    if _PLAIN.fullmatch(text):
        return (Amount(Decimal(text), None, text, 0, len(text)),)
    text = plain_digits(text)
    numbers = list(_NUMBER.finditer(text))
    amounts, taken = [], 0
    for place, number in enumerate(numbers):
        limit = numbers[place + 1].start() if place + 1 < len(numbers) else len(text)
        if text[number.end() : number.end() + 2].lstrip().startswith("%"):
            taken = number.end()
            continue
        sign, start, end = _sign_beside(text, number, taken, limit)
        taken = end
        mark = decimal_mark or (_lone_mark(number[0]) if sign and certain_code(sign) in THREE_DECIMALS else None)
        if (value := _value(number[0], mark)) is not None:
            amounts.append(Amount(value, sign, number[0], start, end))
    return tuple(amounts)


def plain_digits(text: str) -> str:
    """The text with ASCII digits, separators and spaces, and with 12€99, 1万2000 or 99p written as one decimal."""
    text = " ".join(text.split())
    if pence := _PENCE.fullmatch(text):
        return f"{pence[1]}{'£' if pence[3] == 'p' else '$'}0.{pence[2]:0>2}"
    if not text.isascii():
        text = _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text.translate(_TO_ASCII))
        text = _SUPERSCRIPT_CENTS.sub(lambda cents: "." + unicodedata.normalize("NFKC", cents[1]), text)
        text = _KOPECKS.sub(r",\2 \1", _MYRIADS.sub(_in_units, " ".join(text.split())))
        text = _SIGN_AS_MARK.sub(r"\1,\3 \2", text)
    return _COLON_AS_MARK.sub(",", text) if ":" in text else text


def _in_units(myriads: re.Match[str]) -> str:
    many, rest = (Decimal((digits or "0").replace(",", "")) for digits in myriads.groups())
    return str(int(many * 10_000 + rest))


def decimal_mark_of(digits: str) -> str | None:
    """The decimal mark that a number proves: 1.299,00 and 12,5 prove the comma, 3.350 proves nothing."""
    marks = re.findall(r"[.,]", digits)
    if not marks:
        return None
    if len(marks) > 1 and len(set(marks)) == 1:
        return "," if marks[0] == "." else "."
    return marks[-1] if len(marks) > 1 or len(digits.rpartition(marks[-1])[2].strip()) != 3 else None


@cache
def _signs() -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    """Compiled on first use: any sign, one that ends a text, and one that follows a number."""
    return (
        re.compile(SIGN),
        re.compile(rf"({SIGN})\.? ?:? ?$"),
        re.compile(rf"(?:[.,] ?[-–—]{{1,2}}|/-)? ?({SIGN})"),
    )


def _sign_beside(text: str, number: re.Match[str], taken: int, limit: int) -> tuple[str | None, int, int]:
    _, before, after = _signs()
    start, end = number.span()
    leading = before.search(text, max(taken, start - _SIGN_REACH), start) if start > taken else None
    trailing = after.match(text, end, limit) if end < limit else None
    if leading and leading[1] not in ("р", "р.", "đ", "Đ", ":-"):
        if trailing and trailing[1][0].isalpha() and certain_code(trailing[1]) and not certain_code(leading[1]):
            return trailing[1], leading.start(), trailing.end()  # $20 CAD
        return leading[1], leading.start(), end
    touches_next = trailing and trailing.end() == limit < len(text) and text[end] == " "  # 2 $5.00
    if trailing and not touches_next and trailing[1] != "R":
        return trailing[1], start, trailing.end()
    return (leading[1], leading.start(), end) if leading and leading[1] in "đĐ" else (None, start, end)


def _lone_mark(digits: str) -> str | None:
    marks = re.findall(r"[.,]", digits)
    return marks[0] if len(marks) == 1 else None


def _value(digits: str, decimal_mark: str | None) -> Decimal | None:
    digits = digits.replace(" ", "").replace("'", "")
    groups = re.split(r"[.,]", digits)
    fraction = ""
    if len(groups) > 1:
        last_mark = digits[-len(groups[-1]) - 1]
        repeated = digits.count(last_mark) > 1
        only_groups = len(groups) == 2 and len(groups[0]) <= 3 and groups[0].strip("0") and decimal_mark != last_mark
        if len(groups[-1]) != 3 or not (repeated or only_groups):
            fraction = groups.pop()
    if any(len(group) not in (2, 3) for group in groups[1:]) or (len(groups) > 1 and len(groups[-1]) != 3):
        return None  # A date, a version or an address.
    whole = "".join(groups) or "0"
    return Decimal(f"{whole}.{fraction}" if fraction else whole) if len(whole) <= _MAX_DIGITS else None
