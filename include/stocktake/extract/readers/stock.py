"""What an element says of stock, by its words, its markup or its class names."""

from __future__ import annotations

import re

from stocktake.html.tree import Node, Tree
from stocktake.text.availability import UNAVAILABLE, parse_availability, statement_in

_NAMED_SOLD_OUT = re.compile(r"out[-_]?of[-_]?stock|sold[-_]?out|unavailable|not[-_]?available|no[-_]?stock", re.I)
_IN_ONE_CHOICE = "ancestor::option | ancestor::button[count(../button) > 2][not(@type='submit')]"  # Such as a size.
_SHORTEST_NOTICE = 12  # Characters. Anything shorter is more likely a size or a colour that is sold out.


def stock_said_by(tree: Tree, node: Node, text: str) -> str | None:
    """`text` is the element's."""
    stated = tree.attribute(node, "content") or tree.attribute(node, "href") or ""
    said = parse_availability(stated if "schema.org" in stated else text) or stock_named_by(tree, node, text)
    return None if said in UNAVAILABLE and tree.select(node, _IN_ONE_CHOICE) else said


def stock_named_by(tree: Tree, node: Node, text: str) -> str | None:
    """A notice in a shop's own words, such as 'Next harvest in May', often keeps its platform's class."""
    is_notice = len(statement_in(text)) >= _SHORTEST_NOTICE
    return "OutOfStock" if is_notice and _NAMED_SOLD_OUT.search(tree.attribute(node, "class") or "") else None


def is_disabled(tree: Tree, control: Node) -> bool:
    return bool(
        tree.attribute(control, "disabled") is not None
        or tree.attribute(control, "aria-disabled") == "true"
        or "disabled" in (tree.attribute(control, "class") or "").split()
        or tree.select(control, "ancestor::fieldset[@disabled]")
    )
