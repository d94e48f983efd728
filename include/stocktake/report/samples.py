"""Pictures of a few of a site's pages, with what its last run extracted outlined. Each is drawn once, and kept."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

from stocktake.archive.store import Archive
from stocktake.browser.render import Renderer
from stocktake.catalog.runs import Run
from stocktake.crawl.refresh.stylesheets import stylesheet_source
from stocktake.html.document import Document
from stocktake.html.page import Page
from stocktake.pipeline.overrides import with_overrides
from stocktake.pipeline.rulebook import Rulebook
from stocktake.pipeline.sites import remembered_site
from stocktake.report.explain import explain
from stocktake.report.picture import outlined
from stocktake.rules.file import rules_version
from stocktake.storage import Store

_PAGES = 3


@dataclass
class Samples:
    store: Store
    run: Run

    def pages(self) -> list[Page]:
        """None if the day's archive has been pruned."""
        archive = Archive(self.store, self.run.site)
        if self.run.day not in archive.days():
            return []
        day = archive.day(self.run.day)
        places = sorted({len(day) * number // _PAGES for number in range(_PAGES) if len(day)})
        return [page for place in places if not (page := day[place]).error]

    def picture(self, number: int, renderer: Renderer) -> bytes:
        """Raises IndexError for a number that `pages` does not have."""
        name, page = self.run.site, self.pages()[number]
        site = remembered_site(self.store, name)
        rules = with_overrides(Rulebook(self.store, name).load(str(self.run.rules_version)), site)
        folder = f"sites/{name}/pictures/{number}"
        key = f"{folder}/{rules_version(rules)}-{hashlib.sha256(page.body).hexdigest()[:16]}.png"
        with self.store.lock(f"pictures-{name}", wait=120):
            if not self.store.exists(key):
                document = Document(page)
                with stylesheet_source(self.store, site, self.run.day, live=False) as stylesheets:
                    picture = outlined(document, explain(document, rules)[1], renderer, stylesheets)
                self.store.delete_folder(folder)
                self.store.write(key, picture)
            return self.store.read(key)
