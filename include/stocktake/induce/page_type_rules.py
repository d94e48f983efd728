"""A rule that knows a site's product pages by their template, so that they need no classifier."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from lxml.html import HtmlElement

from stocktake.annotate.pagetype.outline import Part, content_of
from stocktake.html.classes import is_generated
from stocktake.html.document import Document
from stocktake.html.tree import xpath_literal
from stocktake.rules.model import Rule, Selector, xpath

_FEWEST_PRODUCTS = 3
_COVERAGE = 0.8  # The classifier takes the pages that the rule misses.
_MOST_PAGES = 20
_MOST_TRIED = 25
_PRODUCT = r"(?:produ[ck]t[oe]?|prod|item|goods)s?"
# The sample may hold no other page to test a mark on, so only names are trusted that belong to one product's page.
_AROUND_HEADING = re.compile(
    rf"pdp|{_PRODUCT}[-_]*(?:single|details?|page|main|view|essential|addtocart)|(?:single|template)[-_]{_PRODUCT}$",
    re.IGNORECASE,
)
_DETAIL = re.compile(
    rf"{_PRODUCT}[-_]*(?:details?|gallery|tabs?|features|attributes?|form|reviews)|buy[-_]?(?:box|block)|"
    r"specs|specifica|especifica|tech[-_]?(?:data|spec)|characteristic|caracteristic|"
    r"add[-_]?to[-_]?(?:cart|basket)[-_]?form",
    re.IGNORECASE,
)

Mark = tuple[int, str]  # A rank, lowest for the surest kind, and an XPath.


def induce_page_rules(products: Sequence[Document], others: Sequence[Document]) -> list[Rule]:
    """One rule that matches most of `products` and none of `others`, or none if no mark is sure enough."""
    if len(products) < _FEWEST_PRODUCTS:
        return []
    sample = products[:: -(-len(products) // _MOST_PAGES)]
    counts = Counter(mark for document in sample for mark in dict.fromkeys(_marks(document)))
    common = [mark for mark, count in counts.most_common() if count >= _COVERAGE * len(sample)]
    for _, path in sorted(common, key=lambda mark: mark[0])[:_MOST_TRIED]:
        if not any(_matches(path, document) for document in others):
            coverage = sum(_matches(path, document) for document in products) / len(products)
            if coverage >= _COVERAGE:
                return [
                    Rule("page_type", (xpath(path, Selector("constant", "product")),), confidence=round(coverage, 3))
                ]
    return []


def _matches(path: str, document: Document) -> bool:
    return bool(document.tree.select(document.tree.root, path))


def _marks(document: Document) -> Iterator[Mark]:
    """Names around the heading, and of details that stand once. A listing's cards are neither."""
    found, outline = content_of(document)
    heading = found.element
    if heading is None or not str(heading.tag).isalnum():
        return
    for element in [*reversed(list(heading.iterancestors())), heading]:
        holds = "" if element is heading or element.tag == "body" else f"[.//{heading.tag!s}]"
        yield from ((0, f"({path}{holds})[1]") for path in _paths(element, _AROUND_HEADING))
    for part in outline.parts:
        if part.names and not part.link and _DETAIL.search(part.names) and not _may_be_in_card(part):
            for path in _paths(part.element, _DETAIL):
                yield (1, f"({path})[1]") if "@id=" in path else (2, f"count({path}) = 1")


def _may_be_in_card(part: Part) -> bool:
    """Listings have quick views, and cards that hold some details."""
    above: Part | None = part
    while above and not above.holds_heading:
        if above.tag in {"li", "article"} or re.search("quick|modal|card", above.names):
            return True
        above = above.parent
    return False


def _paths(element: HtmlElement, wanted: re.Pattern[str]) -> Iterator[str]:
    tag = str(element.tag)
    if not tag.isalnum():
        return
    step = "/html/body" if tag == "body" else f"//{tag}"
    if wanted.search(identifier := element.get("id") or "") and not is_generated(identifier):
        yield f"{step}[@id={xpath_literal(identifier)}]"
    for name in (element.get("class") or "").split():
        if wanted.search(name) and not is_generated(name):
            yield f"{step}[contains(concat(' ', @class, ' '), {xpath_literal(f' {name} ')})]"
