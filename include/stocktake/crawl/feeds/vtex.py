"""VTEX's catalog search."""

from __future__ import annotations

import re
from collections.abc import AsyncIterator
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
from stocktake.record import Variant
from stocktake.text.gtin import checked_gtin

_PAGE_SIZE = 50
_LAST_START = 2500  # The highest `_from` that is answered.
_REACH = _LAST_START + _PAGE_SIZE
_TREE_DEPTH = 5

Json = dict[str, Any]


class Vtex(Platform):
    name = "VTEX"
    sign = re.compile(rb"vtexassets\.com|vteximg\.com")

    async def entries(self) -> AsyncIterator[FeedEntry]:
        """A catalog too large for one search is searched category by category."""
        searches: list[tuple[str, list[Json] | None]] = [("", None)]  # A path of category ids, and its children.
        seen: set[str] = set()
        is_cut = False
        while searches:
            path, children = searches.pop()
            found = 0
            async for products, reply in self._pages(path):
                found += len(products)
                self.total = self.total if path else _total(reply)
                for product in products:
                    if (url := f"{self.origin}/{quote(product['linkText'])}/p") not in seen:
                        seen.add(url)
                        yield FeedEntry(url, _statement(product, url, reply.url))
            if found >= _REACH and len(seen) != self.total:
                children = await self._categories() if children is None else children
                searches += [(f"{path or '/'}{child['id']}/", child.get("children") or []) for child in children]
                is_cut = is_cut or not children
        if is_cut and len(seen) != self.total:
            raise FeedError(f"a search gives at most {_REACH} products, and a category has more")

    async def _pages(self, category: str) -> AsyncIterator[tuple[list[Json], Reply]]:
        address = f"{self.origin}/api/catalog_system/pub/products/search?O=OrderByNameASC"
        address += f"&fq=C:{category}" if category else ""
        for start in range(0, _REACH, _PAGE_SIZE):
            products, reply = await self.load(f"{address}&_from={start}&_to={start + _PAGE_SIZE - 1}")
            yield products, reply
            if not products or (len(products) < _PAGE_SIZE and start + _PAGE_SIZE >= (_total(reply) or 0)):
                return

    async def _categories(self) -> list[Json]:
        return (await self.load(f"{self.origin}/api/catalog_system/pub/category/tree/{_TREE_DEPTH}"))[0]


def _statement(product: Json, url: str, source: str) -> Statement:
    statement = Statement("feed", source, text(product.get("productName")), brand=text(product.get("brand")))
    statement.categories = texts(max(product.get("categories") or [""], key=lambda path: path.count("/")).split("/"))
    return with_offers(statement, [_variant(item, url) for item in product.get("items") or ()])


def _variant(item: Json, url: str) -> Variant:
    sellers = item.get("sellers") or [{}]
    seller = next((seller for seller in sellers if seller.get("sellerDefault")), sellers[0])
    offer = seller.get("commertialOffer") or {}  # The platform's spelling.
    price = amount(offer.get("Price"))
    return Variant(
        {str(name): text((item.get(name) or [None])[0]) for name in item.get("variations") or ()},
        sku=text(item.get("itemId")),
        gtin=checked_gtin(text(item.get("ean")) or ""),
        price=price,
        regular_price=former(amount(offer.get("ListPrice")), price),
        availability=stock(offer.get("IsAvailable")),
        image=next((text(image.get("imageUrl")) for image in item.get("images") or ()), None),
        url=f"{url}?skuId={quote(str(item['itemId']))}" if item.get("itemId") else None,
    )


def _total(reply: Reply) -> int | None:
    total = reply.headers.get("resources", "").rpartition("/")[2]  # As in 0-49/1234.
    return int(total) if total.isdecimal() else None
