"""Selectors that walk the page's tree."""

from __future__ import annotations

from lxml import etree

from stocktake.errors import PageError
from stocktake.html.document import Document
from stocktake.html.tree import compiled_xpath
from stocktake.rules.items import Builder, Item, Select, is_node
from stocktake.rules.model import Selector


def _xpath(selector: Selector) -> Select:
    return _evaluator(selector.value)


def _css(selector: Selector) -> Select:
    from cssselect import HTMLTranslator, SelectorError

    try:
        expression = HTMLTranslator().css_to_xpath(selector.value, prefix="descendant::")
    except SelectorError as error:
        raise ValueError(error) from error
    return _evaluator(expression)


def _evaluator(expression: str) -> Select:
    try:
        compiled_xpath(expression)(etree.Element("html"))  # An unknown function shows only on evaluation.
    except etree.XPathError as error:
        raise ValueError(error) from error

    def select(item: Item, document: Document) -> list[Item]:
        try:
            return document.tree.select(item, expression) if is_node(item) else []
        except etree.XPathError as error:
            raise PageError(f"the XPath {expression!r} failed: {error}") from error

    return select


def _attribute(selector: Selector) -> Select:
    def select(item: Item, document: Document) -> list[Item]:
        value = document.tree.attribute(item, selector.value) if is_node(item) else None
        return [] if value is None else [value]

    return select


KINDS: dict[str, Builder] = {"xpath": _xpath, "css": _css, "attribute": _attribute}
