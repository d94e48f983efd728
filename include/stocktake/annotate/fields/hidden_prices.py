"""Prices that are not in the page's text: in a list of sizes, a form field, a picture, or left for a script to show."""

from __future__ import annotations

import re
from collections.abc import Iterator

from stocktake.annotate.fields.evidence import Evidence, Finding
from stocktake.annotate.markup.claims import MACHINE, Place
from stocktake.html.classes import HINT, hints_in
from stocktake.html.outline import Part
from stocktake.text.lexicon import words
from stocktake.text.prices import find_sign

_REACH = 320  # Characters after the heading.
_SURCHARGE_OR_RANGE = re.compile(r"\+|\d\s*[-–]\s*\D?\d")


def price_outside_text(evidence: Evidence) -> Finding | None:
    marks = evidence.marks
    near = (part for part in evidence.outline.parts if 0 <= part.stop - marks.anchor.stop < _REACH and not part.hidden)
    for part in near:
        for place in _places(part):
            if not marks.is_elsewhere(part) and (value := evidence.read("price", place)):
                return Finding(value, "classifier", 0.5, [place])
    return None


def _places(part: Part) -> Iterator[Place]:
    element = part.element
    for select in element.iterchildren("select"):
        priced = sum(bool(find_sign(option.text or "")) for option in select.iter("option"))
        text = " ".join(select.itertext())
        if priced > 1 and not (_SURCHARGE_OR_RANGE.search(text) or words("threshold", "surcharge").search(text)):
            yield Place(select, "/option", options={"needs_sign": True, "lowest": True})
    if (part.hints | hints_in(element.get("name") or "")) & HINT["price"] and not part.chars:
        if part.tag in ("input", "img"):
            yield Place(element, options={"needs_sign": True})
        elif "." in element.get("data-price", ""):  # A whole number may be cents.
            yield Place(element, "/@data-price", options=MACHINE)
