"""Availability: from markup, from what the page says, and from whether it can be bought."""

from __future__ import annotations

import re

from stocktake.annotate.fields.evidence import Evidence, Finding
from stocktake.annotate.fields.outline import Part
from stocktake.annotate.fields.stock_lines import REACH, stock_statements
from stocktake.annotate.markup.claims import Claim, Place
from stocktake.html.classes import HINT
from stocktake.text.availability import UNAVAILABLE
from stocktake.text.labels import words

_TERMS_REACH = 50
_PROMISE = re.compile(r"(?!.*(?:stock|lager)).*(?:ship|dispatch|versand)")


def find_availability(evidence: Evidence, price: Part | None) -> Finding | None:
    control = _buy_control(evidence)
    can_buy = control is not None
    statements = stock_statements(evidence, price, can_buy)
    denials = [claim for claim in statements if claim.value in UNAVAILABLE]
    offers = [claim for claim in statements if claim.value not in UNAVAILABLE]
    stated = evidence.claims("availability")
    stated = [claim for claim in stated if claim.value not in UNAVAILABLE] or stated  # One variant in stock is enough.
    lasting = [claim for claim in statements if not (control and _is_promise(evidence, claim))]
    witnesses = [*lasting, *stated, *([control] if control else [])]

    def finding(claim: Claim, origin: str, confidence: float) -> Finding:
        agreeing = [other.place for other in witnesses if other.value == claim.value]
        return Finding(claim.value, origin, 0.97 if len(agreeing) > 1 and confidence >= 0.7 else confidence, agreeing)

    # Without its stylesheets a page shows every message that it holds in reserve, so then the control decides.
    overrules_control = evidence.outline.is_styled and not offers
    is_denied = bool(denials) and statements[0] is denials[0] and (not can_buy or overrules_control)
    if stated:
        if (
            stated[0].value in UNAVAILABLE
            and control
            and not denials
            and (offers or _is_beside_offer(evidence, control, price))
        ):
            return finding(offers[0] if offers else control, "classifier", 0.6)
        if (
            stated[0].value not in UNAVAILABLE
            and is_denied
            and not offers
            and _is_beside_offer(evidence, denials[0], price)
        ):
            return finding(denials[0], "classifier", 0.65)
        return finding(stated[0], "markup", 0.8)
    if is_denied:
        return finding(denials[0], "classifier", 0.55 if can_buy else 0.8)
    if offers and (offers[0].value == "InStock" or not can_buy or _is_stock_line(evidence, offers[0], price)):
        return finding(offers[0], "classifier", 0.75)
    if control:
        return finding(control, "classifier", 0.5 if denials else 0.75)
    witnesses = evidence.state_claims("availability")
    if witnesses:
        return finding(witnesses[0], "markup", 0.6)
    return Finding("InStock", "classifier", 0.4) if price and _is_on_offer(evidence, price) else None


def _is_promise(evidence: Evidence, claim: Claim) -> bool:
    """'Ships in 2 days' is often part of the template, and stays when the product is gone."""
    part = _part(evidence, claim)
    text = evidence.outline.text_of(part).lower()
    return claim.value == "InStock" and not part.near_hints & HINT["stock"] and bool(_PROMISE.match(text))


def _is_beside_offer(evidence: Evidence, claim: Claim, price: Part | None) -> bool:
    """Only what is plainly shown with the price can overrule markup."""
    part = _part(evidence, claim)
    return not part.hidden and abs(part.start - (price or evidence.marks.anchor).start) < REACH * 0.6


def _is_on_offer(evidence: Evidence, price: Part) -> bool:
    """Weak signs, for a priced page with no buy control: an offer in markup, a quantity field, delivery terms."""
    if evidence.marks.buy_controls:
        return False  # They are all disabled.
    around = evidence.outline.parts[max(0, price.index - 100) : price.index + 300]
    fields = (f"{part.element.get('name')} {part.element.get('id')}" for part in around if part.tag == "input")
    has_terms = words("delivery").search(evidence.outline.text[price.stop : price.stop + _TERMS_REACH])
    return bool(evidence.claims("price") or has_terms) or any(re.search("(?i)qty|quant", names) for names in fields)


def _buy_control(evidence: Evidence) -> Claim | None:
    controls = evidence.marks.buy_controls
    for part in [part for part in controls if not part.hidden] or controls:
        place = Place(part.element, options={"buy_control": True})
        if evidence.read("availability", place) == "InStock":
            return Claim("InStock", place)
    # A control is also disabled until a size is chosen, or until scripts have run, so that proves nothing.
    return None


def _is_stock_line(evidence: Evidence, claim: Claim, price: Part | None) -> bool:
    """Named for stock, or plainly shown between the price and the buy control."""
    part = _part(evidence, claim)
    is_between = price and price.index < part.index < evidence.marks.buy_controls[0].index
    return bool(part.near_hints & HINT["stock"] or (is_between and evidence.outline.is_styled))


def _part(evidence: Evidence, claim: Claim) -> Part:
    assert claim.place.element is not None
    return evidence.outline.part_of[claim.place.element]
