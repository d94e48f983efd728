"""Publishing a day. The result depends on which days are published, never on their order."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from datetime import date

from stocktake.catalog import differences, stale
from stocktake.catalog.engine import Connection, one, scan, working, write_parquet
from stocktake.catalog.enrichment import missing_features_query
from stocktake.catalog.manifest import Day, new_key, read_days, write_days
from stocktake.catalog.records import RECORD_COLUMNS, scan_records
from stocktake.errors import StocktakeError
from stocktake.knowledge.base import KnowledgeBase
from stocktake.storage.store import Store


def publish_day(
    store: Store,
    site_name: str,
    day: date,
    record_keys: Sequence[str],
    *,
    rules_version: str | int | None,
    stale_fields: Collection[str] = (),
    knowledge: KnowledgeBase | None = None,
    costs_key: str | None = None,
    marks_key: str | None = None,
    reread_key: str | None = None,
) -> int:
    """Publish or replace a day, whole or not at all, and count its products. The caller holds the site's lock.

    The files under `record_keys` are not needed afterwards. `knowledge` feeds the view `missing_features`.
    The file under `costs_key` becomes part of the day, and feeds the view `costs`. `marks_key` has each row's marks,
    and `reread_key` the records that today's rules give for pages of the day before.
    """
    if not record_keys:
        raise StocktakeError(f"{site_name} has no records to publish for {day}")
    days = {entry.day: entry for entry in read_days(store, site_name)}
    replaced = days.get(day)
    published = days[day] = Day(day, None if rules_version is None else str(rules_version))
    if costs_key:
        published.files["costs"] = costs_key
    ordered = [days[key] for key in sorted(days)]
    with working(f"publish {site_name} for {day}") as connection:
        writer = DayWriter(connection, store, site_name)
        marks = scan(store, [marks_key]) if marks_key else None
        writer.record(published, record_keys, marks, stale_fields, replaced)
        if marks:
            doubts = f"SELECT DATE '{day}' AS day, product_id, unnest(doubts, recursive := true) FROM {marks}"
            writer.write(published, "doubts", doubts)
        if reread_key:
            columns = ", ".join(RECORD_COLUMNS)
            writer.write(published, "reread", f"SELECT {columns} FROM {scan_records(store, [reread_key])}")
        for position in range(ordered.index(published), len(ordered)):
            changed = writer.derive(ordered[position], ordered[position - 1] if position else None)
            if not changed and ordered[position] is not published:
                break  # Later days rest on this one's products alone.
        if knowledge and published is ordered[-1]:
            writer.compare(published, knowledge)
    write_days(store, site_name, ordered)
    return published.products


def published_days(store: Store, site_name: str) -> list[date]:
    """Oldest first."""
    return [entry.day for entry in read_days(store, site_name)]


def published_records(store: Store, site_name: str, day: date) -> list[str]:
    """Keys for `read_observations`: the day's products as analysts see them. Empty if it is not published."""
    return [key for entry in read_days(store, site_name) if entry.day == day for key in entry.product_keys]


class DayWriter:
    def __init__(self, connection: Connection, store: Store, site: str) -> None:
        self._connection = connection
        self._store = store
        self._site = site

    def record(
        self, day: Day, keys: Sequence[str], marks: str | None, stale_fields: Collection[str], replaced: Day | None
    ) -> None:
        records = scan_records(self._store, keys, "filename = true, file_row_number = true")
        rows = stale.extracted_rows(self._connection, records, marks, stale_fields)
        has_gaps = one(self._connection, f"SELECT count(*) > 0 FROM ({rows}) WHERE NOT ({stale.COMPLETE})")
        if replaced and has_gaps:
            earlier = scan_records(self._store, replaced.keys("complete", "incomplete"))
            rows = stale.with_same_day(self._connection, rows, earlier)
        self.write(day, "complete", f"FROM ({rows}) WHERE {stale.COMPLETE}")
        if has_gaps:
            self.write(day, "incomplete", f"FROM ({rows}) WHERE NOT ({stale.COMPLETE})")

    def derive(self, day: Day, day_before: Day | None) -> bool:
        """Remake the files that depend on the day before, and tell whether that changed the day's products."""
        before = scan_records(self._store, day_before.product_keys) if day_before else None
        changed = False
        if keys := day.keys("incomplete"):
            incomplete, old = scan_records(self._store, keys), self._checksum(day)
            earlier = before or f"(FROM {incomplete} LIMIT 0)"
            self.write(day, "filled", stale.with_day_before(self._connection, incomplete, earlier))
            changed = old != self._checksum(day)
        now = scan_records(self._store, day.product_keys)
        day.products = one(self._connection, f"SELECT count(*) FROM {now}")
        day.files = {kind: key for kind, key in day.files.items() if kind not in differences.KINDS}
        reread = scan_records(self._store, keys) if (keys := day.keys("reread")) else None
        for kind, query in differences.difference_queries(self._connection, day.day, now, before, reread).items():
            self.write(day, kind, query)
        return changed

    def compare(self, day: Day, knowledge: KnowledgeBase) -> None:
        products = scan_records(self._store, day.product_keys)
        self.write(day, "known", missing_features_query(self._connection, products, knowledge))

    def write(self, day: Day, kind: str, query: str) -> None:
        day.files[kind] = new_key(self._site, day.day, kind)
        if not write_parquet(self._connection, query, self._store, day.files[kind]) and kind != "complete":
            del day.files[kind]

    def _checksum(self, day: Day) -> int | None:
        keys = day.keys("filled")
        return one(self._connection, f"SELECT sum(hash(f)) FROM {scan_records(self._store, keys)} f") if keys else None
