"""One night's search of one shop: survey, choose, fetch, until the policy sees nothing worth fetching."""

from __future__ import annotations

import heapq
from typing import TYPE_CHECKING

from stocktake.crawl.discovery.budget import Budget
from stocktake.crawl.discovery.cluster_stats import Survey
from stocktake.crawl.discovery.frontier import Entry, Frontier, Visit
from stocktake.crawl.discovery.links import Place
from stocktake.crawl.discovery.memory import Memory, UrlSet
from stocktake.crawl.discovery.policy import Policy
from stocktake.crawl.discovery.result import lost_listings
from stocktake.crawl.discovery.scope import Territory
from stocktake.crawl.discovery.scripted import ScriptedListings
from stocktake.crawl.discovery.sitemaps import Shortcuts
from stocktake.crawl.discovery.visitor import Visitor
from stocktake.crawl.urls.normal import normalise
from stocktake.errors import InputError, StocktakeError
from stocktake.sites.model import Crawl

if TYPE_CHECKING:
    from stocktake.crawl.browser import LiveBrowser

_BARREN_PAGES = 30  # A listing that shows so many pages of known products in a row must be chosen again.


class Search:
    def __init__(
        self, budget: Budget, settings: Crawl, memory: Memory, browser: LiveBrowser | None, *, follows_links: bool
    ) -> None:
        self.budget, self._settings, self._memory = budget, settings, memory
        self.frontier = Frontier()
        window = 2 * settings.concurrency
        self.visitor = Visitor(budget, self.frontier, browser, window=window, follows_links=follows_links)
        self.shortcuts = Shortcuts(budget, self._add_shortcut)
        self.scripted = ScriptedListings(browser if follows_links else None, self.visitor, budget, memory)
        self._territory = Territory()
        self._retried: set[Entry] = set()
        self.is_finished = False

    async def begin_at_homepage(self, address: str) -> None:
        url = normalise(address)
        if url is None:
            raise InputError(f"{address[:200]!r} is not an http or https URL")
        reply = await self.budget.start(url)
        if reply.outcome != "ok":
            cause = "the shop turned us away" if reply.outcome == "blocked" else "the homepage cannot be read"
            raise StocktakeError(f"{cause}: {reply.url}: {reply.error or reply.outcome}")
        home = await self.visitor.record(self.frontier.add(url, Place.START), reply)
        self._territory = Territory(url)
        translations = home.facts.translations if home.facts else ()
        self._territory.leave_out(home.url, translations, [entry.url for entry in home.links])
        if self._settings.sitemaps:
            await self.shortcuts.read_feed(reply)
            await self.shortcuts.find_sitemaps(home.url)

    async def run(self, policy: Policy) -> Survey:
        while True:
            survey = self._survey()
            if self.visitor.is_blocked:
                return survey
            chosen = policy.choose(survey) or self._remembered_listings() or self._failed(survey)
            if not chosen and await self.scripted.expand(survey):
                continue
            follow = bool(chosen)
            chosen = chosen or policy.wander(survey)
            self.is_finished = not chosen or (not follow and not self.budget.has_room)
            if not chosen or not self.budget.has_room:
                return survey
            await self.visitor.visit(chosen, _Pager(survey) if follow and policy.turns_pages else lambda _: ())

    def _survey(self) -> Survey:
        # Product pages are rationed only under `max_pages`. Otherwise each is looked at again, at no further cost.
        known = (self._memory.products, self._memory.idle) if self._settings.max_pages else (UrlSet(), UrlSet())
        survey = Survey(self.frontier, self._territory, *known)
        return Survey(self.frontier, self._territory, *known) if self._add_canonicals(survey) else survey

    def _add_canonicals(self, survey: Survey) -> bool:
        """Fetch `/products/x` at once where a listing links to `/collections/y/products/x`."""
        added = False
        for arm in survey.arms:
            for entry in (*arm.pending, *(visit.entry for visit in arm.visits)) if arm.holds_products else ():
                url = survey.twins.canonical_of(entry)
                if url and self.frontier.get(url) is None and self.visitor.admit(url):
                    canonical = self.frontier.add(url, entry.place, entry.found_on, entry.spot)
                    if entry.found_on:  # It stands wherever the link stood.
                        entry.found_on.links.append(canonical)
                    added = True
        return added

    def _add_shortcut(self, link: str, place: Place) -> bool:
        if url := self.visitor.admit(link):
            self.frontier.add(url, place).in_shortcut = True
        return url is not None

    def _remembered_listings(self) -> list[Entry]:
        """Those that are still linked. They may have been found by luck, which need not come twice."""
        entries = map(self.frontier.get, self._memory.listings)
        return [entry for entry in entries if entry and entry.visit is None]

    def _failed(self, survey: Survey) -> list[Entry]:
        """Listings that failed get one more try, now that some time has passed."""
        visits = {visit for visit in lost_listings(survey) if visit.entry not in self._retried}
        if not visits or not self.budget.has_room:
            return []
        entries = [visit.entry for visit in self.frontier.visits if visit in visits]
        self.frontier.visits = [visit for visit in self.frontier.visits if visit not in visits]
        for entry in entries:
            entry.visit = None
        self._retried.update(entries)
        return entries


class _Pager:
    """Goes on through a listing while its pages show new links of the kind that products have, with no new survey."""

    def __init__(self, survey: Survey) -> None:
        self._places = {arm.place for arm in survey.arms if arm.holds_products}
        self._barren = 0

    def __call__(self, visit: Visit) -> list[Entry]:
        series = visit.entry.series
        if series is None or visit.facts is None:
            return []
        fresh = [entry for entry in series.fresh[-1] if entry.place in self._places]
        self._barren = 0 if any(entry.found_on is visit for entry in fresh) else self._barren + 1
        if not fresh or self._barren > _BARREN_PAGES:
            return []
        return heapq.nsmallest(
            4, (entry for entry in series.numbers if not entry.visit), key=series.numbers.__getitem__
        )
