"""PrestaShop up to 1.6: `combinations`, each with a surcharge before tax. Later versions embed only the chosen one."""

from __future__ import annotations

import re
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from stocktake.extract.variants.names import numbered_name
from stocktake.extract.variants.values import (
    as_dict,
    as_list,
    as_number,
    as_price,
    as_text,
    first_text,
    objects_of,
    values_in,
    with_fragment,
)
from stocktake.html.document import Document
from stocktake.html.scripts import embedded_json
from stocktake.html.tree import xpath_literal
from stocktake.record import Variant
from stocktake.rules.items import Item, text_of_item

XPATH = "//script[contains(., 'attributes_values')]"
SIGN = re.compile("productPriceTaxExcluded")

_WANTED = re.compile(r"combinations\s*[:=]\s*[\[{]")
_VARIABLE = re.compile(r"\bvar (\w+)\s*=\s*'?([\w.-]+)'?;")
_CENT = Decimal("0.01")

Prices = tuple[Decimal | None, Decimal | None]  # The price and the regular price.


def read(items: Sequence[Item], document: Document) -> list[Variant] | None:
    for item in items:
        for value in values_in(item, document, _WANTED):
            listed = objects_of(list(as_dict(as_dict(value).get("combinations")).values()))
            if listed and all(as_dict(each.get("attributes_values")) for each in listed):
                return _variants(listed, text_of_item(item, document), document)
    return None


def _variants(combinations: list[dict[str, Any]], script: str, document: Document) -> list[Variant]:
    variables = dict(_VARIABLE.findall(script))
    groups = dict.fromkeys(group for each in combinations for group in each["attributes_values"])
    names = {group: _group_name(group, document) or numbered_name(place) for place, group in enumerate(groups)}
    none_left = "OutOfStock" if variables.get("allowBuyWhenOutOfStock") == "false" else None
    anchors = _anchors(script, variables, document)
    return [
        Variant(
            {names[group]: as_text(value) for group, value in each["attributes_values"].items()},
            sku=first_text(each, "reference"),
            price=price,
            regular_price=regular_price,
            availability="InStock" if as_number(each.get("quantity")) > 0 else none_left,
            url=with_fragment(document.url, "".join(anchors.get(str(n), "") for n in as_list(each.get("attributes")))),
        )
        for each, (price, regular_price) in zip(combinations, _prices(combinations, variables), strict=True)
    ]


def _anchors(script: str, variables: dict[str, str], document: Document) -> dict[str, str]:
    """The step of a URL's fragment that chooses each value. Version 1.6.1 added the id, and the variable tested."""
    keys = ("id_attribute", "group", "attribute")["productPriceTaxIncluded" not in variables :]
    separator = variables.get("attribute_anchor_separator", "-")
    return {
        str(value.get("id_attribute")): "/" + separator.join(str(value.get(key)) for key in keys)
        for value in objects_of(embedded_json(script, document, "attributesCombinations"))
    }


def _group_name(group: str, document: Document) -> str | None:
    tree = document.tree
    labels = tree.select(tree.root, f"//fieldset[.//*[@name={xpath_literal(f'group_{group}')}]]/label")
    return (tree.text(labels[0]).rstrip(" :") or None) if labels else None


def _prices(combinations: list[dict[str, Any]], variables: dict[str, str]) -> list[Prices]:
    """Worked out with tax and without. The way that gives the price on the page is the shop's; else none is known."""
    shown = as_price(variables.get("productPrice"))
    # Not `productBasePriceTaxExcl`, which includes the default combination's surcharge.
    base = as_number(variables.get("productPriceTaxExcluded") or variables.get("productBasePriceTaxExcluded"))
    tax = 1 + as_number(variables.get("taxRate")) / 100
    for factor in (tax, Decimal(1)) if tax > 0 else ():
        prices = [_priced(each, base, tax, factor) for each in combinations]
        if shown and any(price and abs(price - shown) <= _CENT for price, _ in prices):
            return prices
    are_alike = len({str((each.get("price"), each.get("specific_price"))) for each in combinations}) == 1
    return [(shown if are_alike else None, None)] * len(combinations)


def _priced(combination: dict[str, Any], base: Decimal, tax: Decimal, factor: Decimal) -> Prices:
    offer, surcharge = as_dict(combination.get("specific_price")), as_number(combination.get("price"))
    regular = base + surcharge
    if (fixed := as_number(offer.get("price"))) > 0:
        regular = fixed if as_number(offer.get("id_product_attribute")) else fixed + surcharge
    reduction = as_number(offer.get("reduction"))
    if offer.get("reduction_type") == "percentage":
        reduction *= regular
    elif str(offer.get("reduction_tax")) != "0":
        reduction /= tax
    return _in_cents((regular - reduction) * factor), _in_cents(regular * factor)


def _in_cents(amount: Decimal) -> Decimal | None:
    return as_price(amount.quantize(_CENT, ROUND_HALF_UP)) if 0 < amount < 10**12 else None
