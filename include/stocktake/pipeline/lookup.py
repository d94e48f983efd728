"""Finding one page: in a day's archive, or on the shop."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from urllib.parse import unquote

from stocktake.archive.store import ArchivedDay
from stocktake.errors import StocktakeError
from stocktake.html.page import Page
from stocktake.sites.model import Site


def places_of(pages: ArchivedDay, names: Sequence[str]) -> list[int | None]:
    """Where the pages with these URLs, product ids or file names are in the archive."""
    wanted = {_page_key(name) for name in names}
    places = {
        key: place
        for place, entry in enumerate(pages.entries() if names else ())
        for key in wanted.intersection(
            map(_page_key, (entry.url or "", pages.row(place).source or "", entry.product_id))
        )
    }
    return [places.get(_page_key(name)) for name in names]


def fetch_page(site: Site, url: str, render: bool) -> Page:
    """Under the same rules as the site's crawl."""
    from stocktake.crawl.browser import LiveBrowser
    from stocktake.crawl.http.client import Fetcher

    async def fetch() -> Page:
        async with Fetcher(url, site.crawl) as fetcher, LiveBrowser(fetcher) as browser:
            reply = await (browser.rendered(url) if render else fetcher.get(url))
        if reply.outcome != "ok":
            raise StocktakeError(f"{url} cannot be fetched: {reply.error or reply.outcome}")
        return reply.page()

    return asyncio.run(fetch())


def _page_key(name: str) -> str:
    return unquote(name).partition("#")[0].split("://")[-1].removeprefix("www.").rstrip("/")
