"""A rule that knows a site's product pages by their template, so that they need no classifier."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from lxml.html import HtmlElement

from stocktake.induce.pagetype.heading import find_heading
from stocktake.page.document import Document
from stocktake.page.tree import xpath_literal
from stocktake.rules.model import Rule, Selector, xpath

_FEWEST_PRODUCTS = 3
_COVERAGE = 0.8  # The classifier takes the pages that the rule misses.
_ENOUGH_OTHERS = 3
_MOST_TRIED = 25
_ALWAYS_ANCHORED = ("body", "form", "h1")
_GENERATED = re.compile(r"\d{3}|[^\w-]")
_PRODUCT = r"(?:product|produ[ck]t|item|goods)s?"
_PART = r"(?:single|detail|details|page|main|view|essential|title|name|info|summary|addtocart)"
# Names that by convention only a product's own page has. With few other pages to test on, nothing else is trusted.
_CONVENTIONAL = re.compile(
    rf"pdp|{_PRODUCT}[-_]*(?:single|details?|page|main|view|essential|addtocart)|(?:single|template|page)[-_]{_PRODUCT}$",
    re.IGNORECASE,
)
_SUGGESTIVE = re.compile(rf"{_PRODUCT}[-_]*{_PART}|buy|cart|basket|sku|gallery|spec", re.IGNORECASE)
_OPEN_GRAPH = "/html/head/meta[@property='og:type'][@content='product']"


def induce_page_rules(products: Sequence[Document], others: Sequence[Document]) -> list[Rule]:
    """One rule that matches most of `products` and none of `others`, or none if no mark is sure enough."""
    if len(products) < _FEWEST_PRODUCTS:
        return []
    marks = Counter(mark for document in products for mark in dict(_marks(document)).items())
    common = [(path, name) for (path, name), count in marks.most_common() if count >= _COVERAGE * len(products)]
    trusted = [(path, name) for path, name in common if _CONVENTIONAL.search(name)]
    if len(others) >= _ENOUGH_OTHERS:
        trusted += [(path, name) for path, name in common if _SUGGESTIVE.search(name)]
    for path, _ in trusted[:_MOST_TRIED]:
        if not any(_matches(path, document) for document in others):
            coverage = sum(_matches(path, document) for document in products) / len(products)
            if coverage >= _COVERAGE:
                selector = xpath(f"({path})[1]", Selector("constant", "product"))
                return [Rule("page_type", (selector,), confidence=round(coverage, 3))]
    return []


def _matches(path: str, document: Document) -> bool:
    return bool(document.tree.select(document.tree.root, path))


def _marks(document: Document) -> Iterator[tuple[str, str]]:
    """XPaths, with the name that each tests, for the elements around the heading. A listing's cards are never there."""
    heading = find_heading(document.root).element
    spine = [] if heading is None else [*reversed(list(heading.iterancestors())), heading]
    for element in spine:
        yield from _element_marks(element, "" if element.tag in _ALWAYS_ANCHORED else f"[.//{spine[-1].tag}]")
    if _matches(_OPEN_GRAPH, document):
        yield _OPEN_GRAPH, "product-info"


def _element_marks(element: HtmlElement, condition: str) -> Iterator[tuple[str, str]]:
    if not element.tag.isalnum():
        return
    step = "/html/body" if element.tag == "body" else f"//{element.tag}"
    if (identifier := element.get("id")) and not _GENERATED.search(identifier):
        yield f"{step}[@id={xpath_literal(identifier)}]{condition}", identifier
    for name in (element.get("class") or "").split():
        if not _GENERATED.search(name):
            yield f"{step}[contains(concat(' ', @class, ' '), {xpath_literal(f' {name} ')})]{condition}", name
