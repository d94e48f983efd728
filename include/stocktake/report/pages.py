"""The pages on the sites' health, by path. The view serves them, and `stocktake report` saves them."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import Any

from stocktake.browser.render import Renderer
from stocktake.errors import StocktakeError
from stocktake.html.page import Page
from stocktake.report.health import Health, site_health
from stocktake.report.pictures import DayPages
from stocktake.report.templating import render
from stocktake.storage import Store


class Report:
    def __init__(self, store: Store, renderer: Renderer | None, sites: Collection[str] | None = None) -> None:
        """With no renderer, there are no pictures. `sites` keeps the report to those."""
        self._store, self._renderer = store, renderer
        self._sites = [name for name in store.children("runs") if sites is None or name in sites]

    def paths(self) -> Iterator[str]:
        yield "index.html"
        for brief in site_health(self._store, self._sites):
            health = Health(self._store, brief.name)
            names = ("index.html", *self._pictures(health), *health.data_docs)
            yield from (f"sites/{health.name}/{name}" for name in names)

    def file(self, path: str, **values: Any) -> bytes | None:
        """Return None for a path that is not the report's. Raises StocktakeError for a picture that cannot be drawn."""
        if path == "index.html":
            return render("index.html", sites=site_health(self._store, self._sites), root="", **values)
        top, name, rest = [*path.split("/", 2), "", ""][:3]
        if top != "sites" or name not in self._sites or not (health := Health(self._store, name)).runs:
            return None
        if rest in health.data_docs:
            return render("checks.html", run=health.data_docs[rest], root="../../../", **values)
        pictures = self._pictures(health)
        if rest == "index.html":
            return render("site.html", site=health, pictures=pictures, root="../../", **values)
        if rest in pictures and self._renderer and (day := self._last_day(health)):
            return day.picture(pictures[rest], self._renderer)
        return None

    def _pictures(self, health: Health) -> dict[str, Page]:
        """Return the sample pages by their pictures' file names."""
        try:
            pages = day.samples() if self._renderer and (day := self._last_day(health)) else []
        except StocktakeError:  # A damaged archive must not hide the page that reports it.
            return {}
        return {f"sample-{number}.png": page for number, page in enumerate(pages, 1)}

    def _last_day(self, health: Health) -> DayPages | None:
        run = health.last_checked
        return DayPages(self._store, run.site, run.day, str(run.rules_version)) if run else None
