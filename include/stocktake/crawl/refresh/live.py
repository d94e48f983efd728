"""A night of a shop that is fetched over HTTP."""

from __future__ import annotations

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import asdict

from stocktake.crawl.browser import TABS, LiveBrowser
from stocktake.crawl.cards.read import CardRules
from stocktake.crawl.feeds.read import read_feed
from stocktake.crawl.http.client import Fetcher
from stocktake.crawl.refresh.audit import Audit
from stocktake.crawl.refresh.draft import DayDraft
from stocktake.crawl.refresh.duplicates import fold_duplicates, follow_renames
from stocktake.crawl.refresh.fetcher import ArchivingFetcher
from stocktake.crawl.refresh.found import list_products, start_url
from stocktake.crawl.refresh.plan import (
    ROTATION_DAYS,
    Strategy,
    choose_strategy,
    compare_with_statements,
    may_go_cheap,
    says_the_same,
    take_turns,
)
from stocktake.crawl.refresh.product_table import ProductTable
from stocktake.crawl.refresh.published import Published
from stocktake.crawl.refresh.tokens import Tokens
from stocktake.crawl.refresh.trust import study
from stocktake.crawl.refresh.variant_pages import find_variant_pages, has_variant_pages, visit_variant_pages
from stocktake.crawl.refresh.visits import ProductVisits
from stocktake.crawl.urls.normal import normalise, split_url
from stocktake.progress import Progress
from stocktake.sites.model import Crawl, Site
from stocktake.sites.secrets import Secrets

_REASONS_NOTED = 5


async def collect_live(
    draft: DayDraft,
    site: Site,
    settings: Crawl,
    render: bool,
    published: Published,
    secrets: Secrets,
    progress: Progress,
) -> None:
    strategy = _prepare(draft, settings, published)
    async with open_fetcher(draft, site, published, secrets) as fetcher:
        # A listing that stands in for pages must not itself be taken on trust.
        fetcher.sends_validators = _trusts_validators(draft) and not strategy.witnesses
        await list_products(draft, site.source, settings, fetcher, progress, cards=strategy.needs_cards)
        fetcher.render = settings.render == "always" or (
            settings.render == "auto" and (render or draft.facts["shells"])
        )
        _drop_excluded(draft.table, settings)
        await _Refresh(draft, site, settings, fetcher, Audit(draft.pages, published.read), progress).run(strategy)
        client = fetcher.client
        draft.facts |= {"requests": client.requests, "bytes": client.bytes_received, "rendered": fetcher.render}


@asynccontextmanager
async def open_fetcher(
    draft: DayDraft, site: Site, published: Published, secrets: Secrets
) -> AsyncIterator[ArchivingFetcher]:
    async with Fetcher(start_url(site.source), site.crawl, secrets) as client, LiveBrowser(client) as browser:
        yield ArchivingFetcher(client, browser, draft.pages, Tokens(published.read))


def worker_count(fetcher: ArchivingFetcher) -> int:
    """Twice as many as requests in flight, so that those waiting to retry leave no slot idle."""
    return 2 * (TABS if fetcher.render else fetcher.client.settings.concurrency)


def _trusts_validators(draft: DayDraft) -> bool:
    return draft.day.toordinal() - draft.state.get("validators_failed_on", 0) >= ROTATION_DAYS


def _prepare(draft: DayDraft, settings: Crawl, published: Published) -> Strategy:
    """Learn from the night before, if it was published."""
    trust = None
    if draft.previous and draft.previous.day == published.day:
        draft.statements.remember_terms(published.terms)
        rules, trust = study(draft.previous, draft.statements.terms_of)
        if rules.amount_slots:  # A night that read only the feed has no cards to learn from.
            draft.state["card_rules"] = asdict(rules)
    return choose_strategy(draft, settings, trust)


