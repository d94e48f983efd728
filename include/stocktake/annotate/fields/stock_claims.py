"""All that a page says or implies about stock, and the features that tell which of it to believe."""

from __future__ import annotations

import re
from collections.abc import Iterator
from math import log1p
from typing import NamedTuple

from stocktake.annotate.fields.evidence import Evidence
from stocktake.annotate.fields.features import Features
from stocktake.annotate.markup.claims import Place
from stocktake.extract.readers.stock import stock_named_by
from stocktake.html.classes import HINT
from stocktake.html.outline import Part
from stocktake.text.availability import UNAVAILABLE, parse_availability, statement_in
from stocktake.text.lexicon import label, words
from stocktake.text.phrases import STATES, stock_states

SOURCES = ("line", "control", "markup", "state", "price")
_REACH = 600  # Characters from the heading, the price or the buy control. Eight times as many for a line named stock.
_SHORT_LINE = 40
_HINTS = ("stock", "option", "popup", "nav", "extra", "description", "link", "control", "li")
_QUANTITY_FIELD = re.compile("qty|quant", re.IGNORECASE)


class StockClaim(NamedTuple):
    source: str  # One of SOURCES. That a page shows a price is the weakest sign that the product can be had.
    value: str
    place: Place
    part: Part | None = None
    text: str = ""

    @property
    def is_denial(self) -> bool:
        return self.value in UNAVAILABLE


def stock_claims(evidence: Evidence) -> list[StockClaim]:
    return evidence.cached("stock claims", lambda: _claims(evidence))


def stock_features(evidence: Evidence) -> list[Features]:
    return evidence.cached("stock", lambda: list(_features(evidence, stock_claims(evidence))))


def _claims(evidence: Evidence) -> list[StockClaim]:
    stated = evidence.claims("availability")
    stated = [claim for claim in stated if claim.value not in UNAVAILABLE] or stated  # One variant in stock is enough.
    claims = [*_lines(evidence), *_live_control(evidence)]
    claims += [StockClaim("markup", claim.value, claim.place) for claim in stated if claim.value == stated[0].value]
    if not claims:
        claims += [StockClaim("state", claim.value, claim.place) for claim in evidence.state_claims("availability")[:1]]
    if price := evidence.likely_price:
        claims.append(StockClaim("price", "InStock", Place(), price.part))
    return claims


def _live_control(evidence: Evidence) -> Iterator[StockClaim]:
    controls = evidence.marks.buy_controls
    for part in [part for part in controls if not part.hidden] or controls:
        place = Place(part.element, options={"buy_control": True})
        if evidence.read("availability", place) == "InStock":
            yield StockClaim("control", "InStock", place, part)
            break


def _centres(evidence: Evidence) -> list[Part]:
    price = evidence.likely_price
    return [evidence.marks.anchor, *([price.part] if price else []), *evidence.marks.buy_controls[:1]]


def _lines(evidence: Evidence) -> Iterator[StockClaim]:
    marks, tree, centres = evidence.marks, evidence.outline.tree, [part.start for part in _centres(evidence)]
    for text, part, start in _short_texts(evidence):
        reach = 8 * _REACH if part.near_hints & HINT["stock"] else _REACH
        if part.hidden or marks.anchor.holds(part) or all(abs(start - centre) > reach for centre in centres):
            continue
        text, part = _whole_line(evidence, text, part)
        is_answer = text.lower() in ("true", "false") or words("yes", "no").fullmatch(text)
        value = None if is_answer else parse_availability(text) or stock_named_by(tree, part.element, text)
        if value and not marks.is_elsewhere(part):
            yield StockClaim("line", value, Place(part.element), part, text)


def _short_texts(evidence: Evidence) -> Iterator[tuple[str, Part, int]]:
    for piece in evidence.outline.pieces:
        if (text := statement_in(piece.text)).strip("."):
            yield text, piece.owner, piece.start
    for part in evidence.outline.parts:
        is_button = part.tag == "input" and part.element.get("type") in ("submit", "button")
        text = part.element.get("value" if is_button else "alt", "") if is_button or part.tag == "img" else ""
        if text and len(text) <= _SHORT_LINE and text.casefold() not in evidence.marks.title.casefold():
            yield text, part, part.start


def _whole_line(evidence: Evidence, text: str, part: Part) -> tuple[str, Part]:
    """`In stock: <b>No</b>` and `<b>Not</b> in stock` say something else than their pieces."""
    said = parse_availability(text)
    if said not in UNAVAILABLE and (said or text.endswith(":")):
        for up in part.lineage(3):
            pieces = evidence.outline.pieces_in(up) if up.chars < _SHORT_LINE else []
            if len(pieces) == 2 and not any(piece.owner.hidden for piece in pieces):
                others = [p.text for p in pieces if p.text != text and not words("no").fullmatch(p.text)]
                line = evidence.outline.text_of(up)
                if not any(map(parse_availability, others)) and parse_availability(line) not in (None, said):
                    return line, up
    return text, part


