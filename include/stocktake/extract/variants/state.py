"""Variant lists in the state that frameworks and platforms embed, known by their shape."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from stocktake.extract.variants.family import Family, Member, own_families
from stocktake.extract.variants.members import plain_id, plain_keys, read_member
from stocktake.extract.variants.names import name_options, without_product_name
from stocktake.extract.variants.siblings import fill_in_prices
from stocktake.extract.variants.values import as_dict, as_list, as_text, first_text, objects_of, values_in
from stocktake.html.document import Document
from stocktake.html.json_paths import Located, Step
from stocktake.record import Variant
from stocktake.rules.items import Item

XPATH = (
    "//script[not(@type='application/ld+json')][contains(., 'ariants') or contains(., 'ariations') or "
    "contains(., 'ariantGroup') or contains(., 'skus') or contains(., 'combinations')]"
)
SIGN = None
WANTED = re.compile(r"""(?:[Vv]ariants|[Vv]ariations|[vV]ariantGroup|skus|combinations)\\*["']?\s*[:=]\s*[\[{]""")

_LIST_KEY = re.compile(r"(?:[Vv]ariants|[Vv]ariations|[vV]ariantGroup|^skus|^combinations)$")
_ASIDE = re.compile(r"relat|recommend|upsell|cross_?sell|similar|cart|bundle|accessor|recent|adjacent", re.IGNORECASE)
_WRAPPERS = ("nodes", "edges", "items")


def read(items: Sequence[Item], document: Document) -> list[Variant] | None:
    families = [family for family in families_in(items, document, WANTED) if _is_variant_list(family)]
    own = own_families(families, document)
    if not own:
        return None
    family = max(own, key=lambda family: (len(family.members), sum(_facts(m.variant) for m in family.members)))
    if len(family.members) == 1:
        return []
    for member in family.members:
        member.title = without_product_name(member.title, family.name)
    name_options(family.members, family.option_names, document)
    fill_in_prices(family.members, document)
    return [member.variant for member in family.members]


def families_in(items: Sequence[Item], document: Document, wanted: re.Pattern[str]) -> Iterator[Family]:
    for value in (value for item in items for value in values_in(item, document, wanted)):
        if isinstance(value, list) and (bare := _family({}, value, (), document)):
            yield bare
        for holder in Located(value).objects():
            for key, listed in holder.value.items():
                is_list = listed and _LIST_KEY.search(key)
                if is_list and (family := _family(holder.value, listed, (*holder.steps, key), document)):
                    yield family


def _family(holder: dict[str, Any], listed: Any, path: tuple[Step, ...], document: Document) -> Family | None:
    items = _items(listed)
    if not items or any("variants" in item for item in items):
        return None
    keys = plain_keys(holder)
    family = Family([read_member(item, document) for item in items], plain_id(keys.get("id") or keys.get("productid")))
    family.name = first_text(keys, "title", "name", "productname")
    family.address = first_text(keys, "handle", "slug", "urlkey", "url")
    family.is_aside = any(isinstance(step, str) and _ASIDE.search(step) for step in path)
    named = as_list(keys.get("options") or keys.get("optionswithvalues"))
    family.option_names = [name for option in named if (name := as_text(as_dict(option).get("name", option)))]
    _label_codes(family.members, objects_of(as_dict(listed).get("variantAttributes")))
    return family


def _items(listed: Any) -> list[dict[str, Any]]:
    """A list, a GraphQL connection, or an object keyed by id."""
    if isinstance(listed, dict):
        wrapper = next((key for key in _WRAPPERS if key in listed), None)
        listed = listed[wrapper] if wrapper else list(listed.values())
    return [as_dict(item.get("node")) or item for item in objects_of(listed)]


def _label_codes(members: list[Member], attributes: list[dict[str, Any]]) -> None:
    labels = {first_text(found, "attributeCode"): first_text(found, "attributeName") for found in attributes}
    for member in members if labels else ():
        member.variant.options = {labels.get(code) or code: value for code, value in member.variant.options.items()}


def _is_variant_list(family: Family) -> bool:
    """Experiments and fonts have "variants" too; a product's are for sale, and can be told apart."""
    variants = [member.variant for member in family.members]
    if not all(variant.sku or variant.price for variant in variants):
        return False
    if len(variants) == 1:
        return bool(family.name or family.address)
    if all(variant.options for variant in variants):
        return 2 * len({tuple(variant.options.items()) for variant in variants}) > len(variants)
    titles = {member.title for member in family.members}
    return None not in titles and len(titles) == len(variants) and all(variant.price for variant in variants)


def _facts(variant: Variant) -> int:
    return 2 * bool(variant.options) + bool(variant.sku) + bool(variant.price) + bool(variant.availability)
