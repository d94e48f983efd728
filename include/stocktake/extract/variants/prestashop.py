"""PrestaShop up to 1.6: `combinations`, each with a surcharge before tax. Later versions embed only the chosen one."""

from __future__ import annotations

import re
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from stocktake.extract.variants.names import numbered_name
from stocktake.extract.variants.scripts import values_in
from stocktake.extract.variants.values import as_dict, as_number, as_price, as_text, first_text, objects_of
from stocktake.html.document import Document
from stocktake.html.tree import xpath_literal
from stocktake.record import Variant
from stocktake.rules.items import Item, text_of_item

XPATH = "//script[contains(., 'attributes_values')]"
SIGN = re.compile("productPriceTaxExcluded")

_WANTED = re.compile(r"combinations\s*[:=]\s*[\[{]")
_VARIABLE = re.compile(r"\bvar (\w+)\s*=\s*'?([\w.-]+)'?;")
_CENT = Decimal("0.01")


def read(items: Sequence[Item], document: Document) -> list[Variant] | None:
    for item in items:
        for value in values_in(item, document, _WANTED):
            listed = objects_of(list(as_dict(as_dict(value).get("combinations")).values()))
            if listed and all(as_dict(each.get("attributes_values")) for each in listed):
                return _variants(listed, dict(_VARIABLE.findall(text_of_item(item, document))), document)
    return None


def _variants(combinations: list[dict[str, Any]], variables: dict[str, str], document: Document) -> list[Variant]:
    groups = dict.fromkeys(group for each in combinations for group in each["attributes_values"])
    names = {group: _group_name(group, document) or numbered_name(place) for place, group in enumerate(groups)}
    none_left = "OutOfStock" if variables.get("allowBuyWhenOutOfStock") == "false" else None
    return [
        Variant(
            {names[group]: as_text(value) for group, value in each["attributes_values"].items()},
            sku=first_text(each, "reference"),
            price=price,
            availability="InStock" if as_number(each.get("quantity")) > 0 else none_left,
        )
        for each, price in zip(combinations, _prices(combinations, variables), strict=True)
    ]


def _group_name(group: str, document: Document) -> str | None:
    tree = document.tree
    labels = tree.select(tree.root, f"//fieldset[.//*[@name={xpath_literal(f'group_{group}')}]]/label")
    return (tree.text(labels[0]).rstrip(" :") or None) if labels else None


def _prices(combinations: list[dict[str, Any]], variables: dict[str, str]) -> list[Decimal | None]:
    """Worked out with tax and without. The way that gives the price on the page is the shop's; else none is known."""
    shown = as_price(variables.get("productPrice"))
    if len({str((each.get("price"), each.get("specific_price"))) for each in combinations}) == 1:
        return [shown] * len(combinations)
    base = as_number(variables.get("productBasePriceTaxExcl") or variables.get("productPriceTaxExcluded"))
    for factor in (1 + as_number(variables.get("taxRate")) / 100, Decimal(1)):
        prices = [_reduced((base + as_number(each.get("price"))) * factor, each) for each in combinations]
        if shown and any(price and abs(price - shown) <= _CENT for price in prices):
            return prices
    return [None] * len(combinations)


def _reduced(amount: Decimal, combination: dict[str, Any]) -> Decimal | None:
    offer = as_dict(combination.get("specific_price"))
    reduction = as_number(offer.get("reduction"))
    amount -= amount * reduction if offer.get("reduction_type") == "percentage" else reduction
    return as_price(amount.quantize(_CENT, ROUND_HALF_UP)) if 0 < amount < 10**12 else None
