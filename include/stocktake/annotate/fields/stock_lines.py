"""The short lines in which a page speaks of its product's stock."""

from __future__ import annotations

import re
from collections.abc import Iterator

from stocktake.annotate.fields.evidence import Evidence
from stocktake.annotate.fields.outline import Part
from stocktake.annotate.markup.claims import Claim, Place
from stocktake.html.classes import HINT, any_of
from stocktake.text.availability import MAX_STATEMENT, UNAVAILABLE, is_awaited, parse_availability

REACH = 500  # Characters from the heading, the price or the buy control.

_MAX_LINE = 40
_OTHER_SUBJECTS = any_of("option", "popup", "nav", "extra", "description")
_ABOUT_THE_PRODUCT = re.compile(
    r"(?i)\b(?:(?:this|the) (?:item|product) is|dieser artikel ist|este produ[c]?to|ce produit)"
)
_ABOUT_A_BRANCH = re.compile(r"(?i)\bstores?\b|pick ?-?up|collect|filiale|magasin|tienda|магазин")


def stock_statements(evidence: Evidence, price: Part | None, can_buy: bool) -> list[Claim]:
    """Those in an element named for stock first, then the nearest to the offer."""
    marks = evidence.marks
    centres = [part.start for part in (marks.anchor, price, *marks.buy_controls[:1]) if part]
    found = []
    for text, part, start in _short_texts(evidence):
        gap = min(abs(start - centre) for centre in centres)
        is_named = bool(part.near_hints & HINT["stock"])
        if gap > (8 * REACH if is_named else REACH) or part.hidden or marks.anchor.holds(part):
            continue
        text, part = _whole_line(evidence, text, part)
        value = parse_availability(text)
        if not value or text.lower() in ("yes", "no", "true", "false") or marks.is_elsewhere(part):
            continue
        if can_buy and value in UNAVAILABLE and _leaves_it_on_sale(text, part):
            continue
        is_aside = part.inherited & ~marks.anchor.inherited & _OTHER_SUBJECTS
        if is_named or (not is_aside and _is_bare(text, value)):
            found.append((not is_named, gap, Claim(value, Place(part.element))))
    return [claim for *_, claim in sorted(found, key=lambda entry: entry[:2])]


def _short_texts(evidence: Evidence) -> Iterator[tuple[str, Part, int]]:
    for piece in evidence.outline.pieces:
        if len(piece.text) <= MAX_STATEMENT and piece.text.strip("."):
            yield piece.text, piece.owner, piece.start
    for part in evidence.outline.parts:
        is_button = part.tag == "input" and part.element.get("type") in ("submit", "button")
        text = part.element.get("value") if is_button else part.element.get("alt") if part.tag == "img" else None
        if text and len(text) <= _MAX_LINE and text.casefold() not in evidence.marks.title.casefold():
            yield text, part, part.start


def _whole_line(evidence: Evidence, text: str, part: Part) -> tuple[str, Part]:
    """`In stock: <b>No</b>` and `<b>Not</b> in stock` say something else than their pieces."""
    said = parse_availability(text)
    if said not in UNAVAILABLE and (said or text.endswith(":")):
        for up in part.lineage(3):
            pieces = evidence.outline.pieces_in(up) if up.chars < _MAX_LINE else []
            if len(pieces) == 2 and not any(piece.owner.hidden for piece in pieces):
                line = evidence.outline.text_of(up)
                is_new = all(
                    parse_availability(p.text) is None or p.text.lower() == "no" for p in pieces if p.text != text
                )
                if is_new and parse_availability(line) not in (None, said):
                    return line, up
    return text, part


def _leaves_it_on_sale(text: str, part: Part) -> bool:
    """Prose, a question, a link to help, an alert to sign up for, a branch that has none, or one size among others."""
    if len(text.split()) > 5 and not _ABOUT_THE_PRODUCT.search(text) and not part.near_hints & HINT["stock"]:
        return True
    if "?" in text or is_awaited(text) or part.tag in ("a", "img") or _ABOUT_A_BRANCH.search(text):
        return True
    choice = next((up for up in part.lineage(3) if up.tag in ("button", "label", "li")), None)
    if not choice or not choice.parent or choice.chars > _MAX_LINE:
        return False
    return (
        sum(other.tag == choice.tag and other.chars < 15 for other in choice.parent.children if other is not choice) > 1
    )


def _is_bare(text: str, value: str) -> bool:
    """'Available in three colours' and 'Gift wrap not available' are not about stock."""
    if value == "InStock" and re.search("(?i)stock|^available (?:from|now|online|to|for)", text):
        return True
    if value == "PreOrder" or _ABOUT_THE_PRODUCT.search(text):
        return True
    opening = re.split(r"[.!]\s", text)[0]
    opening = opening if parse_availability(opening) == value else text
    return len(opening.split()) <= (3 if re.search("(?i)(?<!when )available", opening) else 7)
