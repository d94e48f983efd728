"""Turning the matches of a specification rule into pairs."""

from __future__ import annotations

import re
from collections.abc import Iterable
from html import unescape

from stocktake.html.document import Document
from stocktake.html.pairs.icons import icon_text
from stocktake.html.pairs.names import clean_name, clean_value
from stocktake.html.tree import collapse
from stocktake.record import Spec
from stocktake.rules.engine import Match
from stocktake.rules.items import Data, Item, is_node, text_of_item
from stocktake.rules.model import Rule, Selector

_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_PARTS = tuple(Rule(part, (Selector("part", part),)) for part in ("name", "value", "section"))


def pair_rule(layouts: Iterable[str] = (), nested: bool = True) -> Rule:
    """The child of a block's rule that reads its pairs in these layouts, or in any."""
    return Rule("pair", (Selector("pairs", " ".join(layouts), {"nested": True} if nested else {}),), _PARTS)


def block_rule(selectors: tuple[Selector, ...]) -> Rule:
    """A rule that reads the pairs of the selected blocks, in whichever layout they have."""
    return Rule("specs", selectors, (pair_rule(),))


def read_specs(matches: list[Match], document: Document) -> list[Spec]:
    """Each distinct pair once, in the page's order.

    A block has `pair` children, or as many `name` as `value` children, which are then paired in order. A pair with no
    name continues the value before it. A block's `section` is that of its pairs which have none.
    """
    specs: dict[tuple[str, str, str | None], Spec] = {}
    earlier: set[tuple[str, str]] = set()
    for block in matches:
        read = _read_block(block, document)
        for spec in read:  # A block inside another repeats its pairs, without their section.
            if spec.value and (spec.section or (spec.name, spec.value) not in earlier):
                specs.setdefault((spec.name, spec.value, spec.section), spec)
        earlier.update((spec.name, spec.value) for spec in read)
    return list(specs.values())


def _read_block(block: Match, document: Document) -> list[Spec]:
    lists: dict[str, list[Match]] = {"pair": [], "name": [], "value": [], "section": []}
    pairs, names, values, sections = lists.values()
    for child in block.children:
        if child.rule.field in lists:
            lists[child.rule.field].append(child)
    heading = clean_name(_text(sections[0].item, document)) if sections else ""
    specs: list[Spec] = []
    if len(names) == len(values):
        for name, value in zip(names, values, strict=True):
            specs.append(Spec(clean_name(_text(name.item, document)), _value([value.item], document), heading or None))
    for pair in pairs:
        spec = _read_pair(pair, heading, document)
        if spec.name:
            specs.append(spec)
        elif specs and spec.value:
            specs[-1].value = f"{specs[-1].value} {spec.value}".strip()
    return [spec for spec in specs if spec.name]


def _read_pair(pair: Match, heading: str, document: Document) -> Spec:
    name = section = ""
    separator = " "
    values = []
    for child in pair.children:
        field = child.rule.field
        if field == "value":
            values.append(child.item)
            if child.rule.options:
                separator = str(child.rule.options.get("separator", " "))
        elif field == "name":
            name = name or _text(child.item, document)
        elif field == "section":
            section = section or clean_name(_text(child.item, document))
    return Spec(clean_name(name), _value(values, document, separator), section or heading or None)


def _value(items: list[Item], document: Document, separator: str = " ") -> str:
    if len(items) == 1:
        return clean_value(_shown(items[0], document))
    return clean_value(separator.join(text for item in items if (text := _shown(item, document))))


def _shown(item: Item, document: Document) -> str:
    text = _text(item, document)
    return text if text or not is_node(item) else icon_text(document.tree, item)


def _text(item: Item, document: Document) -> str:
    if isinstance(item, str):
        return collapse(unescape(_TAG.sub(" ", item)) if "</" in item or "<br" in item else item)
    if isinstance(item, Data):
        entries = item.value if isinstance(item.value, list) else []
        return ", ".join(_text(str(entry), document) for entry in entries if isinstance(entry, str | int | float))
    return text_of_item(item, document)
