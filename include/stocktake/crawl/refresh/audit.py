"""Checking, on the pages that a night opens in full, what it would otherwise have believed."""

from __future__ import annotations

from collections.abc import Callable

from stocktake.archive.segments import Capture
from stocktake.crawl.refresh.captures import CaptureTable
from stocktake.crawl.refresh.product_table import TrackedProduct
from stocktake.crawl.refresh.published import Terms
from stocktake.html.page import Page
from stocktake.record import Record

_SUSPECTS_KEPT = 200


class Audit:
    def __init__(self, pages: CaptureTable, read: Callable[[Page], Record]) -> None:
        self._pages, self._read = pages, read
        self.checked = 0  # Pages for which a listing or the feed would have stood in.
        self.suspects: list[TrackedProduct] = []  # Of those, the ones whose price or stock has changed.
        self.stale_validator: str | None = None  # A page whose price or stock changed while its validators did not.

    def check(self, product: TrackedProduct, before: Capture, after: Capture) -> None:
        self.checked += bool(product.covered_by)
        validator = before.etag or before.last_modified
        is_validated = bool(validator) and validator == (after.etag or after.last_modified) and not self.stale_validator
        is_covered = bool(product.covered_by) and len(self.suspects) < _SUSPECTS_KEPT
        if before.digest == after.digest or not (is_validated or is_covered):
            return
        old, new = (Terms.of(self._read(page)) for page in self._pages.read([before, after]))
        if old != new and is_validated:
            self.stale_validator = after.url
        if old.differs(new) and is_covered:
            self.suspects.append(product)
