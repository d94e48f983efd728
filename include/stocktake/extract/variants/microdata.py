"""A microdata item in the shape of JSON-LD."""

from __future__ import annotations

from typing import Any

from stocktake.html.tree import Node, Tree

_DEEPEST = 6


def microdata_item(node: Node, tree: Tree, depth: int = 0) -> dict[str, Any]:
    found: dict[str, list[Any]] = {}
    pending = tree.select(node, "*")[::-1]
    while pending:
        child = pending.pop()
        is_item = tree.attribute(child, "itemscope") is not None
        for name in (tree.attribute(child, "itemprop") or "").split():
            if not is_item:
                found.setdefault(name, []).append(_value(child, tree))
            elif depth < _DEEPEST:
                found.setdefault(name, []).append(microdata_item(child, tree, depth + 1))
        if not is_item:
            pending += tree.select(child, "*[@itemprop or .//*[@itemprop]]")[::-1]
    item = {
        name: values if isinstance(values[0], dict) or name == "variesBy" else values[0]
        for name, values in found.items()
    }
    return item | {"@type": (tree.attribute(node, "itemtype") or "").split()}


def _value(node: Node, tree: Tree) -> str:
    attributes = (tree.attribute(node, name) for name in ("content", "href", "src", "value"))
    return next(filter(None, attributes), None) or tree.text(node)
