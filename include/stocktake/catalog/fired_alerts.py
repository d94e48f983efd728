"""The alerts that have fired. Each evaluation that fires any stores them as one batch, which is never rewritten."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from stocktake.catalog.engine import Connection, insert_rows
from stocktake.storage.store import Store

_FOLDER = "alerts/fired"


@dataclass(frozen=True)
class Event:
    alert: str
    key: str  # Equal for as long as it is the same event.
    day: str
    message: str
    fired_at: str
    site: str | None = None
    product_id: str | None = None
    variant_id: str | None = None
    other_site: str | None = None
    other_product_id: str | None = None


def batch_keys(store: Store) -> list[str]:
    """Return the keys of all batches, oldest first."""
    return store.keys(_FOLDER)


def save_batch(store: Store, events: Sequence[Event]) -> str:
    """Store a batch, and return its key. That sorts after all others, even if this machine's clock is behind."""
    serials = [int(key.rpartition("/")[2].removesuffix(".json")) + 1 for key in batch_keys(store)[-1:]]
    key = f"{_FOLDER}/{max([time.time_ns(), *serials])}.json"
    store.write_json(key, {"events": [asdict(event) for event in events]})
    return key


def read_batch(store: Store, key: str) -> list[Event]:
    return [Event(**event) for event in (store.read_json(key) or {"events": []})["events"]]


def load_fired(connection: Connection, store: Store, keys: Sequence[str]) -> None:
    """Make the table `alerts` hold these batches."""
    connection.execute("DELETE FROM alerts")
    if keys:
        insert_rows(connection, "alerts", (asdict(event) for key in keys for event in read_batch(store, key)))
