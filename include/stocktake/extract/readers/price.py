"""The price or the former price in what a rule selected."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal

from stocktake.extract.readers.amount_roles import roles_of
from stocktake.extract.readers.amounts import STRUCK_TAGS, ShownAmount
from stocktake.extract.readers.offer import Reading, choose
from stocktake.html.tree import Node, Tree
from stocktake.rules.model import Option

_STRUCK_LEVELS = 3
_OLD_CLASS = re.compile(
    r"(?:old|was|list|original|previous|before|compare|crossed|retail)(?:[-_]*at)?[-_]*price|strike|line-?through|crossed"
    r"|price[-_]*(?:old|was|original|before|compare|previous)|(?<![a-z])(?:was|old|msrp|rrp|uvp)(?![a-z])|compare[-_]?at"
)
_STATE_CLASS = re.compile(r"(?:^|[-_])(?:has|with|no|show)[-_]")  # has-old-price marks the box around both prices.


def is_struck(tree: Tree, node: Node) -> bool:
    """Whether the node's own tag, style or class marks a price that no longer holds."""
    if tree.tag(node) in STRUCK_TAGS or "line-through" in (tree.attribute(node, "style") or "").lower():
        return True
    classes = (tree.attribute(node, "class") or "").lower().split()
    return any(_OLD_CLASS.search(name) and not _STATE_CLASS.search(name) for name in classes)


def is_inside_struck(tree: Tree, node: Node) -> bool:
    for _ in range(_STRUCK_LEVELS):
        if is_struck(tree, node):
            return True
        if (node := tree.parent(node)) is None:
            break
    return False


def price_among(amounts: Sequence[ShownAmount], options: Mapping[str, Option]) -> Decimal | None:
    """A rule that selects a single amount means that one, whatever its words."""
    if len({shown.amount.value for shown in amounts}) == 1:
        is_former = all(shown.struck for shown in amounts) and not options.get("even_if_struck")
        return None if is_former else amounts[0].amount.value
    reading = choose(amounts)
    return reading.price if reading else None


def former_price_among(amounts: Sequence[ShownAmount], options: Mapping[str, Option]) -> Decimal | None:
    if len({shown.amount.value for shown in amounts}) == 1:
        return None if options.get("higher_of_pair") else amounts[0].amount.value
    roles = roles_of(amounts)
    price = max(zip(amounts, roles, strict=True), key=lambda pair: pair[1]["price"])[0]
    former = Reading(amounts, roles, price).source_of("regular_price")
    if not former and not options.get("higher_of_pair"):  # The rule selects the former price alone, and its saving.
        former = max(zip(amounts, roles, strict=True), key=lambda pair: pair[1]["former"] + pair[1]["price"])[0]
    return former.amount.value if former else None
