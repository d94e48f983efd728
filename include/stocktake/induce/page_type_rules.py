"""Rules that know a site's product pages by their template, so that they need no classifier.

A rule looks for the product's own pictures or words in a part of the template that only product pages have. It
never looks at the offer, which a sold-out product lacks, nor at the template alone, which a soft 404 may keep.
"""

from __future__ import annotations

import copy
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, takewhile

from lxml import etree
from lxml.html import HtmlElement

from stocktake.annotate.markup.claims import Place
from stocktake.html.classes import any_of, hints_in, hints_of
from stocktake.html.document import Document
from stocktake.html.landmarks import landmarks_of
from stocktake.html.tree import xpath_literal
from stocktake.induce.cover import Candidate, Cover, Label
from stocktake.induce.xpaths import Cost, Path, steps_to, tag_of
from stocktake.rules.model import Rule, Selector, xpath

_FEWEST_PRODUCTS, _MOST_PAGES, _MOST_PLACES, _EMPTIED_PAGES = 3, 20, 12, 3
_PRODUCT = r"(?:produ[ck]t[oe]?|prod|item|goods)s?"
# The sample may hold no other page to test a name on, so only names are trusted that belong to one product's page.
_AROUND_HEADING = re.compile(
    rf"pdp|{_PRODUCT}[-_]*(?:single|details?|page|main|view|essential)|(?:single|template)[-_]{_PRODUCT}$", re.I
)
_DETAIL = re.compile(
    rf"{_PRODUCT}[-_]*(?:details?|gallery|tabs?|features|attributes?|(?:images|(?:image|img|photo)[-_]*(?:large|main)))"
    r"|specs|specifica|especifica|tech[-_]?(?:data|spec)|characteristic|caracteristic",
    re.I,
)
_CONTENT = any_of("image", "description", "spec", "table")
_OFFER = any_of("price", "buy", "cart", "stock", "option", "form", "control")
_ELSEWHERE = any_of("header", "footer", "crumb", "related", "review", "h1")
_CARD = any_of("li", "link", "popup")  # Listings have quick views, and cards that hold some details.
_PRODUCT_TYPE = re.compile(rf"(?:\w+\.)?{_PRODUCT}", re.I)
_HOLDING = {"img": ("data-src", "src"), "input": ("value",)}


