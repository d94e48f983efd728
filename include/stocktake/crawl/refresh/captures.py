"""Every page that a night knows: those archived before, and those fetched tonight."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import islice
from typing import NamedTuple

from stocktake.archive.index import to_json
from stocktake.archive.segments import Capture, Location
from stocktake.archive.store import Archive
from stocktake.archive.warc import WarcRecord, payload_digest, response_record
from stocktake.crawl.head import canonical_url
from stocktake.crawl.http.reply import Outcome
from stocktake.crawl.refresh.journal import Journal
from stocktake.errors import PageError
from stocktake.html.page import Page

RENDERED = "rendered "  # Before an address: the page as its scripts left it, kept apart from the page as it was sent.
# Only these are archived, so no cookie or token ever is.
_HEADERS = ("content-type", "content-language", "etag", "last-modified", "x-wp-total", "x-wp-totalpages", "resources")
_SCHEMA = """
CREATE TABLE pages (address TEXT PRIMARY KEY, outcome TEXT, capture TEXT, of_product INTEGER DEFAULT 0);
CREATE TABLE records (digest TEXT PRIMARY KEY, segment TEXT, offset INTEGER, length INTEGER, crc INTEGER) WITHOUT ROWID;
"""


class VisitResult(NamedTuple):
    """`ok` brought a page's body, `unchanged` only word that it is as before. Both have a capture."""

    outcome: Outcome
    url: str  # After redirects.
    capture: Capture | None = None
    error: str | None = None


def validators_of(headers: Mapping[str, str]) -> tuple[str | None, str | None]:
    """The ETag and the time of the last change."""
    modified = headers.get("last-modified")
    # A page that changed in the second in which it was sent may change again within it.
    return headers.get("etag"), modified if modified != headers.get("date") else None


