"""A page's variants, by a rule or from the page alone."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Protocol

from stocktake.errors import PageError
from stocktake.extract.variants import (
    magento,
    prestashop,
    schema_org,
    shopify,
    siblings,
    state,
    wix,
    woocommerce,
    woocommerce_blocks,
)
from stocktake.extract.variants.names import numbered_name
from stocktake.extract.variants.values import as_gtin, as_link
from stocktake.html.document import Document
from stocktake.record import Variant
from stocktake.rules.engine import Match
from stocktake.rules.items import Data, Item
from stocktake.rules.model import Rule
from stocktake.text.availability import parse_availability
from stocktake.text.prices import parse_price


class Format(Protocol):
    @property
    def XPATH(self) -> str:
        """Selects where the data stands."""

    @property
    def SIGN(self) -> re.Pattern[str] | None:
        """Found in the source of the platform's pages, whether or not they have variants."""

    def read(self, items: Sequence[Item], document: Document) -> list[Variant] | None:
        """None if the items say nothing; empty if they say that the product has no variants."""


FORMATS: dict[str, Format] = {
    "woocommerce": woocommerce,
    "woocommerce-blocks": woocommerce_blocks,
    "magento": magento,
    "shopify": shopify,
    "prestashop": prestashop,
    "wix": wix,
    "schema.org": schema_org,
    "state": state,
    "siblings": siblings,
}
_IN_ATTRIBUTES = re.compile(
    r"(?:ariants|ariations|option1|skus)(?:&quot;|&#34;|&#x22;)|='\s*[\[{][^']*?(?:ariants|option1)\""
)
_ATTRIBUTES = "//@*[string-length() > 60][contains(., 'ariants\"') or contains(., 'option1\"')]"


def find_variants(document: Document) -> list[Variant]:
    """The variants that the page embeds for its own product."""
    return find_format(document)[2]


def find_format(document: Document) -> tuple[str | None, str, list[Variant]]:
    """The format that gives the page's variants, the XPath that finds its data, and the variants."""
    tree = document.tree
    without_options: tuple[str | None, str, list[Variant]] = (None, "", [])
    for name, reader in FORMATS.items():
        path = _place(name, document)
        items = tree.select(tree.root, path)
        variants = reader.read(items, document) if items else None
        if variants is None:
            continue
        if all(variant.options for variant in variants) and (variants or not without_options[0]):
            return name, path, _tidied(variants)
        if not without_options[0]:
            without_options = (name, path, _tidied(variants))
    return without_options


def _place(name: str, document: Document) -> str:
    path = FORMATS[name].XPATH
    if name in {"shopify", "state"} and document.cached(__name__, lambda: bool(_IN_ATTRIBUTES.search(document.html))):
        return f"{path} | {_ATTRIBUTES}"
    return path


def read_variants(rule: Rule, matches: list[Match], document: Document) -> list[Variant]:
    """With the option `format`, the matches hold embedded data. With children, each match is one variant."""
    if not matches:
        return []
    if rule.children:
        mark = str(rule.options.get("decimal_mark", "")) or None
        return _tidied([_from_children(match, mark, document) for match in matches])
    name = str(rule.options.get("format", "state"))
    if name not in FORMATS:
        raise PageError(f"a variants rule has the format {name!r}; the formats are {', '.join(FORMATS)}")
    items = [match.item for match in matches]
    if name == "state" and all(isinstance(item, Data) and isinstance(item.value, dict) for item in items) and items[1:]:
        items = [Data([item.value for item in items])]  # The rule selected the variants one by one.
    return _tidied(FORMATS[name].read(items, document) or [])


def _from_children(match: Match, decimal_mark: str | None, document: Document) -> Variant:
    def text(field: str, within: Match = match) -> str:
        return next((child.text(document).strip() for child in within.of(field)), "")

    options: dict[str, str | None] = {}
    for place, option in enumerate(match.of("option")):
        name = text("name", option) or str(option.rule.options.get("name", numbered_name(place)))
        options[name] = text("value", option) or option.text(document).strip() or None
    price = parse_price(text("price"), decimal_mark)
    return Variant(
        options,
        sku=text("sku") or None,
        gtin=as_gtin(text("gtin")),
        price=price.amount,
        regular_price=parse_price(text("regular_price"), decimal_mark).amount,
        currency=text("currency") or price.currency,
        availability=parse_availability(text("availability")),
        image=as_link(text("image"), document),
        url=as_link(text("url"), document),
    )


def _tidied(variants: list[Variant]) -> list[Variant]:
    for variant in variants:
        if not (variant.price and variant.regular_price and variant.regular_price > variant.price):
            variant.regular_price = None
    return variants
