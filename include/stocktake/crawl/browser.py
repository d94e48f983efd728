"""Live pages with their scripts running. Chromium has no network of its own: our fetcher answers every request."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import TYPE_CHECKING

from stocktake import limits
from stocktake.archive.compression import TooLargeError
from stocktake.browser.chromium import Chromium, closed_in_time
from stocktake.browser.serialise import WATCH_SHADOW_ROOTS, html_of
from stocktake.crawl.http.client import Fetcher
from stocktake.crawl.http.relay import Assets, Relay
from stocktake.crawl.http.reply import Reply
from stocktake.errors import PageError
from stocktake.html.layout import VIEWPORT_HEIGHT, VIEWPORT_WIDTH

if TYPE_CHECKING:
    from playwright.async_api import Browser, BrowserContext
    from playwright.async_api import Page as Tab

TABS = 3
_POLL_SECONDS = 0.04
_QUIET_SECONDS = 0.12
_RESTLESS_SECONDS = 2.5  # Carousels and countdowns never stop changing the page.
# Notes when the page last changed, and the short timers and requests that it waits for. Timers set by timers are loops,
# not loading. A request counts from its call, since a busy machine may be slow to pass it on to the relay.
_WATCH = """(() => {
  let changed = performance.now(), depth = 0, requests = 0;
  const timers = new Set(), set = window.setTimeout, clear = window.clearTimeout;
  const observer = new MutationObserver(() => { changed = performance.now(); });
  const observe = root => observer.observe(root, {childList: true, characterData: true, subtree: true});
  Object.defineProperty(window, '__stocktakeObserve', {value: observe});
  observe(document);
  window.setTimeout = (work, delay, ...rest) => {
    if (typeof work !== 'function') return set(work, delay, ...rest);
    const mine = depth + 1;
    const id = set(() => {
      timers.delete(id);
      depth = mine;
      try { work.apply(window, rest); } finally { depth = 0; }
    }, delay);
    if (mine <= 2 && !(delay > 1500)) timers.add(id);
    return id;
  };
  window.clearTimeout = id => { timers.delete(id); clear(id); };
  const answered = () => { requests--; changed = performance.now(); };
  const counted = (owner, name) => {
    const call = owner[name];
    owner[name] = function (...rest) {
      const reply = call.apply(this, rest);
      requests++;
      return reply.finally(answered);
    };
  };
  counted(window, 'fetch');
  for (const name of ['json', 'text']) counted(Response.prototype, name);
  const send = XMLHttpRequest.prototype.send;
  XMLHttpRequest.prototype.send = function (body) {
    requests++;
    this.addEventListener('loadend', answered, {once: true});
    return send.call(this, body);
  };
  Object.defineProperty(window, '__stocktakeQuiet', {
    value: () => timers.size || requests ||
      document.readyState !== 'complete' ? 0 : (performance.now() - changed) / 1000});
  for (const name of ['RTCPeerConnection', 'webkitRTCPeerConnection', 'WebTransport']) delete window[name];
})()"""
_QUIET_FOR = "window.__stocktakeQuiet ? window.__stocktakeQuiet() : 0"


class _BrowserLost(PageError):
    """Chromium or the tab crashed or was closed, perhaps through no fault of this page."""


class LiveBrowser:
    """An async context manager. Chromium starts with the first tab, and again after a crash or a hang."""

    def __init__(self, fetcher: Fetcher, seconds: float = limits.RENDER_SECONDS) -> None:
        self._fetcher = fetcher
        self._seconds = seconds
        self._assets = Assets(fetcher)
        self._chromium = Chromium()
        self._starting = asyncio.Lock()
        self._tabs = asyncio.Semaphore(TABS)
        self._relays: dict[Tab, Relay] = {}

    async def __aenter__(self) -> LiveBrowser:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._assets.close()
        await self._chromium.stop()

    @contextlib.asynccontextmanager
    async def tab(self, url: str) -> AsyncIterator[Tab]:
        """The page, loaded and settled, with cookies and storage of its own.

        Raises PageError if it cannot be fetched, hangs or crashes, also for a Playwright error that leaves the block.
        """
        reply = await self._fetcher.get(url)
        if reply.outcome != "ok":
            raise PageError(f"{url}: {reply.error}")
        async with self._open(reply) as tab:
            yield tab

    async def rendered(self, url: str) -> Reply:
        """The page as its scripts leave it. Like `Fetcher.get`, it never raises for one URL."""
        reply = await self._fetcher.get(url)
        if reply.outcome != "ok" or "html" not in reply.headers.get("content-type", "html"):
            return reply
        try:
            try:
                return await self._render(reply)
            except _BrowserLost:
                return await self._render(reply)
        except PageError as error:
            outcome = "refused" if isinstance(error, TooLargeError) else "failed"
            return replace(reply, body=b"", outcome=outcome, error=str(error))  # type: ignore[arg-type]

    async def settle(self, tab: Tab) -> None:
        """Wait until the tab's requests are answered and it has stopped changing. Call it after a click or a scroll."""
        from playwright.async_api import Error

        relay, started = self._relays[tab], time.monotonic()
        relay.renew()
        while (now := time.monotonic()) < started + self._seconds / 2:
            idle = min(relay.idle_seconds, now - started)
            if idle >= _RESTLESS_SECONDS:
                return
            try:
                if idle >= _QUIET_SECONDS and await tab.evaluate(_QUIET_FOR) >= _QUIET_SECONDS and relay.idle_seconds:
                    return
            except Error as error:
                if "context was destroyed" not in error.message:  # That one only means that the tab is navigating.
                    raise
            await asyncio.sleep(_POLL_SECONDS)

    async def _render(self, reply: Reply) -> Reply:
        async with self._open(reply) as tab:
            body, relay = (await html_of(tab)).encode("utf-8", "replace"), self._relays[tab]
            if fault := relay.fault:
                raise PageError(f"the page is incomplete: {fault}")
        if len(body) > limits.DECOMPRESSED_BYTES:
            raise TooLargeError(limits.DECOMPRESSED_BYTES, "when rendered")
        return replace(relay.document, requested_url=reply.requested_url, body=body,
                       headers={"content-type": "text/html; charset=utf-8"})  # fmt: skip

    @contextlib.asynccontextmanager
    async def _open(self, reply: Reply) -> AsyncIterator[Tab]:
        from playwright.async_api import Error

        async with self._tabs:
            browser, relay = await self._started(), Relay(self._fetcher, self._assets, reply)
            context = tab = watchdog = None
            try:
                async with asyncio.timeout(self._seconds):
                    context = await self._new_context(browser, relay)
                    tab = relay.tab = await context.new_page()
                    self._relays[tab] = relay
                    tab.on("popup", _close_popup)
                    await tab.goto(reply.url, wait_until="commit", timeout=0)
                    await self.settle(tab)
                watchdog = asyncio.create_task(self._close_if_hung(browser, tab))
                yield tab
            except TimeoutError as error:
                raise PageError(f"rendering took more than {self._seconds:g} seconds") from error
            except Error as error:
                raise _BrowserLost(f"the browser failed on this page: {error.message.splitlines()[0]}") from error
            finally:
                relay.close()
                if tab:
                    del self._relays[tab]
                if watchdog:
                    watchdog.cancel()
                await self._close(browser, context)

    async def _new_context(self, browser: Browser, relay: Relay) -> BrowserContext:
        context = await browser.new_context(
            user_agent=self._fetcher.user_agent,
            service_workers="block",
            accept_downloads=False,
            reduced_motion="reduce",
            viewport={"width": VIEWPORT_WIDTH, "height": VIEWPORT_HEIGHT},
        )
        context.set_default_timeout(self._seconds * 1000)
        await context.add_init_script(f"{_WATCH};{WATCH_SHADOW_ROOTS}")
        await context.route("**/*", relay.answer)
        return context

    async def _close_if_hung(self, browser: Browser, tab: Tab) -> None:
        """Playwright's `evaluate` has no deadline. Closing the tab makes the caller's stuck call raise."""
        from playwright.async_api import Error

        while True:
            await asyncio.sleep(self._seconds / 10)
            try:
                await asyncio.wait_for(tab.evaluate("0"), self._seconds)
            except TimeoutError:
                return await asyncio.shield(self._close(browser, tab.context))
            except Error:
                continue

    async def _started(self) -> Browser:
        async with self._starting:
            if (browser := self._chromium.browser) and browser.is_connected():
                return browser
            await self._chromium.stop()
            return await self._chromium.start()

    async def _close(self, browser: Browser, context: BrowserContext | None) -> None:
        if not (context and await closed_in_time(context.close())) and browser is self._chromium.browser:
            await self._chromium.stop()


async def _close_popup(popup: Tab) -> None:
    await closed_in_time(popup.close())
