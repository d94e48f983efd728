"""Which of a product's schema.org offers and price specifications state the price that anyone pays."""

from __future__ import annotations

from collections.abc import Iterator

from stocktake.html.schema import Thing
from stocktake.record import Offer
from stocktake.text.prices import machine_price

_OTHER_OFFERS = frozenset({"member", "used", "subscription", "instalment", "quantity_break"})
_FORMER_PRICE_TYPES = frozenset({"listprice", "strikethroughprice", "msrp", "srp", "regularprice"})
_SECOND_HAND = ("used", "refurbished", "damaged")


def role_of(priced: Thing) -> str:
    """`price`, `former`, `unit` or `charge`, or the kind of another offer as `record.Offer` names it."""
    if priced.stated("validformembertier"):
        return "member"
    if priced.term("pricetype") in _FORMER_PRICE_TYPES:
        return "former"
    if priced.term("itemcondition").startswith(_SECOND_HAND):
        return "used"
    component = priced.term("pricecomponenttype")
    if component == "subscription":
        return component
    if component == "installment" or priced.stated("billingduration"):
        return "instalment"
    if component or any("charge" in kind for kind in priced.types):
        return "charge"
    if (least_quantity(priced) or 1) > 1:
        return "quantity_break"
    return "unit" if priced.things("referencequantity") else "price"


def least_quantity(priced: Thing) -> int | None:
    amounts = (machine_price(quantity.text("minvalue")) for quantity in priced.things("eligiblequantity"))
    return next((int(amount) for amount in amounts if amount), None)


def all_offers(product: Thing) -> list[Thing]:
    """Each offer, followed by those that it aggregates."""
    return [offer for outer in product.things("offers") for offer in (outer, *outer.things("offers"))]


def usual(offers: list[Thing]) -> list[Thing]:
    """Those that are open to anyone for one new item. Where there is none, the goods are used or sold only in bulk."""
    roles = [role_of(offer) for offer in offers]
    wanted = next((role for role in ("price", "unit", "used", "quantity_break") if role in roles), None)
    return [offer for offer, role in zip(offers, roles, strict=True) if role == wanted]


def price_holders(offer: Thing) -> list[Thing]:
    """The offer, and those of its specifications that state its price."""
    specifications = offer.things("pricespecification")
    if offer.stated("price"):
        return [offer, *(found for found in specifications if role_of(found) == "price")]
    return [offer, *usual(specifications)]


def former_price_holders(offer: Thing) -> list[Thing]:
    return [found for found in offer.things("pricespecification") if role_of(found) == "former"]


def other_offers(product: Thing, offers: list[Thing]) -> list[Offer]:
    """Of the product's offers, those that are another way to buy it than at its price."""
    return list(_other_offers(offers, usual(offers), is_one_item=not product.things("hasvariant")))


def _other_offers(offers: list[Thing], own: list[Thing], is_one_item: bool) -> Iterator[Offer]:
    """Offers on conditions, those of other sellers than the first, and what delivery costs."""
    sellers = [_seller(offer) for offer in own if "aggregateoffer" not in offer.types]
    for offer in offers:
        holders = price_holders(offer)
        kind = None if offer in own else role_of(offer)
        if is_one_item and not kind and sellers and _seller(offer) not in (None, sellers[0]):
            kind = "seller"
        found = [(kind, holder) for holder in holders if holder.stated("price")][:1]
        found += [(role_of(each), each) for each in offer.things("pricespecification") if each not in holders]
        for role, priced in found:
            if role in _OTHER_OFFERS | {"seller"} and (price := machine_price(priced.text("price"))):
                currency = priced.text("pricecurrency") or offer.text("pricecurrency") or None
                sku = None if is_one_item else offer.text("sku") or None
                yield Offer(str(role), price, currency, least_quantity(priced), _seller(offer), sku=sku)
    for details in own[0].things("shippingdetails") if own else ():
        for rate in details.things("shippingrate"):
            if (cost := machine_price(rate.text("value"))) is not None:
                yield Offer("shipping", currency=rate.text("currency") or None, shipping=cost)


def _seller(offer: Thing) -> str | None:
    return next((seller.text("name") for seller in offer.things("seller")), offer.text("seller")) or None
