"""Prices that a page shows twice, before and after tax, in elements of their own."""

from __future__ import annotations

from itertools import pairwise

from stocktake.annotate.fields.candidates import PriceTag
from stocktake.annotate.fields.evidence import Evidence
from stocktake.text.prices import plain_digits
from stocktake.text.tax import LABEL_REACH, differ_by_tax


def gross_by_net(evidence: Evidence) -> dict[int, int]:
    """For each price before tax, the same price with tax. Both are given by their place among the page's prices."""
    tags, text = evidence.elements.prices, evidence.outline.text
    pairs: dict[int, int] = {}
    for place, (one, other) in enumerate(pairwise(tags)):
        is_alike = one.struck == other.struck and one.part.hidden == other.part.hidden
        if not is_alike or place in (*pairs, *pairs.values()) or other.start - _stop(one) > 2 * LABEL_REACH:
            continue
        start = max(_stop(tags[place - 1]) if place else 0, one.start - LABEL_REACH)
        if evidence.marks.anchor.stop <= one.start:  # The name is no label.
            start = max(start, evidence.marks.anchor.stop)
        first, second = plain_digits(one.text), plain_digits(other.text)
        before = text[start : one.start] + first[: one.amount.start]
        between = f"{first[one.amount.end :]} | {text[_stop(one) : other.start]} | {second[: other.amount.start]}"
        after = f"{second[other.amount.end :]} {text[_stop(other) : _stop(other) + LABEL_REACH]}"
        if differ_by_tax(one.amount, other.amount, before, between, after):
            net, gross = (place, place + 1) if one.amount.value < other.amount.value else (place + 1, place)
            pairs[net] = gross
    return pairs


def _stop(tag: PriceTag) -> int:
    return tag.start + len(tag.text) if tag.own_text else tag.part.stop
