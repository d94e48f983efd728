"""A day in the making: loaded from the previous day, and saved as the new one."""

from __future__ import annotations

import hashlib
import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date
from typing import Any, Literal

from stocktake.archive.index import Row, to_json
from stocktake.archive.segments import Capture
from stocktake.archive.store import Archive, ArchivedDay
from stocktake.crawl.refresh.captures import RENDERED, CaptureTable
from stocktake.crawl.refresh.journal import Journal
from stocktake.crawl.refresh.product_table import ProductTable, TrackedProduct
from stocktake.crawl.refresh.statements import StatementTable
from stocktake.errors import StocktakeError
from stocktake.storage.store import DamagedFileError, StorageError

_DAY_SECONDS = 24 * 3600
_LISTINGS_KEPT_DAYS = 14
_IDS_KEPT_DAYS = 400  # A seasonal product gets its id back.
_SCRATCH = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -8000; PRAGMA temp_store = FILE;"
_SEEN = frozenset({"fetched", "unchanged", "refreshed"})
_LASTING = ("witness", "name", "sku", "gtin", "brand", "categories")  # Of a feed entry: all but prices and stock.


class ShopError(StocktakeError):
    """The shop as a whole is down, blocks us, or shows no product."""


class DayDraft:
    def __init__(self, archive: Archive, day: date, database: sqlite3.Connection, journal: Journal) -> None:
        self.archive, self.day, self.journal = archive, day, journal
        self.table, self.pages = ProductTable(database), CaptureTable(database, archive, journal)
        self.statements = StatementTable(database, self.table, self.pages)
        self.previous: ArchivedDay | None = None
        self.memory: dict[str, Any] | None = None  # Discovery's.
        self.state: dict[str, Any] = {}  # The refresh's own, for the next night.
        self.coverage: Literal["whole", "partial", "none"] = "none"  # How much of the shop was listed tonight.
        self.facts: dict[str, Any] = {"requests": 0, "bytes": 0, "rendered": False, "shells": False}  # For the summary.
        self.notes: list[str] = []

    def build_on(self, previous: ArchivedDay | None, keeps_clicked: bool) -> None:
        """With `keeps_clicked`, a product's clicked variants stand until a later click-through succeeds."""
        if previous:
            self._load(previous, (_carried(row, previous, self.day, keeps_clicked) for row in _rows_of(previous)))
        if resumed := self.pages.resume():
            self.notes.append(f"Resumed an unfinished crawl, which had {resumed} pages.")
        if damaged := self.pages.forget_damaged():
            self.notes.append(f"{damaged} archived pages are damaged, and are fetched afresh.")
            self._hurry_damaged()

    def reopen(self, archived: ArchivedDay) -> None:
        """Take the day itself, to change a few of its pages."""
        self._load(archived, _rows_of(archived))
        for number, statements in enumerate(archived.statements(), 1):
            for statement in statements:
                self.statements.add(number, statement)
        for address, capture in archived.part("listings"):
            self.statements.add_listing(address, Capture.from_json(capture))

    def save(self, summary: dict[str, Any] | None = None) -> dict[str, Any]:
        self.journal.seal()
        summary = summary or self._summary()
        self.archive.save_day(
            self.day,
            self._rows(),
            summary,
            statements=self._statement_lines(),
            listings=self.statements.listings(),
            retired=self._retired_rows(),
            other_pages=self.pages.others(since=time.time() - _LISTINGS_KEPT_DAYS * _DAY_SECONDS),
            memory=self.memory,
            state=self.state,
        )
        self.journal.discard()
        return summary

    def _load(self, previous: ArchivedDay, rows: Iterator[Row]) -> None:
        self.previous = previous
        for url, capture in previous.part("other_pages"):
            self.pages.remember(url, Capture.from_json(capture))
        for row in rows:
            for address, capture in [(row.address, row.page), *row.variant_pages.items()]:
                if capture:
                    self.pages.remember(address, capture, of_product=True)
            self.table.add(TrackedProduct(None, "known", "unvisited", False, row))
        for values in previous.part("retired"):
            self.table.add(TrackedProduct(None, "retired", "dormant", False, Row.from_json(values)))
        self.facts["shells"] = previous.summary.get("shells", False)
        self.memory = next(previous.part("memory"))
        self.state = dict(previous.manifest.get("state", {}))

    def _hurry_damaged(self) -> None:
        for product in self.table.where("origin = 'known'"):
            if not all(map(self.pages.intact, product.row.captures)):
                product.row.tried_at = 0.0
                self.table.save(product)

    def _rows(self) -> Iterator[Row]:
        for product in self.table.current():
            row = product.row
            if product.status == "refreshed" and row.page:
                row.page = row.page._replace(observed_at=self.statements.read_at)
                row.seen, row.refreshed_by = True, product.covered_by
            if product.status in _SEEN:
                self._note_statements(product)
            self.pages.mark_as_products([row.address, RENDERED + row.address, *row.variant_pages])
            yield row

    def _note_statements(self, product: TrackedProduct) -> None:
        """Keep with a page that was seen tonight what cards and the feed said beside it."""
        row, said = product.row, self.statements.texts_of(product.number)
        row.listed_as = [digest for digest, _ in said] or None
        if entry := next((text for digest, text in said if digest.startswith("feed")), None):
            row.feed_json = to_json(json.loads(entry) | {"source": ""})  # Its page in the feed shifts.
        elif row.feed_json:
            earlier = json.loads(row.feed_json)
            row.feed_json = to_json({name: earlier[name] for name in _LASTING if name in earlier} | {"source": ""})

    def _statement_lines(self) -> Iterator[str]:
        for number in self.table.current_numbers():
            yield f"[{','.join(text for _, text in self.statements.texts_of(number))}]"

    def _retired_rows(self) -> Iterator[Row]:
        now = time.time()
        for product in self.table.retired():
            row = product.row
            tried_at = row.tried_at or now
            if tried_at > now - _IDS_KEPT_DAYS * _DAY_SECONDS:
                yield Row(row.product_id, row.address, tried_at=tried_at)

    def _summary(self) -> dict[str, Any]:
        tally = self.table.tally()

        def total(*statuses: str, origins: tuple[str, ...] = ("known", "new", "retired")) -> int:
            return sum(count for (origin, status), count in tally.items() if origin in origins and status in statuses)

        visited = ("fetched", "unchanged", "refreshed", "failed", "blocked")
        counts = {status: total(status) for status in visited} | {"carried": total("unvisited", origins=("known",))}
        return {
            "products": sum(counts.values()),
            **counts,
            "new": total(*visited, origins=("new", "retired")),
            "withdrawn": total("gone", origins=("known",)),
            "pending": total("unvisited", origins=("new", "retired")),
            "dead_links": total("gone", origins=("new", "retired")),
            "disallowed": total("disallowed"),
            "duplicates": total("duplicate", "variant"),
            "stored": self.pages.stored,
            **self.facts,
            "notes": self.notes,
        }


