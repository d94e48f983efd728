"""What a page calls itself and its shop outside its content: in its title, address and markup."""

from __future__ import annotations

import re
from urllib.parse import unquote

from rapidfuzz import fuzz

from stocktake.html.outline import HOME, Outline
from stocktake.html.schema import PRODUCT_TYPES, meta_contents, things_of
from stocktake.html.tree import collapse, folded

LONGEST_NAME = 300
_TITLE_BREAK = re.compile(r"\s+[-–—·•»>/]+\s+|\s*(?:[|｜]|::)\s*|:\s")
_HOST = re.compile(r"//(?:www\.)?(([^./]+)[^/ ]*)")
_SHOP_TYPES = frozenset({"website", "onlinestore", "store"})
_MAIN_RELATIONS = frozenset({"@graph", "mainentity", "mainentityofpage", "itemoffered", "offers", "about"})
_MOST_STATED = 2  # Markup that names more products is a list.


class PageNames:
    def __init__(self, outline: Outline) -> None:
        document, tree = outline.document, outline.tree
        things = things_of(document, tree)
        own_addresses = [
            *document.root.xpath("//link[@rel='canonical']/@href"),
            *meta_contents(document, tree, "og:url"),
        ]
        self.address = unquote(" ".join([document.url or "", *own_addresses[:2]]))
        self.shared = document.shared_texts
        self.title = collapse(document.root.xpath("string((//title[not(ancestor::svg)])[1])"))[:LONGEST_NAME]

        shops = [*meta_contents(document, tree, "og:site_name"), *_logo_texts(outline)]
        shops += [thing.text("name") for thing in things if thing.types & _SHOP_TYPES]
        shops += host.groups() if (host := _HOST.search(self.address)) else ()
        shops += [self.title] if folded(self.title) in self.shared else []
        self.shop_names = {folded(name).replace(" ", "") for name in shops} - {""}

        titles = [self.title, *meta_contents(document, tree, "og:title", "twitter:title")[:2]]
        titles = [title[:LONGEST_NAME] for title in titles if not self._says_nothing(title)]
        self.titles = {folded(title) for title in titles} - {""}
        self._title_parts = self.titles | {folded(self._longest_part(title)) for title in titles}

        products = (thing for thing in things if thing.types & PRODUCT_TYPES and thing.relations <= _MAIN_RELATIONS)
        stated = {folded(product.text("name")) for product in products} - {""}
        self.stated = stated if len(stated) <= _MOST_STATED else set()

    def likeness(self, text: str) -> float:
        """How much of the page's title the text is, from 0 to 1."""
        key = folded(text)
        if not key or not self.titles:
            return 0.0
        best = max(fuzz.ratio(key, title) for title in self._title_parts) / 100
        if not any(key in title for title in self.titles):
            return best
        starts = any(f"{title} ".startswith(f"{key} ") for title in self.titles)
        return max(best, min(0.9 if starts else 0.75, 0.45 + len(key) / 60))

    def is_shop_name(self, text: str) -> bool:
        return folded(text).replace(" ", "") in self.shop_names

    def _says_nothing(self, title: str) -> bool:
        return self.is_shop_name(title) or folded(title) in self.shared

    def _longest_part(self, title: str) -> str:
        return max(_TITLE_BREAK.split(title), key=lambda part: (not self.is_shop_name(part), len(part)))


def _logo_texts(outline: Outline) -> list[str]:
    """What the first links to the home page say or show."""
    homeward = [link for link in outline.links if HOME.fullmatch(link.element.get("href", ""))][:3]
    pictures = (part.element.get("alt", "") for link in homeward for part in outline.inside(link) if part.tag == "img")
    return [*map(outline.text_of, homeward), *pictures]
