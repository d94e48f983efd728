"""Shopify's `/products.json`."""

from __future__ import annotations

import re
from collections.abc import AsyncIterator
from contextlib import suppress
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
    stock,
    text,
    texts,
    with_offers,
)
from stocktake.crawl.http.reply import Reply
from stocktake.crawl.urls.normal import split_url
from stocktake.record import Variant
from stocktake.text.gtin import checked_gtin

_PAGE_SIZE = 250
_ROOT = rb"""Shopify\.routes\.root\s*=\s*["']((?:\\?/[\w-]+)?)\\?/["']"""
_CURRENCY = rb"""Shopify\.currency\s*=\s*\{[^}]{0,80}?active["']?\s*:\s*["']([A-Z]{3})"""
_MARKET = re.compile(r"/[a-z]{2}(?:-[a-z]{2})?(?=/|$)", re.IGNORECASE)
_NO_OPTIONS = {"Title": "Default Title"}  # The platform's own stand-in, in every language.


class Shopify(Platform):
    name = "Shopify"
    sign = re.compile(rb"cdn\.shopify\.com|/cdn/shop/|Shopify\.(?:shop|theme)")

    async def entries(self) -> AsyncIterator[FeedEntry]:
        root, currency = self.origin + self._market(), self.in_homepage(_CURRENCY)
        for page in count(1):
            content, reply = await self._page(root, page)
            if not content["products"]:  # A short page is not the last: hidden products leave gaps.
                return
            for product in content["products"]:
                url = f"{root}/products/{quote(product['handle'])}"
                statement = Statement("feed", reply.url, text(product.get("title")), brand=text(product.get("vendor")))
                statement.categories = texts([product.get("product_type")])
                variants = [_variant(variant, product, url, currency) for variant in product.get("variants") or ()]
                yield FeedEntry(url, with_offers(statement, variants))

    async def _page(self, root: str, page: int) -> tuple[Any, Reply]:
        try:
            return await self.load(f"{root}/products.json?limit={_PAGE_SIZE}&page={page}")
        except FeedError:
            if page > 1:  # The feed has no count of its own, to say how much of it is missing.
                with suppress(FeedError, LookupError, TypeError, ValueError):
                    self.total = int((await self.load(f"{self.origin}/meta.json"))[0]["published_products_count"])
            raise

    def _market(self) -> str:
        if (declared := self.in_homepage(_ROOT)) is not None:
            return declared
        found = _MARKET.match(split_url(self.homepage.url).path)
        return found[0] if found else ""


def _variant(variant: dict[str, Any], product: dict[str, Any], url: str, currency: str | None) -> Variant:
    names = [option["name"] if isinstance(option, dict) else option for option in product.get("options") or ()]
    options = {str(name): text(variant.get(f"option{number}")) for number, name in enumerate(names, 1)}
    price = amount(variant.get("price"))
    return Variant(
        {} if options == _NO_OPTIONS else options,
        sku=text(variant.get("sku")),
        gtin=checked_gtin(text(variant.get("barcode")) or ""),
        price=price,
        regular_price=former(amount(variant.get("compare_at_price")), price),
        currency=currency if price else None,
        availability=stock(variant.get("available")),
        image=text((variant.get("featured_image") or {}).get("src")),
        url=f"{url}?variant={variant['id']}" if variant.get("id") else None,
    )
