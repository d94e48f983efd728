"""The SKU, GTIN, MPN and brand: from markup, from the labels beside them, and from their classes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from stocktake.annotate.fields.evidence import Evidence, Finding
from stocktake.annotate.fields.outline import Part, Piece
from stocktake.annotate.markup.claims import Claim, Place
from stocktake.extract.readers.text import unlabelled
from stocktake.html.classes import HINT
from stocktake.rules.selectors.text import between
from stocktake.text.gtin import checked_gtin
from stocktake.text.labels import label, words

_KINDS = ("gtin", "mpn", "sku", "weak_sku", "brand")  # A label is of the first kind that it fits.
_MAX_LINE = 90
_MAX_LABEL = 40
_CODE = re.compile(r"#?[^\W_][\w./+#-]*(?: [A-Z\d][A-Z\d./+-]*){0,4}")
_ID_HOLDER = re.compile(
    r"(?i)sku|asin|(?:prod|item|article|goods|deal|offer|listing|^p|data-p)[\w-]{0,7}(?:id|no|num|code|srl)"
)
_SKU_HOLDER = re.compile(r"(?i)(?:data-)?(?:product[-_]?)?sku")
_ID_IN_ADDRESS = re.compile(r"(?<![A-Za-z\d])(?:[A-Z\d]*\d[A-Z\d]*)(?![A-Za-z\d])|\d{5,}")
_CLAUSE_BREAK = re.compile(r"(\s*[|·•;]\s*|\s[/–-]\s|,\s|(?<=\w\w\w)\.\s)(?=[^\W\d][^:：|]{1,24}[:：#]\s*\S)")
_MIN_ID = 5


class _Shown(NamedTuple):
    kind: str
    value: str
    place: Place
    score: float


def find_codes(evidence: Evidence, price: Decimal | None) -> dict[str, Finding]:
    shown = sorted([*_labelled(evidence), *_classed(evidence)], key=lambda found: -found.score)
    findings = {
        name: _weigh(evidence, name, [s for s in shown if s.kind == name], price)
        for name in ("sku", "gtin", "mpn", "brand")
    }
    findings["sku"] = (
        findings["sku"]
        or _on_order_form(evidence)
        or _shops_own_id(evidence, [s for s in shown if s.kind == "weak_sku"])
    )
    return {name: finding for name, finding in findings.items() if finding}


def _weigh(evidence: Evidence, name: str, shown: list[_Shown], price: Decimal | None) -> Finding | None:
    claims = _plausible(evidence, name, evidence.claims(name))
    offers = [offer for product in evidence.markup for offer in product.offers if name in offer and "price" in offer]
    at_other_prices = [offer[name] for offer in offers if offer["price"].value != price]
    claims.sort(key=lambda claim: claim in at_other_prices)
    stated = {claim.value for claim in claims}
    best = next((found for found in shown if found.value in stated), None)
    if not best and shown and (not claims or (name == "sku" and shown[0].score > 1.5)):
        best = shown[0]
    if best:
        agreeing = [claim.place for claim in claims if claim.value == best.value]
        places = [found.place for found in shown if found.value == best.value][:2] + agreeing
        return Finding(
            best.value,
            "markup" if agreeing else "classifier",
            0.98 if agreeing else 0.8 if best.score > 1.5 else 0.6,
            places,
        )
    if claims:
        return _stated(claims, 0.8 if len(stated) == 1 else 0.5)
    return _stated(_plausible(evidence, name, evidence.state_claims(name)), 0.6)


def _plausible(evidence: Evidence, name: str, claims: list[Claim]) -> list[Claim]:
    if name == "brand":
        return claims
    # Where a product has no code, WooCommerce and its plug-ins put the post's id in the markup.
    post = re.search(r"\bpostid-(\d+)", evidence.document.root.xpath("string(body/@class)"))
    codes = (claim for claim in claims if claim.value.count(" ") < 5)
    return [claim for claim in codes if not post or claim.value.rpartition("_")[2] != post[1]]


def _stated(claims: list[Claim], confidence: float) -> Finding | None:
    if not claims:
        return None
    return Finding(claims[0].value, "markup", confidence, [c.place for c in claims if c.value == claims[0].value])


def _labelled(evidence: Evidence) -> Iterator[_Shown]:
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


def _in_one_line(evidence: Evidence, piece: Piece, clauses: list[str]) -> Iterator[_Shown]:
    """`SKU: 12 | Brand: Acme`, split into clauses and the marks between them."""
    for clause, mark in zip(clauses[::2], [*clauses[1::2], ""], strict=True):
        if ended := re.search(r"(?<=[:：#]).*?\w(\.(?: |$))", clause):
            clause, mark = clause[: ended.start(1)], ended[1]
        if label(*_KINDS).match(clause) and not evidence.marks.is_elsewhere(piece.owner):
            kind, found = _label_of(clause)
            if re.search("[:：#]", found[0]) and (value := _value(kind, clause)):
                place = Place(piece.owner.element, _text_step(piece), pattern=between(found[0], mark))
                yield _Shown(kind, value, place, 2 + _standing(evidence, piece.owner, value))


def _read(evidence: Evidence, kind: str, holder: Piece, labelled_by: Piece, has_colon: bool) -> Iterator[_Shown]:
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
        place = Place(holder.owner.element, "" if whole else _text_step(holder))
        yield _Shown(kind, value, place, 2 + _standing(evidence, holder.owner, value))


def _text_step(piece: Piece) -> str:
    texts = [" ".join(text.split()) for text in piece.owner.element.xpath("text()")]
    return f"/text()[{texts.index(piece.text) + 1}]"


def _classed(evidence: Evidence) -> Iterator[_Shown]:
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
                    yield _Shown(kind, value, Place(part.element), 1 + _standing(evidence, part, value))


def _value(kind: str, text: str, is_sure: bool = False) -> str | None:
    """With `is_sure`, a plain label or class has said that the text is a code, however it looks."""
    if kind == "gtin":
        return checked_gtin(text)
    value = unlabelled("brand" if kind == "brand" else "sku", text)
    if kind == "brand" or not value:
        return value if value and len(value) <= _MAX_LABEL else None
    is_code = _CODE.fullmatch(value) and (any(map(str.isdigit, value)) or (value.isupper() and " " not in value))
    return value if (is_code or is_sure) and len(value) > 1 else None


def _standing(evidence: Evidence, part: Part, value: str) -> float:
    in_address = len(value) >= _MIN_ID and value.lower() in evidence.marks.address.lower()
    return in_address - 0.6 * part.hidden - min(0.45, evidence.marks.remoteness(part) / 20_000)


def _on_order_form(evidence: Evidence) -> Finding | None:
    """The SKU that the buy control or its form carries."""
    for control in evidence.marks.buy_controls[:1]:
        for up in control.lineage(6):
            inputs = up.element.xpath(".//input[@type='hidden'][@name]") if up.tag == "form" else []
            places = [Place(up.element, f"/@{name}") for name in up.element.attrib if _SKU_HOLDER.fullmatch(name)]
            places += [Place(field, "/@value") for field in inputs if _SKU_HOLDER.fullmatch(field.get("name"))]
            for place in places:
                if (value := evidence.read("sku", place)) and _CODE.fullmatch(value):
                    return Finding(value, "markup", 0.6, [place])
    return None


def _shops_own_id(evidence: Evidence, weakly_labelled: list[_Shown]) -> Finding | None:
    """With no SKU: the id in markup, an id that the address and the page share, or a style or model number."""
    address = evidence.marks.address
    if stated := _stated(_plausible(evidence, "id", evidence.claims("id")), 0.6):
        return stated if ":" not in stated.value else Finding(stated.value.partition(":")[2].strip(), "markup", 0.6)
    codes = {code for code in _ID_IN_ADDRESS.findall(address) if len(code) >= _MIN_ID}
    for part in evidence.outline.parts if codes else []:
        element = part.element
        for name, value in element.items():
            holder = element.get("name") or element.get("id") or "" if name == "value" else name
            if value in codes and _ID_HOLDER.search(holder):
                return Finding(value, "markup", 0.5, [Place(element, f"/@{name}")])
    for piece in evidence.outline.pieces if codes else []:  # Under a label in a language that we do not know.
        label_text, _, value = piece.text.rpartition(":")
        if value.strip() in codes and len(label_text) < _MAX_LABEL and not evidence.marks.is_elsewhere(piece.owner):
            pattern = between(f"{label_text}:", "") if label_text else ""
            return Finding(
                value.strip(), "classifier", 0.5, [Place(piece.owner.element, _text_step(piece), pattern=pattern)]
            )
    if weakly_labelled:
        return Finding(weakly_labelled[0].value, "classifier", 0.4, [weakly_labelled[0].place])
    return _stated([claim for claim in evidence.state_claims("id") if claim.value in codes], 0.5)
