"""Finding, starting and stopping Chromium, with the switches that keep it from calling home."""

from __future__ import annotations

import asyncio
import os
import shutil
from collections.abc import Awaitable
from typing import TYPE_CHECKING, Any, ClassVar

from stocktake.errors import StocktakeError
from stocktake.progress import log

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

_CLOSE_SECONDS = 5
# The headless shell starts and lays pages out faster than the full browser.
_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_SWITCHES = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-pings",
    # Every request is answered by our own code, so the browser itself never needs the network.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
]
_VARIABLES = {"PATH", "HOME", "TMPDIR", "TZ", "LANG", "LANGUAGE", "LD_LIBRARY_PATH", "CHROME_DEVEL_SANDBOX"}
_PREFIXES = ("LC_", "XDG_", "FONTCONFIG_")


class BrowserError(StocktakeError):
    """Chromium cannot be started."""

    def __init__(self, cause: Exception) -> None:
        reason = str(cause).strip().splitlines()[0]
        super().__init__(
            f"Chromium did not start ({reason}). Install it with your package manager or with "
            "`playwright install chromium`, or set STOCKTAKE_CHROMIUM to its path."
        )


def find_chromium() -> str | None:
    """The path of an installed Chromium. None leaves the choice to Playwright's own download."""
    return os.environ.get("STOCKTAKE_CHROMIUM") or next(filter(None, map(shutil.which, _NAMES)), None)


def launch_options() -> dict[str, Any]:
    """Arguments for Playwright's `chromium.launch`."""
    return {"executable_path": find_chromium(), "args": list(_SWITCHES), "env": _clean_environment()}


def _clean_environment() -> dict[str, str]:
    """Return the variables that a browser needs. Shops' scripts run in it, so it is given no secrets."""
    return {name: value for name, value in os.environ.items() if name in _VARIABLES or name.startswith(_PREFIXES)}


class Chromium:
    """A browser and its driver. It can be started again after it was stopped."""

    has_sandbox: ClassVar[bool | None] = None  # Whether this process can give it one, once that is known.

    def __init__(self) -> None:
        self.browser: Browser | None = None
        self._playwright: Playwright | None = None

    async def start(self) -> Browser:
        from playwright.async_api import Error, async_playwright

        self._playwright = await async_playwright().start()
        try:
            self.browser = await self._launch(self._playwright)
        except Error as error:
            await self.stop()
            raise BrowserError(error) from error
        return self.browser

    async def _launch(self, playwright: Playwright) -> Browser:
        """Launch in the sandbox wherever there can be one: not as root, nor where user namespaces are forbidden."""
        from playwright.async_api import Error

        if Chromium.has_sandbox is not False and os.geteuid() != 0:
            try:
                browser = await playwright.chromium.launch(**launch_options(), chromium_sandbox=True)
                Chromium.has_sandbox = True
                return browser
            except Error as error:
                if Chromium.has_sandbox or "sandbox" not in str(error).lower():
                    raise
                log.warning("This machine cannot give Chromium its sandbox, so it runs without one.")
        Chromium.has_sandbox = False
        return await playwright.chromium.launch(**launch_options())

    async def stop(self) -> None:
        browser, playwright = self.browser, self._playwright
        self.browser = self._playwright = None
        if browser:
            await closed_in_time(browser.close())
        if playwright:  # Stopping the driver kills a browser that hangs.
            await closed_in_time(playwright.stop())


async def closed_in_time(closing: Awaitable[None]) -> bool:
    try:
        await asyncio.wait_for(closing, _CLOSE_SECONDS)
    except Exception:  # Whatever is being closed may be dead or hung.
        return False
    return True
