"""Which of a product's schema.org offers and price specifications state the price that anyone pays."""

from __future__ import annotations

from stocktake.html.schema import Thing
from stocktake.text.prices import machine_price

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
