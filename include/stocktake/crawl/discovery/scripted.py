"""Listings that only a browser can page: "load more", endless scrolling, paging by click."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from stocktake.browser.chromium import BrowserError
from stocktake.browser.serialise import html_of
from stocktake.crawl.discovery.browsing import click_on, scroll_on, views, watch
from stocktake.crawl.discovery.budget import Budget
from stocktake.crawl.discovery.completeness import listings_of
from stocktake.crawl.discovery.crawler import Crawler
from stocktake.crawl.discovery.findings import Cluster, Findings
from stocktake.crawl.discovery.frontier import Entry, Visit
from stocktake.crawl.discovery.links import Link, Position, find_links
from stocktake.crawl.discovery.memory import Memory
from stocktake.crawl.http.reply import Reply
from stocktake.errors import PageError
from stocktake.html.document import Document

if TYPE_CHECKING:
    from playwright.async_api import Page as Tab

    from stocktake.crawl.browser import LiveBrowser

_TRIES_PER_CLUSTER = 2  # Of pages that have a control.
_BLIND_TRIES = 2  # In all, of pages that have none. Three times as many while no product is known.
_BLIND_EVERY = 7  # Nights, once such tries have found nothing.
_BLANK_TURNS = 2  # In a row. One may be a slow script.
_BARREN_TURNS = 30  # In a row, of scrolling that moves and brings nothing.
_MOST_TURNS = 5000
_HTML = {"content-type": "text/html; charset=utf-8"}


class ScriptedListings:
    def __init__(self, browser: LiveBrowser | None, crawler: Crawler, budget: Budget, memory: Memory) -> None:
        self._browser, self._crawler, self._budget = browser, crawler, budget
        self._gains: dict[Visit, list[Entry]] = {}  # What the browser saw on a page that the plain fetch had not.
        self._failures: dict[Visit, str] = {}
        self._rested = memory.scripts_tried and memory.night % _BLIND_EVERY > 0
        self._is_fruitful = False
        self._absence = "crawl.render is `never`"

    @property
    def was_fruitless(self) -> bool:
        return not self._is_fruitful and (self._rested or bool(self._gains))

    async def expand(self, findings: Findings) -> bool:
        """Browse the listings that may hide products. False if there was none."""
        if findings.plan.skips_listings:
            return False
        self._is_fruitful = any(self._bore_fruit(visit, findings) for visit in self._gains)
        browsed = False
        for visit in self._due(findings) or self._blind_try(findings) if self._browser else ():
            if self._browser and self._budget.has_room:
                await self._browse(self._browser, visit)
                browsed = True
        return browsed

    def problems(self, findings: Findings) -> Iterator[str]:
        if left := self._left(findings):
            cause = self._failures.get(left[0]) or ("the fetches ran out" if self._browser else self._absence)
            yield f"listings paged by script and not read to the end: {len(left)}, such as {left[0].url} ({cause})"

    def _left(self, findings: Findings) -> list[Visit]:
        unread = (
            visit
            for cluster in findings.clusters
            if cluster.is_needed
            for visit in _unpaged(cluster, findings)
            if visit.scripted
        )
        return [visit for visit in unread if visit not in self._gains or visit in self._failures]

    def _bore_fruit(self, visit: Visit, findings: Findings) -> bool:
        gained = self._gains[visit]
        return any(findings.product_at(e) or (e.found_on is visit and findings.cluster_of(e).is_needed) for e in gained)

    def _due(self, findings: Findings) -> list[Visit]:
        """Pages with a control that links nowhere, or that count more products than they show and have no pager."""
        due = []
        short = {listing.pages[0] for listing in listings_of(findings) if listing.is_short and len(listing.pages) == 1}
        for cluster in findings.clusters:
            tried = [visit for visit in cluster.listings if visit in self._gains]
            untried = [visit for visit in _unpaged(cluster, findings) if visit not in self._gains]
            fruitful = [visit for visit in tried if self._bore_fruit(visit, findings)]
            controlled = [visit for visit in untried if visit.scripted or visit in short]
            if fruitful and cluster.is_needed:
                due += controlled if all(visit.scripted or visit in short for visit in fruitful) else untried
            elif len(tried) < _TRIES_PER_CLUSTER and (cluster.shown or not findings.count):
                due += sorted(controlled, key=lambda visit: -_shown(visit, findings))[:1]
        return due

    def _blind_try(self, findings: Findings) -> list[Visit]:
        """Endless scrolling shows no control. So on a site with no plain paging, try its fullest listings."""
        tries = sum(not visit.scripted for visit in self._gains)
        plain = any(
            visit.entry.pagination and _shown(visit, findings)
            for cluster in findings.clusters
            for visit in cluster.listings
        )
        covered = findings.count and not findings.unlisted and not any(cluster.owned for cluster in findings.clusters)
        if (
            plain
            or covered
            or (self._rested and findings.count)
            or tries >= _BLIND_TRIES * (1 if findings.count else 3)
        ):
            return []
        fresh = [
            cluster for cluster in findings.clusters if not any(visit in self._gains for visit in cluster.listings)
        ]
        pages = [(visit, cluster) for cluster in fresh for visit in _unpaged(cluster, findings)]
        pages.sort(
            key=lambda page: (page[1].position == Position.START, -_shown(page[0], findings), -len(page[1].visits))
        )
        return [visit for visit, _ in pages[:1]]

    async def _browse(self, browser: LiveBrowser, visit: Visit) -> None:
        self._gains[visit] = []
        self._budget.spend()
        try:
            async with browser.tab(visit.url) as tab:
                await watch(tab)
                await self._harvest(visit, tab)
                await self._turn_pages(browser, visit, tab)
                if self._gains[visit]:
                    body = (await html_of(tab)).encode("utf-8", "replace")
                    self._budget.keep_rendered(Reply(visit.url, visit.url, 200, _HTML, body))
        except BrowserError as error:
            self._browser, self._absence = None, str(error)
            self._failures[visit] = str(error)
        except PageError as error:
            self._failures[visit] = str(error)

    async def _turn_pages(self, browser: LiveBrowser, visit: Visit, tab: Tab) -> None:
        page, blanks, barren = 1, 0, 0
        for _ in range(_MOST_TURNS):
            if not self._budget.has_room:
                break
            gained = moved = False
            if await click_on(tab, page + 1):
                page += 1
                await browser.settle(tab)
                gained = await self._harvest(visit, tab)
            if not gained:
                moved = await scroll_on(tab)
                await browser.settle(tab)
                gained = await self._harvest(visit, tab)
            blanks, barren = (0, 0) if gained else (blanks + (not moved), barren + 1)
            if blanks == _BLANK_TURNS or barren == _BARREN_TURNS:
                return
            if gained:
                self._budget.spend()
        self._failures[visit] = "the fetches ran out"

    async def _harvest(self, visit: Visit, tab: Tab) -> bool:
        links: dict[str, Link] = {}
        for html in await views(tab):
            links = find_links(Document.from_html(html, tab.url)) | links
        gained = [entry for entry in self._crawler.add_links(visit, links) if entry.position != Position.FILTER]
        self._gains[visit] += gained
        return bool(gained)


def _unpaged(cluster: Cluster, findings: Findings) -> list[Visit]:
    """The cluster's pages that have scripts, and no further pages that plain fetches reach."""
    if cluster.holds_products or cluster.position == Position.FILTER:
        return []
    paged = {pagination.first for pagination in cluster.paginations}
    for visit in cluster.listings:
        if (pagination := visit.entry.pagination) and pagination.first not in paged:
            further = set(visit.links).difference(pagination.first.links)
            paged.update([pagination.first] if any(map(findings.product_at, further)) else [])
    return [
        visit
        for visit in cluster.visits
        if visit.facts and visit.facts.has_scripts and visit not in paged and visit not in findings.pages
    ]


def _shown(visit: Visit, findings: Findings) -> int:
    return sum(bool(findings.product_at(entry)) for entry in visit.links)
