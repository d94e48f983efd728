"""A product's variants, by choosing each combination of its options in a browser."""

from __future__ import annotations

import logging
from collections.abc import Callable

from stocktake.crawl.browser import LiveBrowser
from stocktake.crawl.clicks.controls import survey
from stocktake.crawl.clicks.states import variants_of
from stocktake.crawl.clicks.tab import OptionTab
from stocktake.crawl.clicks.walk import Walk
from stocktake.html.page import Page
from stocktake.record import Record, Variant


async def click_variants(
    browser: LiveBrowser, url: str, read: Callable[[Page], Record], max_combinations: int
) -> list[Variant]:
    """At most `max_combinations` variants; `read` extracts one state's page. Raises PageError rather than give part."""
    async with browser.tab(url) as page:
        tab = OptionTab(browser, page)
        walk = Walk(tab, survey(await tab.snapshot()), max_combinations)
        await walk.run()
    if walk.is_cut_short:
        logging.getLogger("stocktake").warning(
            "%s: stopped after %d combinations; raise variants.max_combinations for the rest", url, len(walk.visited)
        )
    return variants_of(walk.visited, read)
