"""A night of a shop whose pages someone else has saved, in a folder or a WARC."""

from __future__ import annotations

import re
import time

from stocktake.archive.sources import open_pages
from stocktake.archive.warc_file import WarcPages
from stocktake.crawl.refresh.captures import VisitResult
from stocktake.crawl.refresh.draft import DayDraft
from stocktake.crawl.refresh.duplicates import fold_duplicates, follow_renames
from stocktake.crawl.refresh.product_table import TrackedProduct, key_of
from stocktake.crawl.refresh.variant_pages import find_variant_pages, has_variant_pages, visit_variant_pages
from stocktake.crawl.refresh.visits import take_page
from stocktake.errors import StocktakeError
from stocktake.html.page import Page
from stocktake.progress import Progress
from stocktake.sites.model import Crawl, Site


async def collect_stored(draft: DayDraft, site: Site, settings: Crawl, progress: Progress) -> None:
    path = site.source.folder or site.source.warc or ""
    pages, table = open_pages(path), draft.table
    wanted = min(len(pages), settings.max_pages or len(pages))
    progress.start("Archiving pages", wanted)
    error, repeats, variants_expected = None, 0, has_variant_pages(table)
    for index in range(wanted):
        page = pages[index]
        error = page.error or error
        if _is_wanted(page, settings):
            repeats += _enter(draft, page)
        progress.advance()
    if not table.count("status IN ('fetched', 'unchanged')"):
        raise StocktakeError(f"no page in {path} can be used: {error or 'crawl.include and crawl.exclude leave none'}")
    if wanted == len(pages) and not (isinstance(pages, WarcPages) and pages.is_damaged):
        table.drop_unlisted()
    fold_duplicates(table, draft.pages)
    if site.variants.embedded:
        find_variant_pages(table, draft.pages, variants_expected)
    follow_renames(table, draft.pages)

    async def saved_page(url: str, in_full: bool) -> VisitResult:
        child = table.at(url)
        if not (child and child.listed):
            return VisitResult("gone", url)
        return VisitResult("ok", url, child.row.page) if child.row.seen else VisitResult("failed", url)

    await visit_variant_pages(table, saved_page, 1, progress)
    if wanted < len(pages):
        draft.notes.append(f"Only the first {wanted} of {len(pages)} pages were read.")
    if repeats:
        draft.notes.append(f"{repeats} pages have the URL of another page; the latest of each was kept.")
    if error:
        draft.notes.append(f"Some pages cannot be read, for example: {error}.")


def _is_wanted(page: Page, settings: Crawl) -> bool:
    address = page.url or page.source
    included = not settings.include or any(re.search(pattern, address) for pattern in settings.include)
    return included and not any(re.search(pattern, address) for pattern in settings.exclude)


def _enter(draft: DayDraft, page: Page) -> bool:
    """Returns whether an earlier page of the set had the same address."""
    address = page.url or page.source
    product = draft.table.at(address)
    repeated = bool(product and product.listed)
    product = draft.table.list_known(address) or draft.table.list_new(address, _product_id(page), may_have_moved=False)
    if not (repeated and _is_superseded(page, product)):
        product.row.source, product.row.tried_at = page.source, time.time()
        if page.error:
            product.status, product.row.error = "failed", page.error
        else:
            before = product.row.page
            headers = {"content-type": page.content_type or "text/html"}
            visit = draft.pages.keep(address, page, headers)
            same = before and visit.capture and before.digest == visit.capture.digest
            take_page(product, visit._replace(outcome="unchanged") if same else visit)
        draft.table.save(product)
    return repeated


def _is_superseded(page: Page, product: TrackedProduct) -> bool:
    kept = product.row.page if product.row.seen else None
    return bool(kept and (page.error or (page.fetched_at and page.fetched_at.timestamp() < kept.observed_at)))


def _product_id(page: Page) -> str:
    if page.url:
        return key_of(page.url).partition("/")[2] or key_of(page.url)
    return re.sub(r"\.x?html?(?:\.gz)?$", "", page.source, flags=re.IGNORECASE)
