"""What the selectors of RDF scrapers share: text that remembers its place, and Scrappy's common options."""

from __future__ import annotations

import re
from collections.abc import Callable

from stocktake.html.document import Document
from stocktake.html.tree import Node
from stocktake.rules.items import Builder, Item, Select, Span, is_node, text_of_item
from stocktake.rules.model import Selector
from stocktake.rules.wikitext import wikitext

FORMATS = ("Plain", "Html", "WikiText")
_TRUTH = {"yes": "true", "true": "true"} | dict.fromkeys(("no", "none", "false", "-", "--"), "false")
_NUMBER = re.compile(r"\s*[-+]?\d+(\.\d+)?")


class Located(str):
    """Text with the node or span that it came from, so that subfragments and provenance can go on from there."""

    content: Node | Span | None
    attribute: str | None
    follow: bool  # As a URI: whether a crawl may fetch it.

    def __new__(cls, text: str, origin: Item = None, attribute: str | None = None, follow: bool = True) -> Located:
        made = super().__new__(cls, text)
        made.content = content_of(origin)
        made.attribute = attribute or (origin.attribute if isinstance(origin, Located) else None)
        made.follow = follow
        return made


def content_of(item: Item) -> Node | Span | None:
    if isinstance(item, Located):
        return item.content
    return item if isinstance(item, Span) or is_node(item) else None


def nodes_of(item: Item) -> list[Node]:
    content = content_of(item)
    if isinstance(content, Span):
        return [part for part in content.parts if not isinstance(part, str)]
    return [] if content is None else [content]


def flag(selector: Selector, name: str) -> bool:
    return str(selector.options.get(name, "")).strip().lower() in {"true", "1"}


def several(selector: Selector, name: str) -> list[str]:
    """An option that RDF may repeat. It is held with one value a line."""
    return [value for value in str(selector.options.get(name, "")).split("\n") if value]


def number(selector: Selector, name: str) -> float | None:
    if name not in selector.options:
        return None
    if not (found := _NUMBER.fullmatch(str(selector.options[name]).strip().removesuffix("px"))):
        raise ValueError(f"{name} is {selector.options[name]!r}, not a number")
    return float(found[0])


def text_format(selector: Selector) -> str:
    chosen = str(selector.options.get("format", "Plain"))
    if chosen not in FORMATS:
        raise ValueError(f"format is {chosen!r}; the formats are {', '.join(FORMATS)}")
    return chosen


def formatted(node: Node, style: str, document: Document) -> str:
    if style == "Html":
        return document.tree.html(node).strip()
    return wikitext(node, document) if style == "WikiText" else document.tree.text(node)


def output_of(selector: Selector) -> Select:
    """A selected item as the options `attribute` and `format` ask for it."""
    attributes, style = several(selector, "attribute"), text_format(selector)

    def output(item: Item, document: Document) -> list[Item]:
        if attributes:
            values = ((n, name, document.tree.attribute(n, name)) for n in nodes_of(item) for name in attributes)
            return [Located(value.strip(), node, name) for node, name, value in values if value is not None]
        if style != "Plain" and is_node(item):
            return [Located(formatted(item, style, document), item)]
        return [item]

    return output


def with_common_options(build: Builder) -> Builder:
    """Let a kind take `boolean`, `normalize_min`, `normalize_max` and `nonempty`."""

    def build_with_options(selector: Selector) -> Select:
        select, steps = build(selector), _steps(selector)
        if not steps:
            return select

        def refined(item: Item, document: Document) -> list[Item]:
            results = select(item, document)
            for step in steps:
                changed = ((found, text := text_of_item(found, document), step(text)) for found in results)
                results = [found if new == old else Located(new, found) for found, old, new in changed if new]
            return results

        return refined

    return build_with_options


def _steps(selector: Selector) -> list[Callable[[str], str | None]]:
    """Each gives a result's new text, or None to drop it."""
    steps: list[Callable[[str], str | None]] = []
    if flag(selector, "boolean"):
        steps.append(lambda text: _TRUTH.get(text.strip().lower()))
    if (high := number(selector, "normalize_max")) is not None:
        low = number(selector, "normalize_min") or 0.0
        if high == low:
            raise ValueError("normalize_max equals normalize_min")
        steps.append(lambda text: str((float(m[0]) - low) / (high - low)) if (m := _NUMBER.match(text)) else None)
    if flag(selector, "nonempty"):
        steps.append(lambda text: text if text.strip() else None)
    return steps
