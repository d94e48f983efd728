"""Who is looking, and what they may do. Airflow answers from its users' rights; alone, the one user may do all."""

from __future__ import annotations

import hmac
import secrets
from collections.abc import Collection

from stocktake.catalog.runs import Run
from stocktake.storage import Store

_SECRET = secrets.token_bytes(32)


class Viewer:
    name = ""
    secret = _SECRET  # The same in every process that serves the view.

    def __init__(self, store: Store) -> None:
        self.store = store

    def readable(self, sites: Collection[str]) -> set[str]:
        return set(sites)

    def editable(self, sites: Collection[str]) -> set[str]:
        return set(sites)

    def link_to(self, run: Run) -> str | None:
        """Return the address of the run in the scheduler that ran it."""
        return None

    def accept_change(self, site: str) -> bool:
        """Accept the change on which the site's last run failed. Returns False if that is only queued."""
        from stocktake.alerts.file import default_alerts_file
        from stocktake.pipeline.runner import accept_change
        from stocktake.pipeline.sites import find_site
        from stocktake.sites.files import default_sites_folder

        accept_change(self.store, find_site(self.store, site), alerts=default_alerts_file(default_sites_folder()))
        return True

    @property
    def form_token(self) -> str:
        """A value that each of our forms carries, and that no other site's page can read or work out."""
        return hmac.new(self.secret, f"stocktake form {self.name}".encode(), "sha256").hexdigest()
