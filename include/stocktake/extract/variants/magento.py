"""Magento's configurable products: `jsonConfig` and `spConfig` in version 2, `Product.Config` in version 1."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from stocktake.extract.variants.values import (
    as_dict,
    as_link,
    as_list,
    as_number,
    as_price,
    as_text,
    first_text,
    objects_holding,
    objects_of,
    with_fragment,
)
from stocktake.html.document import Document
from stocktake.record import Variant
from stocktake.rules.items import Item

XPATH = "//script[contains(., 'optionPrices') or contains(., 'Product.Config')]"
SIGN = re.compile(r"x-magento-init|Mage\.Cookies|/skin/frontend/|/static/(?:version\d+/)?frontend/")

_WANTED = re.compile(r"""(?:optionPrices|basePrice)\\?["']""")
_OWN_STOCK_KEYS = {"canDisplayShowOutOfStockStatus"}

Choice = tuple[str, dict[str, Any]]  # An attribute's id and one of its options.


def read(items: Sequence[Item], document: Document) -> list[Variant] | None:
    config = _own([found for found in objects_holding(items, document, _WANTED) if _is_config(found)], document)
    if config is None:
        return None
    attributes = sorted(_attributes(config), key=lambda attribute: as_number(attribute.get("position")))
    children: dict[str, dict[str, Choice]] = defaultdict(dict)
    index = as_dict(config.get("index"))  # Every child, where an option's `products` may be only those for sale.
    for attribute in attributes:
        number = str(attribute.get("id"))
        label = first_text(attribute, "label", "code") or number
        for option in objects_of(attribute["options"]):
            indexed = [child for child, chosen in index.items() if as_dict(chosen).get(number) == option.get("id", "")]
            for child in [*as_list(option.get("products")), *indexed]:
                children[str(child)][label] = (number, option)
    complete = {child: choices for child, choices in children.items() if len(choices) == len(attributes)}
    return [_variant(child, choices, config, document) for child, choices in complete.items()] or None


def _attributes(config: dict[str, Any]) -> list[dict[str, Any]]:
    listed = config.get("attributes")
    attributes = objects_of(list(listed.values()) if isinstance(listed, dict) else listed)
    return [found for found in attributes if any("products" in option for option in objects_of(found.get("options")))]


def _is_config(found: dict[str, Any]) -> bool:
    return ("optionPrices" in found or "basePrice" in found) and bool(_attributes(found))


def _own(configs: list[dict[str, Any]], document: Document) -> dict[str, Any] | None:
    """Related products bring swatches of their own."""
    tree = document.tree
    in_form = tree.select(tree.root, "//form[@id='product_addtocart_form']//input[@name='product']/@value")
    if in_form:
        return next((config for config in configs if str(config.get("productId", in_form[0])) == in_form[0]), None)
    return configs[0] if len({str(config.get("productId")) for config in configs}) == 1 else None


def _variant(child: str, choices: dict[str, Choice], config: dict[str, Any], document: Document) -> Variant:
    variant = Variant({label: as_text(option.get("label")) for label, (_, option) in choices.items()})
    variant.sku = as_text(as_dict(config.get("sku") or config.get("skus")).get(child))
    if "optionPrices" in config:
        prices = as_dict(as_dict(config["optionPrices"]).get(child))
        variant.price = as_price(as_dict(prices.get("finalPrice")).get("amount"))
        variant.regular_price = as_price(as_dict(prices.get("oldPrice")).get("amount"))
    else:
        options = [option for _, option in choices.values()]
        variant.price = _with_surcharges(config.get("basePrice"), [option.get("price") for option in options])
        variant.regular_price = _with_surcharges(config.get("oldPrice"), [option.get("oldPrice") for option in options])
    images = objects_of(as_dict(config.get("images")).get(child))
    variant.image = as_link(sorted(images, key=lambda image: not image.get("isMain")), document)
    variant.availability = _availability(child, choices, config)
    chosen = "&".join(f"{attribute}={option.get('id')}" for attribute, option in choices.values())
    variant.url = with_fragment(document.url, chosen)
    return variant


def _with_surcharges(base: Any, surcharges: list[Any]) -> Decimal | None:
    amount = as_price(base)
    return as_price(amount + sum(map(as_number, surcharges))) if amount else None


def _availability(child: str, choices: dict[str, Choice], config: dict[str, Any]) -> str | None:
    """A shop that shows sold-out products lists the others in `salable`. Any other shop offers only those."""
    attribute, option = next(iter(choices.values()))
    if config.get("salable") or config.get("canDisplayShowOutOfStockStatus"):
        for_sale = as_dict(as_dict(config.get("salable")).get(attribute)).get(str(option.get("id")))
    elif "index" in config and not any("stock" in key.lower() for key in config.keys() - _OWN_STOCK_KEYS):
        for_sale = option.get("products")
    else:
        return None  # Version 1, or an extension that offers sold-out options and keeps their stock in its own way.
    return "InStock" if child in map(str, as_list(for_sale)) else "OutOfStock"
