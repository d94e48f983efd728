"""Finding Chromium, and the switches that keep it from calling home."""

from __future__ import annotations

import os
import shutil
from typing import Any

from stocktake.errors import StocktakeError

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
    return {"executable_path": find_chromium(), "args": list(_SWITCHES)}
