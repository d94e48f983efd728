"""Visiting tonight's products, and telling failures from an outage."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from typing import TypeVar

from stocktake.crawl.refresh.audit import Audit
from stocktake.crawl.refresh.captures import VisitResult
from stocktake.crawl.refresh.draft import DayDraft, ShopError
from stocktake.crawl.refresh.fetcher import ArchivingFetcher
from stocktake.crawl.refresh.identity import Identity
from stocktake.crawl.refresh.product_table import Status, TrackedProduct, key_of
from stocktake.crawl.refresh.withdrawal import Decision, Judge
from stocktake.progress import Progress

T = TypeVar("T")

_FAILURES_BEFORE_PROBE = 12
_FEWEST_ALIKE = 3


async def in_parallel(items: Iterator[T], work: Callable[[T], Awaitable[None]], workers: int) -> None:
    async def worker() -> None:
        for item in items:
            await work(item)

    tasks = [asyncio.create_task(worker()) for _ in range(workers)]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def take_page(product: TrackedProduct, visit: VisitResult) -> None:
    row = product.row
    assert visit.capture
    if not row.page or row.page.digest != visit.capture.digest:
        row.variant_urls = None
    row.page, row.seen, row.error, row.refreshed_by, row.missing_since = visit.capture, True, None, None, 0
    product.status = "fetched" if visit.outcome == "ok" else "unchanged"


class ProductVisits:
    def __init__(
        self, draft: DayDraft, fetcher: ArchivingFetcher, audit: Audit, workers: int, progress: Progress
    ) -> None:
        self._draft, self._table, self._fetcher, self._audit = draft, draft.table, fetcher, audit
        self._workers, self._progress, self._judge = workers, progress, Judge(draft)
        self.stopped: str | None = None  # Why we gave up on the shop for tonight.
        self.visited = 0
        self._good = self._failures_in_a_row = 0

    async def visit_planned(self, planned: int) -> None:
        """Visit the products of the table's plan, and those that fail once more."""
        self._progress.start("Fetching product pages", planned)
        started_at = time.time()
        await in_parallel(self._table.planned("unvisited"), self._first_try, self._workers)
        if self._good:
            await in_parallel(self._table.planned("failed"), self._second_try, self._workers)
            await self._confirm_withdrawals(started_at)

    async def revisit(self, status: Status, *, again: bool) -> None:
        """Fetch in full the planned products that have this status."""
        await in_parallel(self._table.planned(status), lambda product: self._second_try(product, again), self._workers)

    async def conclude(self) -> None:
        """Raises ShopError if the shop as a whole is down or turns us away."""
        if len(self._judge.hollow) > self.visited / 2:  # The template has changed, which is for the gate to judge.
            self._judge.takes_hollow = True
            await self.revisit("failed", again=False)
        alike = self._judge.most_alike
        if alike >= _FEWEST_ALIKE and alike > self.visited / 2:
            raise ShopError(
                f"{alike} of {self.visited} products now show one and the same page, as in an outage, so the last "
                "catalog stands. If the shop now builds its pages with JavaScript, set crawl.render to always"
            )
        if self.visited and not self._good and not await self._another_product_answers():
            reason = self._table.reasons(1)[0][0]
            raise ShopError(
                f"none of {self.visited} product pages could be fetched, so the last catalog stands: {reason}"
            )

    async def _confirm_withdrawals(self, since: float) -> None:
        """A shop in the middle of a bad deployment answers 404 too. So ask again, and then for a page that was fine."""
        vanished = f"origin = 'known' AND status = 'gone' AND tried_at >= {since} AND reason IS NOT 'replaced'"
        await in_parallel(self._table.where(vanished), self._second_try, self._workers)
        if self._table.count(vanished) and not await self._fetcher.shop_answers():
            self.stopped = self.stopped or "pages that were there a moment ago are missing"
            for product in self._table.where(vanished):
                _fail(product, "failed", f"{product.row.error}, during an outage")
                self._table.save(product)

    async def _first_try(self, product: TrackedProduct) -> None:
        if self.stopped:
            _fail(product, "failed", f"not asked for, as the shop had stopped answering: {self.stopped}")
            self._table.save(product)
        else:
            self.visited += 1
            await self._visit(product, in_full=product.reason is not None)
        self._progress.advance()

    async def _second_try(self, product: TrackedProduct, again: bool = True) -> None:
        if not self.stopped:
            await self._visit(product, in_full=True, again=again)

    async def _visit(self, product: TrackedProduct, *, in_full: bool = False, again: bool = False) -> None:
        visit = await self._fetcher.visit(product.row.address, in_full=in_full, again=again)
        if old_address := await self._wrongly_moved_from(product, visit):
            displaced, product = product, self._table.undo_move(product, old_address)
            if displaced.status == "unvisited":
                await self._visit(displaced)
        product.row.tried_at = time.time()
        product = self._apply(product, visit)
        self._table.save(product)
        if product.status in {"fetched", "unchanged"}:
            self._fetcher.last_good = visit.url
            self._good += 1
        amiss = visit.outcome in {"failed", "blocked"} or (visit.outcome == "gone" and self._good)
        self._failures_in_a_row = self._failures_in_a_row + 1 if amiss else 0
        if self._failures_in_a_row == _FAILURES_BEFORE_PROBE:
            if not await self._fetcher.shop_answers():
                self.stopped = visit.error
            self._failures_in_a_row = 0

    async def _wrongly_moved_from(self, product: TrackedProduct, visit: VisitResult) -> str | None:
        """A product follows its id to a new address on trust, until the page there is seen."""
        before, after = product.row.page, visit.capture
        if not (before and before.url and after) or before.url in {visit.url, product.row.address}:
            return None
        if key_of(before.url) == key_of(visit.url) or key_of(visit.url) != key_of(product.row.address):
            return None  # It has not moved, or is redirected, which the judge decides on.
        if before.digest == after.digest:
            return None
        old, new = map(Identity.of, self._draft.pages.read([before, after]))
        # With no code to go by, it may have been renamed. What the old address shows tonight tells.
        if (
            old.codes_agree(new) is None
            and old.name != new.name
            and (left := (await self._fetcher.visit(before.url)).capture)
        ):
            name = Identity.of(self._draft.pages.page(left)).name
            if name in {old.name, new.name}:
                return before.url if name == old.name else None
        return None if old.is_same(new) or not (old.name and new.name) else before.url

    def _apply(self, product: TrackedProduct, visit: VisitResult) -> TrackedProduct:
        """Returns the product that is at the address now."""
        row = product.row
        if visit.capture:
            decision = self._judge.page(product, visit, visit.capture)
        elif visit.outcome == "gone":
            decision = self._judge.missing(product, visit.error or "HTTP 404")
        elif product.origin != "known" and visit.outcome == "disallowed":
            product.status, row.error = "disallowed", visit.error
            return product
        else:
            _fail(product, "blocked" if visit.outcome == "blocked" else "failed", visit.error)
            return product
        return self._follow(product, visit, decision)

    def _follow(self, product: TrackedProduct, visit: VisitResult, decision: Decision) -> TrackedProduct:
        row, today = product.row, self._draft.day.toordinal()
        if decision.outcome == "failed":
            row.missing_since = row.missing_since or today
            _fail(product, "failed", decision.reason)
        elif decision.outcome == "gone":
            product.status, row.error = "gone", decision.reason
        else:
            if decision.outcome == "replaced":
                number, product = product.number, self._table.replace(product, decision.reason, today)
                self._draft.statements.hand_over(number, product.number)
            elif row.page and visit.capture:
                self._audit.check(product, row.page, visit.capture)
            take_page(product, visit)
            product.row.opened_on = today if visit.outcome == "ok" else product.row.opened_on
            product.row.address = product.row.address if product.listed else visit.url
        return product

    async def _another_product_answers(self) -> bool:
        """Within a budget, all of a night's few products may truly be gone."""
        other = self._table.freshest_unvisited()
        return bool(other and not self.stopped and await self._fetcher.shop_answers(other.row.address))


def _fail(product: TrackedProduct, status: Status, error: str | None) -> None:
    # One that never had a page, and is listed no more, has nothing left to show that it exists.
    product.status = status if product.row.page or product.listed else "gone"
    product.row.error = error
