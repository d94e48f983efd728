"""A night of a shop that is fetched over HTTP."""

from __future__ import annotations

import re
from collections import Counter
from typing import TYPE_CHECKING

from stocktake.crawl.browser import TABS, LiveBrowser
from stocktake.crawl.fetch.client import Fetcher
from stocktake.crawl.night.identity import fold_duplicates, follow_renames
from stocktake.crawl.night.ledger import Ledger
from stocktake.crawl.night.night import Night
from stocktake.crawl.night.rounds import Rounds, ShopError
from stocktake.crawl.night.variant_pages import find_variant_pages, has_variant_pages, visit_variant_pages
from stocktake.crawl.night.visitor import Visitor
from stocktake.crawl.urls.lists import read_url_file, with_scheme
from stocktake.crawl.urls.normal import split_url
from stocktake.errors import StocktakeError
from stocktake.progress import Progress
from stocktake.sites.model import Crawl, Site, Source
from stocktake.sites.secrets import Secrets

if TYPE_CHECKING:
    from stocktake.crawl.discovery.discover import Discovery

_REASONS_NOTED = 5


def start_url(source: Source) -> str:
    """The address whose host is the site's. For a list of URLs, that is the host that most of them name."""
    address = source.homepage or source.sitemap or source.urls or ""
    if isinstance(address, str) and (not source.urls or re.match(r"https?://", address, re.IGNORECASE)):
        return with_scheme(address)
    urls = read_url_file(address).urls if isinstance(address, str) else address
    return Counter(split_url(with_scheme(url.strip())).origin for url in urls).most_common(1)[0][0] + "/"


async def collect_live(
    night: Night, site: Site, settings: Crawl, render: bool, secrets: Secrets, progress: Progress
) -> None:
    async with Fetcher(start_url(site.source), settings, secrets) as fetcher, LiveBrowser(fetcher) as browser:
        visitor = Visitor(fetcher, browser, night.pages)
        complete = await _discover(night, site.source, settings, visitor, browser, progress)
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


async def _discover(
    night: Night, source: Source, settings: Crawl, visitor: Visitor, browser: LiveBrowser, progress: Progress
) -> bool:
    """Enter what the source lists into the ledger. Returns whether that is all that the shop has."""
    from stocktake.crawl.discovery.discover import discover

    ledger = night.ledger
    try:
        usable = None if settings.render == "never" else browser
        found = await discover(visitor, source, settings, memory=night.memory, browser=usable, progress=progress)
    except StocktakeError as error:
        # A subclass is about our side: bad input, storage or the browser.
        if type(error) is not StocktakeError:
            raise
        if not ledger.count("origin = 'known'"):
            raise ShopError(str(error)) from error
        night.notes.append(f"No new products were looked for, and the known ones were checked: {error}.")
        return False
    if not found.products and not ledger.count("origin = 'known'"):
        raise ShopError(" ".join([f"no product was found: {found.reason}.", *found.notes]))
    _enter(ledger, found)
    if source.kind == "urls" and found.complete:
        ledger.drop_unlisted()
    night.memory = found.memory
    night.notes += found.notes
    night.facts["discovery"] = {
        "listed": len(found.products),
        "complete": found.complete,
        "estimated_share": found.estimated_share,
        "reason": found.reason,
        "fetches": found.fetches,
    }
    # Within a budget, discovery may have opened no product page, so what an earlier night saw still counts.
    night.facts["shells"] = found.needs_rendering or bool(settings.max_pages and night.facts["shells"])
    return found.complete


def _enter(ledger: Ledger, found: Discovery) -> None:
    unknown = [listed for listed in found.products if not ledger.list_known(listed.url)]
    for listed in unknown:
        ledger.list_new(listed.url, listed.product_id)
    for listed in found.products:
        product = ledger.at(listed.url) if listed.variant_urls else None
        if product:
            product.row.variant_urls = list(listed.variant_urls)
            ledger.save(product)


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
