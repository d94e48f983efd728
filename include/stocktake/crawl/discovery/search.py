"""One night's search of one shop: judge, choose, fetch, until the policy sees nothing worth fetching."""

from __future__ import annotations

import heapq
from typing import TYPE_CHECKING

from stocktake.crawl.discovery.budget import Budget
from stocktake.crawl.discovery.completeness import failed_listings
from stocktake.crawl.discovery.crawler import Crawler
from stocktake.crawl.discovery.findings import Findings
from stocktake.crawl.discovery.frontier import Entry, Frontier, Visit
from stocktake.crawl.discovery.known import known_pages_due
from stocktake.crawl.discovery.links import Position
from stocktake.crawl.discovery.memory import Plan
from stocktake.crawl.discovery.page_summary import PageReader
from stocktake.crawl.discovery.policy import Policy
from stocktake.crawl.discovery.scope import ShopScope
from stocktake.crawl.discovery.scripted import ScriptedListings
from stocktake.crawl.discovery.sitemaps import Sitemaps
from stocktake.crawl.urls.normal import normalise
from stocktake.errors import InputError, StocktakeError
from stocktake.sites.model import Crawl

if TYPE_CHECKING:
    from stocktake.crawl.browser import LiveBrowser

_STILL_FOUND = 0.95  # With fewer of the known products in sight, the shop may have changed.
_BARREN_PAGES = 30  # A listing that shows so many pages of known products in a row must be chosen again.


