"""One finished day of a shop, as pages."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import cached_property
from itertools import repeat
from typing import Any

from stocktake import limits
from stocktake.archive.index import Index, Row, to_json
from stocktake.archive.segments import Capture, Location, Segments
from stocktake.archive.statements import Statement
from stocktake.errors import PageError
from stocktake.html.page import Page, PageSet
from stocktake.storage.store import Store

_AHEAD_ROWS = 200
_AHEAD_BYTES = 4 * limits.MIB
_IN_ORDER_STEP = 4  # A reader that skips fewer rows than this is reading in order.


@dataclass(frozen=True, slots=True)
class Entry:
    product_id: str
    url: str | None
    digest: str  # Of all that extraction reads: the URL, the page, its variant pages and its feed entry.
    observed_at: datetime  # When the page was last fetched, or confirmed by a 304, a listing or a feed.
    seen: bool  # That happened on this day.
    error: str | None  # Why the day's visit failed. The page is then the last good one, if there is any.
    variants_json: str | None
    refreshed_by: str | None = None  # `listing` or `feed`, if that stood in for a visit.
    feed_json: str | None = None


def row_digest(row: Row) -> str:
    parts = [f"{capture.url} {capture.content_type} {capture.digest}" for capture in row.captures]
    parts += [row.feed_json] if parts and row.feed_json else []
    text = "\n".join(parts or [row.address, row.error or ""])
    return hashlib.sha1(text.encode("utf-8", "replace"), usedforsecurity=False).hexdigest()


class ArchivedDay(PageSet):
    """Every product believed to exist that day. One that was not visited, or failed, has its last good page."""

    def __init__(self, store: Store, root: str, day: date, manifest: dict[str, Any]) -> None:
        self.day = day
        self.manifest = manifest
        self.summary: dict[str, Any] = manifest["summary"]
        self._store, self._root = store, root
        self._index = Index(**manifest["products"])
        self._segments = Segments(store, root)
        self._block: tuple[int, list[Row]] = (-1, [])
        self._ahead: dict[Location, bytes] = {}
        self._last_read = -_IN_ORDER_STEP - 1

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._store, self._root, self.day, self.manifest)

    def __len__(self) -> int:
        return self._index.rows

    def __getitem__(self, index: int) -> Page:
        row = self.row(index)
        if row.page is None:
            return Page(row.source or row.address, _url(row), b"", error=row.error or "the page was never fetched")
        if row.page.location not in self._ahead and 0 < index - self._last_read <= _IN_ORDER_STEP:
            self._read_ahead(index)
        self._last_read = index
        return self._page(row.page, row.source or row.page.url or row.address)

    @cached_property
    def digest(self) -> str:
        """Changes if, and only if, the products, their pages or their saved variants do."""
        text = repr((self.manifest["digest"], sorted(self.saved_variants.items())))
        return hashlib.sha1(text.encode("utf-8", "replace"), usedforsecurity=False).hexdigest()

    @cached_property
    def saved_variants(self) -> dict[str, str]:
        return (self._store.read_json(self.variants_key) or {}).get("variants", {})

    @property
    def variants_key(self) -> str:
        return f"{self._root}/index/{self.manifest['name']}.variants.json"

    def entries(self, start: int = 0, stop: int | None = None) -> Iterator[Entry]:
        for index in range(len(self))[start:stop]:
            row = self.row(index)
            observed_at = datetime.fromtimestamp(row.page.observed_at if row.page else row.tried_at, UTC)
            variants = self.saved_variants.get(row.product_id, row.variants_json)
            yield Entry(row.product_id, _url(row), row_digest(row), observed_at, row.seen, row.error, variants,
                        row.refreshed_by, row.feed_json)  # fmt: skip

    def statements(self) -> Iterator[list[Statement]]:
        """For each product, in the order of `entries`, what this day's listings and feed said of it."""
        lines = self.part("statements") if "statements" in self.manifest else repeat((), len(self))
        return ([Statement.from_json(values) for values in line] for line in lines)

    def statements_at(self, index: int) -> list[Statement]:
        if "statements" not in self.manifest:
            return []
        lines = Index(**self.manifest["statements"])
        number, position = divmod(index, lines.block_rows)
        return [Statement.from_json(values) for values in lines.block(self._store, number)[position]]

    def listings(self) -> Iterator[Page]:
        """The listing pages and feed replies from which the statements were read."""
        return (self._page(Capture.from_json(capture), url) for url, capture in self.part("listings"))

    def part(self, name: str) -> Iterator[Any]:
        """The lines of one of the day's indexes. There are none if the day's format lacks that index."""
        return Index(**self.manifest[name]).read(self._store) if name in self.manifest else iter(())

    def place_of(self, product_id: str) -> int | None:
        """Return the product's number in the day, or None if it has none."""
        return self._index.find(self._store, f'{{"product_id":{to_json(product_id)},')

    def variant_pages(self, index: int) -> list[Page]:
        """The pages of the product's variants, in shops that give each its own."""
        return [self._page(capture, url) for url, capture in self.row(index).variant_pages.items()]

    def stylesheet(self, url: str) -> bytes | None:
        if url not in self._stylesheets:
            return None
        try:
            return self._segments.record(self._stylesheets[url]).body
        except PageError:
            return None

    def row(self, index: int) -> Row:
        number, position = divmod(range(len(self))[index], self._index.block_rows)
        block = self._block
        if block[0] != number:
            block = self._block = number, [Row.from_json(row) for row in self._index.block(self._store, number)]
        return block[1][position]

    @cached_property
    def _stylesheets(self) -> dict[str, Capture]:
        return read_stylesheets(self._store, self._root, self.day)

    def _read_ahead(self, index: int) -> None:
        position = index % self._index.block_rows
        wanted, size = [], 0
        for row in self._block[1][position : position + _AHEAD_ROWS]:
            for capture in row.captures:
                wanted.append(capture.location)
                size += capture.location.length
            if size > _AHEAD_BYTES:
                break
        self._ahead = self._segments.read(wanted)

    def _page(self, capture: Capture, source: str) -> Page:
        observed_at = datetime.fromtimestamp(capture.observed_at, UTC)
        try:
            body = self._segments.record(capture, self._ahead.get(capture.location)).body
        except PageError as error:
            return Page(source, capture.url, b"", capture.content_type, observed_at, str(error))
        return Page(source, capture.url, body, capture.content_type, observed_at)


def stylesheets_key(root: str, day: date) -> str:
    return f"{root}/stylesheets/{day}.json"


def read_stylesheets(store: Store, root: str, day: date) -> dict[str, Capture]:
    saved = store.read_json(stylesheets_key(root, day)) or {}
    return {url: Capture.from_json(capture) for url, capture in saved.get("stylesheets", {}).items()}


def _url(row: Row) -> str | None:
    return row.page.url if row.page else row.address if "://" in row.address else None
