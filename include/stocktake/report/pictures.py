"""A day's archived pages, explained by the rules that read them, and as outlined pictures that are drawn once."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any

from stocktake.annotate.markup.statements import statements
from stocktake.archive.store import Archive, ArchivedDay
from stocktake.browser.render import Renderer
from stocktake.crawl.refresh.stylesheets import stylesheet_source
from stocktake.html.document import Document
from stocktake.html.page import Page
from stocktake.pipeline.overrides import with_overrides
from stocktake.pipeline.rulebook import Rulebook
from stocktake.pipeline.sites import remembered_site
from stocktake.report.explain import Finding, explain
from stocktake.report.outlining import outlined
from stocktake.rules.file import rules_version
from stocktake.rules.model import RuleSet
from stocktake.sites.model import Site
from stocktake.storage import Store

_SAMPLES = 3
_PICTURES_KEPT = 32  # For each site.


@dataclass
class DayPages:
    store: Store
    name: str
    day: date
    version: str  # Of the rules.
    _places: dict[str, int | None] = field(default_factory=dict)

    def samples(self) -> list[Page]:
        """Return a few pages from across the day, or none if its archive has been pruned."""
        day = self._archived
        places = sorted({len(day) * number // _SAMPLES for number in range(_SAMPLES)}) if day else []
        return [page for place in places if day and not (page := day[place]).error]

    def page_of(self, product_id: str) -> Page | None:
        place = self._place_of(product_id)
        page = self._archived[place] if self._archived and place is not None else None
        return None if page is None or page.error else page

    def witnesses(self, product_id: str, document: Document, name: str | None) -> list[tuple[str, Any]]:
        """Return what the page's markup, and that day's cards and feed, state of the product."""
        place = self._place_of(product_id)
        listed = self._archived.statements_at(place) if self._archived and place is not None else []
        return [*statements(document, name).items(), *((statement.witness, statement) for statement in listed)]

    def findings(self, document: Document) -> list[Finding]:
        return explain(document, self._rules, self._site.currency)[1]

    def picture(self, page: Page, renderer: Renderer) -> bytes:
        """Return a PNG. It takes the place of an older one once the site has its share of them."""
        digest = hashlib.sha256(page.body).hexdigest()[:16]
        folder = f"sites/{self.name}/pictures/{int(digest, 16) % _PICTURES_KEPT}"
        key = f"{folder}/{rules_version(self._rules)}-{digest}.png"
        with self.store.lock(f"pictures-{self.name}", wait=120):
            if not self.store.exists(key):
                document = Document(page)
                with stylesheet_source(self.store, self._site, self.day, live=False) as stylesheets:
                    picture = outlined(document, self.findings(document), renderer, stylesheets)
                self.store.delete_folder(folder)
                self.store.write(key, picture)
            return self.store.read(key)

    def _place_of(self, product_id: str) -> int | None:
        if product_id not in self._places:
            self._places[product_id] = self._archived.place_of(product_id) if self._archived else None
        return self._places[product_id]

    @cached_property
    def _archived(self) -> ArchivedDay | None:
        archive = Archive(self.store, self.name)
        return archive.day(self.day) if self.day in archive.days() else None

    @cached_property
    def _site(self) -> Site:
        return remembered_site(self.store, self.name)

    @cached_property
    def _rules(self) -> RuleSet:
        return with_overrides(Rulebook(self.store, self.name).load(self.version), self._site)
