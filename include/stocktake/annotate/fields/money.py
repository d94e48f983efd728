"""The price, the former price and the currency: what the page shows, weighed against its markup."""

from __future__ import annotations

from decimal import Decimal

from stocktake.annotate.fields.candidates import PriceTag
from stocktake.annotate.fields.currency import find_currency
from stocktake.annotate.fields.evidence import Evidence, Finding, probability
from stocktake.annotate.fields.hidden_prices import price_outside_text
from stocktake.annotate.fields.net_prices import gross_by_net
from stocktake.annotate.markup.claims import Claim, Place
from stocktake.html.classes import HINT
from stocktake.rules.model import Option
from stocktake.text.prices import decimal_mark_of

_AGREEMENT = 3.5  # Log-odds that a shown price gains when markup states it too.
_WEAK_AGREEMENT = 1.5  # When only the scripts' state does.
_DEMOTION = 4.0
_SIDE_WORDS = ("word_side", "word_rate", "word_untaxed")
_FORMER_SIGNS = ("struck", "word_old", "is_reduced", "before_lower")
_ENOUGH = -2.5
_OVERRULES_MARKUP = 0.0
_BESIDE = 160  # Characters between a price and its former price.


def find_money(evidence: Evidence, log_odds: list[float]) -> dict[str, Finding]:
    tags = evidence.elements.prices
    stated = evidence.claims("price")
    claims = stated or evidence.state_claims("price")
    claimed = {claim.value for claim in claims}
    bonus = _AGREEMENT if stated else _WEAK_AGREEMENT
    former = [_is_former(evidence, place, claimed) for place in range(len(tags))]
    scores = [
        odds - _DEMOTION
        if former[place]
        else odds + bonus * (tag.amount.value in claimed) - _DEMOTION * _is_side_amount(evidence, place)
        for place, (tag, odds) in enumerate(zip(tags, log_odds, strict=True))
    ]
    scores = _handed_on(evidence, scores, log_odds, former)
    taxed = gross_by_net(evidence)
    for net, gross in taxed.items():
        scores[gross] = max(scores[net], scores[gross])
        scores[net] = min(scores[net], scores[gross] - 2 * _DEMOTION)
    best = max(range(len(tags)), key=scores.__getitem__, default=None)
    tag = None
    if best is not None:
        agrees = tags[best].amount.value in claimed
        is_stale = any(old and other.amount.value in claimed for other, old in zip(tags, former, strict=True))
        needed = _ENOUGH if agrees or is_stale or not stated else _OVERRULES_MARKUP
        is_bare_number = (
            stated and not agrees and not tags[best].amount.sign and not tags[best].part.near_hints & HINT["price"]
        )
        tag = tags[best] if scores[best] >= needed and not is_bare_number else None
    price: Finding | None
    if tag:
        tag = _low_end(evidence, tag)
        price = _shown(evidence, tag, claims, scores)
    elif claims and (stated or not tags):
        price = _claimed(claims, 0.75 if stated else 0.5)
    elif not (price := price_outside_text(evidence)):
        return {}
    former_price, currency = _former(evidence, tag, price.value, taxed), find_currency(evidence, tag)
    found = {"price": price, "regular_price": former_price, "currency": currency}
    return {name: finding for name, finding in found.items() if finding}


def _handed_on(evidence: Evidence, scores: list[float], log_odds: list[float], former: list[bool]) -> list[float]:
    """Where the classifier took a former price or a side amount for the price, a plain one beside it inherits."""
    tags, scores = evidence.elements.prices, list(scores)
    liked = max(range(len(tags)), key=log_odds.__getitem__, default=None)
    if liked is not None and (former[liked] or _is_side_amount(evidence, liked)):
        rivals = [tags.index(rival) for rival in _plain_rivals(evidence, tags[liked])]
        for heir in sorted(rivals, key=lambda place: -scores[place])[:1]:
            scores[heir] = max(scores[heir], log_odds[liked] - 1)
    return scores


def _is_former(evidence: Evidence, place: int, claimed: set[Decimal]) -> bool:
    """Struck through, or labelled as former with a lower price beside it."""
    tag, row = evidence.elements.prices[place], evidence.features("price")[place]
    if row["struck"] and (row["beside_lower"] or tag.part.tag in ("del", "s", "strike")):
        return True
    is_labelled = (
        row["struck"] or row["word_old"] or row["is_reduced"] or row["before_lower"] > (tag.amount.value in claimed)
    )
    return bool(is_labelled) and any(other.amount.value < tag.amount.value for other in _plain_rivals(evidence, tag))


