"""A price for each variant in a row of sibling elements, of which a script shows the chosen one.

An attribute of each sibling ends in its variant's SKU or id, or in the value of an option of the page's control.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from stocktake.extract.fields import FieldReader
from stocktake.extract.variants.family import Member
from stocktake.extract.variants.names import control_label, numbered_name
from stocktake.html.classes import is_state, says_hidden
from stocktake.html.document import Document
from stocktake.html.tree import Node, Tree, xpath_literal
from stocktake.record import Variant
from stocktake.rules.items import Item, is_node
from stocktake.text.availability import parse_availability
from stocktake.text.lexicon import words

XPATH = "//select[option[2]] | //input[@type='radio']"
SIGN = None

_LONGEST_ROW = 200  # Characters.
_MOST_CONTROLS = 8
_MOST_TRIED = 40
_NO_OPTION = re.compile(r"qty|quant|sort|currenc|countr|lang|ship|deliver|pay|subscri|plan|purchase|frequen|rating")


def read(items: Sequence[Item], document: Document) -> list[Variant] | None:
    """The variants of a page that embeds no data: one for each choice of a select or of a group of radios."""
    tree = document.tree
    for name, choices in list(_controls([item for item in items if is_node(item)], tree))[:_MOST_CONTROLS]:
        rows = _rows(list(choices), tree)
        if rows and _only_one_shows(rows, tree):
            variants = [Variant({name or numbered_name(0): label}) for label in choices.values()]
            if _read_rows(variants, rows, document):
                return variants
    return None


def fill_in_prices(members: Sequence[Member], document: Document) -> None:
    """For embedded variants that have no price."""
    variants = [member.variant for member in members]
    if any(variant.price for variant in variants):
        return
    labels = ["-".join(filter(None, variant.options.values())) for variant in variants]
    for keys in ([variant.sku for variant in variants], [member.id for member in members], labels):
        rows = _rows([key or "" for key in keys], document.tree) if all(keys) else []
        if rows and _read_rows(variants, rows, document):
            return


def _controls(nodes: list[Node], tree: Tree) -> Iterator[tuple[str | None, dict[str, str]]]:
    """Each control's label, and the label of each of its values."""
    groups: dict[Node | str, list[Node]] = {}
    for node in nodes:
        name = tree.attribute(node, "name") or ""
        if not _NO_OPTION.search(f"{name} {tree.attribute(node, 'id')}".lower()):
            groups.setdefault(node if tree.tag(node) == "select" else name, []).append(node)
    for first, *others in groups.values():
        if tree.tag(first) == "select":
            holder, pairs = first, [(option, option) for option in tree.select(first, ".//option")]
        else:
            holder = next(iter(tree.select(first, "ancestor::fieldset[1]")), first)
            pairs = [(radio, _label_of(radio, tree)) for radio in (first, *others)]
        stated = ((tree.attribute(node, "value"), tree.text(label)) for node, label in pairs)
        choices = {key: label or key for value, label in stated if (key := label if value is None else value)}
        if len(choices) > 1 and not any(map(words("not_a_variant").search, choices.values())):
            yield control_label(holder, tree) if holder is not first or not others else None, choices


def _label_of(radio: Node, tree: Tree) -> Node:
    named = f"//label[@for={xpath_literal(tree.attribute(radio, 'id') or '')}]"
    return next(iter(tree.select(radio, "ancestor::label") or tree.select(tree.root, named)), radio)


def _rows(keys: list[str], tree: Tree) -> list[Node]:
    """The siblings that the keys name, one each and in their order."""
    slugs = [_slug(key) for key in keys]
    if len(set(slugs)) < len(keys) or not all(slugs):
        return []
    spellings = " or ".join(f"contains(., {xpath_literal(key)})" for key in dict.fromkeys((keys[-1], slugs[-1])))
    holders = tree.select(tree.root, f"//body//@*[{spellings}]/parent::*[not(self::option or self::input)]/..")
    for holder in holders[:_MOST_TRIED]:
        by_attribute: dict[str, dict[str, Node]] = {}
        for child in tree.select(holder, "*[not(self::option or self::input)]"):
            for name, value in tree.attributes(child):
                endings = [f"-{_slug(token)}" for token in (value.split() if name == "class" else [value])]
                named = (slug for slug in slugs if any(ending.endswith(f"-{slug}") for ending in endings))
                by_attribute.setdefault(name, {}).setdefault(max(named, key=len, default=""), child)
        for rows in by_attribute.values():
            if rows.keys() >= set(slugs) and all(len(tree.text(rows[slug])) < _LONGEST_ROW for slug in slugs):
                found = [rows[slug] for slug in slugs]
                if any(re.search(r"\d", tree.text(row)) for row in found) and tree.tag(found[0]) != "label":
                    return found
    return []


def _slug(text: str) -> str:
    return re.sub(r"[\W_]+", "-", text.lower()).strip("-")


def _only_one_shows(rows: list[Node], tree: Tree) -> bool:
    """Without that, they may be a table of extras or of delivery charges."""
    shown = sum(not says_hidden(dict(tree.attributes(row))) for row in rows)
    marked = sum(any(map(is_state, (tree.attribute(row, "class") or "").split())) for row in rows)
    return shown <= 1 or marked == 1


def _read_rows(variants: list[Variant], rows: list[Node], document: Document) -> bool:
    """Fills in the variants, if most of the rows hold a price."""
    tree = document.tree
    reader = FieldReader(document, tree, {"needs_sign": True})
    prices = [None if tree.text(row).startswith("+") else reader.read("price", [row]) for row in rows]
    if 2 * sum(map(bool, prices)) <= len(rows):
        return False
    for variant, row, price in zip(variants, rows, prices, strict=True):
        variant.price, variant.regular_price = price, reader.read("regular_price", [row])
        stock = filter(None, map(parse_availability, tree.select(row, ".//text()[normalize-space()]")))
        variant.availability = variant.availability or next(stock, None)
        variant.sku = variant.sku or tree.attribute(row, "data-sku")
    return True