class CaptureTable:
    """Kept in a scratch database, so that memory does not grow with the shop."""

    def __init__(self, database: sqlite3.Connection, archive: Archive, journal: Journal) -> None:
        self._db, self._segments, self._journal = database, archive.segments, journal
        self._db.executescript(_SCHEMA)
        self.stored = 0  # Pages whose content was new to the archive.

    def remember(
        self, address: str, capture: Capture, outcome: Outcome | None = None, of_product: bool = False
    ) -> None:
        """A page that is in the archive. With no outcome, it has not been asked for tonight."""
        self._db.execute("REPLACE INTO records VALUES (?, ?, ?, ?, ?)", (capture.digest, *capture.location))
        self._set(address, outcome, capture, of_product)

    def resume(self) -> int:
        """Take over what unfinished runs fetched. Another night's pages only spare their transfer."""
        resumed = 0
        for ours, (address, outcome, capture) in self._journal.replay():
            resumed += ours
            self.remember(address, Capture.from_json(capture), outcome if ours else None)
        return resumed

    def forget_damaged(self) -> int:
        """Check every record against its checksum. What is damaged gets fetched afresh."""
        self._db.execute("CREATE TEMP TABLE checked AS SELECT * FROM records ORDER BY segment, offset")
        rows = self._db.execute("SELECT * FROM checked")
        damaged = 0
        while batch := [(digest, Location(*location)) for digest, *location in islice(rows, 200)]:
            raw = self._segments.read(location for _, location in batch)
            lost = [(digest,) for digest, location in batch if not location.holds(raw[location])]
            self._db.executemany("DELETE FROM records WHERE digest = ?", lost)
            damaged += len(lost)
        return damaged

    def lookup(self, address: str) -> tuple[VisitResult | None, Capture | None]:
        """Tonight's visit, if there was one, and the latest page that can still be read."""
        found = self._db.execute("SELECT outcome, capture FROM pages WHERE address = ?", (address,)).fetchone()
        capture = self.intact(Capture.from_json(json.loads(found[1]))) if found else None
        return (VisitResult(found[0], capture.url or address, capture) if capture and found[0] else None), capture

    def intact(self, capture: Capture) -> Capture | None:
        location = self._location(capture.digest)
        return capture if location == capture.location else location and capture._replace(location=location)

    def keep(self, address: str, page: Page, headers: Mapping[str, str]) -> VisitResult:
        """Archive a page, unless the same content is there already."""
        digest, fetched_at = payload_digest(page.body), page.fetched_at or datetime.now(UTC)
        location = self._location(digest)
        if location is None:
            kept = {name.title(): headers[name] for name in _HEADERS if name in headers}
            record = response_record(page.url or f"file:///{page.source}", fetched_at, kept, page.body, digest)
            location = self._journal.add_record(record)
            self._db.execute("INSERT INTO records VALUES (?, ?, ?, ?, ?)", (digest, *location))
            self.stored += 1
        canonical = canonical_url(page.body, page.url)
        capture = Capture(page.url, digest, location, fetched_at.timestamp(), page.content_type,
                          *validators_of(headers), canonical if canonical != page.url else None)  # fmt: skip
        return self.note(address, "ok", capture)

    def note(self, address: str, outcome: Outcome, capture: Capture) -> VisitResult:
        self._journal.add_line(capture.location, [address, outcome, capture])
        self._set(address, outcome, capture)
        return VisitResult(outcome, capture.url or address, capture)

    def record(self, capture: Capture) -> WarcRecord:
        return self._segments.record(capture, self._journal.read(capture.location))

    def page(self, capture: Capture) -> Page:
        return next(self.read([capture]))

    def read(self, captures: Sequence[Capture]) -> Iterator[Page]:
        """A page that cannot be read has its `error` set."""
        spooled = {capture.location: kept for capture in captures if (kept := self._journal.read(capture.location))}
        raw = spooled | self._segments.read(capture.location for capture in captures if capture.location not in spooled)
        for capture in captures:
            try:
                body, error = self._segments.record(capture, raw[capture.location]).body, None
            except PageError as damage:
                body, error = b"", str(damage)
            yield Page(capture.url or "", capture.url, body, capture.content_type, error=error)

    def mark_as_products(self, addresses: Sequence[str]) -> None:
        self._db.executemany("UPDATE pages SET of_product = 1 WHERE address = ?", [(address,) for address in addresses])

    def is_product(self, address: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM pages WHERE address = ? AND of_product", (address,)).fetchone())

    def products_opened(self) -> list[str]:
        """The addresses of known products whose pages have arrived tonight."""
        return [
            address for (address,) in self._db.execute("SELECT address FROM pages WHERE outcome = 'ok' AND of_product")
        ]

    def fetched_tonight(self) -> Iterator[tuple[str, Capture]]:
        rows = self._db.execute(
            "SELECT address, capture FROM pages WHERE outcome NOT NULL AND NOT of_product ORDER BY 1"
        )
        return ((address, Capture.from_json(json.loads(capture))) for address, capture in rows)

    def others(self, since: float) -> Iterator[tuple[str, Capture]]:
        """Listings, sitemaps and the like, so that the next night need not transfer or store them again."""
        rows = self._db.execute("SELECT address, capture FROM pages WHERE NOT of_product")
        for address, text in rows:
            capture = self.intact(Capture.from_json(json.loads(text)))
            if capture and capture.observed_at >= since:
                yield address, capture

    def _set(self, address: str, outcome: Outcome | None, capture: Capture, of_product: bool = False) -> None:
        upsert = (
            "INSERT INTO pages VALUES (?1, ?2, ?3, ?4) ON CONFLICT (address) DO UPDATE SET outcome = ?2, capture = ?3"
        )
        self._db.execute(upsert, (address, outcome, to_json(capture), of_product))

    def _location(self, digest: str) -> Location | None:
        found = self._db.execute(
            "SELECT segment, offset, length, crc FROM records WHERE digest = ?", (digest,)
        ).fetchone()
        return found and Location(*found)
