"""A night's state: loaded from the previous day, and saved as the new one."""

from __future__ import annotations

import hashlib
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date
from typing import Any

from stocktake.archive.index import Index, Row
from stocktake.archive.segments import Capture
from stocktake.archive.store import Archive, ArchivedDay
from stocktake.crawl.refresh.captures import Pages
from stocktake.crawl.refresh.journal import Journal
from stocktake.crawl.refresh.ledger import Ledger, Product
from stocktake.crawl.refresh.products import ShopError
from stocktake.storage.store import DamagedFileError, StorageError

_DAY_SECONDS = 24 * 3600
_LISTINGS_KEPT_DAYS = 14
_IDS_KEPT_DAYS = 400  # A seasonal product gets its id back.
_SCRATCH = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -8000; PRAGMA temp_store = FILE;"


class Night:
    def __init__(self, archive: Archive, day: date, database: sqlite3.Connection, journal: Journal) -> None:
        self.archive, self.day, self.journal = archive, day, journal
        self.ledger, self.pages = Ledger(database), Pages(database, archive, journal)
        self.memory: dict[str, Any] | None = None  # Discovery's.
        self.facts: dict[str, Any] = {"requests": 0, "bytes": 0, "rendered": False, "shells": False}  # For the summary.
        self.notes: list[str] = []

    def load(self, previous: ArchivedDay | None, keeps_clicked: bool) -> None:
        if previous:
            self._load_day(previous, keeps_clicked)
        if resumed := self.pages.resume():
            self.notes.append(f"Resumed an unfinished crawl, which had {resumed} pages.")
        if damaged := self.pages.forget_damaged():
            self.notes.append(f"{damaged} archived pages are damaged, and are fetched afresh.")
            self._hurry_damaged()

    def save(self) -> dict[str, Any]:
        self.journal.seal()
        summary = self._summary()
        self.archive.save_day(
            self.day,
            self._rows(),
            summary,
            retired=self._retired_rows(),
            other_pages=self.pages.others(since=time.time() - _LISTINGS_KEPT_DAYS * _DAY_SECONDS),
            memory=self.memory,
        )
        self.journal.discard()
        return summary

    def _load_day(self, previous: ArchivedDay, keeps_clicked: bool) -> None:
        for url, capture in _part(self.archive, previous, "other_pages"):
            self.pages.remember(url, Capture.from_json(capture))
        for row in map(previous.row, range(len(previous))):
            row.seen = row.seen and previous.day == self.day
            clicked = previous.saved_variants.get(row.product_id, row.variants_json)
            row.variants_json = clicked if keeps_clicked else None
            row.error = None if row.page else row.error
            for address, capture in [(row.address, row.page), *row.variant_pages.items()]:
                if capture:
                    self.pages.remember(address, capture)
            self.ledger.add(Product(None, "known", "unvisited", False, row))
        for values in _part(self.archive, previous, "retired"):
            self.ledger.add(Product(None, "retired", "dormant", False, Row.from_json(values)))
        self.facts["shells"] = previous.summary.get("shells", False)
        self.memory = next(_part(self.archive, previous, "memory"))

    def _hurry_damaged(self) -> None:
        for product in self.ledger.where("origin = 'known'"):
            if not all(map(self.pages.intact, product.row.captures)):
                product.row.tried_at = 0.0
                self.ledger.save(product)

    def _rows(self) -> Iterator[Row]:
        for product in self.ledger.current():
            row = product.row
            self.pages.mark_as_products([row.address, *row.variant_pages])
            yield row

    def _retired_rows(self) -> Iterator[Row]:
        now = time.time()
        for product in self.ledger.retired():
            row = product.row
            tried_at = row.tried_at or now
            if tried_at > now - _IDS_KEPT_DAYS * _DAY_SECONDS:
                yield Row(row.product_id, row.address, tried_at=tried_at)

    def _summary(self) -> dict[str, Any]:
        tally = self.ledger.tally()

        def total(*statuses: str, origins: tuple[str, ...] = ("known", "new", "retired")) -> int:
            return sum(count for (origin, status), count in tally.items() if origin in origins and status in statuses)

        visited = ("fetched", "unchanged", "failed", "blocked")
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
def open_night(archive: Archive, day: date, settings: str, *, keeps_clicked: bool) -> Iterator[Night]:
    """A killed night is resumed only with the same `settings`, and only if the day has not been saved since.

    With `keeps_clicked`, a product's clicked variants stand until a later click-through succeeds.
    """
    previous, notes = _previous_day(archive, day)
    basis = previous.manifest["name"] if previous else ""
    attempt = hashlib.sha1(f"{day} {basis} {settings}".encode(), usedforsecurity=False).hexdigest()[:12]
    with closing(Journal(archive, day, attempt)) as journal:
        path = journal.folder / "scratch.sqlite"
        path.unlink(missing_ok=True)
        try:
            with closing(sqlite3.connect(path)) as database:
                database.executescript(_SCRATCH)
                night = Night(archive, day, database, journal)
                night.notes += notes
                night.load(previous, keeps_clicked)
                yield night
        except sqlite3.OperationalError as error:
            raise StorageError(f"cannot write in {journal.folder}: {error}") from error
        except ShopError:
            journal.discard()  # Else the retry would be shown the outage's pages again.
            raise
        finally:
            path.unlink(missing_ok=True)


def _previous_day(archive: Archive, day: date) -> tuple[ArchivedDay | None, list[str]]:
    """The latest day, up to this one, whose index can be read."""
    notes = []
    for earlier in reversed([other for other in archive.days() if other <= day]):
        try:
            previous = archive.day(earlier)
            for part in ("products", "retired", "other_pages", "memory"):
                for _ in _part(archive, previous, part):
                    pass
            _ = previous.saved_variants
        except DamagedFileError as error:
            notes.append(f"The day {earlier} cannot be built on: {error}.")
        else:
            return previous, notes
    return None, notes


def _part(archive: Archive, day: ArchivedDay, name: str) -> Iterator[Any]:
    return Index(**day.manifest[name]).read(archive.store)
