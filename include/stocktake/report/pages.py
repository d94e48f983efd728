"""The report's files by path. Airflow's view serves them, and `stocktake report` saves them."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache

import jinja2

from stocktake.browser.render import Renderer
from stocktake.errors import StocktakeError
from stocktake.pipeline.check import data_docs_folder
from stocktake.report import chart
from stocktake.report.health import Health, site_health
from stocktake.report.samples import Samples
from stocktake.storage import Store

# The report has no script of its own, so none can run, whatever a shop puts in a name.
POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src 'self' file:; base-uri 'none'; form-action 'none'"


class Report:
    def __init__(self, store: Store, renderer: Renderer | None) -> None:
        """With no renderer, there are no pictures."""
        self._store, self._renderer = store, renderer

    def paths(self) -> Iterator[str]:
        yield "index.html"
        for health in site_health(self._store):
            yield f"sites/{health.name}/index.html"
            yield from (f"sites/{health.name}/{name}" for name in (*self._pictures(health), *self._data_docs(health)))

    def file(self, path: str) -> bytes | None:
        """None for a path that is not the report's. Raises StocktakeError for a picture that cannot be drawn."""
        if path == "index.html":
            return _page("index.html", sites=site_health(self._store), root="")
        top, name, rest = [*path.split("/", 2), "", ""][:3]
        if top != "sites" or name not in self._store.children("runs") or not (health := Health(self._store, name)).runs:
            return None
        pictures, data_docs = self._pictures(health), self._data_docs(health)
        if rest == "index.html":
            return _page("site.html", site=health, pictures=pictures, has_data_docs=bool(data_docs), root="../../")
        if rest in pictures and health.last_checked and self._renderer:
            return Samples(self._store, health.last_checked).picture(list(pictures).index(rest), self._renderer)
        return self._store.read(data_docs[rest]) if rest in data_docs else None

    def _pictures(self, health: Health) -> dict[str, str]:
        """File name -> the page that it shows."""
        if not (self._renderer and health.last_checked):
            return {}
        try:
            pages = Samples(self._store, health.last_checked).pages()
        except StocktakeError:  # A damaged archive must not hide the page that reports it.
            return {}
        return {f"sample-{number + 1}.png": page.url or page.source for number, page in enumerate(pages)}

    def _data_docs(self, health: Health) -> dict[str, str]:
        """File name -> key."""
        if not health.last_checked:
            return {}
        folder = data_docs_folder(health.name, health.last_checked.day)
        return {f"data-docs{key.removeprefix(folder)}": key for key in self._store.keys(folder)}


def _page(template: str, **values: object) -> bytes:
    return _templates().get_template(template).render(now=datetime.now(UTC), **values).encode("utf-8", "replace")


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader("stocktake.report")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.globals.update(policy=POLICY, chart=chart)
    environment.filters["share"] = lambda share: "–" if share is None else f"{share:.0%}"
    environment.filters["count"] = lambda count: "–" if count is None else f"{count:,}"
    return environment
