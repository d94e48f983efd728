"""A night of a shop that is fetched over HTTP."""

from __future__ import annotations

import re

from stocktake.crawl.browser import TABS, LiveBrowser
from stocktake.crawl.http.client import Fetcher
from stocktake.crawl.refresh.identity import fold_duplicates, follow_renames
from stocktake.crawl.refresh.ledger import Ledger
from stocktake.crawl.refresh.listing import list_products, start_url
from stocktake.crawl.refresh.products import Rounds
from stocktake.crawl.refresh.state import Night
from stocktake.crawl.refresh.variant_pages import find_variant_pages, has_variant_pages, visit_variant_pages
from stocktake.crawl.refresh.visitor import Visitor
from stocktake.progress import Progress
from stocktake.sites.model import Crawl, Site
from stocktake.sites.secrets import Secrets

_REASONS_NOTED = 5


async def collect_live(
    night: Night, site: Site, settings: Crawl, render: bool, secrets: Secrets, progress: Progress
) -> None:
    async with Fetcher(start_url(site.source), settings, secrets) as fetcher, LiveBrowser(fetcher) as browser:
        visitor = Visitor(fetcher, browser, night.pages)
        complete = await list_products(night, site.source, settings, visitor, browser, progress)
        visitor.render = settings.render == "always" or (
            settings.render == "auto" and (render or night.facts["shells"])
        )
        # Twice as many workers as requests in flight, so that those waiting to retry leave no slot idle.
        workers = 2 * (TABS if visitor.render else settings.concurrency)
        _drop_excluded(night.ledger, settings)
        variants_expected = has_variant_pages(night.ledger)
        rounds = Rounds(night.ledger, night.pages, visitor, workers, progress)
        await rounds.visit_all(night.ledger.plan(settings.watch, settings.max_pages, unlisted_first=complete))
        fold_duplicates(night.ledger, night.pages)
        if site.variants.embedded:
            find_variant_pages(night.ledger, night.pages, variants_expected)
        follow_renames(night.ledger, night.pages)
        if rounds.stopped:
            night.notes.append(f"The shop stopped answering, so the crawl ended early: {rounds.stopped}.")
        elif site.variants.embedded and (
            failed := await visit_variant_pages(night.ledger, visitor.visit, workers, progress)
        ):
            night.notes.append(f"{failed} pages of variants could not be fetched; their last good pages are used.")
        night.notes += [
            f"Products with no page tonight: {count} ({why})." for why, count in night.ledger.reasons(_REASONS_NOTED)
        ]
        night.facts |= {"requests": fetcher.requests, "bytes": fetcher.bytes_received, "rendered": visitor.render}


def _drop_excluded(ledger: Ledger, settings: Crawl) -> None:
    """A known product that the site file now leaves out is dropped, where a failing one would be kept."""
    include, exclude = (
        [re.compile(pattern) for pattern in patterns] for patterns in (settings.include, settings.exclude)
    )
    for product in ledger.where("status = 'unvisited' AND NOT listed") if include or exclude else ():
        url = product.row.address
        if any(pattern.search(url) for pattern in exclude) or (include and not any(p.search(url) for p in include)):
            product.status = "disallowed"
            ledger.save(product)
