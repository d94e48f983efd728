"""The price and the rest of the offer: what the page shows, weighed against its markup."""

from __future__ import annotations

from decimal import Decimal

from stocktake.annotate.fields.currency import find_currency
from stocktake.annotate.fields.evidence import Evidence, Finding
from stocktake.annotate.fields.hidden_prices import price_outside_text
from stocktake.annotate.fields.price_tags import PriceTag, is_shown_as_other
from stocktake.annotate.markup.claims import Claim, Place
from stocktake.extract.readers.amount_features import GROUPS, own_features, wording_of
from stocktake.extract.readers.amounts import NEIGHBOURHOOD, ShownAmount
from stocktake.extract.readers.offer import Reading
from stocktake.html.outline import Part
from stocktake.rules.model import Option, xpath
from stocktake.text.prices import decimal_mark_of

_POSSIBLE = 0.08  # The probability from which a shown amount is the price, where markup names no other.
_PLAIN_ROLE = 0.99  # Half that will do for one whose words and neighbours leave no doubt.
_OVERRULES_MARKUP = 0.3
_OFFER_CHARS = 1500  # Of the largest element around the price in which the rest of the offer is sought.
_AGREED = 0.9
_HOLDERS = {
    "json-ld": "//script[contains(@type, 'ld+json')]",
    "microdata": "//*[@itemprop='offers']",
    "rdfa": "//*[@typeof]",
}


def find_money(evidence: Evidence) -> dict[str, Finding]:
    tags, chances = evidence.elements.prices, evidence.probabilities("price")
    ranked = sorted(zip(chances, tags, strict=True), key=lambda pair: -pair[0] * (1 - 0.8 * _condition(pair[1])))
    stated = evidence.claims("price")
    claims = [claim for claim in stated or evidence.state_claims("price") if not is_shown_as_other(claim.value, tags)]
    claims = [claim for claim in claims if not _has_conditions(claim.value, tags)]
    tag = None
    if ranked:
        is_disputed = stated and claims and all(claim.value != ranked[0][1].amount.value for claim in claims)
        is_plain = not ranked[0][1].owner and ranked[0][1].roles["price"] > _PLAIN_ROLE
        least = _OVERRULES_MARKUP if is_disputed else _POSSIBLE / 2 if is_plain else _POSSIBLE
        tag = ranked[0][1] if ranked[0][0] >= least else None
    price: Finding | None
    if tag:
        price = _shown(ranked, claims)
    elif claims and (stated or all(other.owner for other in tags)):
        price = _claimed(claims, 0.75 if stated else 0.5)
    elif not (price := price_outside_text(evidence)):
        return {}
    found = {"price": price, "currency": find_currency(evidence, tag), **(_rest_of_offer(evidence, tag) if tag else {})}
    _add_markup(evidence, found, price.value)
    return {name: finding for name, finding in found.items() if finding}


def _condition(tag: PriceTag) -> float:
    """Words may be plainly a condition and leave open which, so that no single role makes much of them."""
    said = own_features(wording_of(tag.shown))
    return min(1, sum(said[f"own_{role}"] for role in (*GROUPS["conditional"], *GROUPS["instalment"])))


def _has_conditions(value: Decimal, tags: list[PriceTag]) -> bool:
    """Markup often states the price for paying in a certain way."""
    same = [tag for tag in tags if tag.amount.value == value and not tag.owner]
    return any(_condition(tag) > 0.5 for tag in same) and all(tag.roles["price"] < _AGREED for tag in same)


def _shown(ranked: list[tuple[float, PriceTag]], claims: list[Claim]) -> Finding:
    own, value = ranked[0][0], ranked[0][1].amount.value
    rival = max((chance for chance, tag in ranked if tag.amount.value != value), default=0)
    same = [tag for chance, tag in ranked if tag.amount.value == value and chance >= min(own, _POSSIBLE)]
    places = [place for tag in same[:3] for place in places_of(tag.part, tag.shown, "price")]
    confidence = own * own / (own + rival)
    if agreeing := [claim.place for claim in claims if claim.value == value]:
        return Finding(
            value, "markup", min(0.99, max(confidence, _AGREED * (own / (own + rival)) ** 2)), places + agreeing
        )
    return Finding(value, "classifier", min(_AGREED, confidence), places)


