"""Shops where each variant is a page of its own, linked from its product's."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from stocktake.extract.variants.schema_org import ASIDE
from stocktake.extract.variants.values import as_link
from stocktake.html.document import Document
from stocktake.html.schema import things_of
from stocktake.html.tree import Node, Tree
from stocktake.text.lexicon import words

_AFTER_NAME = re.compile(r"\s*(?:[-–—|,:/(]\s*\S.*)?")
_HEADING = "(//h1[normalize-space()])[1]"
_BUY_FORM = ".//form[contains(@action, 'cart') or contains(@action, 'basket') or .//*[@name='quantity' or @name='qty']]"
_LEVELS = 3


def variant_links(document: Document) -> list[str]:
    """The variant pages of a product that cannot itself be bought: plain links beside its name, which repeat it.

    A product that can be bought and links to its other colours is left alone: the shop lists each as a product.
    """
    tree = document.tree
    headings = tree.select(tree.root, _HEADING)
    name = tree.text(headings[0]) if headings else ""
    block = headings[0] if name else None
    for _ in range(_LEVELS):
        block = None if block is None else tree.parent(block)
        if block is None or _can_be_bought(block, tree):
            break
        links = [link for link in tree.select(block, ".//a[@href][not(.//img)]") if _names_variant(link, name, tree)]
        urls = _other_pages(links, document)
        if urls:
            title = _title_above(links[0], tree)
            return (
                urls
                if words("variants_title").search(title) or (len(urls) > 1 and (title == name or title.endswith(":")))
                else []
            )
    return []


def parent_url(document: Document) -> str | None:
    """The product of which this page declares itself a variant, if that has a page of its own."""
    if "isVariantOf" not in document.html:
        return None
    things = (thing for thing in things_of(document, document.tree) if ASIDE.isdisjoint(thing.relations))
    for thing in things:
        named = next((group.text("url", "@id") for group in thing.things("isvariantof")), thing.text("isvariantof"))
        address = as_link(named, document) if "/" in named else None  # A bare word is the group's code.
        if address and _is_other_page(address, document):
            return address.partition("#")[0]
    return None


def _names_variant(link: Node, name: str, tree: Tree) -> bool:
    text = tree.text(link)
    if not (text.startswith(name) and _AFTER_NAME.fullmatch(text, len(name))):
        return False
    # In a listing, such a link is the title of a card that has a picture and a price.
    return not tree.select(link, "ancestor::*[position() <= 3][not(.//h1)][.//img]")


def _can_be_bought(block: Node, tree: Tree) -> bool:
    buttons = (tree.text(button) for button in tree.select(block, ".//button"))
    return bool(tree.select(block, _BUY_FORM)) or any(map(words("buy").search, buttons))


def _title_above(link: Node, tree: Tree) -> str:
    titles = tree.select(link, "preceding::*[self::h1 or self::h2 or self::h3 or self::h4][1]")
    return tree.text(titles[0]) if titles else ""


def _other_pages(links: list[Node], document: Document) -> list[str]:
    addresses = (as_link(document.tree.attribute(link, "href"), document) for link in links)
    pages = (address.partition("#")[0] for address in addresses if address and _is_other_page(address, document))
    return list(dict.fromkeys(pages))


def _is_other_page(address: str, document: Document) -> bool:
    try:
        there, here = urlsplit(address), urlsplit(document.url or "")
    except ValueError:
        return False
    return there.netloc == here.netloc and (there.path, there.query) != (here.path, here.query)
