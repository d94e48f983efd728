"""Model numbers that read as money: RS831 as rupees, RM500 as ringgit."""

from __future__ import annotations

import re

from stocktake.annotate.fields.candidates import PriceTag
from stocktake.annotate.fields.landmarks import Landmarks
from stocktake.html.classes import HINT, any_of
from stocktake.text.labels import label, words
from stocktake.text.prices import Amount, find_amounts, plain_digits

_WORD = re.compile(r"[^\W\d]{2,}")
_SETS_APART = re.compile(r"(?i)(?:[–—|:@(]| -|\b(?:from|for|at|just))\s*$")  # Lamp - Rs 499


def without_model_numbers(marks: Landmarks, tags: list[PriceTag]) -> list[PriceTag]:
    if not any(_could_be_code(tag.amount) for tag in tags):
        return tags
    named = _codes_in_names(marks)
    signs = {tag.amount.sign for tag in tags if tag.amount.sign and _code(tag.amount) not in named}

    def is_model_number(tag: PriceTag) -> bool:
        if not _could_be_code(tag.amount):
            return False
        if _follows_code_label(marks, tag):
            return True
        if _code(tag.amount) not in named:
            return False
        before = plain_digits(tag.text)[: tag.amount.start]
        if marks.anchor.holds(tag.part) or (_WORD.search(before) and not words("price").search(before)):
            return True
        # By itself it may be the price as well, as of a gift card, unless the page's money is another.
        return bool(signs) and tag.amount.sign not in signs and not tag.part.hints & HINT["price"]

    return [tag for tag in tags if not is_model_number(tag)]


def _could_be_code(amount: Amount) -> bool:
    return bool(amount.sign and amount.sign.isascii() and amount.sign.isalpha() and amount.digits.isdecimal())


def _code(amount: Amount) -> tuple[str | None, str]:
    return amount.sign, amount.digits


def _codes_in_names(marks: Landmarks) -> set[tuple[str | None, str]]:
    """In the likely name, and after two words or more in any other heading."""
    codes = set()
    for heading in marks.headings:
        is_name = heading is marks.heading
        if not is_name and not heading.hints & any_of("h1", "h2"):
            continue
        text = plain_digits(heading.text)
        for amount in filter(_could_be_code, find_amounts(text)):
            before = text[: amount.start]
            last_words = " ".join(before.split()[-2:])
            is_price = _SETS_APART.search(before) or words("price").search(last_words)
            if not is_price and (is_name or len(_WORD.findall(before)) > 1):
                codes.add(_code(amount))
    return codes


def _follows_code_label(marks: Landmarks, tag: PriceTag) -> bool:
    before = plain_digits(tag.text)[: tag.amount.start]
    if not before and not tag.part.near_hints & HINT["price"] and (piece := marks.outline.piece_before(tag.start)):
        before = piece.text
    return bool(label("sku", "weak_sku", "mpn").fullmatch(before))
