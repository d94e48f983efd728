"""GTINs: EAN, UPC, JAN and ISBN codes."""

from __future__ import annotations

import re

_RUN = re.compile(r"(?<![0-9A-Za-z])\d(?:[ -]?\d){6,16}(?:-?[Xx])?(?![0-9A-Za-z])", re.ASCII)


def checked_gtin(text: str) -> str | None:
    """The first code of 8, 12, 13 or 14 digits whose check digit is right. An ISBN-10 comes back as its GTIN-13."""
    for run in _RUN.findall(text):
        for piece in (run, *run.split(" ")):
            if code := _checked(re.sub("[ -]", "", piece), "isbn" in text.lower()):
                return code
    return None


def _checked(code: str, is_isbn: bool) -> str | None:
    if len(code) == 10 and is_isbn and _is_isbn10(code):
        return f"978{code[:9]}{_check_digit('978' + code[:9])}"
    valid = len(code) in (8, 12, 13, 14) and code.isdigit() and _check_digit(code[:-1]) == code[-1]
    return code if valid and len(set(code)) > 1 else None


def _check_digit(body: str) -> str:
    return str(-sum(int(digit) * (1 if place % 2 else 3) for place, digit in enumerate(reversed(body))) % 10)


def _is_isbn10(code: str) -> bool:
    return sum((10 - place) * (10 if digit in "Xx" else int(digit)) for place, digit in enumerate(code)) % 11 == 0
