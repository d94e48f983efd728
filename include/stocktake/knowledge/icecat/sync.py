"""Bringing a snapshot of Icecat up to date: the index says which sheets have changed, and only those are fetched."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import IO

from rapidfuzz import process

from stocktake import limits
from stocktake.errors import InputError
from stocktake.knowledge.base import KnownProduct
from stocktake.knowledge.icecat.client import Client, IcecatError, NotAvailable
from stocktake.knowledge.icecat.formats import IndexEntry, Term, read_brands, read_categories, read_index, read_sheet
from stocktake.progress import log
from stocktake.sites.model import Icecat
from stocktake.sites.secrets import Secrets

_BRANDS = "export/freeurls/supplier_mapping.xml"
_CATEGORIES = "export/freexml/refs/CategoriesList.xml.gz"
_LIST_BYTES = 16_384 * limits.MIB
_THREADS = 4
_FAILURES_IN_A_ROW = 8


def fetch_products(
    settings: Icecat, secrets: Secrets, earlier: Iterable[KnownProduct], earlier_stamps: dict[str, str]
) -> tuple[list[KnownProduct], dict[str, str]]:
    """The products, and the index's time stamp of each. A sheet that fails keeps its earlier form and stamp."""
    client = Client(settings, secrets)
    entries = _chosen_entries(client, settings)
    ids = {entry.id for entry in entries}
    products = {product.id: product for product in earlier if product.id in ids}
    stamps = {id: earlier_stamps.get(id, "") for id in products}
    due = [entry for entry in entries if not entry.updated or stamps.get(entry.id) != entry.updated]
    log.info("Icecat: %d sheets chosen, %d of them new or changed", len(entries), len(due))
    fetched, errors = 0, []
    for entry, outcome in _sheets(client, due):
        if isinstance(outcome, IcecatError):
            errors.append(outcome)
        else:
            products[entry.id], stamps[entry.id] = replace(outcome, id=entry.id), entry.updated
            fetched += 1
    if not products or (not fetched and any(not isinstance(error, NotAvailable) for error in errors)):
        raise IcecatError(f"none of the {len(due)} sheets due could be fetched. {errors[-1]}")
    if errors:
        log.warning("Icecat: %d sheets are left for the next snapshot. %s", len(due) - fetched, errors[-1])
    return [products[id] for id in sorted(products)], stamps


def _chosen_entries(client: Client, settings: Icecat) -> list[IndexEntry]:
    """Up to `max_products`: those on the market first, then the newest."""
    brands = _ids(client, "brands", settings.brands, _BRANDS, read_brands)
    categories = _ids(client, "categories", settings.categories, _CATEGORIES, read_categories)

    def choose(path: str) -> list[IndexEntry]:
        with client.open(path, _LIST_BYTES) as file:
            wanted = (
                entry
                for entry in read_index(file)
                if (not brands or entry.brand_id in brands) and (not categories or entry.category_id in categories)
            )
            return heapq.nlargest(
                settings.max_products, wanted, key=lambda entry: (entry.on_market, entry.id.zfill(12))
            )

    index = f"export/freexml/{settings.language.upper()}/files.index.xml"
    try:
        entries = choose(f"{index}.gz")
    except NotAvailable:
        entries = choose(index)
    if not entries:
        which = " of those brands and categories" if brands or categories else ""
        raise IcecatError(f"Icecat's index for the language {settings.language} lists no products{which}")
    return entries


def _ids(
    client: Client, key: str, wanted: tuple[str, ...], path: str, read: Callable[[IO[bytes]], Iterator[Term]]
) -> set[str]:
    """Numbers stand for themselves. A name stands for its entry in Icecat's list, and for all below it."""
    names = {name.casefold() for name in wanted if not name.isdecimal()}
    ids: set[str] = set()
    if names:
        with client.open(path, _LIST_BYTES) as file:
            terms = list(read(file))
        for name in names:
            ids |= _named(terms, name, key)
        while below := {term.id for term in terms if term.parent_id in ids} - ids:
            ids |= below
    return ids | {name for name in wanted if name.isdecimal()}


def _named(terms: list[Term], name: str, key: str) -> set[str]:
    found = {term.id for term in terms if name in map(str.casefold, term.names)}
    if not found:
        nearest = process.extractOne(name, [each for term in terms for each in term.names], processor=str.casefold)
        hint = f"; the nearest is {nearest[0]!r}" if nearest else ""
        raise InputError(f"icecat.{key}: Icecat has none called {name!r}{hint}")
    return found


def _sheets(client: Client, entries: list[IndexEntry]) -> Iterator[tuple[IndexEntry, KnownProduct | IcecatError]]:
    """Stops early when Icecat seems to be down or to have shut the account out."""

    def fetch(entry: IndexEntry) -> KnownProduct | IcecatError:
        try:
            with client.open(entry.path, limits.PAGE_BYTES) as file:
                return read_sheet(file, entry.gtins)
        except IcecatError as error:
            return error

    failures = 0
    pool = ThreadPoolExecutor(_THREADS)
    try:
        for entry, outcome in zip(entries, pool.map(fetch, entries), strict=True):
            yield entry, outcome
            failures = failures + 1 if type(outcome) is IcecatError else 0
            if failures == _FAILURES_IN_A_ROW:
                return
    finally:
        pool.shutdown(cancel_futures=True)
