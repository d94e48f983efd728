"""The archive's WARC files, and reaching records in them with few reads."""

from __future__ import annotations

import uuid
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime
from typing import NamedTuple

from isal.isal_zlib import crc32

from stocktake import __version__, limits
from stocktake.archive.warc import WarcRecord, info_record, read_record
from stocktake.errors import PageError
from stocktake.storage.store import Store

_GAP_BYTES = 64 * 1024  # Reading across a gap this small is cheaper than another request.
_SPAN_BYTES = 4 * limits.MIB
_THREADS = 8


class Location(NamedTuple):
    segment: str
    offset: int
    length: int
    crc: int  # Of the record as stored, so that it can be checked without being decompressed.

    @classmethod
    def of(cls, record: bytes, segment: str, offset: int) -> Location:
        return cls(segment, offset, len(record), crc32(record))

    def holds(self, raw: bytes) -> bool:
        return len(raw) == self.length and crc32(raw) == self.crc


class Capture(NamedTuple):
    """A URL's content at one time. Captures with the same content share one record."""

    url: str | None
    digest: str
    location: Location
    observed_at: float  # Seconds since 1970.
    content_type: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    canonical: str | None = None  # The address that the page gives as its own, where that is another.

    @classmethod
    def from_json(cls, values: list) -> Capture:
        return cls(values[0], values[1], Location(*values[2]), *values[3:])


def new_name(day: date) -> str:
    return f"{day}-{uuid.uuid4().hex[:12]}"


def segment_start() -> bytes:
    return info_record(datetime.now(UTC), {"software": f"Stocktake/{__version__}", "format": "WARC File Format 1.1"})


class Segments:
    def __init__(self, store: Store, root: str) -> None:
        self._store = store
        self.folder = f"{root}/warc"

    def key(self, segment: str) -> str:
        return f"{self.folder}/{segment}.warc.gz"

    def read(self, locations: Iterable[Location]) -> dict[Location, bytes]:
        """Records as stored. Those of a missing or truncated file come back short."""
        spans = _spans(sorted(set(locations)))
        if self._store.is_remote and len(spans) > 1:
            with ThreadPoolExecutor(_THREADS) as pool:
                parts = list(pool.map(self._read_span, spans))
        else:
            parts = [self._read_span(span) for span in spans]
        return {location: raw for part in parts for location, raw in part}

    def record(self, capture: Capture, raw: bytes | None = None) -> WarcRecord:
        """Raises PageError unless this is the very content that was archived."""
        location = capture.location
        raw = self.read([location])[location] if raw is None else raw
        try:
            if len(raw) < location.length:
                raise PageError("the file is missing or cut short")
            record = read_record(raw, limits.SITEMAP_BYTES)
            if not location.holds(raw) or record.fields.get("warc-payload-digest") != capture.digest:
                raise PageError("the record does not match its digest")
        except PageError as error:
            where = f"{self._store.location}/{self.key(location.segment)}"
            raise PageError(f"the archive is damaged at byte {location.offset} of {where}: {error}") from error
        return record

    def _read_span(self, span: Sequence[Location]) -> list[tuple[Location, bytes]]:
        start = span[0].offset
        try:
            data = self._store.read_range(self.key(span[0].segment), start, span[-1].offset + span[-1].length - start)
        except FileNotFoundError:
            data = b""
        return [(part, data[part.offset - start : part.offset - start + part.length]) for part in span]


def _spans(locations: Sequence[Location]) -> list[list[Location]]:
    spans: list[list[Location]] = []
    for location in locations:
        if spans and _continues(spans[-1], location):
            spans[-1].append(location)
        else:
            spans.append([location])
    return spans


def _continues(span: list[Location], location: Location) -> bool:
    near = location.offset - span[-1].offset - span[-1].length <= _GAP_BYTES
    return location.segment == span[0].segment and near and location.offset - span[0].offset < _SPAN_BYTES
