"""WooCommerce: the variations in the attribute of the product's form."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

from stocktake.extract.variants.names import control_label
from stocktake.extract.variants.values import (
    as_dict,
    as_gtin,
    as_link,
    as_price,
    as_text,
    first_text,
    objects_of,
    with_query,
)
from stocktake.html.document import Document
from stocktake.html.tree import Node, Tree, xpath_literal
from stocktake.record import Variant
from stocktake.rules.items import Item, is_node
from stocktake.text import loose_json

XPATH = "//form[@data-product_variations] | //div[@data-product_variations]"
SIGN = re.compile("woocommerce")

_POST_ID = re.compile(r"\bpostid-(\d+)")
_ASIDE = re.compile(r"(?:^|\s)(?:products|related|up-?sells?|cross-sells|bundled_product|quick-?view)(?:\s|$)")
_NOTE = re.compile(r"\s+(?:[-–—]\s|\()")

Attribute = tuple[str, dict[str, str]]  # Its label, and the words shown for each stored value.


def read(items: Sequence[Item], document: Document) -> list[Variant] | None:
    tree = document.tree
    form = _own_form([item for item in items if is_node(item)], tree)
    if form is None:
        return None
    variations = objects_of(loose_json.loads(tree.attribute(form, "data-product_variations") or ""))
    attributes = _attributes(form, tree)
    return [_variant(variation, attributes, document) for variation in variations] or None


def post_id(tree: Tree) -> str | None:
    post = _POST_ID.search(" ".join(tree.select(tree.root, "/html/body/@class")))
    return post[1] if post else None


def _own_form(forms: list[Node], tree: Tree) -> Node | None:
    post = post_id(tree)
    for form in forms:
        if post and tree.attribute(form, "data-product_id") == post:
            return form
    for form in forms:
        around = tree.select(form, "ancestor-or-self::*[not(self::body or self::html)]/@class")
        if not any(map(_ASIDE.search, around)) and not tree.select(form, "ancestor::li"):
            return form
    return None


def _attributes(form: Node, tree: Tree) -> dict[str, Attribute]:
    found = {}
    for select in tree.select(form, ".//select"):
        key = tree.attribute(select, "data-attribute_name") or tree.attribute(select, "name") or ""
        options = tree.select(select, ".//option[@value != '']")
        shown = {tree.attribute(option, "value") or "": tree.text(option) for option in options}
        found[key] = (control_label(select, tree) or _name_in(key), _without_notes(shown))
    for radio in tree.select(form, ".//input[@type='radio'][@name]"):
        key = "attribute_" + (tree.attribute(radio, "name") or "").removeprefix("attribute_")
        stored = tree.attribute(radio, "value") or ""
        labels = tree.select(form, f".//label[@for={xpath_literal(tree.attribute(radio, 'id') or '')}]")
        for label in (labels or tree.select(radio, "parent::label"))[:1]:
            _, shown = found.setdefault(key, (_name_in(key), {}))
            shown.setdefault(stored, _without_notes({stored: tree.text(label) or stored})[stored])
    return found


def _without_notes(shown: dict[str, str]) -> dict[str, str]:
    """Themes add to a value, as in "L - sold out" or "L (+$5)". The stored value shows where it ends."""
    heads = {stored: _NOTE.split(text, maxsplit=1)[0] for stored, text in shown.items()}
    return {stored: head if _letters(head) == _letters(stored) else shown[stored] for stored, head in heads.items()}


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", unquote(text)).casefold()


def _name_in(key: str) -> str:
    return unquote(key).removeprefix("attribute_").removeprefix("pa_")


def _variant(variation: dict[str, Any], attributes: dict[str, Attribute], document: Document) -> Variant:
    options: dict[str, str | None] = {}
    chosen = as_dict(variation.get("attributes"))
    for key, stored in chosen.items():
        label, shown = attributes.get(key) or (_name_in(key), {})
        value = shown.get(str(stored)) or as_text(unquote(stored) if isinstance(stored, str) else stored)
        options[_name_in(key) if label in options else label] = value
    return Variant(
        options,
        sku=first_text(variation, "sku"),
        gtin=as_gtin(first_text(variation, "global_unique_id", "gtin", "ean")),
        price=as_price(variation.get("display_price")),
        regular_price=as_price(variation.get("display_regular_price")),
        availability=_availability(variation),
        image=as_link(variation.get("image") or variation.get("image_link") or variation.get("image_src"), document),
        url=with_query(
            document.url, {unquote(key): as_text(unquote(str(value or ""))) for key, value in chosen.items()}
        ),
    )


def _availability(variation: dict[str, Any]) -> str | None:
    in_stock = variation.get("is_in_stock")
    if in_stock and "available-on-backorder" in str(variation.get("availability_html")):
        return "BackOrder"
    return None if in_stock is None else "InStock" if in_stock else "OutOfStock"
