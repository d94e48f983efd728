"""Publishing a price list as a site's day."""

from __future__ import annotations

import uuid
from datetime import UTC, date, datetime, time

from stocktake.catalog.engine import insert_rows, working, write_parquet
from stocktake.catalog.manifest import new_key, read_days
from stocktake.catalog.price_list.reader import Cost, PriceList
from stocktake.catalog.publish import publish_day
from stocktake.catalog.records import Observation, RecordWriter
from stocktake.errors import InputError
from stocktake.storage.store import Store

RULES_VERSION = "price list"  # Tells a loaded site from a crawled one.


def load_price_list(store: Store, site: str, day: date, price_list: PriceList) -> int:
    """Publish the list as the site's day, and count its products."""
    observed_at = min(datetime.now(UTC), datetime.combine(day, time(23, 59, 59), UTC))
    with store.lock(f"site-{site}"):
        if any(published.rules_version != RULES_VERSION for published in read_days(store, site)):
            raise InputError(f"{site} is a crawled site; load the list under another name")
        key = f"catalog/{site}/{day}/loading-{uuid.uuid4().hex[:12]}.parquet"  # Publishing clears it away.
        with store.writing(key) as path, RecordWriter(path) as writer:
            for product_id, record in price_list.records(day):
                writer.add(Observation(product_id, record, observed_at, True, ""))
        costs_key = _write_costs(store, new_key(site, day, "costs"), price_list.costs) if price_list.costs else None
        return publish_day(store, site, day, [key], rules_version=RULES_VERSION, costs_key=costs_key)


def _write_costs(store: Store, key: str, costs: list[Cost]) -> str:
    with working("store the costs") as connection:
        connection.execute("""
            CREATE TABLE costs (product_id VARCHAR, variant_id VARCHAR, cost DECIMAL(18, 4), currency VARCHAR,
                private MAP(VARCHAR, VARCHAR))""")
        rows = (cost._asdict() | {"cost": None if cost.cost is None else f"{cost.cost:f}"} for cost in costs)
        insert_rows(connection, "costs", rows)
        write_parquet(connection, "FROM costs", store, key)
    return key
