"""Sitemaps and shop platforms' feeds: many product URLs for one fetch."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Iterable

from stocktake.crawl.discovery.budget import Budget
from stocktake.crawl.discovery.links import Position
from stocktake.crawl.discovery.sitemap_file import read_sitemap
from stocktake.crawl.feeds.read import Feed, read_feed
from stocktake.crawl.http.reply import Reply
from stocktake.crawl.urls.normal import normalise, split_url
from stocktake.errors import PageError
from stocktake.html.document import join_url
from stocktake.text.lexicon import words

_USUAL_SITEMAPS = ("sitemap.xml", "sitemap_index.xml", "sitemap.xml.gz", "sitemap.txt")
_DEEPEST_INDEX = 5  # The protocol allows no index within an index, but shops have them.


class Sitemaps:
    def __init__(self, budget: Budget, add: Callable[[str, Position], bool]) -> None:
        """`add` takes a URL, and says whether it is one of the shop's pages."""
        self._budget, self._add = budget, add
        self._asked: set[str] = set()
        self.taken = self.foreign = 0  # The sitemaps' URLs that are the shop's pages, and those that are not.
        self.problems: list[str] = []
        self.failures: list[str] = []  # Those of the problems in which a sitemap that exists could not be read.
        self.short_feed: Feed | None = None  # One that ended early.
        self._has_whole_feed = False
        self._unread: set[str] = set()
        self._read: set[str] = set()

    @property
    def is_whole(self) -> bool:
        """Whether the feed was read to its end, or else every part of the sitemap that may name products."""
        lacks_a_part = self.failures or self._unread & self._read  # Parts are told by their names, less any digits.
        fewest = len(self.short_feed.urls) if self.short_feed else 0
        return self._has_whole_feed or (self.taken > fewest and not lacks_a_part)

    async def find_sitemaps(self, homepage: str) -> None:
        await self.read_sitemaps(await self._budget.fetch.sitemaps())
        parts = split_url(homepage)
        folders = dict.fromkeys([parts.origin + parts.path.rpartition("/")[0], parts.origin])
        for url in (f"{folder}/{name}" for folder in folders for name in _USUAL_SITEMAPS):
            if not (self.taken or self._has_whole_feed):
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
                    self.failures += self.problems[-1:] if reply.outcome != "gone" else []
                    self._unread.add(_without_digits(url))
                continue
            self._read.add(_without_digits(url))
            # With few fetches to spend, the products' own sitemap is the one to have read.
            waiting += ((child, depth + 1) for child in sorted(children, key=_names_products, reverse=True))
        if waiting:
            self.failures.append("the fetches ran out before the sitemaps were read")

    async def read_feed(self, homepage: Reply) -> bool:
        """Returns whether the shop has a feed that was read to its end."""
        feed = await read_feed(self._budget.get, homepage)
        if feed is None:
            return False
        taken = sum(self._add(url, Position.FEED) for url in feed.urls)
        if feed.problem:
            self.problems.append(feed.problem)
            self.short_feed = feed
        self._has_whole_feed = taken > 0 and not feed.problem
        return self._has_whole_feed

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


def _without_digits(url: str) -> str:
    return re.sub(r"\d+", "", url.partition("?")[0])


def _names_products(sitemap: str) -> bool:
    return bool(words("counted_products").search(sitemap.rpartition("/")[2]))