class Search:
    def __init__(
        self,
        budget: Budget,
        settings: Crawl,
        plan: Plan,
        browser: LiveBrowser | None,
        reader: PageReader,
        *,
        follows_links: bool,
    ) -> None:
        self.budget, self._settings, self._plan = budget, settings, plan
        self.frontier = Frontier(plan.memory)
        window = 2 * settings.concurrency
        self.crawler = Crawler(budget, self.frontier, browser, reader, window=window, follows_links=follows_links)
        self.sitemaps = Sitemaps(budget, self._add_indexed)
        self.scripted = ScriptedListings(browser if follows_links else None, self.crawler, budget, plan.memory)
        self._scope = ShopScope()
        self._retried: set[Entry] = set()
        self.is_finished = False

    async def begin_at_homepage(self, address: str, *, cards: bool) -> None:
        url = normalise(address)
        if url is None:
            raise InputError(f"{address[:200]!r} is not an http or https URL")
        reply = await self.budget.start(url)
        if reply.outcome != "ok":
            cause = "the shop turned us away" if reply.outcome == "blocked" else "the homepage cannot be read"
            raise StocktakeError(f"{cause}: {reply.url}: {reply.error or reply.outcome}")
        await self.crawler.learn_stamps(reply)
        home = await self.crawler.record(self.frontier.add(url, Position.START), reply)
        self._scope = ShopScope(url)
        translations = home.facts.translations if home.facts else ()
        self._scope.leave_out(home.url, translations, [entry.url for entry in home.links])
        if self._settings.sitemaps:
            is_whole = await self.sitemaps.read_feed(reply)
            self._plan.trusts_feed = is_whole and not cards
            if not self._plan.skips_listings:
                await self.sitemaps.find_sitemaps(home.url)

    async def run(self, policy: Policy) -> Findings:
        await self._walk_known_listings()
        while True:
            findings = self._findings()
            if self.crawler.is_blocked:
                return findings
            chosen = policy.choose(findings) or self._known_pages(findings) or self._failed(findings)
            if not chosen and (await self.scripted.expand(findings) or self._ends_routine(findings)):
                continue
            follow = bool(chosen)
            chosen = chosen or policy.explore(findings)
            self.is_finished = not chosen or (not follow and not self.budget.has_room)
            if not chosen or not self.budget.has_room:
                return findings
            await self.crawler.visit(chosen, _Pager(findings) if follow and policy.turns_pages else lambda _: ())

    async def _walk_known_listings(self) -> None:
        """Those that are still linked, in the order in which links lead to them."""
        wanted = self._plan.memory.walked

        def linked(visit: Visit) -> list[Entry]:
            return [entry for entry in (*visit.links, *visit.pager) if entry.digest in wanted and not entry.visit]

        if not self._plan.skips_listings:
            await self.crawler.visit([e for e in self.frontier.entries.values() if e.digest in wanted], linked)

    def _known_pages(self, findings: Findings) -> list[Entry]:
        """Known products that are to be opened, or else known listings that only product pages may link to."""
        memory = self._plan.memory
        listings = () if self._plan.skips_listings else (*memory.routes, *memory.listings)
        for urls in (known_pages_due(findings), listings):
            entries = (self.frontier.guess(url, Position.TEXT) for link in urls if (url := self.crawler.admit(link)))
            if due := [entry for entry in entries if not entry.visit]:
                return due
        return []

    def _ends_routine(self, findings: Findings) -> bool:
        """Turn to a whole search if products are missing, or if a link that was of no use has brought a new one."""
        plan = self._plan
        if not plan.is_routine:
            return False
        revived = {visit for visit in self.frontier.visits if plan.memory.skips(visit.entry.digest)}
        news = {each for visit in revived for each in findings.products_on([visit.entry, *visit.links])}
        news.difference_update(
            findings.known.values(), *(each for v, each in findings.shown.items() if v not in revived)
        )
        plan.is_routine = findings.count >= _STILL_FOUND * plan.memory.expected and not news
        return not plan.is_routine

    def _findings(self) -> Findings:
        findings = Findings(self.frontier, self._scope, self._plan)
        return Findings(self.frontier, self._scope, self._plan) if self._add_canonicals(findings) else findings

    def _add_canonicals(self, findings: Findings) -> bool:
        """Fetch `/products/x` at once where a listing links to `/collections/y/products/x`."""
        added = False
        for cluster in findings.clusters:
            for entry in (
                (*cluster.pending, *(visit.entry for visit in cluster.visits)) if cluster.holds_products else ()
            ):
                url = findings.aliases.canonical_of(entry)
                if url and self.frontier.get(url) is None and self.crawler.admit(url):
                    canonical = self.frontier.guess(url, entry.position, entry.found_on, entry.container)
                    if entry.found_on:  # It stands wherever the link stood.
                        entry.found_on.links.append(canonical)
                    added = True
        return added

    def _add_indexed(self, link: str, position: Position) -> bool:
        if url := self.crawler.admit(link):
            self.frontier.add(url, position).is_indexed = True
        return url is not None

    def _failed(self, findings: Findings) -> list[Entry]:
        """Listings that failed get one more try, now that some time has passed."""
        visits = {visit for visit in failed_listings(findings) if visit.entry not in self._retried}
        if not visits or not self.budget.has_room:
            return []
        entries = [visit.entry for visit in self.frontier.visits if visit in visits]
        self.frontier.visits = [visit for visit in self.frontier.visits if visit not in visits]
        for entry in entries:
            entry.visit = None
        self._retried.update(entries)
        return entries


class _Pager:
    """Goes on through a listing while its pages show new links of the kind that products have, within one round."""

    def __init__(self, findings: Findings) -> None:
        self._positions = {cluster.position for cluster in findings.clusters if cluster.holds_products}
        self._barren = 0

    def __call__(self, visit: Visit) -> list[Entry]:
        pagination = visit.entry.pagination
        if pagination is None or visit.facts is None:
            return []
        fresh = [entry for entry in pagination.fresh[-1] if entry.position in self._positions]
        self._barren = 0 if any(entry.found_on is visit for entry in fresh) else self._barren + 1
        if not fresh or self._barren > _BARREN_PAGES:
            return []
        return heapq.nsmallest(
            4, (entry for entry in pagination.numbers if not entry.visit), key=pagination.numbers.__getitem__
        )
