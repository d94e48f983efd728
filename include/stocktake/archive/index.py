"""The archive's index files: JSON lines, gzipped in blocks so that any row is one small read away."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from stocktake import limits
from stocktake.archive.compression import gunzip, gzip
from stocktake.archive.segments import Capture
from stocktake.errors import PageError
from stocktake.storage.store import DamagedFileError, Store

_BLOCK_ROWS = 500
_BLOCK_BYTES = 1024 * limits.MIB
to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


@dataclass(slots=True)
class Row:
    """What the archive knows of one product on one day."""

    product_id: str
    address: str  # The URL that is asked for, or the name of a file that has none.
    source: str | None = None  # A file's name.
    page: Capture | None = None  # The last good one.
    seen: bool = False
    error: str | None = None
    tried_at: float = 0.0
    variant_urls: list[str] | None = None  # None: this page was not searched for them.
    variant_pages: dict[str, Capture] = field(default_factory=dict)
    variants_json: str | None = None
    refreshed_by: str | None = None  # `listing` or `feed`: that showed no change, and the page was not opened.
    opened_on: int = 0  # The day, as an ordinal, on which the page's body last arrived.
    listed_as: list[str] | None = None  # Digests of what cards and the feed said when the page was last seen.
    feed_json: str | None = None  # Its entry in the feed on that day.
    missing_since: int = 0  # The day since which its address has answered, but not with its page.

    @property
    def captures(self) -> list[Capture]:
        return [self.page, *self.variant_pages.values()] if self.page else []

    def to_json(self) -> str:
        values = ((name, getattr(self, name)) for name in self.__slots__)
        return to_json({name: value for name, value in values if value or value == []})

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Row:
        row = cls(**values)
        if row.page:
            row.page = Capture.from_json(values["page"])
        if row.variant_pages:
            row.variant_pages = {url: Capture.from_json(page) for url, page in values["variant_pages"].items()}
        return row


@dataclass(frozen=True, slots=True)
class Index:
    key: str
    rows: int
    offsets: list[int]  # Where each block starts, and where the last one ends.
    block_rows: int = _BLOCK_ROWS

    @classmethod
    def write(cls, store: Store, key: str, lines: Iterable[str]) -> Index:
        lines, rows, offsets = iter(lines), 0, [0]
        with store.writing(key) as path, path.open("wb") as file:
            while block := list(islice(lines, _BLOCK_ROWS)):
                rows += len(block)
                offsets.append(offsets[-1] + file.write(gzip("\n".join([*block, ""]).encode())))
        return cls(key, rows, offsets)

    def block(self, store: Store, number: int) -> list[Any]:
        return json.loads(b"[" + self._lines(store, number).rstrip().replace(b"\n", b",") + b"]")

    def find(self, store: Store, start: str) -> int | None:
        """Return the number of the first line that starts so. Nothing is parsed, so a million lines are quick."""
        for number in range(len(self.offsets) - 1):
            before, found, _ = (b"\n" + self._lines(store, number)).partition(b"\n" + start.encode())
            if found:
                return number * self.block_rows + before.count(b"\n")
        return None

    def _lines(self, store: Store, number: int) -> bytes:
        start, end = self.offsets[number : number + 2]
        try:
            return gunzip(store.read_range(self.key, start, end - start), _BLOCK_BYTES)
        except (FileNotFoundError, PageError) as error:
            reason = "the file is missing" if isinstance(error, FileNotFoundError) else error
            raise DamagedFileError(store.location, self.key, reason) from error

    def read(self, store: Store) -> Iterator[Any]:
        for number in range(len(self.offsets) - 1):
            yield from self.block(store, number)
