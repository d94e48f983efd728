"""Real pages changed into the kinds that mislead: the h1 is the shop's name, is missing, or is one of many."""

from __future__ import annotations

import copy
from random import Random

from lxml.html import HtmlElement

from stocktake.html.document import Document
from stocktake.html.page import Page
from stocktake.html.tree import folded
from training.pagetypes.generated import MARK
from training.pagetypes.shop import Shop

KINDS = ("as it is", "h1 is the shop's", "no h1", "many h1s", "one title for all")


def disguised(document: Document, kind: str, random: Random) -> Document:
    """The page's heading has the attribute `MARK`, and keeps it."""
    if kind == "as it is":
        return document
    root, shop = copy.deepcopy(document.root), Shop(random)
    name = shop.words(1, 3) if shop.chance(0.7) else shop.words(3, 8)  # Or its slogan.
    if kind == "many h1s":
        for element in root.iter("h2", "h3"):
            element.tag = "h1"
        _add_h1(root, name, shop)
    elif kind != "one title for all" or shop.chance(0.5):
        for element in root.iter("h1"):
            element.tag = random.choice(["h2", "h2", "h3", "div", "div", "span", "b", "p"])
        if kind != "no h1":
            _add_h1(root, name, shop)
    has_own_title = kind != "one title for all" and shop.chance(0.6)
    if has_own_title and shop.chance(0.2):
        _add_remark(root, shop)
    if not has_own_title:
        _retitle(root, random.choice([name, name, f"{name} - {shop.words(3, 7)}", shop.words(3, 7)]))
    if not has_own_title or shop.chance(0.5):
        _strip(root, ("itemprop", "itemtype", "property"), "//script | //meta | //link")
    if shop.chance(0.3):
        _strip(root, ("class", "id"), "//link")
    changed = Document(Page(document.page.source, document.url if shop.chance(0.6) else None, b""))
    changed.__dict__["root"] = root
    if shop.chance(0.6):  # As when several of the shop's pages have been seen.
        title = "" if has_own_title else folded(root.findtext(".//title") or "")
        changed.shared_texts = document.shared_texts | {folded(name), title} - {""}
    return changed


def _add_h1(root: HtmlElement, name: str, shop: Shop) -> None:
    """The shop's name at the top, or a section's title just before the product."""
    heading, marked = root.makeelement("h1"), root.xpath(f"//*[@{MARK}]")[0]
    if shop.chance(0.25):
        heading.append(link := root.makeelement("a", href="/"))
        link.text = name
    else:
        heading.text = name
    around = [element for element in marked.iterancestors() if element is not root]
    around[-1 if shop.chance(0.65) else shop.random.randrange(len(around))].insert(0, heading)


def _add_remark(root: HtmlElement, shop: Shop) -> None:
    """A subtitle, a format or a badge inside the heading."""
    marked = root.xpath(f"//*[@{MARK}]")[0]
    if marked.tag in ("h1", "h2", "h3") and not len(marked):
        marked.append(remark := root.makeelement(shop.random.choice(["span", "small", "em"])))
        remark.text = shop.random.choice([" ({})", " {}", " - {}"]).format(shop.words(1, 4))


def _retitle(root: HtmlElement, text: str) -> None:
    for title in root.iter("title"):
        title.text = text


def _strip(root: HtmlElement, attributes: tuple[str, ...], elements: str) -> None:
    for element in root.xpath(elements):
        element.clear(keep_tail=True)
    for name in attributes:
        for element in root.xpath(f"//*[@{name}]"):
            del element.attrib[name]