def _claimed(claims: list[Claim], confidence: float) -> Finding:
    """The lowest of the offers that the first source makes."""
    value = min(claim.value for claim in claims if claim.place == claims[0].place)
    return Finding(value, "markup", confidence, [claim.place for claim in claims if claim.value == value])


def places_of(part: Part, shown: ShownAmount, field: str) -> list[Place]:
    """Where a rule finds the amount: in its element, or in that element's own texts if it holds much else."""
    options: dict[str, Option] = {"even_if_struck": True} if shown.struck and field == "price" else {}
    if mark := decimal_mark_of(shown.amount.digits):
        options["decimal_mark"] = mark
    places = [Place(part.element, options=options)]
    if part.chars > NEIGHBOURHOOD or (field != "price" and shown.gap is not None and part.children):
        places.insert(0, Place(part.element, "/text()", options={**options, "needs_sign": bool(shown.amount.sign)}))
    return places


def _rest_of_offer(evidence: Evidence, price: PriceTag) -> dict[str, Finding | None]:
    box = [up for up in price.part.lineage() if up.chars <= _OFFER_CHARS or up is price.part][-1]
    tags = [
        tag
        for tag in evidence.elements.prices
        if tag.owner is price.owner and box.holds(tag.part) and _is_within_reach(tag, price)
    ]
    reading = Reading([tag.shown for tag in tags], [tag.roles for tag in tags], price.shown)

    def around(*amounts: ShownAmount) -> list[Place]:
        parts = [price.part.shared_with(evidence.outline.part_of[shown.node]) for shown in amounts]
        return [Place(min(parts, key=lambda part: part.depth).element)]

    found: dict[str, Finding | None] = {}
    for field in ("regular_price", "net_price", "unit_price"):
        if (shown := reading.source_of(field)) and not _is_unstruck_pair(evidence, field, shown, price.shown):
            tag = next(tag for tag in tags if tag.shown is shown)
            places = places_of(tag.part, shown, field) if field == "regular_price" else around(shown)
            found[field] = Finding(reading.value(field), "classifier", min(_AGREED, max(tag.roles.values())), places)
    if offers := reading.offers():
        found["offers"] = Finding([offer for _, offer in offers], "classifier", 0.7, around(*(s for s, _ in offers)))
    return found


def _is_within_reach(tag: PriceTag, price: PriceTag) -> bool:
    """A former price stands close by. Shipping or a table of quantities may stand further off."""
    return abs(tag.shown.start - price.shown.start) < NEIGHBOURHOOD * (1 if tag.roles["former"] > 0.2 else 4)


def _is_unstruck_pair(evidence: Evidence, field: str, higher: ShownAmount, price: ShownAmount) -> bool:
    """A bare amount after the price is a former one only if a stylesheet that we have not seen strikes it through."""
    is_bare = not (higher.struck or higher.classes or any(higher.before) or higher.after.own)
    is_seen = evidence.document.rendering is not None and evidence.outline.is_styled
    return field == "regular_price" and is_bare and is_seen and higher.start > price.start


def _add_markup(evidence: Evidence, found: dict[str, Finding | None], price: Decimal) -> None:
    former = [claim for claim in evidence.claims("regular_price") if claim.value > price]
    if shown := found.get("regular_price"):
        shown.places += [claim.place for claim in former if claim.value == shown.value]
    elif former:
        found["regular_price"] = Finding(former[0].value, "markup", 0.7, [former[0].place])
    for product in [product for product in evidence.markup if product.other_offers][:1]:
        place = Place(selector=xpath(_HOLDERS[product.syntax]), options={"stated": product.syntax})
        found["stated offers"] = Finding(product.other_offers, "markup", 0.8, [place])