def _is_side_amount(evidence: Evidence, place: int) -> bool:
    """Plainly a charge; or, beside a plain price, a saving, a rate, a price before tax or a bare count."""
    tag, row = evidence.elements.prices[place], evidence.features("price")[place]
    if row["in_basket"] or row["word_charge"]:
        return True
    is_count = not row["signed"] and not row["starts_range"] and tag.amount.digits.isdecimal()
    return (is_count or any(row[name] for name in _SIDE_WORDS)) and bool(_plain_rivals(evidence, tag))


def _plain_rivals(evidence: Evidence, tag: PriceTag) -> list[PriceTag]:
    return [
        other
        for other, row in zip(evidence.elements.prices, evidence.features("price"), strict=True)
        if other is not tag and abs(other.start - tag.start) < _BESIDE / 2 and other.amount.sign
        if not any(
            row[name] for name in (*_SIDE_WORDS, "word_old", "struck", "hidden", "in_card", "in_basket", "after_sign")
        )
        if row["heading_levels_up"] <= evidence.marks.anchor.depth - tag.part.shared_with(evidence.marks.anchor).depth
    ]


def _low_end(evidence: Evidence, tag: PriceTag) -> PriceTag:
    """Of a range whose ends are separate elements."""
    before = [other for other in evidence.elements.prices if other.start < tag.start][-1:]
    for other in before:
        between = evidence.outline.text[other.start + len(other.text) : tag.start].strip()
        if between[-1:] in ("-", "–", "~") and len(between) < 5 and other.amount.value < tag.amount.value:
            return other
    return tag


def _shown(evidence: Evidence, tag: PriceTag, claims: list[Claim], scores: list[float]) -> Finding:
    value = tag.amount.value
    ranked = sorted(zip(evidence.elements.prices, scores, strict=True), key=lambda pair: (pair[0] is not tag, -pair[1]))
    same = [(other, score) for other, score in ranked if other.amount.value == value]
    rival = max((probability(score) for other, score in ranked if other.amount.value != value), default=0)
    own = max(probability(score) for _, score in same)
    agreeing = [claim.place for claim in claims if claim.value == value]
    places = [_place(evidence, other, "price") for other, score in same[:3] if other is tag or score > _ENOUGH]
    confidence = own * (own / (own + rival)) ** 2 * (0.8 if claims and not agreeing else 1)
    if agreeing:
        return Finding(value, "markup", min(0.99, max(confidence, 0.9 if own > 2 * rival else 0.7)), places + agreeing)
    return Finding(value, "classifier", min(0.9, confidence), places)


def _claimed(claims: list[Claim], confidence: float) -> Finding:
    """The lowest of the offers that the first source makes."""
    value = min(claim.value for claim in claims if claim.place == claims[0].place)
    return Finding(value, "markup", confidence, [claim.place for claim in claims if claim.value == value])


def _place(evidence: Evidence, tag: PriceTag, field: str) -> Place:
    options: dict[str, Option] = {"needs_sign": True} if tag.amount.sign and tag.own_text else {}
    if mark := decimal_mark_of(tag.amount.digits):
        options["decimal_mark"] = mark
    if tag.struck and field == "price":
        options["even_if_struck"] = True
    return Place(tag.part.element, "/text()" if tag.own_text else "", options=options)


def _former(evidence: Evidence, tag: PriceTag | None, price: Decimal, taxed: dict[int, int]) -> Finding | None:
    claims = [claim for claim in evidence.claims("regular_price") if claim.value > price]
    if tag and tag.former and tag.former.value > price:
        return Finding(tag.former.value, "classifier", 0.8, [_place(evidence, tag, "regular_price")])
    tags = evidence.elements.prices
    rows = [(tags[taxed.get(place, place)], row) for place, row in enumerate(evidence.features("price"))]
    for other, row in sorted(rows, key=lambda pair: abs(pair[0].start - tag.start)) if tag else []:
        assert tag
        is_beside = abs(other.start - tag.start) < _BESIDE and other.part.hidden <= tag.part.hidden
        is_old = any(row[name] for name in _FORMER_SIGNS) or row["hint_old"] >= 2 or row["hint_regular"] >= 2
        is_own = not (row["in_card"] or row["word_rate"] or row["in_basket"])
        if is_beside and is_old and is_own and price < other.amount.value < 20 * price:
            agreeing = [claim.place for claim in claims if claim.value == other.amount.value]
            places = [_place(evidence, other, "regular_price"), *agreeing]
            return Finding(other.amount.value, "classifier", 0.85 if other.struck else 0.7, places)
    return Finding(claims[0].value, "markup", 0.7, [claims[0].place]) if claims else None