def _features(evidence: Evidence, claims: list[StockClaim]) -> Iterator[Features]:
    page = _of_page(evidence, claims)
    plainness = [_plainness(evidence, claim) if claim.source == "line" else 0 for claim in claims]
    for claim, own_plainness in zip(claims, plainness, strict=True):
        others = [other for other in claims if other is not claim]
        lines = [other for other in others if other.source == "line" and other.part]
        stated = [other for other in others if other.source == "markup"]
        against = [(other, plain) for other, plain in zip(claims, plainness, strict=True) if other.value != claim.value]
        yield {
            **page,
            **{f"from_{source}": claim.source == source for source in SOURCES},
            "denies": claim.is_denial,
            "defers": not claim.is_denial and claim.value != "InStock",
            "against_live_control": claim.is_denial and page["live_control"],
            "offers_without_control": not claim.is_denial and not page["live_control"],
            "markup_agrees": any(other.value == claim.value for other in stated),
            "markup_opposes": any(other.is_denial != claim.is_denial for other in stated),
            "markup_defers": any(
                not other.is_denial and other.value not in ("InStock", claim.value) for other in stated
            ),
            "lines_agree": sum(other.value == claim.value for other in lines),
            "line_opposes": max((plain for o, plain in against if o.is_denial != claim.is_denial), default=0),
            "line_defers": max((plain for o, plain in against if not o.is_denial and o.value != "InStock"), default=0),
            "refused": max((_refusal(o) for o, plain in against if plain), default=0) * (not page["live_control"]),
            "refuses": _refusal(claim) * (not page["live_control"]) if claim.source == "line" else 0,
            "plainness": own_plainness,
            **_of_line(evidence, claim),
        }


def _of_page(evidence: Evidence, claims: list[StockClaim]) -> Features:
    price = evidence.likely_price
    live = next((claim.part for claim in claims if claim.source == "control"), None)
    around = evidence.outline.parts[max(0, price.part.index - 100) : price.part.index + 300] if price else []
    fields = (f"{part.element.get('name')} {part.element.get('id')}" for part in around if part.tag == "input")
    terms = evidence.outline.text[price.part.stop : price.part.stop + _SHORT_LINE] if price else ""
    return {
        "live_control": live is not None,
        "hidden_control": live is not None and live.hidden,
        "disabled_control": live is None and bool(evidence.marks.buy_controls),
        "is_styled": evidence.outline.is_styled,
        "has_price": price is not None,
        "has_terms": any(map(_QUANTITY_FIELD.search, fields)) or bool(words("dispatch").search(terms)),
        "has_stated_price": bool(evidence.claims("price")),
    }


def _plainness(evidence: Evidence, line: StockClaim) -> float:
    """Near 0 for a line that may be about something else, 1 for a bare one, 2 for one named for stock or a button."""
    assert line.part
    if _is_labelled(evidence, line.part, line.text):
        return 2
    states = stock_states(line.text)
    if _is_one_choice(line.part) or line.part.near_hints & HINT["link"] or states["store_only"] > 0.5:
        return 0
    is_listed = words("stock_in_stock", "stock_out_of_stock").fullmatch(line.text.strip(".!"))
    return 2 if line.part.near_hints & (HINT["stock"] | HINT["control"]) else 1 if is_listed else 1 - states["none"]


def _refusal(line: StockClaim) -> float:
    """'Cannot be ordered' and 'back soon' are written for one product, while 'out of stock' may wait for a script."""
    states = stock_states(line.text)
    return line.is_denial * (states["not_orderable"] + states["back_soon"])


def _is_one_choice(part: Part) -> bool:
    """One size or colour among others."""
    choice = next((up for up in part.lineage(3) if up.tag in ("button", "label", "li")), None)
    if not choice or not choice.parent or choice.chars > _SHORT_LINE:
        return False
    others = sum(
        other.tag == choice.tag and other.chars < 15 for other in choice.parent.children if other is not choice
    )
    return others > (choice.tag == "button")  # A buy button often has one other beside it.


def _is_labelled(evidence: Evidence, part: Part, text: str) -> bool:
    """As in 'Availability: none', in one element or two."""
    before = evidence.outline.piece_before(part.start)
    return any(label("stock").fullmatch(start) for start in (text.rpartition(":")[0], before.text if before else ""))


def _of_line(evidence: Evidence, claim: StockClaim) -> Features:
    part = claim.part if claim.source == "line" else None
    states = stock_states(claim.text) if part else {}
    hints = part.near_hints | (part.inherited & ~evidence.marks.anchor.inherited) if part else 0
    is_labelled = bool(part and _is_labelled(evidence, part, claim.text))
    return {
        **{f"word_{state}": states.get(state, 0) for state in STATES},
        **{f"hint_{name}": bool(hints & HINT[name]) for name in _HINTS},
        "is_labelled": is_labelled,
        "is_named": bool(part and stock_named_by(evidence.outline.tree, part.element, claim.text)),
        "chars": log1p(len(claim.text)),
        "asks": "?" in claim.text,
        "is_one_choice": bool(part and not is_labelled and _is_one_choice(part)),
        "distance": log1p(min(abs(part.start - centre.start) for centre in _centres(evidence)) / 40) if part else 0,
    }
