"""Magento 2's GraphQL `products` query, asked with GET."""

from __future__ import annotations

import re
from collections.abc import AsyncIterator
from itertools import count
from typing import Any
from urllib.parse import quote

from stocktake.archive.statements import Statement
from stocktake.crawl.feeds.platform import (
    FeedEntry,
    FeedError,
    Platform,
    amount,
    former,
    html_text,
    text,
    texts,
    with_offers,
)
from stocktake.crawl.urls.normal import page_key
from stocktake.record import Variant

_PAGE_SIZE = 200  # Shops that limit their input allow 300 by default.
_BASE_URL = rb"""BASE_URL\s*=\s*["']([^"']+)"""
_ESCAPE = re.compile(r"\\u([0-9A-Fa-f]{4})")
_OFFER = "sku stock_status price_range{minimum_price{regular_price{value}final_price{value currency}}}"
_ITEM = (
    f"name url_key url_suffix {_OFFER} categories{{name level breadcrumbs{{category_name}}}}"
    f"...on ConfigurableProduct{{configurable_options{{attribute_code label}}"
    f"variants{{attributes{{code label}}product{{{_OFFER}}}}}}}"
)
_STOCK = {"IN_STOCK": "InStock", "OUT_OF_STOCK": "OutOfStock"}

Json = dict[str, Any]


class Magento(Platform):
    name = "Magento"
    sign = re.compile(rb"x-magento-init|/static/(?:version\d+/)?frontend/")

    async def entries(self) -> AsyncIterator[FeedEntry]:
        declared = _ESCAPE.sub(lambda code: chr(int(code[1], 16)), self.in_homepage(_BASE_URL) or self.origin)
        base = declared.rstrip("/")
        for page in count(1):
            data, source = await self._page(page)
            self._check_store_view(data, base)
            products = data["products"]
            self.total = int(products["total_count"])
            for item in filter(None, products["items"]):
                url = f"{base}/{quote(item['url_key'])}{item.get('url_suffix') or ''}"
                yield FeedEntry(url, _statement(item, source))
            if not products["items"] or page >= products["page_info"]["total_pages"]:  # A further page is an error.
                return

    async def _page(self, page: int) -> tuple[Json, str]:
        arguments = f'filter:{{price:{{from:"0"}}}},sort:{{name:ASC}},pageSize:{_PAGE_SIZE},currentPage:{page}'
        products = f"products({arguments}){{total_count page_info{{total_pages}}items{{{_ITEM}}}}}"
        query = f"{{storeConfig{{base_link_url}}{products}}}"
        content, reply = await self.load(f"{self.origin}/graphql?query={quote(query, safe='')}")
        if not (content.get("data") or {}).get("products"):  # Errors come with status 200.
            raise FeedError(str(content["errors"][0]["message"])[:200])
        return content["data"], reply.url

    def _check_store_view(self, data: Json, base: str) -> None:
        """With no `Store` header, the default store view answers, whose prices may be another market's."""
        answered = (data.get("storeConfig") or {}).get("base_link_url")
        if answered and page_key(answered) != page_key(base):
            raise FeedError(f"it answers for the store view {answered}; name this one as Store in crawl.headers")


def _statement(item: Json, source: str) -> Statement:
    statement = with_offers(Statement("feed", source, html_text(item.get("name"))), [_offer(item, {})])
    if deepest := max(item.get("categories") or (), key=lambda category: category.get("level") or 0, default=None):
        above = [crumb.get("category_name") for crumb in deepest.get("breadcrumbs") or ()]
        statement.categories = texts([*above, deepest.get("name")])
    labels = {option["attribute_code"]: option["label"] for option in item.get("configurable_options") or ()}
    statement.variants = [
        _offer(variant["product"], _options(variant, labels)) for variant in item.get("variants") or () if variant
    ]
    return statement


def _options(variant: Json, labels: dict[str, str]) -> dict[str, str | None]:
    return {labels.get(each["code"], each["code"]): text(each.get("label")) for each in variant["attributes"]}


def _offer(item: Json, options: dict[str, str | None]) -> Variant:
    lowest = (item.get("price_range") or {}).get("minimum_price") or {}
    final = lowest.get("final_price") or {}
    price = amount(final.get("value"))
    return Variant(
        options,
        sku=text(item.get("sku")),
        price=price,
        regular_price=former(amount((lowest.get("regular_price") or {}).get("value")), price),
        currency=text(final.get("currency")) if price else None,
        availability=_STOCK.get(item.get("stock_status") or ""),
    )
