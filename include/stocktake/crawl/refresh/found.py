"""Entering what a live source lists into the product table."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from stocktake.crawl.discovery.discover import discover
from stocktake.crawl.discovery.result import Discovery, ProductUrl
from stocktake.crawl.refresh.draft import DayDraft, ShopError
from stocktake.crawl.refresh.fetcher import ArchivingFetcher
from stocktake.crawl.refresh.product_table import ProductTable
from stocktake.crawl.urls.identifiers import slugs_differ
from stocktake.crawl.urls.lists import read_url_file, with_scheme
from stocktake.crawl.urls.normal import split_url
from stocktake.errors import StocktakeError
from stocktake.progress import Progress
from stocktake.sites.model import Crawl, Source

_PART_URLS = 5000


def start_url(source: Source) -> str:
    """The address whose host is the site's. For a list of URLs, that is the host that most of them name."""
    urls = source.urls if isinstance(source.urls, tuple) else None
    if path := _list_file(source):
        urls = tuple(read_url_file(path).urls)
    if not urls:
        return with_scheme(str(source.homepage or source.sitemap or source.urls))
    return Counter(split_url(with_scheme(url.strip())).origin for url in urls).most_common(1)[0][0] + "/"


async def list_products(
    draft: DayDraft,
    source: Source,
    settings: Crawl,
    fetcher: ArchivingFetcher,
    progress: Progress,
    *,
    cards: bool,
) -> None:
    """Run discovery. If it fails, the known products are still visited."""
    table, unknown = draft.table, list[ProductUrl]()
    knows_products, has_ids = table.count("origin = 'known'") > 0, table.count("1") > 0
    for part in _parts(source, draft.notes):
        try:
            found = await discover(
                fetcher, part, settings, memory=draft.memory, cards=cards, browser=fetcher.browser, progress=progress
            )
        except StocktakeError as error:
            if type(error) is not StocktakeError:  # A subclass is about our side: bad input, storage or the browser.
                raise
            if not knows_products:
                raise ShopError(str(error)) from error
            draft.notes.append(f"No new products were looked for, and the known ones were checked: {error}.")
            return
        draft.notes += found.notes
        unknown += [listed for listed in found.products if not _enter_known(table, listed)]
        if not has_ids:  # Else new addresses wait for all the known ones, since an id may have moved.
            _enter_new(table, unknown)
    _enter_new(table, unknown)
    _conclude(draft, found, source, settings)


def _conclude(draft: DayDraft, found: Discovery, source: Source, settings: Crawl) -> None:
    if not draft.table.count("listed OR origin = 'known'"):
        raise ShopError(" ".join([f"no product was found: {found.reason}.", *found.notes]))
    if source.kind == "urls" and found.complete:
        draft.table.drop_unlisted()
    draft.memory, draft.coverage = found.memory, "partial" if found.complete is False else "whole"
    if settings.max_fetches and found.complete is False:
        draft.coverage = "none"
    draft.facts["discovery"] = {
        "listed": draft.table.count("listed"),
        "complete": found.complete,
        "estimated_share": found.estimated_share,
        "evidence": found.evidence,
        "reason": found.reason,
        "fetches": found.fetches,
    }
    # Within a budget, discovery may have opened no product page, so what an earlier night saw still counts.
    draft.facts["shells"] = found.needs_rendering or bool(settings.max_pages and draft.facts["shells"])


def _list_file(source: Source) -> str | None:
    is_file = isinstance(source.urls, str) and not re.match(r"https?://", source.urls, re.IGNORECASE)
    return str(source.urls) if is_file else None


def _parts(source: Source, notes: list[str]) -> Iterator[Source]:
    """Discovery holds a kilobyte for each URL that it is given, so a long list goes to it in parts."""
    urls: Sequence[str] = source.urls if isinstance(source.urls, tuple) else ()
    if path := _list_file(source):
        listed = read_url_file(path)
        urls = listed.urls
        if listed.skipped:
            notes.append(
                f"Lines of the list that hold no URL: {len(listed.skipped)}, such as {listed.skipped[0][:80]!r}."
            )
    if not urls:
        yield source
    for start in range(0, len(urls), _PART_URLS):
        yield Source(urls=tuple(urls[start : start + _PART_URLS]))


def _enter_known(table: ProductTable, listed: ProductUrl) -> bool:
    product = table.list_known(listed.url)
    if product and listed.variant_urls:
        product.row.variant_urls = list(listed.variant_urls)
        table.save(product)
    return product is not None


def _enter_new(table: ProductTable, waiting: list[ProductUrl]) -> None:
    for listed in waiting:
        # A move is checked against the product's last page. Where none is kept, only the addresses can tell.
        holder = table.with_id(listed.product_id)
        is_another = holder and not holder.row.page and slugs_differ(holder.row.address, listed.url)
        table.list_new(listed.url, listed.product_id, may_have_moved=not is_another)
        if listed.variant_urls:
            _enter_known(table, listed)
    waiting.clear()