class _Refresh:
    """What follows discovery: reading cards and the feed, opening pages, and the audit."""

    def __init__(
        self, draft: DayDraft, site: Site, settings: Crawl, fetcher: ArchivingFetcher, audit: Audit, progress: Progress
    ) -> None:
        self._draft, self._table, self._site, self._settings = draft, draft.table, site, settings
        self._fetcher, self._audit, self._progress = fetcher, audit, progress
        self._visits = ProductVisits(draft, fetcher, audit, worker_count(fetcher), progress)
        self._homepage = normalise(site.source.homepage or "") if settings.sitemaps else None

    async def run(self, strategy: Strategy) -> None:
        variants_expected = has_variant_pages(self._table)
        if self._site.source.sitemap and self._settings.sitemaps and may_go_cheap(self._draft, self._settings):
            await self._fetch_feed()
        await self._read_statements(strategy)
        take_turns(self._draft, strategy, self._settings)
        await self._visit_uncovered()
        why = await self._judge_audit(strategy) if self._audit.suspects else None
        if self._audit.stale_validator:
            await self._stop_trusting_validators()
        await self._visits.conclude()
        self._table.settle_covered()
        await self._tidy_products(variants_expected)
        routes = self._table.counts("covered_by", "status = 'refreshed'")
        by = max(routes, key=lambda route: route[1])[0] if routes else "pages"
        self._draft.facts["refresh"] = {"by": by, "why": why or strategy.why, "audited": self._audit.checked}
        if self._settings.refresh == "listings" and not (why or (strategy.witnesses and strategy.needs_stock)):
            self._draft.notes.append(f"Refreshed by {by}, as {strategy.why}.")

    async def _fetch_feed(self) -> None:
        """Discovery looks for a feed only from a homepage."""
        self._homepage = split_url(start_url(self._site.source)).origin + "/"
        if (reply := await self._fetcher.get(self._homepage)).outcome == "ok":
            feed = await read_feed(self._fetcher.get, reply)
            self._draft.notes += [f"{feed.problem[0].upper()}{feed.problem[1:]}."] if feed and feed.problem else []

    async def _read_statements(self, strategy: Strategy) -> None:
        rules = CardRules(**self._draft.state.get("card_rules", {}))
        await self._draft.statements.gather(rules, self._homepage, self._fetcher.tonight)
        compare_with_statements(self._draft, strategy, self._settings)

    async def _visit_uncovered(self) -> None:
        unlisted_first = self._draft.coverage == "whole"
        if planned := self._table.plan(self._settings.watch, self._settings.max_pages, unlisted_first):
            await self._visits.visit_planned(planned)

    async def _judge_audit(self, strategy: Strategy) -> str | None:
        """Returns why the audit failed, if it did. A product may also have changed since its listing was read."""
        statements, suspects = self._draft.statements, self._audit.suspects
        said = [statement for product in suspects for statement in statements.of(product.number).values()]
        sources = {statement.source for statement in said}
        if statements.feed and any(statement.witness == "feed" for statement in said):
            sources.update(statements.feed.requested)
        for address in [address for address, capture in statements.listings() if {address, capture.url} & sources]:
            await self._fetcher.unrendered(address, again=True)
        await self._read_statements(strategy)
        missed = [each for each in suspects if says_the_same(each, statements.of(each.number))]
        why = None
        if missed:
            why = f"the audit failed: {missed[0].row.address} has changed, and the {missed[0].covered_by} has not"
            self._draft.state["audit_failed_on"] = self._draft.day.toordinal()
            self._draft.notes.append(f"Every page was asked for, as {why}.")
            self._table.uncover()
        await self._visit_uncovered()
        return why

    async def _stop_trusting_validators(self) -> None:
        if _trusts_validators(self._draft):
            self._draft.notes.append(
                f"The price or stock of {self._audit.stale_validator} changed while its ETag or date did not, so "
                f"pages are fetched in full for {ROTATION_DAYS} days."
            )
        self._draft.state["validators_failed_on"] = self._draft.day.toordinal()
        self._fetcher.sends_validators = False
        await self._visits.revisit("unchanged", again=False)

    async def _tidy_products(self, variants_expected: bool) -> None:
        draft, table, embedded = self._draft, self._table, self._site.variants.embedded
        fold_duplicates(table, draft.pages)
        if embedded:
            find_variant_pages(table, draft.pages, variants_expected)
        follow_renames(table, draft.pages)
        if self._visits.stopped:
            draft.notes.append(f"The shop stopped answering, so the crawl ended early: {self._visits.stopped}.")
        elif embedded and (failed := await self._visit_variant_pages()):
            draft.notes.append(f"{failed} pages of variants could not be fetched; their last good pages are used.")
        draft.notes += [
            f"Products with no page tonight: {count} ({why})." for why, count in table.reasons(_REASONS_NOTED)
        ]

    async def _visit_variant_pages(self) -> int:
        return await visit_variant_pages(
            self._table,
            lambda url, in_full: self._fetcher.visit(url, in_full=in_full),
            worker_count(self._fetcher),
            self._progress,
        )


def _drop_excluded(table: ProductTable, settings: Crawl) -> None:
    """A known product that the site file now leaves out is dropped, where a failing one would be kept."""
    include, exclude = (
        [re.compile(pattern) for pattern in patterns] for patterns in (settings.include, settings.exclude)
    )
    for product in table.where("status = 'unvisited' AND NOT listed") if include or exclude else ():
        url = product.row.address
        if any(pattern.search(url) for pattern in exclude) or (include and not any(p.search(url) for p in include)):
            product.status = "disallowed"
            table.save(product)
