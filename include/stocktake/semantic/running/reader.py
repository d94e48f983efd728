"""One page, read by every scraper that applies to it."""

from __future__ import annotations

import threading
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from pyoxigraph import NamedNode

from stocktake.browser.chromium import BrowserError
from stocktake.browser.render import Renderer, Stylesheets
from stocktake.crawl.discovery.links import Position, find_links
from stocktake.errors import PageError
from stocktake.extract.product import Extractor
from stocktake.html.document import Document
from stocktake.html.layout import Snapshot
from stocktake.html.page import Page
from stocktake.html.tree import LxmlTree
from stocktake.pipeline.extraction import read_alone, read_with_rules
from stocktake.record import Record
from stocktake.rules.engine import CompiledRule, Match
from stocktake.rules.model import Rule
from stocktake.rules.selectors.uri import SEQUENCES
from stocktake.semantic.rdf.graph import Graph
from stocktake.semantic.rdf.terms import SC, ST, Resource, Term, link, text
from stocktake.semantic.running.mapping import Link, Mapper
from stocktake.semantic.running.provenance import Sources
from stocktake.semantic.running.schema_org import Witness, add_record
from stocktake.semantic.scrapers.model import Scraper, may_match, with_descendants, with_piped
from stocktake.semantic.scrapers.store import Library
from stocktake.semantic.scrapers.values import literal

Trail = tuple[Match, ...]


class SharedRenderer(Renderer):
    """It has one tab, so threads take turns."""

    def __init__(self) -> None:
        super().__init__()
        self._turn = threading.Lock()

    def snapshot(self, document: Document, stylesheets: Stylesheets | None, screenshot: bool) -> Snapshot:
        with self._turn:
            return super().snapshot(document, stylesheets, screenshot)


_LINK_TYPES: dict[Position, frozenset[str]] = {
    Position.CARD: frozenset(),
    Position.PAGER: frozenset({SC.Page.value}),
    Position.TILE: frozenset(),
    Position.MENU: frozenset({SC.Index.value}),
}


@dataclass
class Reading:
    graph: Graph = field(default_factory=Graph)
    record: Record | None = None
    links: list[Link] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass
