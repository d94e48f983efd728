"""WooCommerce's Store API."""

from __future__ import annotations

import html
import re
from collections.abc import AsyncIterator
from decimal import Decimal
from itertools import count
from typing import Any

from stocktake.archive.statements import Statement
from stocktake.crawl.feeds.platform import (
    FeedEntry,
    FeedError,
    Platform,
    former,
    html_text,
    stock,
    text,
    texts,
    with_offers,
)
from stocktake.crawl.http.reply import Reply
from stocktake.record import Variant

_PAGE_SIZE = 100
_API = rb"""href=["'](https?://[^"']+?(?:/wp-json|\?rest_route=))/?["']"""
# `visible` would leave out what the shop shows in its catalog but keeps from its search.
_PRODUCTS = "catalog_visibility=catalog"
_VARIATIONS = "type=variation"

Json = dict[str, Any]


class WooCommerce(Platform):
    name = "WooCommerce"
    sign = re.compile(rb"woocommerce", re.IGNORECASE)

    async def entries(self) -> AsyncIterator[FeedEntry]:
        variations: dict[int, Variant] | None = None
        async for products, reply in self._pages(_PRODUCTS):
            self.total = _header(reply, "x-wp-total")
            if variations is None and any(product.get("variations") for product in products):
                variations = await self._variations()
            for product in products:
                yield FeedEntry(str(product["permalink"]), _statement(product, reply.url, variations or {}))

    async def _pages(self, query: str) -> AsyncIterator[tuple[list[Json], Reply]]:
        api = html.unescape(self.in_homepage(_API) or f"{self.origin}/wp-json")
        address = f"{api}/wc/store/v1/products{'&' if '?' in api else '?'}{query}&orderby=id&order=asc"
        first = None
        for page in count(1):
            items, reply = await self.load(f"{address}&per_page={_PAGE_SIZE}&page={page}")
            if not isinstance(items, list) or (items and items[0] == first):
                raise FeedError("the reply is no further page of products")
            if not items:
                return
            first = items[0]
            yield items, reply
            # An archived reply keeps the totals of the night that first stored it, so a full page is never the last.
            if len(items) < _PAGE_SIZE and page >= (_header(reply, "x-wp-totalpages") or page + 1):
                return

    async def _variations(self) -> dict[int, Variant]:
        """Those that can be read. A product with a variation missing is listed with no variants."""
        found: dict[int, Variant] = {}
        try:
            async for items, _ in self._pages(_VARIATIONS):
                found |= {item["id"]: _offer(item) for item in items}
        except FeedError:
            return found
        return found


def _statement(product: Json, source: str, variations: dict[int, Variant]) -> Statement:
    brands = texts(brand.get("name") for brand in product.get("brands") or ())
    statement = Statement("feed", source, html_text(product.get("name")), brand=brands[0] if brands else None)
    statement.categories = texts(category.get("name") for category in product.get("categories") or ())[:1]
    with_offers(statement, [_offer(product)])
    listed = product.get("variations") or ()
    if listed and all(variation["id"] in variations for variation in listed):
        for variation in listed:
            variations[variation["id"]].options = _options(variation, product)
        with_offers(statement, [variations[variation["id"]] for variation in listed])
    return statement


def _offer(item: Json) -> Variant:
    prices = item.get("prices") or {}
    price = _major(prices, "price")
    is_awaited = item.get("is_in_stock") and item.get("is_on_backorder")
    return Variant(
        {},
        sku=text(item.get("sku")),
        price=price,
        regular_price=former(_major(prices, "regular_price"), price) if item.get("on_sale") else None,
        currency=text(prices.get("currency_code")) if price else None,
        availability="BackOrder" if is_awaited else stock(item.get("is_in_stock")),
        image=next((text(image.get("src")) for image in item.get("images") or ()), None),
        url=text(item.get("permalink")),
    )


def _major(prices: Json, name: str) -> Decimal | None:
    """The number of decimals is the shop's setting, so with none given the amount is unknown."""
    digits, decimals = str(prices.get(name)), prices.get("currency_minor_unit")
    if not (digits.isascii() and digits.isdigit() and isinstance(decimals, int)):
        return None
    return Decimal(digits).scaleb(-decimals) or None


def _options(variation: Json, product: Json) -> dict[str, str | None]:
    """A variation gives each value as stored, and null for any. The product has the words that are shown."""
    shown = {
        (attribute.get("name"), term.get("slug")): term.get("name")
        for attribute in product.get("attributes") or ()
        for term in attribute.get("terms") or ()
    }
    chosen = ((attribute["name"], attribute.get("value")) for attribute in variation.get("attributes") or ())
    return {html_text(name) or "": html_text(shown.get((name, value), value)) for name, value in chosen}


def _header(reply: Reply, name: str) -> int | None:
    value = reply.headers.get(name, "")
    return int(value) if value.isdecimal() else None
