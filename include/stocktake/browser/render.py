"""Rendering stored pages offline, with their scripts off."""

from __future__ import annotations

import asyncio
import contextlib
import copy
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from lxml import etree

from stocktake import limits
from stocktake.browser.chromium import Chromium
from stocktake.browser.dom_snapshot import STAMP, STYLES, read_layout
from stocktake.errors import PageError
from stocktake.html.document import Document
from stocktake.html.layout import VIEWPORT_HEIGHT, VIEWPORT_WIDTH, Rendering, Snapshot

if TYPE_CHECKING:
    from playwright.async_api import Page as Tab
    from playwright.async_api import Route

T = TypeVar("T")
Stylesheets = Callable[[str], bytes | None]

_NO_URL = "http://stored.invalid/"
_POLICY = "default-src 'none'; style-src 'unsafe-inline' http: https:"
_SCREENSHOT_HEIGHT = 6000
_REVEAL = """() => {
  const never = new Set(['SCRIPT', 'STYLE', 'TEMPLATE', 'NOSCRIPT', 'LINK', 'META', 'INPUT', 'OPTION', 'TITLE']);
  const hidden = [];
  for (const element of document.body ? document.querySelectorAll('body, body *') : []) {
    if (never.has(element.tagName) || !element.style) continue;
    if (element.tagName === 'DETAILS' && !element.open) hidden.push(element);
    else if (getComputedStyle(element).display === 'none') hidden.push(element);
  }
  for (const element of hidden) {
    element.removeAttribute('hidden');
    if (element.tagName === 'DETAILS' || element.tagName === 'DIALOG') element.setAttribute('open', '');
    element.style.setProperty('display', 'revert', 'important');
  }
  return hidden.length;
}"""


class Renderer:
    """One Chromium, started at the first page. A page that hangs or crashes it costs that page alone."""

    def __init__(self, seconds: float = limits.RENDER_SECONDS) -> None:
        self._seconds = seconds
        self._chromium = Chromium()
        self._tab: Tab | None = None
        self._starting: Future[Tab] | None = None
        self._load: _Load | None = None
        self._loop: asyncio.AbstractEventLoop | None = None

    def __enter__(self) -> Renderer:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def render(self, document: Document, stylesheets: Stylesheets | None = None, screenshot: bool = False) -> Rendering:
        """Lay the page out, and leave the result in `document.rendering` too. Raises PageError or BrowserError."""
        document.rendering = Rendering(document.root, self.snapshot(document, stylesheets, screenshot))
        return document.rendering

    def snapshot(self, document: Document, stylesheets: Stylesheets | None, screenshot: bool) -> Snapshot:
        return self._wait(self._snapshot(_Load(document, stylesheets), screenshot))

    def warm_up(self) -> None:
        """Start the browser while the caller does something else. A failure shows at the first page."""
        if not self._tab and not self._starting:
            self._starting = self._submit(self._start())

    def close(self) -> None:
        if self._loop:
            self._wait(self._stop())
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._loop = None

    def _wait(self, work: Coroutine[Any, Any, T]) -> T:
        if self._starting:
            self._starting.exception()
            self._starting = None
        return self._submit(work).result()

    def _submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        # A loop of our own gives every step a deadline, and works in notebooks, where another loop is running.
        if self._loop is None:
            self._loop = asyncio.new_event_loop()
            threading.Thread(target=_run_then_close, args=(self._loop,), daemon=True).start()
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    async def _snapshot(self, load: _Load, screenshot: bool) -> Snapshot:
        from playwright.async_api import Error

        self._load = load
        for last_try in (False, True):
            try:
                tab = self._tab or await self._start()
                return await asyncio.wait_for(_capture(tab, load, screenshot), self._seconds)
            except TimeoutError:
                await self._stop()
                break
            except Error as error:
                await self._stop()
                if last_try:
                    raise PageError(f"the browser failed on this page: {error.message.splitlines()[0]}") from error
        raise PageError(f"rendering took more than {self._seconds:g} seconds")

    async def _start(self) -> Tab:
        browser = await self._chromium.start()
        context = await browser.new_context(
            java_script_enabled=False,
            offline=True,
            service_workers="block",
            viewport={"width": VIEWPORT_WIDTH, "height": VIEWPORT_HEIGHT},
        )
        await context.route("**/*", self._answer)
        self._tab = await context.new_page()
        return self._tab

    async def _answer(self, route: Route) -> None:
        from playwright.async_api import Error

        assert self._load
        with contextlib.suppress(Error):  # The tab has moved on.
            await self._load.answer(route)

    async def _stop(self) -> None:
        self._tab = None
        await self._chromium.stop()


def _run_then_close(loop: asyncio.AbstractEventLoop) -> None:
    loop.run_forever()
    loop.close()


class _Load:
    """The answers to one page's requests."""

    def __init__(self, document: Document, stylesheets: Stylesheets | None) -> None:
        self.url = _address(document.url)
        self.html = _stamped(document)
        self.stylesheets = stylesheets
        self.loaded = self.missing = 0

    async def answer(self, route: Route) -> None:
        request = route.request
        if request.is_navigation_request():
            headers = {"Content-Security-Policy": _POLICY}
            await route.fulfill(body=self.html, content_type="text/html; charset=utf-8", headers=headers)
            return
        sheet = await asyncio.to_thread(self.stylesheets, request.url) if self.stylesheets else None
        if sheet is None:
            self.missing += 1
            await route.abort()
        else:
            self.loaded += 1
            await route.fulfill(body=sheet, content_type="text/css", headers={"Access-Control-Allow-Origin": "*"})


def _address(url: str | None) -> str:
    try:
        parts = urlsplit(url or "")
        usable = parts.scheme in {"http", "https"} and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    return parts._replace(fragment="").geturl() if usable else _NO_URL


def _stamped(document: Document) -> str:
    """The page with each element numbered, so that boxes find their way back even where the browser's tree differs."""
    root = copy.deepcopy(document.root)
    for number, element in enumerate(list(root.iter("*"))):
        element.set(STAMP, str(number))
        if element.tag == "script":
            element.text = None
        elif element.tag == "meta" and "http-equiv" in element.attrib:
            del element.attrib["http-equiv"]  # No refresh, and no second policy.
        elif element.tag == "link" and element.get("as") == "style":
            element.set("rel", "stylesheet")  # A script would have made this preload a stylesheet.
        elif element.tag in {"iframe", "frame", "object", "embed"}:
            for name in ("src", "srcdoc", "data"):
                element.attrib.pop(name, None)
    doctype = "<!DOCTYPE html>" if "<!doctype" in document.html[:2048].lower() else ""
    return doctype + etree.tostring(root, method="html", encoding="unicode")


async def _capture(tab: Tab, load: _Load, screenshot: bool) -> Snapshot:
    await tab.goto(load.url, wait_until="load", timeout=0)
    session = await tab.context.new_cdp_session(tab)
    request = {"computedStyles": list(STYLES)}
    shown = revealed = read_layout(await session.send("DOMSnapshot.captureSnapshot", request))
    picture = None
    if screenshot:
        height = min(max(shown.height, VIEWPORT_HEIGHT), _SCREENSHOT_HEIGHT)
        picture = await tab.screenshot(full_page=True, clip={"x": 0, "y": 0, "width": VIEWPORT_WIDTH, "height": height})
    if await tab.evaluate(_REVEAL):
        revealed = read_layout(await session.send("DOMSnapshot.captureSnapshot", request))
    await session.detach()
    return Snapshot(shown, revealed, load.missing, load.loaded, picture)
