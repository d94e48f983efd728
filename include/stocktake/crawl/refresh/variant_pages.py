"""Shops where each variant has a page: those pages are kept with their product, and are no products themselves."""

from __future__ import annotations

from collections.abc import Awaitable, Callable

from stocktake.crawl.refresh.captures import CaptureTable, VisitResult
from stocktake.crawl.refresh.product_table import ProductTable, TrackedProduct, key_of
from stocktake.crawl.refresh.scan import may_link_to_own_name
from stocktake.crawl.refresh.visits import in_parallel
from stocktake.errors import PageError
from stocktake.html.document import Document
from stocktake.html.page import Page
from stocktake.progress import Progress

_VISITED = "status IN ('fetched', 'unchanged')"
_WITH_VARIANTS = """row LIKE '%"variant_urls":["%'"""
_UNSEARCHED = f"""{_VISITED} AND row NOT LIKE '%"variant_urls":%'"""
_SAMPLE = 200
_MOST_PER_PRODUCT = 500


def has_variant_pages(table: ProductTable) -> bool:
    return table.count(_WITH_VARIANTS) > 0


def find_variant_pages(table: ProductTable, pages: CaptureTable, expected: bool) -> None:
    """Searching a page may mean parsing it, so unless they are expected, a sample shows whether the shop has any."""
    if not expected:
        step = table.count(_UNSEARCHED) // _SAMPLE + 1
        _search(table, pages, f"{_UNSEARCHED} AND number * 2654435761 % 4294967291 % {step} = 0")  # Scattered evenly.
    if expected or has_variant_pages(table):
        _search(table, pages, _UNSEARCHED)
        _claim(table)


async def visit_variant_pages(
    table: ProductTable, visit: Callable[[str, bool], Awaitable[VisitResult]], workers: int, progress: Progress
) -> int:
    """Returns how many could not be fetched. Those keep their last good page."""
    failed = 0

    async def visit_those_of(product: TrackedProduct) -> None:
        nonlocal failed
        row = product.row
        earlier, row.variant_pages = row.variant_pages, {}
        for url in row.variant_urls or ():
            found = await visit(url, product.reason is not None)
            if found.capture and key_of(found.url) != key_of(row.address):
                row.variant_pages[url] = found.capture
            elif found.outcome in {"failed", "blocked", "refused", "not_a_page"}:
                failed += 1
                row.variant_pages |= {url: earlier[url]} if url in earlier else {}
        table.save(product)
        progress.advance()

    condition = f"""{_VISITED} AND ({_WITH_VARIANTS} OR row LIKE '%"variant_pages":%')"""
    if total := table.count(condition):
        progress.start("Fetching the pages of variants", total)
        await in_parallel(table.where(condition), visit_those_of, workers)
    return failed


def _search(table: ProductTable, pages: CaptureTable, condition: str) -> None:
    for batch in table.batches(condition):
        captures = [product.row.page for product in batch if product.row.page]
        for product, page in zip(batch, pages.read(captures), strict=True):
            product.row.variant_urls = _links(page)[:_MOST_PER_PRODUCT]
            table.save(product)


def _links(page: Page) -> list[str]:
    from stocktake.extract.variants.linked import variant_links

    try:
        return variant_links(Document(page)) if may_link_to_own_name(page.body) else []
    except PageError:
        return []


def _claim(table: ProductTable) -> None:
    for stale in table.where(f"{_WITH_VARIANTS} AND status NOT IN ('gone', 'duplicate')"):
        parent = table.numbered(stale.number or 0)
        if not parent or parent.status == "variant":  # Two pages that name each other are one product, not none.
            continue
        for url in parent.row.variant_urls or ():
            child = table.at(url)
            if child and child.number != parent.number:
                child.status = "variant"
                table.save(child)
