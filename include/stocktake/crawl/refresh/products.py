"""Visiting tonight's products, and telling a withdrawal from a failure and a failure from an outage."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from typing import TypeVar

from stocktake.crawl.refresh.captures import Pages, Visit
from stocktake.crawl.refresh.identity import is_another_product, is_detour, still_the_product
from stocktake.crawl.refresh.ledger import Ledger, Product, Status, key_of
from stocktake.crawl.refresh.visitor import Visitor
from stocktake.errors import StocktakeError
from stocktake.progress import Progress

T = TypeVar("T")

_FAILURES_BEFORE_PROBE = 12
_FEWEST_ALIKE = 3


class ShopError(StocktakeError):
    """The shop as a whole is down, blocks us, or shows no product."""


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


def take_page(product: Product, visit: Visit) -> None:
    row = product.row
    assert visit.capture
    if not row.page or row.page.digest != visit.capture.digest:
        row.variant_urls = None
    row.page, row.seen, row.error = visit.capture, True, None
    product.status = "fetched" if visit.outcome == "ok" else "unchanged"


class Rounds:
    def __init__(self, ledger: Ledger, pages: Pages, visitor: Visitor, workers: int, progress: Progress) -> None:
        self._ledger, self._pages, self._visitor = ledger, pages, visitor
        self._workers, self._progress = workers, progress
        self.stopped: str | None = None  # Why we gave up on the shop for tonight.
        self._started_at = time.time()
        self._visited = self._good = self._failures_in_a_row = 0

    async def visit_all(self, planned: int) -> None:
        """Raises ShopError if the shop as a whole is down or turns us away."""
        self._progress.start("Fetching product pages", planned)
        await in_parallel(self._ledger.planned("unvisited"), self._first_try, self._workers)
        if self._good and not self.stopped:
            await in_parallel(self._ledger.planned("failed"), self._second_try, self._workers)
        if self._good:
            await self._confirm_withdrawals()
        if planned and not self._good and not await self._another_product_answers():
            reason = self._ledger.reasons(1)[0][0]
            raise ShopError(f"none of {planned} product pages could be fetched, so the last catalog stands: {reason}")
        alike = self._ledger.became_alike()
        if alike >= _FEWEST_ALIKE and alike > self._visited / 2:
            raise ShopError(
                f"{alike} of {self._visited} products now show one and the same page, as in an outage, so the last "
                "catalog stands. If the shop now builds its pages with JavaScript, set crawl.render to always"
            )

    async def _confirm_withdrawals(self) -> None:
        """A shop in the middle of a bad deployment answers 404 too. So ask again, and then for a page that was fine."""
        vanished = f"origin = 'known' AND status = 'gone' AND tried_at >= {self._started_at}"
        await in_parallel(self._ledger.where(vanished), self._second_try, self._workers)
        if self._ledger.count(vanished) and not await self._visitor.shop_answers():
            self.stopped = self.stopped or "pages that were there a moment ago are missing"
            for product in self._ledger.where(vanished):
                self._fail(product, "failed", f"{product.row.error}, during an outage")
                self._ledger.save(product)

    async def _first_try(self, product: Product) -> None:
        if self.stopped:
            self._fail(product, "failed", f"not asked for, as the shop had stopped answering: {self.stopped}")
            self._ledger.save(product)
        else:
            self._visited += 1
            await self._visit(product)
        self._progress.advance()

    async def _second_try(self, product: Product) -> None:
        if not self.stopped:
            await self._visit(product)

    async def _visit(self, product: Product) -> None:
        visit = await self._visitor.visit(product.row.address)
        if old_address := await self._wrongly_moved_from(product, visit):
            displaced, product = product, self._ledger.undo_move(product, old_address)
            if displaced.status == "unvisited":
                await self._visit(displaced)
        product.row.tried_at = time.time()
        self._apply(product, visit)
        self._ledger.save(product)
        if visit.capture and product.status in {"fetched", "unchanged"}:
            self._visitor.last_good = visit.url
        self._good += product.status in {"fetched", "unchanged"}
        amiss = visit.outcome in {"failed", "blocked"} or (visit.outcome == "gone" and self._good)
        self._failures_in_a_row = self._failures_in_a_row + 1 if amiss else 0
        if self._failures_in_a_row == _FAILURES_BEFORE_PROBE:
            if not await self._visitor.shop_answers():
                self.stopped = visit.error
            self._failures_in_a_row = 0

    async def _wrongly_moved_from(self, product: Product, visit: Visit) -> str | None:
        """A product follows its id to a new address on trust, until the page there is seen."""
        before, after = product.row.page, visit.capture
        if not (before and before.url and after) or before.url in {visit.url, product.row.address}:
            return None
        if key_of(before.url) == key_of(visit.url) or key_of(visit.url) != key_of(product.row.address):
            return None  # It has not moved, or is redirected, which `_apply` judges.
        return before.url if await is_another_product(self._pages, before, after, self._visitor.visit) else None

    def _apply(self, product: Product, visit: Visit) -> None:
        row = product.row
        if visit.capture and self._is_its_page(product, visit):
            take_page(product, visit)
            if not product.listed:
                row.address = visit.url
        elif visit.capture and is_detour(visit.url):
            self._fail(product, "failed", f"it is redirected to {visit.url.partition('?')[0]}")
        elif visit.capture:
            product.status, row.error = "gone", f"it is redirected to {visit.url.partition('?')[0]}"
        elif visit.outcome == "gone" or (product.origin != "known" and visit.outcome == "disallowed"):
            product.status, row.error = visit.outcome, visit.error or "HTTP 404"
        else:
            self._fail(product, "blocked" if visit.outcome == "blocked" else "failed", visit.error)

    def _is_its_page(self, product: Product, visit: Visit) -> bool:
        row = product.row
        assert visit.capture
        if visit.url == row.address or key_of(visit.url) in {
            key_of(row.address),
            row.page and key_of(row.page.url or ""),
        }:
            return True
        if product.origin == "new" and key_of(visit.url).endswith(key_of(row.address).rpartition("/")[2]):
            return True  # Only a prefix, such as the language, was added.
        return still_the_product(self._pages, row.page, visit.capture)

    def _fail(self, product: Product, status: Status, error: str | None) -> None:
        # One that never had a page, and is listed no more, has nothing left to show that it exists.
        product.status = status if product.row.page or product.listed else "gone"
        product.row.error = error

    async def _another_product_answers(self) -> bool:
        """Within a budget, all of a night's few products may truly be gone."""
        other = self._ledger.freshest_unvisited()
        return bool(other and not self.stopped and await self._visitor.shop_answers(other.row.address))
