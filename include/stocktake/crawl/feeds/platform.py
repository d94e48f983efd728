"""What the platforms' readers share."""

from __future__ import annotations

import html
import json
import re
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from decimal import Decimal
from typing import Any, NamedTuple

from stocktake.archive.statements import Statement
from stocktake.crawl.http.reply import Reply
from stocktake.crawl.urls.normal import split_url
from stocktake.html.tree import collapse
from stocktake.record import Variant
from stocktake.text.availability import UNAVAILABLE
from stocktake.text.prices import machine_price

Get = Callable[[str], Awaitable[Reply]]

_TAG = re.compile(r"</?[A-Za-z][^<>]*>")


class FeedError(Exception):
    """The feed cannot be read any further."""


class FeedEntry(NamedTuple):
    url: str  # Of the product's page.
    statement: Statement


class Platform(ABC):
    """One reading of one shop's feed."""

    name: str
    sign: re.Pattern[bytes]  # Matches the platform's pages.

    def __init__(self, homepage: Reply, get: Get) -> None:
        self.homepage, self._get = homepage, get
        self.origin = split_url(homepage.url).origin
        self.total: int | None = None  # The shop's own count of what the feed lists.
        self.requested: list[str] = []  # The URLs that gave data.

    @abstractmethod
    def entries(self) -> AsyncIterator[FeedEntry]:
        """Raises FeedError if the feed ends early. JSON of another shape raises whatever reading it does."""

    async def load(self, url: str) -> tuple[Any, Reply]:
        reply = await self._get(url)
        if reply.outcome != "ok":
            raise FeedError(reply.error or reply.outcome)
        try:
            content = json.loads(reply.body, parse_float=Decimal)
        except (ValueError, RecursionError) as error:
            raise FeedError("the reply is not JSON") from error
        self.requested.append(url)
        return content, reply

    def in_homepage(self, pattern: bytes) -> str | None:
        """The pattern's first group in the homepage's source."""
        found = re.search(pattern, self.homepage.body)
        return found[1].decode("utf-8", "replace").replace("\\/", "/") if found else None


def text(value: object) -> str | None:
    return (collapse(str(value)) or None) if isinstance(value, (str, int)) and not isinstance(value, bool) else None


def html_text(value: object) -> str | None:
    return text(html.unescape(_TAG.sub("", value))) if isinstance(value, str) else None


def amount(value: object) -> Decimal | None:
    """Platforms write 0 where a product has no price."""
    return machine_price(value) or None


def former(regular: Decimal | None, price: Decimal | None) -> Decimal | None:
    return regular if regular and price and regular > price else None


def stock(is_available: object) -> str | None:
    return ("InStock" if is_available else "OutOfStock") if isinstance(is_available, bool) else None


def texts(values: Iterable[object]) -> list[str]:
    return [found for value in values if (found := html_text(value))]


def with_offers(statement: Statement, offers: list[Variant]) -> Statement:
    """Give the product its cheapest offer's price and its best offer's stock. A lone offer is no variant."""
    if priced := [offer for offer in offers if offer.price is not None]:
        cheapest = min(priced, key=lambda offer: offer.price or 0)
        statement.price, statement.regular_price = cheapest.price, cheapest.regular_price
        statement.currency = cheapest.currency
    if stated := [offer.availability for offer in offers if offer.availability]:
        statement.availability = min(stated, key=lambda name: (name in UNAVAILABLE, name != "InStock"))
    if len(offers) == 1:
        statement.sku, statement.gtin = statement.sku or offers[0].sku, offers[0].gtin
    statement.variants = offers if len(offers) > 1 or (offers and offers[0].options) else []
    return statement
