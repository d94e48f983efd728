"""The merged elements that the classifier chooses among."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from stocktake.annotate.fields.landmarks import Landmarks
from stocktake.annotate.fields.outline import Outline, Part, Piece
from stocktake.extract.readers.image import image_address, shows_picture
from stocktake.extract.readers.price import current_and_former, price_texts
from stocktake.html.classes import HINT, any_of
from stocktake.html.tree import BLOCK_TAGS
from stocktake.text.labels import words
from stocktake.text.prices import Amount, find_amounts, find_sign

_DIGIT = re.compile(r"\d")
_BARE_PRICE = re.compile(
    r"(\D{0,24})\d[\d ,.']*[.,](?:\d\d|-)[ *]*(?:[\u0400-\u1fff\u3040-\ud7ff]{1,3})?"
)  # With no unit, as in 1.40 V.
_MAX_PRICE_TEXT = 120
_MAX_FRAGMENTS = 40  # Characters in an element that joins a sign, a whole number and cents.
_MAX_EACH = 300  # Of each kind, the nearest to the heading.


class PriceTag(NamedTuple):
    part: Part
    amount: Amount
    text: str
    start: int
    own_text: bool  # Read from one of the element's own text nodes.
    struck: bool
    former: Amount | None  # A former price in the same text.


class Picture(NamedTuple):
    part: Part
    address: str


def price_tags(marks: Landmarks) -> list[PriceTag]:
    """Each amount in the smallest element that holds the whole of it."""
    outline = marks.outline
    pieces = [piece for piece in outline.pieces if len(piece.text) <= _MAX_PRICE_TEXT and _DIGIT.search(piece.text)]
    found = {(tag.part.index, tag.start): tag for piece in pieces if (tag := _price_tag(outline, piece))}
    nearest = sorted(found.values(), key=lambda tag: marks.remoteness(tag.part))[:_MAX_EACH]
    return sorted(nearest, key=lambda tag: tag.start)


def _price_tag(outline: Outline, piece: Piece) -> PriceTag | None:
    part, text = piece.owner, piece.text
    bare = _BARE_PRICE.fullmatch(text)
    is_hinted = part.near_hints & HINT["price"] or (bare and (not bare[1].strip() or words("price").search(bare[1])))
    if not is_hinted and not find_sign(outline.text[max(0, piece.start - 6) : piece.start + len(text) + 12]):
        return None
    amount, former = current_and_former(text)
    if not amount:
        return None
    struck = outline.is_struck(part)
    start, own_text = piece.start, part.chars > len(text) + 1
    for outer in piece.owner.lineage(4):
        if outer.chars > _MAX_FRAGMENTS:
            break
        if outer.chars == len(text) + 1:
            continue
        live, old = price_texts(outline.tree, outline.tree.contents(outer.element))
        joined = old if struck and old else live
        amounts = find_amounts(joined)
        if len(amounts) != 1 or (struck and old):
            break
        if outer is piece.owner or amounts[0].value != amount.value or (amounts[0].sign and not amount.sign):
            part, text, amount, start, own_text = outer, joined, amounts[0], outer.start, False
    if not amount.sign and text == amount.digits:
        amount = amount._replace(sign=_sign_outside(outline, piece))
    is_lone_number = len(text) - len(amount.digits) < 16
    if not amount.value or not (amount.sign or (is_hinted and is_lone_number)):
        return None
    return PriceTag(part, amount, text, start, own_text, struck, former)


def _sign_outside(outline: Outline, piece: Piece) -> str | None:
    """The sign that stands next to a number's element, in a line that is too long to be read as one price."""
    line = piece.owner.parent
    if not line or piece.owner.tag in BLOCK_TAGS:
        return None
    start, stop = max(line.start, piece.start - 4), min(line.stop, piece.start + len(piece.text) + 5)
    around = re.sub(r"^.*\d", "", outline.text[start : piece.start]) + outline.text[piece.start : stop]
    return next((amount.sign for amount in find_amounts(around) if amount.digits == piece.text), None)


def pictures(marks: Landmarks) -> list[Picture]:
    outline = marks.outline
    parts = (part for part in outline.parts if shows_picture(outline.tree, part.element))
    nearest = sorted(parts, key=lambda part: abs(part.index - marks.anchor.index))[:_MAX_EACH]
    addressed = ((part, image_address(outline.tree, part.element)) for part in nearest if not _is_decoy(part))
    return sorted((Picture(part, link) for part, link in addressed if link), key=lambda found: found.part.index)


def _is_decoy(part: Part) -> bool:
    """A tracking pixel, or the copy of its last slide that a looping carousel puts before the first."""
    sides = {part.element.get("width"), part.element.get("height")}
    if sides <= {"0", "1"} and not any("src" in name and name != "src" for name in part.element.attrib):
        return True
    return any(re.search("clone|duplicate", up.element.get("class") or "") for up in part.lineage(5))


def trails(marks: Landmarks) -> list[Part]:
    """Short rows of links."""
    rows = (part for part in _merged(marks.outline) if 0 < part.links <= 10 and 2 < part.chars < 450)
    before = (part for part in rows if part.index < marks.anchor.index + 40 or part.near_hints & HINT["crumb"])
    plausible = (part for part in before if part.tag != "a" and (part.links > 1 or part.near_hints & HINT["crumb"]))
    return sorted(plausible, key=lambda part: (not part.near_hints & HINT["crumb"], marks.remoteness(part)))[:60]


def blocks(marks: Landmarks) -> list[Part]:
    """Stretches of text that could be a description or a specification."""
    sized = (part for part in _merged(marks.outline) if 20 < part.chars < 30_000 and part.link_chars < 0.5 * part.chars)
    apart = (part for part in sized if not part.holds(marks.anchor) and not part.inherited & HINT["h1"])
    apart = (part for part in apart if part.tag not in ("tr", "li", "dd", "tbody"))
    named = any_of("description", "spec")
    plausible = (part for part in apart if part.chars > 80 or part.near_hints & named or part.tag in ("p", "table"))
    return sorted(plausible, key=lambda part: (not part.hints & named, marks.remoteness(part)))[:120]


def _merged(outline: Outline) -> Iterator[Part]:
    """Of elements that hold the same text, the outermost."""
    return (
        part
        for part in outline.parts
        if part.depth > 1 and part.parent and (part.parent.chars > part.chars or part.depth == 2)
    )
