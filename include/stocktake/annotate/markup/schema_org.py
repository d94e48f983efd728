"""The products and breadcrumbs that a page describes in schema.org's terms, in any syntax."""

from __future__ import annotations

from collections.abc import Iterable

from stocktake.annotate.markup.claims import MACHINE, Described
from stocktake.html.document import Document
from stocktake.html.json_paths import Located
from stocktake.html.schema import NO_ITEM, PRODUCT_TYPES, SYNTAXES, Thing, things_of
from stocktake.html.schema_offers import (
    all_offers,
    former_price_holders,
    other_offers,
    price_holders,
    usual,
)
from stocktake.html.tree import Tree
from stocktake.rules.model import Option
from stocktake.text.prices import machine_price

# Properties, with those of GoodRelations and data-vocabulary.org, and the fields that they fill.
_PROPERTIES = {
    "name": "name",
    **dict.fromkeys(("brand", "manufacturer"), "brand"),
    **dict.fromkeys(("sku", "hasstockkeepingunit"), "sku"),
    **dict.fromkeys(("productid", "productgroupid", "identifier"), "id"),
    "mpn": "mpn",
    **dict.fromkeys(("gtin", "gtin13", "gtin12", "gtin14", "gtin8", "isbn", "ean"), "gtin"),
    "description": "description",
    "image": "images",
    "url": "url",
    **dict.fromkeys(("lowprice", "price", "hascurrencyvalue"), "price"),
    **dict.fromkeys(("pricecurrency", "currency", "hascurrency"), "currency"),
    "availability": "availability",
}
_INNER = {"brand": ("name",), "images": ("contenturl", "url")}
_ALL_FIELDS = frozenset(_PROPERTIES.values())
_OFFER_FIELDS = frozenset({"price", "currency", "availability", "sku", "gtin", "mpn"})
_LISTED = frozenset({"itemlistelement", "isrelatedto", "issimilarto", "isaccessoryorsparepartfor", "isconsumablefor",
                     "hasvariant", "itemreviewed", "model"})  # fmt: skip
_LOWEST: dict[str, Option] = {**MACHINE, "lowest": True}
_MAX_OFFERS = 200


def read_products(document: Document, tree: Tree, syntaxes: Iterable[str] = SYNTAXES) -> list[Described]:
    things = things_of(document, tree, syntaxes)
    offered_by = {item: thing for thing in things if "offer" in thing.types for item in thing.things("itemoffered")}
    products = []
    for thing in things:
        if thing.types & PRODUCT_TYPES or NO_ITEM in thing.types:
            scope = None if thing.syntax == "json-ld" else thing.node
            product = Described(thing.syntax, document, tree, scope, not _LISTED.isdisjoint(thing.relations))
            _read_product(thing, [offered_by[thing]] if thing in offered_by else [], product)
            products.append(product)
    return [product for product in products if product.mentions]


def _read_product(thing: Thing, offers: list[Thing], product: Described) -> None:
    _read_properties(thing, product, _OFFER_FIELDS if NO_ITEM in thing.types else _ALL_FIELDS)
    variants = thing.things("hasvariant")
    offers = [*(offer for owner in (thing, *variants) for offer in all_offers(owner)), *offers][:_MAX_OFFERS]
    own = usual(offers)
    for number, offer in enumerate([*own, thing]):  # Some pages put the specifications right in the product.
        for holder in price_holders(offer):
            if holder is not thing:
                _read_properties(holder, product, _OFFER_FIELDS, number)
        for found in (found for holder in former_price_holders(offer) for found in holder.stated("price")):
            product.note("regular_price", found, MACHINE, number)
    for variant in variants[:1]:
        _read_properties(variant, product, frozenset({"images", "brand"} - product.mentions.keys()))
    for rating in thing.things("aggregaterating")[:1]:
        _read_rating(rating, product)
    product.other_offers = other_offers(thing, offers)


def _read_properties(owner: Thing, product: Described, wanted: frozenset[str], offer: int | None = None) -> None:
    for name, field in _PROPERTIES.items():
        for found in owner.stated(name, *_INNER.get(field, ())) if field in wanted else ():
            if field == "price" and isinstance(found, Located) and not owner.stated("pricecurrency"):
                product.note("currency", found, offer=offer)  # The sign may stand in the price.
            product.note(field, found, _LOWEST if field == "price" else None, offer)


def _read_rating(rating: Thing, product: Described) -> None:
    best = machine_price(rating.text("bestrating"))
    for found in rating.stated("ratingvalue"):
        product.note("rating", found, {"best": int(best)} if best and best != 5 else None)
    for found in rating.stated("reviewcount") or rating.stated("ratingcount"):
        product.note("review_count", found)


def read_trails(document: Document, tree: Tree) -> list[Described]:
    """The breadcrumbs in JSON-LD. Those in microdata are also shown, and are read from there."""
    trails = []
    for thing in things_of(document, tree, ["json-ld"]):
        for listed in thing.stated("itemlistelement")[:1] if "breadcrumblist" in thing.types else ():
            assert isinstance(listed, Located)
            steps = [step.value for step in listed.members() if isinstance(step.value, dict)]
            steps.sort(key=lambda step: str(step.get("position", "")).zfill(3))
            nested = any(isinstance(step.get("item"), dict) and "name" not in step for step in steps)
            named = [step["item"] if isinstance(step.get("item"), dict) and nested else step for step in steps]
            path = (*listed.steps, None, *["item"] * nested, "name")
            trails.append(trail := Described("json-ld", document, tree))
            trail.note("breadcrumbs", Located([step.get("name") for step in named], listed.holder, steps=path))
    return trails
