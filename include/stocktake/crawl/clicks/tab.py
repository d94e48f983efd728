"""A browser tab in which options are pressed and the result is read once the page is at rest."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from stocktake.crawl.browser import LiveBrowser
from stocktake.errors import PageError
from stocktake.html.document import Document

if TYPE_CHECKING:
    from playwright.async_api import Page, Request, Response

_NAVIGATIONS = 3


@cache
def _script() -> str:
    return Path(__file__).with_name("page.js").read_text(encoding="utf-8")


class OptionTab:
    def __init__(self, browser: LiveBrowser, tab: Page) -> None:
        self._browser = browser
        self._tab = tab
        self._home = tab.url
        self._fault: str | None = None
        tab.on("response", self._note_refusal)
        tab.on("requestfailed", self._note_failure)

    async def snapshot(self) -> Document:
        """Raises PageError if a request failed: the page would still show the last variant's price."""
        if self._fault:
            raise PageError(f"the options could not be clicked through: {self._fault}")
        for _ in range(_NAVIGATIONS):
            if html := await self._call("snapshot()"):
                return Document.from_html(html, self._tab.url)
            await self.rest()
        raise PageError("the page keeps loading other pages")

    async def press(self, number: int) -> None:
        """Press the element that has this number in the last snapshot."""
        await self._call(f"press({number:d})")
        await self.rest()

    async def restart(self) -> None:
        await self._tab.goto(self._home, wait_until="commit")
        await self.rest()

    async def rest(self) -> None:
        await self._browser.settle(self._tab)

    def _note_refusal(self, response: Response) -> None:
        if (response.status >= 500 or response.status == 429) and _split(response.url)[0] == _split(self._home)[0]:
            self._fault = f"{response.url} answered {response.status}"

    def _note_failure(self, request: Request) -> None:
        """Trackers and cart requests are refused on purpose; the product's own address must load."""
        if request.method == "GET" and _split(request.url) == _split(self._home) and not _is_superseded(request):
            self._fault = f"{request.url} could not be fetched"

    async def _call(self, call: str) -> Any:
        """None if the tab went to another document meanwhile, as choosing an option may make it."""
        from playwright.async_api import Error

        try:
            return await self._tab.evaluate(f"() => {{ {_script()}; return window.__stocktakeOptions.{call}; }}")
        except Error as error:
            if "context was destroyed" not in error.message:
                raise
            return None


def _split(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    return parts.netloc, parts.path


def _is_superseded(request: Request) -> bool:
    """A script may cancel its own request when it makes a newer one."""
    return "ABORTED" in (request.failure or "") and not request.is_navigation_request()
