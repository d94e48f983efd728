"""WooCommerce's "Add to Cart + Options" block: variations in the Interactivity state, in the Store API's shape."""

from __future__ import annotations

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from stocktake.extract.variants.family import Family, Member, own_families
from stocktake.extract.variants.values import (
    as_dict,
    as_link,
    as_price,
    first_text,
    objects_holding,
    objects_of,
    with_query,
)
from stocktake.extract.variants.woocommerce import post_id
from stocktake.html.document import Document
from stocktake.record import Variant
from stocktake.rules.items import Item

XPATH = "//script[@type='application/json'][contains(., '\"productVariations\"')]"
SIGN = re.compile("add-to-cart-with-options")

_WANTED = re.compile('"productVariations"')


def read(items: Sequence[Item], document: Document) -> list[Variant] | None:
    families = [
        family
        for store in objects_holding(items, document, _WANTED)
        for product in _listed(store.get("products"))
        if (family := _family(product, _listed(store.get("productVariations")), document)).members
    ]
    post = post_id(document.tree)
    own = [family for family in families if post and family.id == post] or own_families(families, document)
    return [member.variant for member in own[0].members] if own else None


def _listed(by_id: Any) -> list[dict[str, Any]]:
    return objects_of(list(by_id.values()) if isinstance(by_id, dict) else by_id)


def _family(product: dict[str, Any], variations: list[dict[str, Any]], document: Document) -> Family:
    """The product lists each variation's stored values, and its attributes give the words shown for them."""
    by_id = {first_text(variation, "id"): variation for variation in variations}
    attributes = {first_text(attribute, "name"): attribute for attribute in objects_of(product.get("attributes"))}
    members = []
    for listed in objects_of(product.get("variations")):
        if variation := by_id.get(first_text(listed, "id")):
            variant, query = _variant(variation, document), {}
            for choice in objects_of(listed.get("attributes")):
                name, stored = first_text(choice, "name") or "", first_text(choice, "value")
                attribute = attributes.get(name, {})
                terms = (term for term in objects_of(attribute.get("terms")) if first_text(term, "slug") == stored)
                variant.options[name] = first_text(next(terms, {}), "name") or stored
                query["attribute_" + (first_text(attribute, "taxonomy") or name.lower().replace(" ", "-"))] = stored
            variant.url = with_query(document.url, query)
            members.append(Member(variant))
    return Family(members, first_text(product, "id"), first_text(product, "name"), first_text(product, "permalink"))


def _variant(variation: dict[str, Any], document: Document) -> Variant:
    prices, in_stock = as_dict(variation.get("prices")), variation.get("is_in_stock")
    availability = None if in_stock is None else "InStock" if in_stock else "OutOfStock"
    return Variant(
        {},
        sku=first_text(variation, "sku"),
        price=_amount(prices, "price"),
        regular_price=_amount(prices, "regular_price"),
        currency=first_text(prices, "currency_code"),
        availability="BackOrder" if variation.get("is_on_backorder") else availability,
        image=as_link(variation.get("images"), document),
    )


def _amount(prices: dict[str, Any], key: str) -> Decimal | None:
    amount, digits = as_price(prices.get(key)), prices.get("currency_minor_unit")
    return as_price(amount.scaleb(-digits)) if amount and type(digits) is int and 0 <= digits <= 8 else None
