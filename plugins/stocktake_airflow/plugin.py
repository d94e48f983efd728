"""What Stocktake adds to Airflow itself. Airflow finds it through the package's entry point."""

from __future__ import annotations

from typing import Any
from urllib.parse import urlsplit

from airflow.configuration import conf
from airflow.plugins_manager import AirflowPlugin

from stocktake_airflow import pools

_PREFIX = "/stocktake"


def ui_root() -> str:
    """Return the path under which Airflow's UI is served, with no final slash."""
    return urlsplit(conf.get("api", "base_url", fallback="") or "").path.rstrip("/")


async def _view(scope: Any, receive: Any, send: Any) -> None:
    # Every task loads the plugins, and should not pay for importing the web server.
    from stocktake_airflow.view import app

    await app(scope, receive, send)


class StocktakePlugin(AirflowPlugin):
    name = "stocktake"

    def __init__(self) -> None:
        self.listeners = [pools]
        self.fastapi_apps = [{"name": "Stocktake", "url_prefix": _PREFIX, "app": _view}]
        self.external_views = [
            {"name": "Stocktake", "href": f"{ui_root()}{_PREFIX}/", "destination": "nav", "url_route": "stocktake"}
        ]
