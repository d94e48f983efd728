"""What shops teach each other: a bounded sample of each catalog that passed its gate."""

from __future__ import annotations

import heapq
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from itertools import islice, pairwise

from stocktake.knowledge.base import KnownProduct
from stocktake.knowledge.packed import stored_products, write_products
from stocktake.progress import log
from stocktake.storage.store import StorageError, Store

PRODUCTS_PER_SHOP = 2_000
PRODUCTS_IN_ALL = 20_000
SHOPS = 200
_FEATURES_PER_PRODUCT = 100
_LONGEST_VALUE = 300
_RECENT_DAYS = 7  # Of older contributions, each month's last is kept.
_FOLDER = "knowledge/shops"
_SUFFIX = ".jsonl.gz"


def contribute(store: Store, site_name: str, day: date, products: Iterable[KnownProduct]) -> None:
    """Offer a shop's products to other shops, from that day on. Calling it again for a day replaces that day's."""
    described = (product for product in products if product.name and product.features)
    sample = heapq.nsmallest(PRODUCTS_PER_SHOP, described, key=_lot)
    with store.writing(_key(site_name, day.isoformat())) as path:
        write_products(path, (_trimmed(product, site_name) for product in sample))
    days = _days(store, site_name)
    for old, following in pairwise(days[: 1 - _RECENT_DAYS]):
        if old[:7] == following[:7] and old != day.isoformat():
            store.delete(_key(site_name, old))


def contributed(store: Store, day: date, exclude_site: str) -> Iterator[KnownProduct]:
    """Other shops' latest contributions up to that day. What one shop leaves of its share goes to the next."""
    others = [site for site in store.children(_FOLDER) if site.casefold() != exclude_site.casefold()]
    others.sort(key=lambda site: zlib.crc32(f"{exclude_site}/{site}".encode()))
    latest = ((site, [each for each in _days(store, site) if each <= day.isoformat()]) for site in others)
    keys = list(islice((_key(site, days[-1]) for site, days in latest if days), SHOPS))
    room = PRODUCTS_IN_ALL
    for position, key in enumerate(keys):
        try:
            products = list(islice(stored_products(store, key), room // (len(keys) - position)))
        except StorageError as error:  # One shop's file must not stop every other shop's run.
            log.warning("A contribution to the knowledge base is left out: %s", error)
            continue
        room -= len(products)
        yield from products


def _lot(product: KnownProduct) -> tuple[bool, int]:
    """Products that can be matched by a code come first. The order is the same from night to night."""
    code = product.gtins[0] if product.gtins else product.mpn
    return not code, zlib.crc32((code or product.name).encode(errors="replace"))


def _trimmed(product: KnownProduct, site_name: str) -> KnownProduct:
    short = ((name, value) for name, value in product.features.items() if len(value) <= _LONGEST_VALUE)
    features = dict(islice(short, _FEATURES_PER_PRODUCT))
    return replace(product, id=f"{site_name}/{product.id}", features=features, origin=f"site:{site_name}")


def _key(site_name: str, day: str) -> str:
    return f"{_FOLDER}/{site_name}/{day}{_SUFFIX}"


def _days(store: Store, site_name: str) -> list[str]:
    return [name.removesuffix(_SUFFIX) for name in store.children(f"{_FOLDER}/{site_name}") if name.endswith(_SUFFIX)]
