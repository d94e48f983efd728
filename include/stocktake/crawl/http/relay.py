"""Answering a live page's requests through the fetcher, so that the browser is held to the same rules."""

from __future__ import annotations

import asyncio
import contextlib
import html
import re
import time
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from stocktake import limits
from stocktake.crawl.http.actions import form_acts
from stocktake.crawl.http.client import Fetcher
from stocktake.crawl.http.reply import Reply
from stocktake.crawl.http.scope import parse_url

if TYPE_CHECKING:
    from playwright.async_api import Page as Tab
    from playwright.async_api import Request, Route

_REQUESTS = 400  # For one load, or one click.
_CACHE_BYTES = 64 * limits.MIB
_PASSING = {None, 429, 502, 503, 504}
_NOT_SENT = {"host", "content-length", "connection", "if-none-match", "if-modified-since", "proxy-authorization"}
_NOT_PASSED_ON = {"content-encoding", "content-length", "transfer-encoding", "connection", "link", "alt-svc"}
_MUTATION = re.compile(rb'"query"\s*:\s*"(?:\s|\\n)*mutation\b')
# A crawl should not show up in the shop's visitor statistics or advertising bills.
_TRACKERS = re.compile(
    r"(?:^|\.)(?:google-analytics\.com|googletagmanager\.com|googleadservices\.com|googlesyndication\.com"
    r"|doubleclick\.net|facebook\.net|hotjar\.com|clarity\.ms|criteo\.(?:com|net)|analytics\.tiktok\.com)$"
)


class Assets:
    """Scripts and stylesheets, fetched once for all tabs."""

    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._replies: dict[str, asyncio.Task[Reply]] = {}
        self._sizes: dict[str, int] = {}

    async def get(self, url: str, headers: dict[str, str]) -> Reply:
        if url not in self._replies:
            self._replies[url] = asyncio.create_task(self._fetch(url, headers))
        return await asyncio.shield(self._replies[url])

    def close(self) -> None:
        for task in self._replies.values():
            task.cancel()

    async def _fetch(self, url: str, headers: dict[str, str]) -> Reply:
        reply = await self._fetcher.resource(url, headers=headers)
        if _is_fault(self._fetcher, reply):
            del self._replies[url]
            return reply
        self._sizes[url] = len(reply.body) + 4096
        while sum(self._sizes.values()) > _CACHE_BYTES:
            oldest = next(iter(self._sizes))
            del self._sizes[oldest], self._replies[oldest]
        return reply


class Relay:
    """The requests of one tab. Images, media, fonts, frames, beacons and whatever would act are not made at all."""

    def __init__(self, fetcher: Fetcher, assets: Assets, document: Reply) -> None:
        self.tab: Tab | None = None
        self.document = document  # What the tab shows, after any navigation.
        self._fetcher, self._assets = fetcher, assets
        self._fetched: Reply | None = document  # Ready for the navigation that is about to ask for it.
        self._pending: set[asyncio.Task[None]] = set()
        self.fault: str | None = None  # Why the page lacks something that the shop would normally have sent.
        self._last_answer = time.monotonic()
        self._allowance = _REQUESTS

    @property
    def idle_seconds(self) -> float:
        return 0.0 if self._pending else time.monotonic() - self._last_answer

    def renew(self) -> None:
        self._allowance = _REQUESTS

    def close(self) -> None:
        self._allowance = 0
        for task in self._pending:
            task.cancel()

    async def answer(self, route: Route) -> None:
        from playwright.async_api import Error

        request = route.request
        with contextlib.suppress(Error):  # The tab has closed or moved on.
            if not self._wanted(request):
                # "aborted" leaves the tab where it is, where any other code would show an error page.
                await route.abort("aborted")
                return
            self._allowance -= 1
            work = asyncio.create_task(self._navigate(route) if request.is_navigation_request() else self._load(route))
            self._pending.add(work)
            await asyncio.wait([work])
            self._pending.remove(work)
            self._last_answer = time.monotonic()
            if not work.cancelled():
                work.result()

    def _wanted(self, request: Request) -> bool:
        if self._allowance <= 0 or _TRACKERS.search(urlsplit(request.url).hostname or ""):
            return False
        if request.is_navigation_request():
            return request.method == "GET" and self.tab is not None and request.frame is self.tab.main_frame
        if request.resource_type in {"script", "stylesheet"}:
            return True
        if request.resource_type not in {"xhr", "fetch"}:
            return False
        return request.method in {"GET", "HEAD"} or (request.method == "POST" and _only_reads(request))

    async def _navigate(self, route: Route) -> None:
        url, ready, self._fetched = route.request.url, self._fetched, None
        reply = ready or await self._fetcher.get(url)
        if reply.outcome != "ok":
            await route.abort("aborted")
        elif not ready and reply.url != reply.requested_url:
            # Chromium would follow an HTTP redirect without asking us, so the tab is sent on by a page instead.
            self._fetched = reply
            onward = f'<meta http-equiv="refresh" content="0;url={html.escape(reply.url)}">'
            await route.fulfill(body=onward, content_type="text/html")
        else:
            self.document = reply
            await _fulfil(route, reply)

    async def _load(self, route: Route) -> None:
        request = route.request
        headers = {name: value for name, value in request.headers.items() if name not in _NOT_SENT}
        if request.resource_type in {"script", "stylesheet"}:
            reply = await self._assets.get(request.url, headers)
        else:
            if cookie := await request.header_value("cookie"):
                headers["cookie"] = cookie
            body = request.post_data_buffer
            reply = await self._fetcher.resource(request.url, method=request.method, headers=headers, body=body)
        if _is_fault(self._fetcher, reply):
            self.fault = f"{request.url}: {reply.error}"
        if (
            reply.status is None
            or 300 <= reply.status < 400
            or reply.outcome in {"refused", "disallowed", "not_a_page"}
        ):
            await route.abort()
        else:
            await _fulfil(route, reply)


async def _fulfil(route: Route, reply: Reply) -> None:
    headers = {
        name: value
        for name, value in reply.headers.items()
        if name not in _NOT_PASSED_ON and value.replace("\n", "").isprintable()
    }
    if "access-control-allow-origin" in headers:  # The cached copy may have been given to another origin.
        headers["access-control-allow-origin"] = route.request.headers.get("origin", "*")
    await route.fulfill(status=reply.status, headers=headers, body=reply.body)


def _only_reads(request: Request) -> bool:
    """Shops search and page by POST. A body that names a deed is not sent."""
    body = request.post_data_buffer or b""
    fields = re.sub(rb'name="([^"]{1,80})"\r\n\r\n([^\r]{0,200})', rb"&\1=\2&", body[:65536])  # As multipart has them.
    return not _MUTATION.search(body) and not form_acts(fields.decode("utf-8", "replace"))


def _is_fault(fetcher: Fetcher, reply: Reply) -> bool:
    if reply.outcome != "failed" or reply.status not in _PASSING:
        return False
    return fetcher.scope.owns(parse_url(reply.requested_url))
