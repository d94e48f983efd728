"""A page's links, each with the kind of position in which it stood."""

from __future__ import annotations

import re
import zlib
from collections import defaultdict
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from lxml.html import HtmlElement

from stocktake.html.document import Document
from stocktake.text.prices import find_amounts

_MENU_TAGS = frozenset({"nav", "header", "footer", "aside"})
_MENU_NAME = re.compile(r"menu|\bnav|footer|sidebar|breadcrumb", re.IGNORECASE)
_BETWEEN_ITEMS = frozenset({"script", "style", "link", "meta", "br", "hr", "input", "template"})
_CARD_LINKS = 5  # A card may also link to its brand, its reviews and the like.
_CARD_DEPTH = 6
_FEWEST_IN_A_LIST = 3
_CARD_TEXT = 1500
_FROM_ROOT = re.compile(r"(?:/[\w%-][\w%.-]*)+/?(?:\?[\w%&=.+-]+)?", re.ASCII)
_SCRIPTED_LINK = re.compile(r"""location(?:\.href)?\s*=\s*["']([^"']+)["']\s*(?:;|$)""")
# One step and no union, which libxml2 takes quadratic time to merge.
_LINKS = (
    "descendant::*[@href and (self::a or self::area) or self::frame or @data-href or @data-product-url or @onclick]"
)


class Position(IntEnum):
    """A URL that stands in several positions counts as standing in the highest."""

    FILTER = 0  # The page's own URL with more parameters.
    SITEMAP = 1
    TEXT = 2
    PAGER = 3
    TILE = 4  # Beside a picture.
    MENU = 5
    CARD = 6  # Beside a price.
    FEED = 7
    START = 8


class Link(NamedTuple):
    position: Position
    container: int = 0  # A digest of the elements around it, which tells one list on a page from another.


def find_links(document: Document) -> dict[str, Link]:
    """Each absolute URL, as written, in the order of the page."""
    anchors = [(element, link) for element in document.root.xpath(_LINKS) if (link := _link_of(element))]
    layout = _Layout(document.root, anchors)
    links: dict[str, Link] = {}
    for element, written in anchors:
        position = layout.position_of(element, written)
        if (url := absolute_link(written, document)) and (url not in links or position > links[url].position):
            links[url] = Link(position, 0 if position == Position.MENU else _container_of(element))
    return links


def absolute_link(link: str, document: Document) -> str | None:
    """Like `Document.absolute`, and quicker for the usual kinds of link."""
    if link.startswith(("https://", "http://")):
        return link
    if _FROM_ROOT.fullmatch(link) and (root := document.cached(absolute_link, lambda: document.absolute("/"))):
        return root + link[1:]
    return document.absolute(link)


def _container_of(anchor: HtmlElement) -> int:
    around = islice(anchor.iterancestors(), 3)
    names = " ".join(f"{up.tag!s}.{(up.get('class') or '').strip().partition(' ')[0]}" for up in around)
    return zlib.crc32(re.sub(r"\d", "", names).encode("utf-8", "replace"))


def _link_of(element: HtmlElement) -> str | None:
    scripted = _SCRIPTED_LINK.search(element.get("onclick") or "")
    for link in (*map(element.get, ("href", "data-href", "data-product-url")), scripted and scripted[1]):
        if link and not link.lstrip().lower().startswith(("javascript:", "mailto:", "tel:")):
            address, _, fragment = link.strip().partition("#")
            if fragment.startswith(("/", "!")) and fragment.strip("/!"):  # It may be a hash route.
                return link
            if address:
                return address
    return element.get("src") if element.tag == "frame" else None


class _Layout:
    def __init__(self, root: HtmlElement, anchors: list[tuple[HtmlElement, str]]) -> None:
        self._targets: dict[HtmlElement, set[str]] = defaultdict(set)
        self._pictured = {link for element, link in anchors if element.find(".//img") is not None}
        for element, link in anchors:
            for ancestor in islice(element.iterancestors(), _CARD_DEPTH):
                if len(self._targets[ancestor]) <= _CARD_LINKS:
                    self._targets[ancestor].add(link)
        self._items: dict[HtmlElement, Position] = {}
        # What holds the page's heading is its body, whatever its class says about menus and sidebars.
        headings = root.xpath("//h1")
        mains = [*root.xpath("//main"), *(headings if len(headings) < 3 else headings[:1])]
        self._body = {element for main in mains for element in (main, *main.iterancestors())}
        self._in_menu = {element: False for element in self._body if element.tag not in _MENU_TAGS}

    def position_of(self, anchor: HtmlElement, link: str) -> Position:
        item = anchor
        for ancestor in islice(anchor.iterancestors(), _CARD_DEPTH):
            if len(self._targets[ancestor]) > _CARD_LINKS or ancestor in self._body or ancestor.tag == "body":
                break
            item = ancestor
        if item not in self._items:
            self._items[item] = _kind_of(item)
        position = self._items[item]
        # An item is about the link that holds its picture. One with no such link must be one of a row.
        if link not in self._pictured and (self._targets.get(item, set()) & self._pictured or not _is_in_row(item)):
            position = Position.TEXT
        if position == Position.CARD and link not in self._pictured and self._is_in_bare_list(anchor):
            position = Position.TEXT
        is_pictured_card = position == Position.CARD and link in self._pictured
        return Position.MENU if not is_pictured_card and self._is_in_menu(anchor) else position

    def _is_in_bare_list(self, anchor: HtmlElement) -> bool:
        """On a page with few links, a whole column of them passes for part of the card in the next column."""
        for ancestor in islice(anchor.iterancestors(), 2):
            if len(self._targets[ancestor]) >= _FEWEST_IN_A_LIST:
                if ancestor not in self._items:
                    self._items[ancestor] = _kind_of(ancestor)
                return len(self._targets[ancestor]) <= _CARD_LINKS and self._items[ancestor] == Position.TEXT
        return False

    def _is_in_menu(self, anchor: HtmlElement) -> bool:
        unknown, answer = [], False
        for element in anchor.iterancestors():
            if element in self._in_menu:
                answer = self._in_menu[element]
                break
            unknown.append(element)
            if element.tag in {"body", "main", "article"}:
                break
            if element.tag in _MENU_TAGS or _MENU_NAME.search(f"{element.get('class')} {element.get('id')}"):
                answer = True
                break
        self._in_menu.update(dict.fromkeys(unknown, answer))
        return answer


def _is_in_row(item: HtmlElement) -> bool:
    """Whether it, or what it wraps, has a neighbour like itself."""
    for element in (item, *islice(item.iterdescendants(), 3)):
        kind = element.tag, (element.get("class") or "").split()[:1]
        for siblings in (element.itersiblings(preceding=True), element.itersiblings()):
            other = next((sibling for sibling in islice(siblings, 4) if sibling.tag not in _BETWEEN_ITEMS), None)
            if other is not None and (other.tag, (other.get("class") or "").split()[:1]) == kind:
                return other.tag == "a" or other.find(".//a") is not None
    return False


def _kind_of(item: HtmlElement) -> Position:
    text = " ".join(" ".join(islice(item.itertext(), 200)).split())
    if len(text) > _CARD_TEXT:
        return Position.TEXT
    if any(amount.sign for amount in find_amounts(text)):
        return Position.CARD
    return Position.TILE if item.find(".//img") is not None else Position.TEXT
