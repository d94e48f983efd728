"""Reading a shop's feed to its end, or saying why that was not possible."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from stocktake.crawl.feeds.magento import Magento
from stocktake.crawl.feeds.platform import FeedEntry, FeedError, Get, Platform
from stocktake.crawl.feeds.shopify import Shopify
from stocktake.crawl.feeds.vtex import Vtex
from stocktake.crawl.feeds.woocommerce import WooCommerce
from stocktake.crawl.http.reply import Reply

_PLATFORMS: tuple[type[Platform], ...] = (Shopify, Magento, Vtex, WooCommerce)
_REPEATS = 250  # More entries than a page holds: the server ignores the page's number.
_OTHER_SHAPE = (LookupError, TypeError, AttributeError, ValueError, ArithmeticError)


@dataclass(frozen=True, slots=True)
class Feed:
    platform: str
    urls: list[str]  # Of the products' pages.
    total: int | None  # The shop's own count, if it gives one.
    problem: str | None  # Why the feed ended early.
    requested: list[str]  # The feed's own URLs.


async def read_feed(get: Get, homepage: Reply, take: Callable[[FeedEntry], None] = lambda _: None) -> Feed | None:
    """Pass each product to `take`. Returns None if the shop has no feed, or keeps it from visitors."""
    for kind in _PLATFORMS:
        if kind.sign.search(homepage.body):  # A page may bear another platform's sign too, as in an embedded button.
            feed = await _read(kind(homepage, get), take)
            if feed.urls or (feed.problem and feed.requested):
                return feed
    return None


async def _read(platform: Platform, take: Callable[[FeedEntry], None]) -> Feed:
    urls: dict[str, None] = {}
    cause, repeats = None, 0
    try:
        async for entry in platform.entries():
            repeats = repeats + 1 if entry.url in urls else 0
            if repeats > min(_REPEATS, len(urls)):
                raise FeedError("its pages repeat")
            if not repeats:
                urls[entry.url] = None
                take(entry)
    except FeedError as error:
        cause = str(error)
    except _OTHER_SHAPE as error:
        cause = f"a reply is not in the platform's format ({type(error).__name__}: {error})"
    if not cause and len(urls) < (platform.total or 0):
        cause = f"it counts {platform.total}"
    problem = cause and f"the {platform.name} feed ended early, after {len(urls)} products: {cause}"
    return Feed(platform.name, list(urls), platform.total, problem, platform.requested)