class PageReader:
    """Made for one scrape, whose pages share its counters."""

    library: Library
    renderer: Renderer
    only: Sequence[Scraper] = ()  # These, in place of all that the library holds.
    provenance: bool = False
    _sequences: Counter[str] = field(default_factory=Counter)
    _compiled: dict[int, Any] = field(default_factory=dict)

    @property
    def scrapers(self) -> Sequence[Scraper]:
        return self.only or self.library.scrapers

    def scrapers_for(self, url: str | None) -> list[Scraper]:
        """Every RDF scraper that applies, and at most one set of product rules, the site's own first."""
        shop = self.library.shop_at(url)
        own = [shop.scraper] if shop and shop.scraper and not self.only else []
        given = [scraper for scraper in self.only or self.library.imported if scraper.applies_to(url)]
        products = [scraper for scraper in (*own, *given) if scraper.reads_products]
        return [*products[:1], *(scraper for scraper in given if not scraper.reads_products)]

    def read(self, page: Page, stylesheets: Stylesheets) -> Reading:
        """A page that no scraper knows is judged alone. Raises PageError."""
        document, reading = Document(page), Reading()
        document.tree = LxmlTree(document.root)  # Boxes and paths belong to lxml's elements, as Scrappy's did.
        document.cached(SEQUENCES, lambda: self._sequences)
        scrapers = self.scrapers_for(page.url) or [each for each in self.only if each.reads_products][:1]
        if not scrapers and self.only:
            reading.notes.append(f"{page.source}: the URI selectors of the chosen scrapers do not accept this URL")
        elif not scrapers:
            self._judge(document, stylesheets, reading)
        elif (needed := any(_looks_at(scraper, page.url) for scraper in scrapers)) or self.provenance:
            self._render(document, stylesheets, reading, needed)
        for scraper in scrapers:
            (self._product if scraper.reads_products else self._fragments)(scraper, document, reading)
        return reading

    def _render(self, document: Document, stylesheets: Stylesheets, reading: Reading, needed: bool) -> None:
        try:
            missing = self.renderer.render(document, stylesheets).snapshot.stylesheets_missing
        except (BrowserError, PageError) as error:
            if needed:
                raise
            reading.notes.append(f"provenance has no positions or fonts: {error}")
            return
        if missing:
            reading.notes.append("some stylesheets were missing, or on hosts that are not allowed, so looks may differ")

    def _fragments(self, scraper: Scraper, document: Document, reading: Reading) -> None:
        if id(scraper) not in self._compiled:
            self._compiled[id(scraper)] = [CompiledRule(rule) for rule in scraper.rules.rules]
        sources = Sources(reading.graph, document, scraper) if self.provenance else None
        mapper = Mapper(reading.graph, document, sources, reading.links)
        for root in self._compiled[id(scraper)]:
            for match in root.matches(document):
                mapper.add(match)

    def _product(self, scraper: Scraper, document: Document, reading: Reading) -> None:
        if id(scraper) not in self._compiled:
            currency = next((shop.site.currency for shop in self.library.shops if shop.scraper is scraper), None)
            self._compiled[id(scraper)] = Extractor(scraper.rules, currency)
        extractor: Extractor = self._compiled[id(scraper)]
        trails: dict[str, list[Trail]] = defaultdict(list)

        def trace(rule: Rule, matches: list[Match], value: Any) -> None:
            if value is not None and value not in ([], ""):
                trails[rule.field] += _trails(matches, ())

        record = read_with_rules(document.page, extractor)
        if self.provenance and not record.error:
            extractor.read(document, trace)
        self._state(record, Sources(reading.graph, document, scraper), trails, document, reading)
        if record.page_type != "product":
            reading.links += _links_towards_products(document)

    def _judge(self, document: Document, stylesheets: Stylesheets, reading: Reading) -> None:
        reading.notes.append(f"{document.page.source}: no rules or scraper apply, so the page was judged alone")
        try:
            record = read_alone(document.page, self.renderer, stylesheets)
        except BrowserError as error:
            reading.notes.append(f"it was judged without its looks: {error}")
            record = read_alone(document.page)
        self._state(record, Sources(reading.graph, document, None), {}, document, reading)

    def _state(
        self, record: Record, sources: Sources, trails: dict[str, list[Trail]], document: Document, reading: Reading
    ) -> None:
        if record.error:
            raise PageError(record.error)
        reading.record = record
        witness = _witness(reading.graph, record, sources, trails, document) if self.provenance else None
        add_record(reading.graph, record, witness)


def _links_towards_products(document: Document) -> Iterator[Link]:
    """A shop's rules select no links, so a listing's cards, its pager and its menus stand in, in that order."""
    found = find_links(document)
    for place, types in _LINK_TYPES.items():
        for url, where in found.items():
            if where.position == place and (resource := link(url)):
                yield Link(resource, types)


def _looks_at(scraper: Scraper, url: str | None) -> bool:
    rules = with_descendants(root for root in scraper.rules.rules if may_match(root, url))
    return any(each.kind == "visual" for rule in rules for each in with_piped((*rule.selectors, *rule.identifier)))


def _trails(matches: list[Match], above: Trail) -> Iterator[Trail]:
    for match in matches:
        yield (*above, match)
        yield from _trails(match.children, (*above, match))


def _witness(
    graph: Graph, record: Record, sources: Sources, trails: dict[str, list[Trail]], document: Document
) -> Witness:
    texts = {name: [trail[-1].text(document) for trail in found] for name, found in trails.items()}

    def closest(name: str, item: str | None, value: Term) -> Trail:
        """The smallest match that holds the item's words and the value's, or else the field's first."""
        wordings = ([item, value.value], [item]) if item else ([value.value],)
        for words in wordings:
            holders = [(len(whole), n) for n, whole in enumerate(texts.get(name, [])) if all(w in whole for w in words)]
            if holders:
                return trails[name][min(holders)[1]]
        return next(iter(trails.get(name, [])), ())

    def witness(subject: Resource, predicate: NamedNode, value: Term, name: str, item: str | None) -> None:
        source = sources.add(subject, predicate, value, closest(name, item, value))
        if known := record.provenance.get(name):
            graph.add(source, ST.origin, text(known.origin))
            graph.add(source, ST.confidence, literal(float(known.confidence)))

    return witness
