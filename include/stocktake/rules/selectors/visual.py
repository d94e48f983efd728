"""The visual selector: elements by their font, size, colour and position in the rendered page."""

from __future__ import annotations

import math
import re
from collections.abc import Callable

from stocktake.errors import PageError
from stocktake.html.document import Document
from stocktake.html.layout import Box
from stocktake.html.tree import Node
from stocktake.rules.items import Builder, Item, Select, Span
from stocktake.rules.located import content_of, nodes_of, number, output_of, several, with_common_options
from stocktake.rules.model import Selector

MEASURES = ("x", "y", "relative_x", "relative_y", "width", "height", "font_size", "font_weight")
Test = Callable[[Box, Box | None], bool]  # Of an element's box, and that of the fragment which is searched.

_COLOUR_NAMES = {
    "black": "000000", "silver": "c0c0c0", "gray": "808080", "grey": "808080", "white": "ffffff", "maroon": "800000",
    "red": "ff0000", "purple": "800080", "fuchsia": "ff00ff", "green": "008000", "lime": "00ff00", "olive": "808000",
    "yellow": "ffff00", "navy": "000080", "blue": "0000ff", "teal": "008080", "aqua": "00ffff", "orange": "ffa500",
}  # fmt: skip


def _visual(selector: Selector) -> Select:
    tests = [*_bounds(selector), *_colours(selector), *_families(selector)]
    tags = {tag.lower() for tag in several(selector, "tag")}
    names, output = tags - {"text"}, output_of(selector)

    def has_tag(node: Node, document: Document) -> bool:
        tag = document.tree.tag(node)
        if "text" in tags and (tag in {"a", "img"} or not document.tree.select(node, "text()[normalize-space()]")):
            return False
        return not names or tag in names

    def select(item: Item, document: Document) -> list[Item]:
        rendering, results = document.rendering, []
        for start in nodes_of(item):
            if rendering is None or start not in rendering.index:
                raise PageError("a visual selector needs a rendered page; `stocktake scrape` and `serve` render it")
            itself = bool(names) or isinstance(content_of(item), Span)
            origin = rendering.box(start)
            nodes: list[Node] = document.tree.select(start, "descendant-or-self::*" if itself else "descendant::*")
            for node in nodes:
                box = rendering.box(node)
                if box and box.visible and all(test(box, origin) for test in tests) and has_tag(node, document):
                    results += output(node, document)
        return results

    return select


def _bounds(selector: Selector) -> list[Test]:
    def between(measure: str, low: float | None, high: float | None) -> Test:
        name = measure.removeprefix("relative_")
        least, most = -math.inf if low is None else low, math.inf if high is None else high

        def test(box: Box, origin: Box | None) -> bool:
            value = getattr(box, name) - (getattr(origin, name) if origin and name != measure else 0)
            return least <= value <= most or least <= int(value) <= most  # Scrappy's bounds are whole pixels.

        return test

    given = ((name, number(selector, f"min_{name}"), number(selector, f"max_{name}")) for name in MEASURES)
    return [between(name, low, high) for name, low, high in given if (low, high) != (None, None)]


def _colours(selector: Selector) -> list[Test]:
    def one_of(name: str) -> Test:
        wanted = {text: _rgb(text) for text in several(selector, name)}
        if unread := [text for text, colour in wanted.items() if colour is None]:
            raise ValueError(f"{name} is {unread[0]!r}; write it as #rrggbb, rgb(r, g, b) or a basic colour's name")
        return lambda box, _: _rgb(getattr(box, name)) in wanted.values()

    return [one_of(name) for name in ("color", "background") if name in selector.options]


def _rgb(colour: str) -> tuple[int, ...] | None:
    """None for a colour that is transparent or cannot be read."""
    colour = colour.strip().lower()
    digits = _COLOUR_NAMES.get(colour, colour.removeprefix("#"))
    if re.fullmatch(r"[0-9a-f]{3}", digits):
        return tuple(int(digit * 2, 16) for digit in digits)
    if re.fullmatch(r"[0-9a-f]{6}", digits):
        return tuple(bytes.fromhex(digits))
    parts = re.fullmatch(r"rgba?\((\d+)[, ]+(\d+)[, ]+(\d+)(?:[, /]+(\d*\.?\d+))?\)", colour)
    return tuple(map(int, parts.groups()[:3])) if parts and float(parts[4] or 1) else None


def _families(selector: Selector) -> list[Test]:
    def listed(families: str) -> set[str]:
        return {family.strip(" '\"").lower() for family in families.split(",")}

    wanted = [listed(families) for families in several(selector, "font_family")]
    return [lambda box, _: any(names <= listed(box.font_family) for names in wanted)] if wanted else []


KINDS: dict[str, Builder] = {"visual": with_common_options(_visual)}
