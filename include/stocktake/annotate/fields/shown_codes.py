"""Codes and brands that a page shows: beside their labels, or in elements named for them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from stocktake.annotate.fields.evidence import Evidence
from stocktake.annotate.markup.claims import Place
from stocktake.extract.readers.text import unlabelled
from stocktake.html.classes import HINT
from stocktake.html.outline import Part, Piece
from stocktake.rules.selectors.text import between
from stocktake.text.gtin import checked_gtin
from stocktake.text.lexicon import label, words

_KINDS = ("gtin", "mpn", "sku", "weak_sku", "brand")  # A label is of the first kind that it fits.
_MAX_LINE = 90
_MAX_LABEL = 40
CODE = re.compile(r"#?[^\W_][\w./+#-]*(?: [A-Z\d][A-Z\d./+-]*){0,4}")
_CLAUSE_BREAK = re.compile(r"(\s*[|·•;]\s*|\s[/–-]\s|,\s|(?<=\w\w\w)\.\s)(?=[^\W\d][^:：|]{1,24}[:：#]\s*\S)")


class ShownCode(NamedTuple):
    kind: str
    value: str
    place: Place
    part: Part
    is_labelled: bool = True


def shown_codes(evidence: Evidence) -> list[ShownCode]:
    """Those with a label first, then the visible ones, then the nearest to the heading."""

    def rank(code: ShownCode) -> tuple[bool, bool, int]:
        return not code.is_labelled, code.part.hidden, evidence.marks.remoteness(code.part)

    return evidence.cached("shown codes", lambda: sorted([*_labelled(evidence), *_classed(evidence)], key=rank))


def _labelled(evidence: Evidence) -> Iterator[ShownCode]:
    pieces = evidence.outline.pieces
    any_label = label(*_KINDS)
    for number, piece in enumerate(pieces):
        if len(piece.text) < 2 * _MAX_LINE and len(clauses := _CLAUSE_BREAK.split(piece.text)) > 2:
            yield from _in_one_line(evidence, piece, clauses)
            continue
        if len(piece.text) > _MAX_LINE:
            continue
        text = piece.text.strip("\u200e\u200f ")
        if not any_label.match(text):
            text = text.partition(" ")[2] if text.endswith(":") and len(text) < _MAX_LABEL else ""  # Acme item number:
            if not text or not label("sku").fullmatch(text) or " " not in text:
                continue
        kind, found = _label_of(text)
        rest = text[found.end() :].strip(" -–\u200e\u200f:")
        if (
            rest
            and (kind == "brand" or words("weak_sku").fullmatch(found[0].strip()))
            and not re.search("[:：#]", found[0])
        ):
            continue
        holder = (
            piece if rest else next((p for p in pieces[number + 1 : number + 3] if any(map(str.isalnum, p.text))), None)
        )
        holder = holder if rest else _cell_below(evidence, piece) or holder
        if holder and holder.owner.shared_with(piece.owner).depth >= piece.owner.depth - 3:
            yield from _read(evidence, kind, holder, piece, bool(re.search("[:：#]", found[0])))


def _cell_below(evidence: Evidence, heading: Piece) -> Piece | None:
    """In a table of a row of headings and one row of values."""
    cell = heading.owner
    if cell.tag != "th" or not cell.parent or any(other.tag != "th" for other in cell.parent.children):
        return None
    table = next((up for up in cell.lineage(4) if up.tag == "table"), cell)
    rows = [part for part in evidence.outline.inside(table) if part.tag == "tr"]
    if len(rows) != 2 or len(rows[1].children) != len(cell.parent.children):
        return None
    return next(iter(evidence.outline.pieces_in(rows[1].children[cell.parent.children.index(cell)])), None)


def _label_of(text: str) -> tuple[str, re.Match[str]]:
    return max(((kind, found) for kind in _KINDS if (found := label(kind).match(text))), key=lambda pair: pair[1].end())


def _in_one_line(evidence: Evidence, piece: Piece, clauses: list[str]) -> Iterator[ShownCode]:
    """`SKU: 12 | Brand: Acme`, split into clauses and the marks between them."""
    for clause, mark in zip(clauses[::2], [*clauses[1::2], ""], strict=True):
        if ended := re.search(r"(?<=[:：#]).*?\w(\.(?: |$))", clause):
            clause, mark = clause[: ended.start(1)], ended[1]
        if label(*_KINDS).match(clause) and not evidence.marks.is_elsewhere(piece.owner):
            kind, found = _label_of(clause)
            if re.search("[:：#]", found[0]) and (value := _value(kind, clause)):
                place = Place(piece.owner.element, text_step(piece), pattern=between(found[0], mark))
                yield ShownCode(kind, value, place, piece.owner)


def _read(evidence: Evidence, kind: str, holder: Piece, labelled_by: Piece, has_colon: bool) -> Iterator[ShownCode]:
    text = holder.text.strip("\u200e\u200f ")
    if holder is not labelled_by and text.endswith(":"):
        return
    if kind == "brand" and not has_colon and labelled_by.owner.inherited & (HINT["link"] | HINT["nav"] | HINT["aside"]):
        return
    if kind == "brand" and not has_colon and holder.owner.shared_with(labelled_by.owner).chars > _MAX_LINE:
        return
    value = _value(kind, f"{labelled_by.text} {text}" if kind == "gtin" else text, labelled_by.text.upper() == "SKU:")
    if kind == "gtin" and not value and not text.isdecimal() and holder is not labelled_by:
        kind, value = "weak_sku", _value("sku", text)  # A shop's own code, in a field named for another.
    if value and value.isalpha() and kind != "brand" and not has_colon and holder is labelled_by:
        return  # Two words, as in CÓDIGO POSTAL.
    if value and not evidence.marks.is_elsewhere(holder.owner):
        whole = holder.owner.chars == len(holder.text) + 1
        place = Place(holder.owner.element, "" if whole else text_step(holder))
        yield ShownCode(kind, value, place, holder.owner)


def text_step(piece: Piece) -> str:
    texts = [" ".join(text.split()) for text in piece.owner.element.xpath("text()")]
    return f"/text()[{texts.index(piece.text) + 1}]"


def _classed(evidence: Evidence) -> Iterator[ShownCode]:
    for piece in evidence.outline.pieces:
        part = piece.owner
        for kind in ("sku", "brand"):
            is_named = part.hints & HINT[kind] and not part.hints & (HINT["price"] | HINT["name"] * (kind == "sku"))
            if (
                is_named
                and part.chars == len(piece.text) + 1
                and (value := _value(kind, piece.text, part.element.get("class") == "sku"))
            ):
                is_near = evidence.marks.remoteness(part) < (300 if kind == "brand" else 5000)
                is_menu = (
                    part.inherited & ~evidence.marks.anchor.inherited & (HINT["nav"] | HINT["header"] | HINT["logo"])
                )
                if (
                    is_near
                    and not is_menu
                    and not evidence.marks.is_elsewhere(part)
                    and not label(kind).fullmatch(piece.text)
                ):
                    yield ShownCode(kind, value, Place(part.element), part, is_labelled=False)


def _value(kind: str, text: str, is_sure: bool = False) -> str | None:
    """With `is_sure`, a plain label or class has said that the text is a code, however it looks."""
    if kind == "gtin":
        return checked_gtin(text)
    value = unlabelled("brand" if kind == "brand" else "sku", text)
    if kind == "brand" or not value:
        return value if value and len(value) <= _MAX_LABEL else None
    is_code = CODE.fullmatch(value) and (any(map(str.isdigit, value)) or (value.isupper() and " " not in value))
    return value if (is_code or is_sure) and len(value) > 1 else None