@contextmanager
def next_day(archive: Archive, day: date, settings: str, *, keeps_clicked: bool) -> Iterator[DayDraft]:
    """A killed night is resumed only with the same `settings`, and only if the day has not been saved since."""
    previous, notes = _previous_day(archive, day)
    with empty_draft(archive, day, f"{previous.manifest['name'] if previous else ''} {settings}") as draft:
        draft.notes += notes
        draft.build_on(previous, keeps_clicked)
        yield draft


@contextmanager
def empty_draft(archive: Archive, day: date, basis: str) -> Iterator[DayDraft]:
    attempt = hashlib.sha1(f"{day} {basis}".encode(), usedforsecurity=False).hexdigest()[:12]
    with closing(Journal(archive, day, attempt)) as journal:
        path = journal.folder / "scratch.sqlite"
        path.unlink(missing_ok=True)
        try:
            with closing(sqlite3.connect(path)) as database:
                database.executescript(_SCRATCH)
                yield DayDraft(archive, day, database, journal)
        except sqlite3.OperationalError as error:
            raise StorageError(f"cannot write in {journal.folder}: {error}") from error
        except ShopError:
            journal.discard()  # Else the retry would be shown the outage's pages again.
            raise
        finally:
            path.unlink(missing_ok=True)


def _rows_of(day: ArchivedDay) -> Iterator[Row]:
    for row in map(Row.from_json, day.part("products")):
        row.variants_json = day.saved_variants.get(row.product_id, row.variants_json)
        row.opened_on = row.opened_on or day.day.toordinal()  # The first format does not say.
        yield row


def _carried(row: Row, previous: ArchivedDay, day: date, keeps_clicked: bool) -> Row:
    """The row as a night finds it."""
    if previous.day != day:
        row.seen, row.refreshed_by = False, None
    row.variants_json = row.variants_json if keeps_clicked else None
    row.error = None if row.page else row.error
    return row


def _previous_day(archive: Archive, day: date) -> tuple[ArchivedDay | None, list[str]]:
    """The latest day, up to this one, whose index can be read."""
    notes = []
    for earlier in reversed([other for other in archive.days() if other <= day]):
        try:
            previous = archive.day(earlier)
            for part in ("products", "statements", "retired", "other_pages", "memory"):
                for _ in previous.part(part):
                    pass
            _ = previous.saved_variants
        except DamagedFileError as error:
            notes.append(f"The day {earlier} cannot be built on: {error}.")
        else:
            return previous, notes
    return None, notes
