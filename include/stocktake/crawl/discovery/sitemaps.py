"""Sitemaps and shop platforms' feeds: many product URLs for one fetch."""

from __future__ import annotations

import json
import re
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any
from urllib.parse import quote

from stocktake.crawl.discovery.budget import Budget
from stocktake.crawl.discovery.links import Position
from stocktake.crawl.discovery.sitemap_file import read_sitemap
from stocktake.crawl.http.reply import Reply
from stocktake.crawl.urls.normal import normalise, split_url
from stocktake.errors import PageError
from stocktake.html.document import join_url

_USUAL_SITEMAPS = ("sitemap.xml", "sitemap_index.xml", "sitemap.xml.gz", "sitemap.txt")
_DEEPEST_INDEX = 5  # The protocol allows no index within an index, but shops have them.
_SHOPIFY = re.compile(rb"cdn\.shopify\.com|/cdn/shop/|Shopify\.(?:shop|theme)")
_WOOCOMMERCE = re.compile(rb"woocommerce", re.IGNORECASE)


class Sitemaps:
    def __init__(self, budget: Budget, add: Callable[[str, Position], bool]) -> None:
        """`add` takes a URL, and says whether it is one of the shop's pages."""
        self._budget, self._add = budget, add
        self._asked: set[str] = set()
        self.taken = self.foreign = 0
        self.problems: list[str] = []
        self.is_partial = False  # Something that exists could not be read.

    async def find_sitemaps(self, homepage: str) -> None:
        await self.read_sitemaps(await self._budget.fetch.sitemaps())
        parts = split_url(homepage)
        folders = dict.fromkeys([parts.origin + parts.path.rpartition("/")[0], parts.origin])
        for url in (f"{folder}/{name}" for folder in folders for name in _USUAL_SITEMAPS):
            if not self.taken:
                await self.read_sitemaps([url], guessed=True)

    async def read_sitemaps(self, urls: Iterable[str], *, guessed: bool = False) -> None:
        waiting = deque((url, 0) for url in urls)
        while waiting and self._budget.has_room:
            url, depth = waiting.popleft()
            if url in self._asked or depth > _DEEPEST_INDEX:
                continue
            self._asked.add(url)
            reply, before = await self._budget.start(url), self.taken
            try:
                children = self._take_sitemap(reply)
            except PageError as error:
                if not guessed or depth or self.taken > before:
                    self.problems.append(f"the sitemap {url} could not be read: {error}")
                    self.is_partial |= reply.outcome != "gone"
                continue
            # With few fetches to spend, the products' own sitemap is the one to have read.
            waiting += ((child, depth + 1) for child in sorted(children, key=lambda url: "produ" not in url.lower()))

    async def read_feed(self, homepage: Reply) -> None:
        origin = split_url(homepage.url).origin
        if _SHOPIFY.search(homepage.body):
            await self._read_pages(
                f"{origin}/products.json?limit=250",
                lambda page: [f"{origin}/products/{quote(product['handle'])}" for product in page["products"]],
            )
        elif _WOOCOMMERCE.search(homepage.body):
            api = re.search(rb"""href=["'](https?://[^"']+/wp-json)/?["']""", homepage.body)
            root = api[1].decode("ascii", "replace") if api else f"{origin}/wp-json"
            await self._read_pages(
                f"{root}/wc/store/v1/products?per_page=100", lambda page: [product["permalink"] for product in page]
            )

    def _take_sitemap(self, reply: Reply) -> list[str]:
        """The sitemaps that it names in turn."""
        if reply.outcome != "ok":
            raise PageError(reply.error or reply.outcome)
        children = []
        for entry in read_sitemap(reply.body):
            url = entry.url if entry.url.startswith("http") else join_url(reply.url, entry.url) or ""
            if entry.is_sitemap or url.endswith((".xml", ".xml.gz")):
                children += [url] if normalise(url) else []
            elif self._add(url, Position.SITEMAP):
                self.taken += 1
            else:
                self.foreign += 1
        return children

    async def _read_pages(self, address: str, urls_in: Callable[[Any], list[str]]) -> None:
        """A feed that is switched off or fails is no loss, as the crawl goes on to the listings."""
        seen: set[str] = set()
        page = 1
        while self._budget.has_room:
            reply = await self._budget.start(f"{address}&page={page}")
            try:
                new = [url for url in map(str, urls_in(json.loads(reply.body))) if url not in seen]
            except (ValueError, KeyError, TypeError, RecursionError):
                return
            if not new:
                return
            seen.update(new)
            self.taken += sum(self._add(url, Position.FEED) for url in new)
            page += 1
