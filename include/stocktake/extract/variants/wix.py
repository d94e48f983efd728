"""Wix Stores: `productItems`, which name their options by the ids of the product's selections."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from stocktake.extract.variants.family import Family, Member, own_families
from stocktake.extract.variants.names import numbered_name
from stocktake.extract.variants.values import as_dict, as_list, as_price, first_text, objects_holding, objects_of
from stocktake.html.document import Document
from stocktake.record import Variant
from stocktake.rules.items import Item

XPATH = "//script[contains(., 'optionsSelections')]"
SIGN = re.compile(r"static\.parastorage\.com")

_WANTED = re.compile(r'optionsSelections\\*"')
_STOCK = {"in_stock": "InStock", "out_of_stock": "OutOfStock"}


def read(items: Sequence[Item], document: Document) -> list[Variant] | None:
    products = (found for found in objects_holding(items, document, _WANTED) if found.get("productItems"))
    own = own_families([_family(product) for product in products], document)
    return [member.variant for member in own[0].members if member.variant.options] if own else None


def _family(product: dict[str, Any]) -> Family:
    selections = {
        str(selection.get("id")): (
            first_text(option, "title") or numbered_name(place),
            first_text(selection, "description", "value"),  # A colour's value is its RGB code.
        )
        for place, option in enumerate(objects_of(product.get("options")))
        for selection in objects_of(option.get("selections"))
    }
    shown = (item for item in objects_of(product["productItems"]) if item.get("isVisible") is not False)
    members = [Member(_variant(item, selections), first_text(item, "id")) for item in shown]
    return Family(members, name=first_text(product, "name"), address=first_text(product, "urlPart"))


def _variant(item: dict[str, Any], selections: dict[str, tuple[str, str | None]]) -> Variant:
    chosen = map(str, as_list(item.get("optionsSelections")))
    regular = as_price(item.get("price"))
    reduced = as_price(item.get("comparePrice"))  # Despite its name.
    if item.get("hasDiscount") is False or not (reduced and regular and reduced < regular):
        reduced = None
    return Variant(
        dict(selections[number] for number in chosen if number in selections),
        sku=first_text(item, "sku"),
        price=reduced or regular,
        regular_price=regular,
        availability=_STOCK.get(str(as_dict(item.get("inventory")).get("status"))),
    )
