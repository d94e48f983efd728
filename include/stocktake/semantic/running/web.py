"""The hosts that a scrape may fetch from, each through the crawler's own fetcher."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

from stocktake import limits
from stocktake.browser.render import Stylesheets
from stocktake.crawl.browser import LiveBrowser
from stocktake.crawl.http.client import Fetcher
from stocktake.crawl.http.reply import Reply
from stocktake.crawl.http.scope import Scope, parse_url
from stocktake.semantic.scrapers.store import Library
from stocktake.sites.model import Crawl

# A fetcher is made for one night: it keeps its first cookies, and gives up for good on a host that asks for long waits.
RENEW_SECONDS = 3600.0


@dataclass
class _Client:
    fetcher: Fetcher
    browser: LiveBrowser
    stack: AsyncExitStack
    made_at: float = field(default_factory=time.monotonic)


class Web:
    """An async context manager. A host has one fetcher, so that all requests share its pace and no other's cookies."""

    def __init__(self, allowed: Sequence[str], delay: float | None = None) -> None:
        """`allowed`: hosts or URLs, beside those of a library's sites. Raises InputError for one that is neither."""
        self._settings = Crawl(delay=delay)
        starts = (host if "://" in host else f"http://{host}" for host in allowed)
        self._allowed = {start: Scope(start, self._settings) for start in starts}
        self._clients: dict[tuple[str, str], list[_Client]] = {}  # The newest last.

    async def __aenter__(self) -> Web:
        return self

    async def __aexit__(self, *_: object) -> None:
        for clients in self._clients.values():
            for client in clients:
                await client.stack.aclose()

    def allows(self, url: str, library: Library) -> bool:
        return self._owner(url, library) is not None

    async def get(self, url: str, library: Library, run_scripts: bool = False) -> Reply:
        """A redirect from one allowed host to another is followed."""
        for _ in range(limits.REDIRECTS):
            try:
                host = parse_url(url).host_port_subcomponent
            except ValueError as error:
                return Reply(url, url, outcome="refused", error=str(error))
            if not (owner := self._owner(url, library)):
                return Reply(url, url, outcome="disallowed", error=f"{host} is not allowed; add --allow {host}")
            client = await self._client(*owner)
            reply = await (client.browser.rendered(url) if run_scripts else client.fetcher.get(url))
            if reply.outcome != "disallowed" or client.fetcher.scope.owns(parse_url(reply.url)):
                break
            url = reply.url
        return reply

    def stylesheets(self, library: Library) -> Stylesheets:
        """For a renderer, which asks from another thread. Each sheet is fetched once."""
        loop = asyncio.get_running_loop()
        fetched: dict[str, bytes | None] = {}

        def stylesheet(url: str) -> bytes | None:
            if url not in fetched:
                reply = asyncio.run_coroutine_threadsafe(self.get(url, library), loop).result()
                fetched[url] = reply.body if reply.outcome == "ok" else None
            return fetched[url]

        return stylesheet

    def _owner(self, url: str, library: Library) -> tuple[str, Crawl] | None:
        if (shop := library.shop_at(url)) and shop.address:
            return shop.address, shop.site.crawl
        try:
            target = parse_url(url)
        except ValueError:
            return None
        return next(((start, self._settings) for start, scope in self._allowed.items() if scope.owns(target)), None)

    async def _client(self, start: str, settings: Crawl) -> _Client:
        clients = self._clients.setdefault((start, settings.model_dump_json()), [])
        if not clients or time.monotonic() - clients[-1].made_at >= RENEW_SECONDS:
            stack = AsyncExitStack()
            fetcher = await stack.enter_async_context(Fetcher(start, settings))
            clients.append(_Client(fetcher, await stack.enter_async_context(LiveBrowser(fetcher)), stack))
            if len(clients) > 2:  # The one before may still be answering.
                await clients.pop(0).stack.aclose()
        return clients[-1]
