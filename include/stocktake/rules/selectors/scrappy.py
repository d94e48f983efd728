"""Scrappy's tree and text selectors. Unlike the plain kinds they take its options and work inside a section."""

from __future__ import annotations

from itertools import takewhile

from stocktake.html.document import Document
from stocktake.html.tree import Node, collapse
from stocktake.rules.items import Builder, Item, Select, Span, text_of_item
from stocktake.rules.located import (
    Located,
    content_of,
    formatted,
    nodes_of,
    number,
    output_of,
    several,
    text_format,
    with_common_options,
)
from stocktake.rules.model import Selector
from stocktake.rules.selectors import text, tree

_HEADINGS = " | ".join(f"descendant-or-self::h{level}" for level in range(1, 7))


def _plain_xpath(expression: str) -> Select:
    return tree.KINDS["xpath"](Selector("xpath", expression))


def _xpath(selector: Selector) -> Select:
    evaluate = _plain_xpath(selector.value)

    def search(item: Item, document: Document) -> list[Item]:
        results = ((found, node) for node in nodes_of(item) for found in evaluate(node, document))
        return [Located(found, node) if isinstance(found, str) else found for found, node in results]

    return _narrowed(search, selector)


def _css(selector: Selector) -> Select:
    from cssselect import HTMLTranslator, SelectorError

    css = selector.value.strip()
    if css.startswith(("/", "./", "../")):  # Scrappy tells the two languages apart by this, whatever the class.
        return _xpath(selector)
    prefixes = ("child::", "child::") if css.startswith(">") else ("descendant::", "descendant-or-self::")
    try:
        below, from_top = (_plain_xpath(HTMLTranslator().css_to_xpath(css.lstrip(">"), prefix)) for prefix in prefixes)
    except SelectorError as error:
        raise ValueError(error) from error

    def search(item: Item, document: Document) -> list[Item]:
        content = content_of(item)
        evaluate = from_top if isinstance(content, Span) or content is document.tree.root else below
        return [found for node in nodes_of(item) for found in evaluate(node, document)]

    return _narrowed(search, selector)


def _narrowed(search: Select, selector: Selector) -> Select:
    """Apply `index`, then `keyword`, then `attribute` or `format`."""
    index, output = number(selector, "index"), output_of(selector)
    keywords = {collapse(word).lower() for word in several(selector, "keyword")}
    wanted = slice(None) if index is None else slice(int(index), int(index) + 1 or None)

    def select(item: Item, document: Document) -> list[Item]:
        results = search(item, document)[wanted]
        if keywords:
            results = [found for found in results if collapse(text_of_item(found, document)).lower() in keywords]
        return [final for found in results for final in output(found, document)]

    return select


def _keeping_place(kind: str) -> Builder:
    """A plain text selector whose results remember the node."""

    def build(selector: Selector) -> Select:
        select = text.KINDS[kind](selector)
        return lambda item, document: [Located(found, item) for found in select(item, document)]

    return build


def _section(selector: Selector) -> Select:
    title, style = collapse(selector.value).lower(), text_format(selector)

    def section_after(heading: Node, document: Document) -> Located:
        nodes = document.tree
        siblings = nodes.contents(nodes.parent(heading))
        ends = {nodes.tag(heading), "div"}
        after = siblings[siblings.index(heading) + 1 :]
        parts = list(takewhile(lambda part: isinstance(part, str) or nodes.tag(part) not in ends, after))
        texts = (collapse(part) if isinstance(part, str) else formatted(part, style, document) for part in parts)
        return Located("\n\n".join(filter(None, texts)), Span(parts))

    def select(item: Item, document: Document) -> list[Item]:
        headings = (heading for node in nodes_of(item) for heading in document.tree.select(node, _HEADINGS))
        return [section_after(found, document) for found in headings if document.tree.text(found).lower() == title]

    return select


KINDS: dict[str, Builder] = {
    "scrappy_css": with_common_options(_css),
    "scrappy_xpath": with_common_options(_xpath),
    "scrappy_slice": with_common_options(_keeping_place("slice")),
    "scrappy_regex": with_common_options(_keeping_place("regex")),
    "root": with_common_options(output_of),
    "section": with_common_options(_section),
}
