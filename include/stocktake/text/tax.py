"""Telling one price, shown with and without tax, from two prices."""

from __future__ import annotations

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise

from stocktake.text.labels import words
from stocktake.text.prices import Amount

LABEL_REACH = 30
_RATES = tuple(
    Decimal(rate) / 100 for rate in ("2.1", "2.6", "3.8", "5.5", "7.7", "8.1", "13.5", "25.5", *range(3, 28))
)
_A_FIFTH_OFF = Decimal("1.25")
_LEAST, _MOST = Decimal("1.02"), Decimal("1.28")
_OPEN_BRACKET = re.compile(r"[(（\[【][^)）\]】]*$")
_BREAK = re.compile(r"[|/,;]")
_BRACKET = re.compile(r"[(（\[【)）\]】]")
_LABEL_END = re.compile(r"[ .)）]*[:：]")
_RANGE_MARK = re.compile(r"[\s|]*[-–—~〜～][\s|]*")


def without_net(text: str, amounts: Sequence[Amount]) -> tuple[list[Amount], list[Amount]]:
    """The amounts but for those that repeat a neighbour before tax, and those neighbours. The text has plain digits."""
    kept, gross = list(amounts), []
    for place, (one, other) in enumerate(pairwise(amounts)):
        start = max(amounts[place - 1].end if place else 0, one.start - LABEL_REACH)
        around = text[start : one.start], text[one.end : other.start], text[other.end : other.end + LABEL_REACH]
        if one in kept and one not in gross and differ_by_tax(one, other, *around):
            kept.remove(min(one, other, key=lambda amount: amount.value))
            gross.append(max(one, other, key=lambda amount: amount.value))
    return kept, gross


def differ_by_tax(one: Amount, other: Amount, before: str, between: str, after: str) -> bool:
    """Whether neighbours are one price, net and gross, by the words around them. A | stands for an element's edge."""
    net, gross = sorted((one.value, other.value))
    if not net * _LEAST < gross < net * _MOST or (one.sign and other.sign and one.sign != other.sign):
        return False
    is_bracketed = bool(_OPEN_BRACKET.search(between))
    is_set_apart = one.value == gross and (words("old_price").search(before) or words("side_amount").search(before))
    if not _only_labels(between) or (is_set_apart and not is_bracketed):
        return False
    labels = [
        (is_gross, owner)
        for is_gross in (True, False)
        for owner in _owners(words("gross" if is_gross else "net"), one, other, before, between, after)
    ]
    if not labels or any(owner and is_gross != (owner.value == gross) for is_gross, owner in labels):
        return False
    if is_bracketed and any(owner is other for _, owner in labels):
        return True
    # A note that prices include tax also follows a sale price and its former price.
    may_be_sale = all(is_gross for is_gross, _ in labels) and gross == net * _A_FIFTH_OFF
    rounding = Decimal("0.012") if net % 1 or gross % 1 else min(Decimal(1), gross / 100)
    return not may_be_sale and any(abs(net * (1 + rate) - gross) <= rounding for rate in _RATES)


def _only_labels(between: str) -> bool:
    rest = words("net").sub(" ", words("gross").sub(" ", between))
    return not _RANGE_MARK.fullmatch(rest) and all(
        words("either").fullmatch(word) or (words("price").search(word) and not words("now").fullmatch(word))
        for word in re.findall(r"\w+", rest)
    )


def _owners(
    label: re.Pattern[str], one: Amount, other: Amount, before: str, between: str, after: str
) -> list[Amount | None]:
    """For each label, the amount that it belongs to, or None if it could be either's."""
    owners: list[Amount | None] = [one] if label.search(before) else []
    for found in label.finditer(between):
        left, right = between[: found.start()], between[found.end() :]
        if _LABEL_END.match(right) or (_OPEN_BRACKET.search(left) and not _BRACKET.search(right)):
            owners.append(other)
        elif _BRACKET.search(right):
            owners.append(one)
        else:
            apart = bool(_BREAK.search(left)), bool(_BREAK.search(right))
            owners.append(None if apart[0] == apart[1] else other if apart[0] else one)
    trailing = label.match(after.lstrip(" |*(（[【"))
    if trailing and not _LABEL_END.match(trailing.string, trailing.end()):
        owners.append(other)
    return owners
