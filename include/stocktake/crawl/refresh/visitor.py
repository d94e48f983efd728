"""Fetching that archives: each page is asked for once a night, and conditionally."""

from __future__ import annotations

import time
from datetime import UTC, datetime

from stocktake.archive.segments import Capture
from stocktake.crawl.browser import LiveBrowser
from stocktake.crawl.head import refresh_target
from stocktake.crawl.http.client import Fetcher
from stocktake.crawl.http.reply import Reply
from stocktake.crawl.refresh.captures import Pages, Visit
from stocktake.errors import PageError

_RENDERED = "rendered "  # A rendered page is kept apart from the same URL as it was sent.
_REFRESHES = 2


class Visitor:
    """A `Fetch` for discovery, which sees the archived body where the shop said 304."""

    def __init__(self, fetcher: Fetcher, browser: LiveBrowser, pages: Pages) -> None:
        self._fetcher, self._browser, self._pages = fetcher, browser, pages
        self.render = False  # Whether `visit` gives pages as their scripts leave them.
        self.last_good: str | None = None  # A product's page that was fine tonight.

    async def get(self, url: str, *, etag: str | None = None, last_modified: str | None = None) -> Reply:
        visit, reply = await self._visit(url)
        if reply and reply.outcome != "unchanged":
            return reply
        assert visit.capture
        try:
            record = self._pages.record(visit.capture)
        except PageError as error:
            return Reply(visit.url, url, outcome="failed", error=str(error))
        headers = record.headers | {"content-type": visit.capture.content_type or ""}
        return Reply(visit.url, url, 200, headers, record.body, datetime.fromtimestamp(visit.capture.observed_at, UTC))

    async def sitemaps(self) -> list[str]:
        return await self._fetcher.sitemaps()

    def allows(self, url: str) -> bool:
        return self._fetcher.allows(url)

    async def visit(self, url: str) -> Visit:
        if not self.render:
            return (await self._visit(url))[0]
        # The data that a script loads may change while the page does not, so no validator helps here.
        return self._pages.lookup(_RENDERED + url)[0] or self._noted(_RENDERED + url, await self._browser.rendered(url))

    async def shop_answers(self, url: str | None = None) -> bool:
        """Ask again for a page that was fine, to tell an outage from a run of broken pages."""
        reply = await self._fetcher.get(url or self.last_good or str(self._fetcher.scope.start))
        return reply.outcome == "ok"

    async def _visit(self, url: str) -> tuple[Visit, Reply | None]:
        visit, earlier = self._pages.lookup(url)
        if visit:
            return visit, None
        reply = await self._ask(url, earlier)
        for _ in range(_REFRESHES):
            target = refresh_target(reply.body, reply.url) if reply.outcome == "ok" else None
            if target and target != reply.url:
                reply = await self._ask(target, earlier)
        if reply.outcome == "unchanged" and earlier:
            confirmed = earlier._replace(observed_at=time.time(), etag=reply.headers.get("etag", earlier.etag))
            return self._pages.note(url, "unchanged", confirmed), reply
        return self._noted(url, reply), reply

    async def _ask(self, url: str, earlier: Capture | None) -> Reply:
        if earlier and (earlier.etag or earlier.last_modified):
            reply = await self._fetcher.get(url, etag=earlier.etag, last_modified=earlier.last_modified)
            if reply.outcome != "unchanged" or reply.url == earlier.url:
                return reply
            # It now leads to another page, to which our validators never applied.
        reply = await self._fetcher.get(url)
        if reply.outcome == "unchanged":
            return Reply(reply.url, url, 304, outcome="failed", error="HTTP 304 to a request that was not conditional")
        return reply

    def _noted(self, address: str, reply: Reply) -> Visit:
        if reply.outcome == "ok" and (not reply.body or reply.body.isspace()):
            return Visit("failed", reply.url, error=f"the page is empty (HTTP {reply.status})")
        if reply.outcome == "ok":
            return self._pages.keep(address, reply.page(), reply.headers)
        return Visit(reply.outcome, reply.url, error=reply.error)  # Not remembered, so that it is asked again.
