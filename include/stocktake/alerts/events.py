"""Running one alert against the catalog, and telling which of its events may fire."""

from __future__ import annotations

import hashlib
import re
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

import duckdb

from stocktake.alerts.file import Alert
from stocktake.alerts.queries import Waiting, fields_of, prepare, query_of, reads_changes
from stocktake.catalog.engine import Connection
from stocktake.catalog.fired_alerts import Event
from stocktake.errors import InputError

_MOST_ROWS = 100_000
_MOST_SECONDS = 600
_MESSAGE_LENGTH = 500
_IDS = ("site", "product_id", "variant_id", "other_site", "other_product_id")
# Line breaks and direction marks, with which a product's name could pass for another line of the digest.
_CONTROLS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
# The days that a backfill was the last to publish; and a null day, if it was the last to publish any of the site's.
_BACKFILLED = """
    SELECT site, day FROM runs WHERE (details ->> 'published') = 'true' GROUP BY site, ROLLUP (day)
    HAVING arg_max(details ->> 'backfill', finished_at) = 'true'"""


class Evaluation:
    """The catalog as it is now, for all the alerts of one digest. `redated` is as `State.note_days` says."""

    def __init__(self, catalog: Connection, waiting: Iterable[Waiting], redated: Iterable[str]) -> None:
        prepare(catalog, waiting)
        self._catalog = catalog
        self._now = datetime.now(UTC)
        self._days = dict(catalog.execute("SELECT site, max(day) FROM published_days GROUP BY site").fetchall())
        days = catalog.execute(_BACKFILLED).fetchall()
        self._backfilled_days = {(site, str(day)) for site, day in days if day}
        self._backfilled = {site for site, day in days if not day}
        self.with_backfilled_changes = self._backfilled.union(redated)
        self._unsettled: dict[tuple[str | None, str | None], set[str | None]] = defaultdict(set)
        for site, product_id, field in catalog.execute("FROM unsettled").fetchall():
            self._unsettled[site, product_id].add(field)
            self._unsettled[None, product_id].add(field)  # For a query that does not say whose product it is.

    def events(self, alert: Alert) -> list[Event]:
        """Return the events that hold now, settled or not. Raises InputError if the alert cannot be run."""
        rows = (row for row in self._rows(alert) if not self._is_of_backfilled_day(row))
        events = (self._event(alert, row) for row in rows)
        return list({event.key: event for event in events}.values())

    def unknown_sites(self, alert: Alert) -> list[str]:
        return [site for site in (*alert.sites, *alert.rivals) if site not in self._days]

    def is_settled(self, alert: Alert, event: Event) -> bool:
        """Tell whether the event rests on values that a real night read, and that are neither held nor in doubt."""
        fields = fields_of(alert)
        backfilled = self.with_backfilled_changes if reads_changes(alert) else self._backfilled
        for site, product_id in (event.site, event.product_id), (event.other_site, event.other_product_id):
            unsettled = self._unsettled.get((site, product_id), set())
            of_variants = {"variants"} if event.variant_id or event.other_site else set()
            if site in backfilled or (unsettled if fields is None else unsettled & {None, *fields, *of_variants}):
                return False
        return True

    def _is_of_backfilled_day(self, row: dict[str, Any]) -> bool:
        return (str(row.get("site")), str(row.get("day"))) in self._backfilled_days

    def _rows(self, alert: Alert) -> Iterator[dict[str, Any]]:
        timer = threading.Timer(_MOST_SECONDS, self._catalog.interrupt)
        timer.start()
        try:
            result = self._catalog.execute(query_of(alert))
            columns, rows = [column[0].lower() for column in result.description], result.fetchmany(_MOST_ROWS + 1)
        except duckdb.InterruptException:
            raise InputError(f"its query ran for more than {_MOST_SECONDS} s") from None
        except duckdb.Error as error:
            raise InputError(str(error).splitlines()[0]) from error
        finally:
            timer.cancel()
        if len(rows) > _MOST_ROWS:
            raise InputError(f"it finds more than {_MOST_ROWS:,} events; narrow it")
        return (dict(zip(columns, row, strict=True)) for row in rows)

    def _event(self, alert: Alert, row: dict[str, Any]) -> Event:
        ids = {name: None if row.get(name) is None else str(row[name]) for name in _IDS}
        identity = (row["key"], ids) if "key" in row else row
        message = row.get("message") or ", ".join(f"{name} {value}" for name, value in row.items() if name != "key")
        return Event(
            alert.name,
            hashlib.sha256(repr((alert.name, identity)).encode()).hexdigest()[:24],
            str(self._days.get(ids["site"]) or max(self._days.values(), default=self._now.date())),
            _CONTROLS.sub(" ", str(message)).strip()[:_MESSAGE_LENGTH],
            self._now.isoformat(),
            **ids,
        )