def induce_page_rules(products: Sequence[Document], others: Sequence[Document]) -> list[Rule]:
    """Rules that match `products` and none of `others`. The classifier takes the pages that they miss."""
    if len(products) < _FEWEST_PRODUCTS:
        return []
    sample = products[:: -(-len(products) // _MOST_PAGES)]
    pages_with = Counter(held for page in sample for held in set(map(_held_by, page.root.iter("*"))))
    template = {held for held, count in pages_with.items() if 2 * count > len(sample)} | {""}
    labels = [Label(page, "product", 1, list(islice(_places(page, template), _MOST_PLACES))) for page in sample]
    soft_404s = [_emptied(page, template) for page in sample[:_EMPTIED_PAGES]]
    cover = _PageCover("page_type", labels + [Label(page, weight=len(sample)) for page in (*soft_404s, *others)])
    return [replace(candidate.rule, confidence=cover.agreement(candidate)) for candidate in cover.choose()]


class _PageCover(Cover):
    def for_label(self, label: Label) -> Iterator[Candidate]:
        heading = _heading_of(label.document)
        for place in label.places:
            assert place.element is not None and heading is not None
            for path in (
                _by_type_field(place.element) if place.element.tag == "input" else _paths(place.element, heading)
            ):
                selector = xpath(f"({path.xpath})[1]", Selector("constant", "product"))
                yield self.once(Candidate(Rule("page_type", (selector,)), path.cost))

    def fragility(self, candidate: Candidate) -> float:
        return candidate.cost


def _held_by(element: HtmlElement) -> str:
    """The element's picture or value, or the words with which it starts."""
    if element.tag in _HOLDING:
        return next(filter(None, map(element.get, _HOLDING[element.tag])), "")
    return "" if element.tag in ("script", "style") else (element.text or "").strip()


def _emptied(document: Document, template: set[str]) -> Document:
    """The page as a shop might serve it for a product that is gone: the template and a heading."""
    root = copy.deepcopy(document.root)
    for element in root.iter("*"):
        if _held_by(element) not in template and element.tag != "h1":
            element.text = None
            etree.strip_attributes(element, *_HOLDING.get(str(element.tag), ()))
    return Document.from_html(etree.tostring(root, method="html", encoding="unicode"), document.url)


def _places(document: Document, template: set[str]) -> Iterator[Place]:
    """Elements of the gallery, description and specification that hold something of this product's own."""
    heading = _heading_of(document)
    if heading is None:
        return
    keys = (field for field in document.root.iter("input") if _held_by(field) not in template)
    yield from (Place(key) for key in keys if next(_by_type_field(key), None))
    spine, seen = set(heading.iterancestors()), set()
    for element in document.root.iterfind("body//*"):
        if _held_by(element) in template or element.tag == "input":
            continue
        branch = [element, *takewhile(lambda above: above not in spine, element.iterancestors())]
        hints = [hints_of(each) for each in branch]
        kind = tuple((each.tag, each.get("class")) for each in branch[-3:] + branch[:1])
        is_content = any(hint & _CONTENT for hint in hints) or element.tag == "img"
        if is_content and kind not in seen and not any(hint & (_OFFER | _ELSEWHERE) for hint in hints):
            seen.add(kind)
            if next(_paths(element, heading), None):
                yield Place(element)


def _heading_of(document: Document) -> HtmlElement | None:
    """The h1 or its like, where that lies among the elements that hold just the heading's text."""
    if (heading := landmarks_of(document).heading) is None:
        return None
    layers = (part for part in heading.inner.lineage() if part.chars <= heading.part.chars or part.tag == "h1")
    return next((part for part in layers if part.tag in ("h1", "h2", "h3")), heading.inner).element


def _paths(element: HtmlElement, heading: HtmlElement) -> Iterator[Path]:
    ancestors, around_heading = list(element.iterancestors()), set(heading.iterancestors())
    branch = list(takewhile(lambda above: above not in around_heading, ancestors))
    spine = ancestors[len(branch) :]
    leaf = "img[@src or @data-src]" if element.tag == "img" else f"{tag_of(element)}[normalize-space(text())]"
    below = [(leaf, Cost.TAG)] + [(f"{step.xpath}//{leaf}", step.cost) for step in _steps(branch, None)[:2]]
    for step in _steps(spine, _AROUND_HEADING):
        start = f"/html/{step.xpath}" if step.xpath.startswith("body") else f"//{step.xpath}[.//{tag_of(heading)}]"
        yield from (Path(cost + Cost.ANCESTOR_SHARE * step.cost, f"{start}//{rest}") for rest, cost in below)
    outside_cards = list(
        takewhile(lambda above: not hints_of(above) & _CARD and above.tag != "article", reversed(branch))
    )
    for step in _steps(outside_cards, _DETAIL):  # A listing would have it once in each card.
        yield Path(step.cost + Cost.ANCESTOR_SHARE * Cost.TAG, f"(//{step.xpath})[last() = 1]//{leaf}")


def _by_type_field(key: HtmlElement) -> Iterator[Path]:
    """A form for ratings or comments may say in hidden fields that it is about a product, and which."""
    if key.get("type") == "hidden" and re.search("(?:pk|id)$", name := key.get("name", "")):
        for kind in filter(_PRODUCT_TYPE.fullmatch, key.xpath("../input[@type='hidden']/@value")):
            start = f"(//input[@value={xpath_literal(kind)}])[last() = 1]"
            yield Path(Cost.CONTENT, f"{start}/../input[@name={xpath_literal(name)}][@value != '']")


def _steps(elements: Sequence[HtmlElement], names: re.Pattern[str] | None) -> list[Path]:
    """To these elements by such names, or by any that hint at the product's content."""
    steps = sorted(step for element in elements for step in steps_to(element) if not hints_in(step.basis) & _OFFER)
    return [step for step in steps if (names.search(step.basis) if names else hints_in(step.basis) & _CONTENT)]
