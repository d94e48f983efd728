"""Queries that choose a day's rows, and fill what failed with what was known before."""

from __future__ import annotations

from collections.abc import Collection

from stocktake.catalog.engine import Connection, one, text_list
from stocktake.catalog.records import SCHEMA
from stocktake.record import LIST_FIELDS, SCALAR_FIELDS

COMPLETE = "error IS NULL AND len(stale_fields) = 0"

_COLUMNS = ", ".join(SCHEMA.names)
_LISTS = (*LIST_FIELDS, "attributes")


def extracted_rows(connection: Connection, records: str, stale_fields: Collection[str]) -> str:
    """One row for each product or failed page. `records` must offer `filename` and `file_row_number`."""
    rows = f"FROM {records} WHERE product_id IS NOT NULL AND (page_type = 'product' OR error IS NOT NULL)"
    if one(connection, f"SELECT count(*) > count(DISTINCT product_id) {rows}"):
        rows += f""" AND (filename, file_row_number) IN (
            SELECT (filename, file_row_number) {rows} QUALIFY 1 = row_number() OVER (
                PARTITION BY product_id ORDER BY error IS NULL DESC, seen DESC, observed_at DESC, url, source))"""
    return f"SELECT {_COLUMNS}, {text_list(_with_dependants(stale_fields))} AS stale_fields {rows}"


def with_same_day(rows: str, replaced: str, stale_fields: Collection[str]) -> str:
    """What an earlier run of the same day read well is still that day's, and so is not stale."""
    still_stale = "list_filter(now.stale_fields, lambda f: list_contains(before.stale_fields, f) IS NOT false)"
    return f"""
        WITH now AS NOT MATERIALIZED ({rows}), before AS NOT MATERIALIZED (FROM {replaced} WHERE error IS NULL)
        SELECT {_merged(_with_dependants(stale_fields), still_stale)}
        FROM now LEFT JOIN before ON now.product_id = before.product_id AND before.seen >= now.seen
        WHERE now.error IS NULL
        UNION ALL BY NAME FROM before SEMI JOIN (FROM now WHERE error IS NOT NULL) USING (product_id)
        UNION ALL BY NAME FROM now ANTI JOIN before USING (product_id) WHERE error IS NOT NULL"""


def with_day_before(connection: Connection, incomplete: str, day_before: str) -> str:
    """A stale field takes the day before's value. A failed page takes all of them, and counts as not seen."""
    stale = one(connection, f"SELECT list(DISTINCT f) FROM (SELECT unnest(stale_fields) AS f FROM {incomplete})") or ()
    return f"""
        WITH now AS NOT MATERIALIZED (FROM {incomplete}), before AS NOT MATERIALIZED (FROM {day_before})
        SELECT {_merged(stale, "now.stale_fields")}
        FROM now LEFT JOIN before USING (product_id) WHERE now.error IS NULL
        UNION ALL BY NAME
        SELECT * REPLACE (false AS seen) FROM before SEMI JOIN (FROM now WHERE error IS NOT NULL) USING (product_id)
        UNION ALL BY NAME
        SELECT * REPLACE (false AS seen) FROM now ANTI JOIN before USING (product_id)
        WHERE error IS NOT NULL AND page_type = 'product' AND len(stale_fields) = 0"""


def _with_dependants(stale_fields: Collection[str]) -> list[str]:
    """An old price beside today's regular price would invent a discount."""
    return sorted({*stale_fields, *(["regular_price"] if "price" in stale_fields else [])})


def _merged(stale_anywhere: Collection[str], still_stale: str) -> str:
    """The columns of `now`, with each stale field, custom ones too, taken from `before`."""
    columns = {name: f"now.{name}" for name in SCHEMA.names}
    for name in {*SCALAR_FIELDS, *_LISTS}.intersection(stale_anywhere):  # The join holds no more than these.
        earlier = f"coalesce(before.{name}, [])" if name in _LISTS else f"before.{name}"
        columns[name] = f"if(list_contains(now.stale_fields, '{name}'), {earlier}, now.{name})"
    old_price = "list_contains(now.stale_fields, 'price') AND before.price IS NOT NULL"  # It keeps its currency.
    columns["currency"] = f"if({old_price}, before.currency, {columns['currency']})"
    for name in ("custom", "provenance"):
        columns[name] = f"""map_from_entries(list_concat(
            list_filter(map_entries(now.{name}), lambda e: NOT list_contains(now.stale_fields, e.key)),
            list_filter(map_entries(before.{name}), lambda e: list_contains(now.stale_fields, e.key))))"""
    columns["stale_fields"] = still_stale
    return ", ".join(f"{value} AS {name}" for name, value in columns.items())
