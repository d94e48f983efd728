"""Finding the element that says what a page is about."""

from __future__ import annotations

import re
from dataclasses import dataclass

from lxml import etree
from lxml.html import HtmlElement

from stocktake.html.tree import collapse

# Scripts written without spaces count a word per character.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]|[^\W_\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+")
_HOME = re.compile(r"(?:(?:https?:)?//[^/]+)?/?(?:index\.\w+)?")
_QUOTED_IN_TITLE = etree.XPath(
    "//body//text()[string-length() > 7 and string-length() < 400][string-length(normalize-space()) > 7]"
    "[contains($title, substring(normalize-space(), 1, 40))][not(ancestor::a or ancestor::script or ancestor::svg)]"
)
_TITLE = etree.XPath(
    "string((//title[not(ancestor::svg)] | /html[not(head/title)]//meta[@property='og:title']/@content)[1])"
)
_RANK_WEIGHTS = {"h1": 1.0, "h2": 0.6, "h3": 0.45}
_LONGEST = 400
_CONVINCING = 0.3


@dataclass(frozen=True, slots=True)
class Heading:
    element: HtmlElement | None
    words: frozenset[str]
    agreement: float  # With the <title>, from 0 to 1.


def words_of(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.lower()))


def overlap(first: frozenset[str], second: frozenset[str]) -> float:
    return 2 * len(first & second) / (len(first) + len(second) or 1)


def title_of(root: HtmlElement) -> str:
    return collapse(str(_TITLE(root)))


def find_heading(root: HtmlElement, title_is_shared: bool = False) -> Heading:
    """The heading most like the <title>; on pages that have none, the text that the title quotes.

    A title that the shop's other pages share, or that is the logo's words, says nothing about this page.
    """
    title = title_of(root)
    best = _most_like(root, title)
    if title_is_shared or (best.agreement >= _CONVINCING and _is_logo(best.element)):
        return _first_apart_from(root, words_of(title)) or best
    return best


def _first_apart_from(root: HtmlElement, shop_words: frozenset[str]) -> Heading | None:
    """The first heading of the highest rank that is neither the shop's name nor a menu's."""
    for tag in _RANK_WEIGHTS:
        for element in root.iter(tag):
            words = words_of(" ".join(element.itertext())[:_LONGEST])
            in_frame = next(element.iterancestors("nav", "aside", "footer"), None) is not None
            if not (words <= shop_words or in_frame or _link_discount(element) < 1):
                return Heading(element, words, 0.0)
    return None


def _is_logo(heading: HtmlElement | None) -> bool:
    link = None if heading is None else _link_of(heading)
    return bool(link and _HOME.fullmatch(link))


def _most_like(root: HtmlElement, title: str) -> Heading:
    title_words = words_of(title)
    best, best_score = Heading(None, title_words, 0.0), 0.0
    for element in root.iter("h1", "h2", "h3"):
        words = words_of(" ".join(element.itertext())[:_LONGEST])
        if words:
            agreement = overlap(words, title_words)
            score = (agreement + (0.25 if element.tag == "h1" else 0.02) + min(len(words), 5) / 200) * _RANK_WEIGHTS[
                str(element.tag)
            ]
            score *= _link_discount(element)
            if score > best_score:
                best, best_score = Heading(element, words, agreement), score
    if best.agreement < _CONVINCING or best_score < _CONVINCING:
        for text in _QUOTED_IN_TITLE(root, title=title):
            words = words_of(text)
            agreement = overlap(words, title_words)
            if agreement * _RANK_WEIGHTS["h3"] > best_score:
                holder = text.getparent().getparent() if text.is_tail else text.getparent()
                best, best_score = Heading(holder, words, agreement), agreement * _RANK_WEIGHTS["h3"]
    return best


def _link_discount(heading: HtmlElement) -> float:
    """A heading that links to the homepage is the shop's logo; one that links elsewhere names that other page."""
    link = _link_of(heading)
    return 1.0 if link is None else 0.1 if _HOME.fullmatch(link) else 0.6


def _link_of(heading: HtmlElement) -> str | None:
    link = next(heading.iter("a"), None)
    if link is None:
        link = next(heading.iterancestors("a"), None)
    return None if link is None else link.get("href")
