"""Shopify: the analytics record says which variants are the page's, and the theme's copies fill them in."""

from __future__ import annotations

import logging
import re
from collections.abc import Sequence

from stocktake.extract.variants import schema_org
from stocktake.extract.variants.family import Family, Member, own_families
from stocktake.extract.variants.names import name_options
from stocktake.extract.variants.state import families_in
from stocktake.extract.variants.values import as_dict, as_price, as_text, objects_of, values_in
from stocktake.html.document import Document
from stocktake.record import Variant
from stocktake.rules.items import Data, Item, text_of_item

XPATH = "//script[contains(., 'public_title') or contains(., '\"option1\"') or contains(., '\"productVariants\"')]"
SIGN = re.compile(r"cdn\.shopify\.com|/cdn/shop/|Shopify\.theme")

_WANTED = re.compile(r"""public_title\\*"|option1\\*"|[vV]ariants\\*["']?\s*[:=]\s*\[""")
_CURRENCY = re.compile(r"""Analytics\.meta\.currency = '([A-Z]{3})'|Shopify\.currency = \{"active":"([A-Z]{3})""")
_MOST_IN_A_THEME = 250  # Liquid cuts `product.variants` here, though a product may have 2,048.
_PLACEHOLDERS = {"default title", "default"}
_FILLED_IN = ("sku", "gtin", "currency", "availability", "image")


def read(items: Sequence[Item], document: Document) -> list[Variant] | None:
    families = list(families_in(items, document, _WANTED))
    own = _analytics_family(items, document)
    own = own or own_families([family for family in families if all(map(_is_liquid, family.members))], document)
    if not own:
        return None
    members = {member.id: member for member in max(own, key=lambda family: len(family.members)).members}
    for member in members.values():
        _to_major_units(member)
    copies = [family for family in families if not members.keys().isdisjoint(copy.id for copy in family.members)]
    may_be_cut = len(members) == _MOST_IN_A_THEME
    for copy in (copy for family in copies for copy in family.members):
        if copy.id in members and copy is not members[copy.id]:
            _fill_in(members[copy.id], copy)
        elif may_be_cut and copy.id not in members and copy.id and (copy.variant.options or copy.title):
            members[copy.id] = copy
            _to_major_units(copy)
    listed = list(members.values())
    if len(listed) == _MOST_IN_A_THEME:
        message = "%s may have more variants than the %d that a Shopify theme can list"
        logging.getLogger("stocktake").warning(message, document.page.source, _MOST_IN_A_THEME)
    if len(listed) == 1 and _is_placeholder(listed[0]):
        return []
    name_options(listed, next((family.option_names for family in copies if family.option_names), []), document)
    _complete(listed, document)
    return [member.variant for member in listed]


def _analytics_family(items: Sequence[Item], document: Document) -> list[Family]:
    scripts = [item for item in items if "ShopifyAnalytics" in text_of_item(item, document)]
    for value in (value for script in scripts for value in values_in(script, document, _WANTED)):
        product = as_dict(as_dict(value).get("product"))
        if any("public_title" in variant for variant in objects_of(product.get("variants"))):
            return list(families_in([Data(product)], document, _WANTED))[:1]
    return []


def _is_liquid(member: Member) -> bool:
    return member.id is not None and ("public_title" in member.source or "option1" in member.source)


def _to_major_units(member: Member) -> None:
    """Liquid writes a price as a whole number of hundredths, in any currency; the feeds write a decimal string."""
    if type(member.source.get("price")) is int and _is_liquid(member):
        variant = member.variant
        variant.price, variant.regular_price = (
            amount and as_price(amount.scaleb(-2)) for amount in (variant.price, variant.regular_price)
        )


def _fill_in(member: Member, copy: Member) -> None:
    variant, other = member.variant, copy.variant
    if "option1" in copy.source or "selectedOptions" in copy.source:
        variant.options = variant.options or other.options
    if _is_liquid(copy):
        _to_major_units(copy)
    if other.price == variant.price:
        variant.regular_price = max(filter(None, (variant.regular_price, other.regular_price)), default=None)
    for name in _FILLED_IN:
        setattr(variant, name, getattr(variant, name) or getattr(other, name))


def _is_placeholder(member: Member) -> bool:
    """A product without options has one variant, called "Default Title"."""
    options = member.variant.options
    if not options and "public_title" in member.source:
        return (as_text(member.source["public_title"]) or "default").casefold() in _PLACEHOLDERS
    return all((value or "").casefold() in _PLACEHOLDERS for value in options.values())


def _complete(members: list[Member], document: Document) -> None:
    """Each variant's address and currency, and from the page's offers the stock that analytics leaves out."""
    declared = _CURRENCY.search(document.html)
    address = (document.url or "").partition("#")[0].partition("?")[0]
    offers = schema_org.offered_variants(document) if any(not m.variant.availability for m in members) else []
    by_id = {found[1]: offer for offer in offers if (found := re.search(r"[?&]variant=(\d+)", offer.url or ""))}
    for member in members:
        variant = member.variant
        variant.currency = variant.currency or (declared and (declared[1] or declared[2]))
        variant.url = f"{address}?variant={member.id}" if address else None
        if offer := by_id.get(member.id or ""):
            variant.availability, variant.gtin = variant.availability or offer.availability, variant.gtin or offer.gtin
