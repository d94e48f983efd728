"""A shop's pages, day by day. docs/archive.md describes the format."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from datetime import UTC, date, datetime
from typing import Any

from stocktake.archive.day import ArchivedDay, Entry, read_stylesheets, row_digest, stylesheets_key
from stocktake.archive.index import Index, Row, to_json
from stocktake.archive.segments import Capture, Location, Segments, new_name, segment_start
from stocktake.archive.warc import payload_digest, response_record
from stocktake.errors import StocktakeError
from stocktake.storage.store import DamagedFileError, Store

__all__ = ["Archive", "ArchivedDay", "Entry"]

FORMAT_VERSION = 2
_DAY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.json")


class Archive:
    """Whoever writes holds the site's lock."""

    def __init__(self, store: Store, site_name: str) -> None:
        self.store = store
        self.site_name = site_name
        self.root = f"sites/{site_name}/archive"
        self.segments = Segments(store, self.root)
        self.unfinished = f"{self.root}/unfinished"

    def days(self) -> list[date]:
        """The finished days, oldest first."""
        return self._dated("days")

    def day(self, day: date) -> ArchivedDay:
        manifest = self.store.read_json(self._day_key(day), FORMAT_VERSION)
        if manifest is None:
            raise StocktakeError(f"the archive of {self.site_name} has no day {day}")
        try:
            return ArchivedDay(self.store, self.root, day, manifest)
        except (KeyError, TypeError) as error:
            raise DamagedFileError(self.store.location, self._day_key(day), error) from error

    def save_day(
        self,
        day: date,
        products: Iterable[Row],
        summary: dict[str, Any],
        *,
        statements: Iterable[str] | None = None,
        listings: Iterable[tuple[str, Capture]] = (),
        retired: Iterable[Row] = (),
        other_pages: Iterable[tuple[str, Capture]] = (),
        memory: dict[str, Any] | None = None,
        state: dict[str, Any] | None = None,
    ) -> None:
        """Make or replace a day. `statements` has a JSON list for each product. The last four serve the next night."""
        name, digest, segments = new_name(day), hashlib.sha1(usedforsecurity=False), set[str]()

        def product_lines() -> Iterator[str]:
            for row in products:
                segments.update(capture.location.segment for capture in row.captures)
                digest.update(
                    to_json([row.product_id, row_digest(row), row.seen, row.error, row.refreshed_by]).encode()
                )
                yield row.to_json()

        def statement_lines() -> Iterator[str]:
            for line in statements or ():
                digest.update(line.encode())
                yield line

        def page_lines(pages: Iterable[tuple[str, Capture]]) -> Iterator[str]:
            for url, capture in pages:
                segments.add(capture.location.segment)
                yield to_json([url, capture])

        parts: dict[str, Iterable[str]] = {
            "products": product_lines(),
            "retired": (row.to_json() for row in retired),
            "listings": page_lines(listings),
            "other_pages": page_lines(other_pages),
            "memory": [to_json(memory)],
        }
        if statements is not None:
            parts["statements"] = statement_lines()
        indexes = {
            part: asdict(Index.write(self.store, f"{self.root}/index/{name}.{part}.jsonl.gz", lines))
            for part, lines in parts.items()
        }
        manifest = {"name": name, "digest": digest.hexdigest(), "summary": summary, "segments": sorted(segments)}
        self.store.write_json(self._day_key(day), manifest | indexes | {"state": state or {}}, FORMAT_VERSION)

    def save_stylesheets(self, day: date, sheets: Mapping[str, bytes]) -> None:
        """Add to the day's stylesheets."""
        saved = read_stylesheets(self.store, self.root, day)
        latest = [read_stylesheets(self.store, self.root, other) for other in self._dated("stylesheets")[-2:]]
        known = {capture.digest: capture.location for day_sheets in latest for capture in day_sheets.values()}
        name, now, segment = new_name(day), datetime.now(UTC), bytearray(start := segment_start())
        for url, sheet in sheets.items():
            digest = payload_digest(sheet)
            location = known.get(digest)
            if not (
                location and (location.segment == name or location.holds(self.segments.read([location])[location]))
            ):
                record = response_record(url, now, {"Content-Type": "text/css"}, sheet, digest)
                location = known[digest] = Location.of(record, name, len(segment))
                segment += record
            saved[url] = Capture(url, digest, location, now.timestamp(), "text/css")
        if len(segment) > len(start):
            self.store.write(self.segments.key(name), bytes(segment))
        if sheets:
            self.store.write_json(stylesheets_key(self.root, day), {"stylesheets": saved})

    def stylesheets_as_of(self, day: date) -> dict[str, Capture]:
        """For each URL, the copy saved on that day, or else most recently before it."""
        days = [other for other in self._dated("stylesheets") if other <= day]
        return {url: sheet for other in days for url, sheet in read_stylesheets(self.store, self.root, other).items()}

    def save_variants(self, day: date, variants: Mapping[str, str]) -> None:
        """Add JSON texts by product id. They show in `Entry.variants_json` of the day when it is next opened."""
        archived = self.day(day)
        self.store.write_json(archived.variants_key, {"variants": {**archived.saved_variants, **variants}})

    def prune(self, keep_from: date) -> None:
        """Drop the days before `keep_from`, never the latest one, and every file that no kept day refers to."""
        days = self.days()
        if not days:
            return
        keep_from = min(keep_from, days[-1])
        kept = [self.day(day).manifest for day in days if day >= keep_from]  # If one is damaged, nothing is removed.
        sheet_days = self._dated("stylesheets")
        sheets_from = max((day for day in sheet_days if day <= keep_from), default=keep_from)
        segments = {segment for manifest in kept for segment in manifest["segments"]}
        segments |= {_name(key) for key in self.store.keys(self.unfinished)}
        for day in sheet_days:
            if day >= sheets_from:
                segments |= {sheet.location.segment for sheet in read_stylesheets(self.store, self.root, day).values()}
        names = {manifest["name"] for manifest in kept}
        # Days go before their files, so that a prune that is killed leaves no day with pages missing.
        for key in [
            *(self._day_key(day) for day in days if day < keep_from),
            *(stylesheets_key(self.root, day) for day in sheet_days if day < sheets_from),
            *(key for key in self.store.keys(f"{self.root}/index") if _name(key) not in names),
            *(key for key in self.store.keys(self.segments.folder) if _name(key) not in segments),
        ]:
            self.store.delete(key)

    def _day_key(self, day: date) -> str:
        return f"{self.root}/days/{day}.json"

    def _dated(self, folder: str) -> list[date]:
        names = self.store.children(f"{self.root}/{folder}")
        return [date.fromisoformat(name[:10]) for name in names if _DAY_FILE.fullmatch(name)]


def _name(key: str) -> str:
    return key.rpartition("/")[2].partition(".")[0]
