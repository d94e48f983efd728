"""Fetching that archives: each page is asked for once a night, and conditionally."""

from __future__ import annotations

import time
from datetime import UTC, datetime

from stocktake.archive.segments import Capture
from stocktake.crawl.browser import LiveBrowser
from stocktake.crawl.head import refresh_target
from stocktake.crawl.http.client import Fetcher
from stocktake.crawl.http.reply import Reply
from stocktake.crawl.refresh.captures import RENDERED, CaptureTable, VisitResult, validators_of
from stocktake.crawl.refresh.tokens import Tokens
from stocktake.errors import PageError

_REFRESHES = 2


class ArchivingFetcher:
    """A `Fetch` for discovery, which sees the archived body where the shop said 304."""

    def __init__(self, client: Fetcher, browser: LiveBrowser, pages: CaptureTable, tokens: Tokens) -> None:
        self.client, self.browser, self._pages, self._tokens = client, browser, pages, tokens
        self.render = False  # Whether `visit` gives pages as their scripts leave them.
        self.sends_validators = True
        self.last_good: str | None = None  # A product's page that was fine tonight.

    async def get(self, url: str, *, etag: str | None = None, last_modified: str | None = None) -> Reply:
        visit, earlier = self._pages.lookup(url)
        if visit is None:
            visit, reply = await self._fetch(url, earlier, conditional=True)
            if reply.outcome != "unchanged":
                return reply
        return self._reply(url, visit)

    async def tonight(self, url: str) -> Reply:
        """What was fetched tonight, with no request."""
        visit = self._pages.lookup(url)[0]
        return self._reply(url, visit) if visit else Reply(url, url, outcome="failed", error="it was not fetched")

    async def sitemaps(self) -> list[str]:
        return await self.client.sitemaps()

    def allows(self, url: str) -> bool:
        return self.client.allows(url)

    def keep_rendered(self, reply: Reply) -> None:
        """Archive a listing as the browser left it, so that its cards are read."""
        self._keep(RENDERED + reply.url, reply, None)

    async def visit(self, url: str, *, in_full: bool = False, again: bool = False) -> VisitResult:
        """A product's page. With `in_full` a 304 will not do, and with `again` nor will an earlier reply of tonight."""
        if not self.render:
            return await self.unrendered(url, in_full=in_full, again=again)
        # The data that a script loads may change while the page does not, so no validator helps here.
        visit, earlier = self._pages.lookup(RENDERED + url)
        if visit and not again:
            return visit
        return self._keep(RENDERED + url, await self.browser.rendered(url), earlier or self._pages.lookup(url)[1])

    async def unrendered(self, url: str, *, in_full: bool = False, again: bool = False) -> VisitResult:
        visit, earlier = self._pages.lookup(url)
        if visit and not again and (visit.outcome == "ok" or not in_full):
            return visit
        return (await self._fetch(url, earlier, conditional=not (in_full or again)))[0]

    async def shop_answers(self, url: str | None = None) -> bool:
        """Ask again for a page that was fine, to tell an outage from a run of broken pages."""
        reply = await self.client.get(url or self.last_good or str(self.client.scope.start))
        return reply.outcome == "ok"

    def _reply(self, url: str, visit: VisitResult) -> Reply:
        assert visit.capture
        try:
            record = self._pages.record(visit.capture)
        except PageError as error:
            return Reply(visit.url, url, outcome="failed", error=str(error))
        headers = record.headers | {"content-type": visit.capture.content_type or ""}
        return Reply(visit.url, url, 200, headers, record.body, datetime.fromtimestamp(visit.capture.observed_at, UTC))

    async def _fetch(self, url: str, earlier: Capture | None, *, conditional: bool) -> tuple[VisitResult, Reply]:
        is_feed = earlier and "json" in (earlier.content_type or "")  # Its totals are in headers, which a 304 lacks.
        validated = earlier if conditional and self.sends_validators and not is_feed else None
        reply = await self._ask(url, validated)
        for _ in range(_REFRESHES):
            target = refresh_target(reply.body, reply.url) if reply.outcome == "ok" else None
            if target and target != reply.url:
                reply = await self._ask(target, validated)
        if reply.outcome == "unchanged" and earlier:
            confirmed = earlier._replace(observed_at=time.time(), etag=reply.headers.get("etag", earlier.etag))
            return self._pages.note(url, "unchanged", confirmed), reply
        return self._keep(url, reply, earlier), reply

    async def _ask(self, url: str, earlier: Capture | None) -> Reply:
        if earlier and (earlier.etag or earlier.last_modified):
            reply = await self.client.get(url, etag=earlier.etag, last_modified=earlier.last_modified)
            if reply.outcome != "unchanged" or reply.url == earlier.url:
                return reply
            # It now leads to another page, to which our validators never applied.
        reply = await self.client.get(url)
        if reply.outcome == "unchanged":
            return Reply(reply.url, url, 304, outcome="failed", error="HTTP 304 to a request that was not conditional")
        return reply

    def _keep(self, address: str, reply: Reply, earlier: Capture | None) -> VisitResult:
        if reply.outcome != "ok":
            return VisitResult(reply.outcome, reply.url, error=reply.error)  # Not remembered, so it is asked again.
        if not reply.body or reply.body.isspace():
            return VisitResult("failed", reply.url, error=f"the page is empty (HTTP {reply.status})")
        page = reply.page()
        if earlier and earlier.url == reply.url and "html" in (page.content_type or "html"):
            may_teach = self._tokens.is_learning and self._pages.is_product(address.removeprefix(RENDERED))
            if (may_teach or self._tokens.are_known) and self._tokens.is_same(
                self._pages.page(earlier), page, may_teach
            ):
                etag, modified = validators_of(reply.headers)
                same = earlier._replace(observed_at=time.time(), etag=etag, last_modified=modified)
                return self._pages.note(address, "ok", same)
        return self._pages.keep(address, page, reply.headers)
