"""Recursive and focused scraping: from start pages to the pages of the resources found there."""

from __future__ import annotations

import asyncio
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pyoxigraph import NamedNode

from stocktake.crawl.http.reply import Reply
from stocktake.errors import PageError
from stocktake.html.page import Page
from stocktake.progress import Progress
from stocktake.record import Record
from stocktake.semantic.rdf.graph import Graph
from stocktake.semantic.rdf.terms import OWL, link
from stocktake.semantic.running.goal import Goal
from stocktake.semantic.running.mapping import Link
from stocktake.semantic.running.provenance import describe_fragments
from stocktake.semantic.running.reader import PageReader
from stocktake.semantic.running.web import Web

_AT_ONCE = 8
_QUIET = Progress()


@dataclass(frozen=True)
class Visit:
    url: str | None
    outcome: str  # A Reply's, or "unreadable".
    error: str | None = None


@dataclass
class Harvest:
    graph: Graph = field(default_factory=Graph)
    records: list[Record] = field(default_factory=list)
    visits: list[Visit] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # A link that was not followed, and why.
    notes: dict[str, None] = field(default_factory=dict)

    @property
    def skipped_counts(self) -> Counter[str]:
        return Counter(self.skipped.values())

    @property
    def is_cut_short(self) -> bool:
        return OVER_LIMIT in self.skipped.values()


OVER_LIMIT = "past the limit on pages"


class Scrape:
    """One scrape, breadth first, so that an index is known whole before its links are judged."""

    def __init__(
        self,
        web: Web,
        reader: PageReader,
        *,
        depth: int = 0,
        max_pages: int = 1,
        goal: Goal | None = None,
        progress: Progress = _QUIET,
    ) -> None:
        self._web, self._reader, self._library = web, reader, reader.library
        self._depth, self._max_pages, self._goal, self._progress = depth, max_pages, goal, progress
        self._stylesheets = web.stylesheets(reader.library)
        self._harvest = Harvest()
        self._asked: set[str] = set()
        self._read: set[str | None] = set()
        self._moved: dict[NamedNode, NamedNode] = {}

    async def from_urls(self, urls: Sequence[str]) -> Harvest:
        starts = list(dict.fromkeys(url.partition("#")[0] for url in urls))
        self._harvest.skipped |= dict.fromkeys(starts[self._max_pages :], OVER_LIMIT)
        return await self._follow(await self._visit(starts[: self._max_pages]))

    async def from_page(self, page: Page) -> Harvest:
        self._asked.add(page.url or "")
        return await self._follow(await self._take(page))

    async def _follow(self, links: list[Link]) -> Harvest:
        for level in range(self._depth + 1):
            # `links` were found on this level. Pagination stays on it; the others are one deeper.
            pages = deque(each for each in links if each.continues_page)
            deeper = [each for each in links if not each.continues_page]
            while batch := self._choose(pages, level):
                for found in await self._visit(batch):
                    (pages if found.continues_page else deeper).append(found)
            pending, links = deque(deeper), []
            while batch := self._choose(pending, level + 1):
                links += await self._visit(batch)
            if not links:
                break
        return self._finish()

    def _choose(self, pending: deque[Link], level: int) -> list[str]:
        batch: list[str] = []
        while pending and len(batch) < _AT_ONCE:
            found = pending.popleft()
            if found.url in self._asked:
                continue
            reason = self._objection(found, level)
            if not reason and len(self._harvest.visits) + len(batch) >= self._max_pages:
                reason = OVER_LIMIT
            if reason:
                self._harvest.skipped.setdefault(found.url, reason)
            else:
                self._asked.add(found.url)
                batch.append(found.url)
        return batch

    def _objection(self, found: Link, level: int) -> str | None:
        if not (scrapers := self._reader.scrapers_for(found.url)):
            return "no scraper reads them"
        if goal := self._goal:
            deeper, everyone = level < self._depth, self._reader.scrapers
            if goal.rules_out(self._harvest.graph, found):
                return "what is known of them fails the goal"
            if not any(goal.served_by(scraper, found.url, deeper, everyone) for scraper in scrapers):
                return "their pages cannot lead to the goal's type"
        if level > self._depth:
            return "past the depth"
        return None if self._web.allows(found.url, self._library) else "their hosts are not allowed"

    async def _visit(self, urls: list[str]) -> list[Link]:
        self._asked.update(urls)
        links = []
        for url, reply in zip(urls, await asyncio.gather(*map(self._fetch, urls)), strict=True):
            self._progress.advance()
            if reply.outcome != "ok":
                self._harvest.visits.append(Visit(url, reply.outcome, reply.error or f"HTTP {reply.status}"))
                continue
            self._asked.add(reply.url)
            if (old := link(url)) and (new := link(reply.url)) and old != new:
                self._moved[old] = new
            links += await self._take(reply.page())
        return links

    async def _fetch(self, url: str) -> Reply:
        shop = self._library.shop_at(url)
        setting = shop.site.crawl.render if shop else "auto"
        needed = any(scraper.rules.needs_rendering for scraper in self._reader.scrapers_for(url))
        return await self._web.get(
            url, self._library, run_scripts=setting == "always" or (needed and setting == "auto")
        )

    async def _take(self, page: Page) -> list[Link]:
        harvest = self._harvest
        media_type = (page.content_type or "").partition(";")[0].strip().lower()
        if media_type and not any(word in media_type for word in ("html", "text/plain", "/xml")):
            page = replace(page, error=f"it is {media_type}, not HTML")
        if page.url in self._read:  # Two links led to one page.
            harvest.visits.append(Visit(page.url, "ok"))
            return []
        self._read.add(page.url)
        try:
            reading = await asyncio.to_thread(self._reader.read, page, self._stylesheets)
        except PageError as error:
            harvest.visits.append(Visit(page.url, "unreadable", str(error)))
            return []
        harvest.visits.append(Visit(page.url, "ok"))
        harvest.graph.update(reading.graph)
        harvest.records += [reading.record] if reading.record else []
        harvest.notes |= dict.fromkeys(reading.notes)
        return reading.links

    def _finish(self) -> Harvest:
        harvest = self._harvest
        harvest.skipped = {url: reason for url, reason in harvest.skipped.items() if url not in self._asked}
        harvest.graph = _renamed(harvest.graph, self._moved) if self._moved else harvest.graph
        if self._goal:
            graph = harvest.graph = self._goal.narrow(harvest.graph)
            harvest.records = [each for each in harvest.records if (iri := link(each.url)) and graph.properties(iri)]
        describe_fragments(harvest.graph, self._reader.scrapers)
        return harvest


def _renamed(graph: Graph, moved: dict[NamedNode, NamedNode]) -> Graph:
    """A link and the page to which it redirects are one resource."""
    names: dict = moved
    joined = Graph((names.get(s, s), p, names.get(o, o)) for s, p, o in graph)
    joined.update((new, OWL.sameAs, old) for old, new in moved.items() if joined.properties(new))
    return joined
