"""Fetching a few of a finished day's products once more."""

from __future__ import annotations

from collections.abc import Collection
from datetime import date
from typing import Literal

from stocktake.archive.store import Archive
from stocktake.crawl.refresh.collect import run_to_end
from stocktake.crawl.refresh.draft import DayDraft, empty_draft
from stocktake.crawl.refresh.fetcher import ArchivingFetcher
from stocktake.crawl.refresh.live import open_fetcher, worker_count
from stocktake.crawl.refresh.product_table import TrackedProduct
from stocktake.crawl.refresh.published import NOTHING_PUBLISHED
from stocktake.crawl.refresh.visits import in_parallel, take_page
from stocktake.crawl.refresh.withdrawal import Judge
from stocktake.sites.model import Site
from stocktake.sites.secrets import Secrets, from_environment
from stocktake.storage.store import Store

Result = Literal["changed", "unchanged", "failed"]


def collect_again(
    store: Store, site: Site, day: date, product_ids: Collection[str], secrets: Secrets = from_environment
) -> dict[str, Result]:
    """Fetch these products unconditionally into the day. The caller holds the site's lock.

    The day keeps its products and their order. One that fails keeps the page that it had.
    """
    archive, results = Archive(store, site.name), dict[str, Result]()
    archived = archive.day(day)

    async def work() -> None:
        with empty_draft(archive, day, f"again {archived.manifest['name']}") as draft:
            draft.reopen(archived)
            products = filter(None, map(draft.table.with_id, product_ids))
            judge, summary = Judge(draft), dict(archived.summary)
            async with open_fetcher(draft, site, NOTHING_PUBLISHED, secrets) as fetcher:
                fetcher.render = summary.get("rendered", False)

                async def visit(product: TrackedProduct) -> None:
                    results[product.row.product_id] = await _fetch(draft, fetcher, judge, product)

                if site.source.homepage:  # It sets the cookies that the night's pages were fetched with.
                    await fetcher.client.get(site.source.homepage)
                await in_parallel((each for each in products if each.origin == "known"), visit, worker_count(fetcher))
                spent = {"requests": fetcher.client.requests, "bytes": fetcher.client.bytes_received}
            spent |= {"stored": draft.pages.stored, "fetched_again": len(results)}
            draft.save(summary | {name: summary.get(name, 0) + count for name, count in spent.items()})

    run_to_end(work())
    return results


async def _fetch(draft: DayDraft, fetcher: ArchivingFetcher, judge: Judge, product: TrackedProduct) -> Result:
    row, before = product.row, [capture.digest for capture in product.row.captures]
    visit = await fetcher.visit(row.address, again=True)
    if not visit.capture or judge.page(product, visit, visit.capture).outcome != "taken":
        return "failed"
    take_page(product, visit)
    row.opened_on = draft.day.toordinal()
    for url in list(row.variant_pages):
        row.variant_pages[url] = (await fetcher.visit(url, again=True)).capture or row.variant_pages[url]
    draft.table.save(product)
    return "unchanged" if before == [capture.digest for capture in row.captures] else "changed"
