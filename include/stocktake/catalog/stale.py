"""Queries that choose a day's rows, and fill what failed or is in doubt with what was known before."""

from __future__ import annotations

from collections.abc import Collection

from stocktake.catalog.engine import Connection, one, text_list
from stocktake.catalog.records import PUBLISHED_COLUMNS, RECORD_COLUMNS
from stocktake.record import LIST_FIELDS, SCALAR_FIELDS

COMPLETE = "error IS NULL AND len(stale_fields) = 0"
# An old price beside today's regular price would invent a discount.
HELD_WITH_PRICE = ("regular_price", "net_price", "unit_price", "unit_price_per", "offers")

_LISTS = (*LIST_FIELDS, "attributes", "offers")
_FIELDS = {*SCALAR_FIELDS, *_LISTS, *HELD_WITH_PRICE, "rating", "review_count"}
_NO_VARIANTS = "MAP {}::MAP(VARCHAR, VARCHAR[])"
_UNSEEN = f"false AS seen, []::VARCHAR[] AS confirmed_fields, {_NO_VARIANTS} AS confirmed_variants"
_NO_MARKS = f"""(SELECT '' AS product_id, '' AS failure, false AS is_product, []::VARCHAR[] AS stale_fields,
    []::VARCHAR[] AS confirmed_fields, {_NO_VARIANTS} AS confirmed_variants WHERE false)"""
_NO_PRICES = ", ".join(f"{name} := NULL::DECIMAL(18, 4)" for name in ("price", "regular_price", "unit_price"))


def extracted_rows(connection: Connection, records: str, marks: str | None, stale_fields: Collection[str]) -> str:
    """One row for each product or failed page, with its marks. `records` must have `filename` and `file_row_number`."""
    stale = f"list_concat({text_list(stale_fields)}, m.stale_fields)"
    stale = f"list_concat({stale}, if(list_contains({stale}, 'price'), {text_list(HELD_WITH_PRICE)}, []))"
    rows = f"""FROM (
        SELECT r.* REPLACE (coalesce(r.error, m.failure) AS error, list_sort(list_distinct({stale})) AS stale_fields,
            if(m.is_product, 'product', r.page_type) AS page_type, coalesce(m.confirmed_fields, []) AS confirmed_fields,
            coalesce(m.confirmed_variants, {_NO_VARIANTS}) AS confirmed_variants)
        FROM {records} r LEFT JOIN {marks or _NO_MARKS} m USING (product_id))
        WHERE product_id IS NOT NULL AND (page_type = 'product' OR error IS NOT NULL)"""
    if one(connection, f"SELECT count(*) > count(DISTINCT product_id) {rows}"):
        rows += f""" AND (filename, file_row_number) IN (
            SELECT (filename, file_row_number) {rows} QUALIFY 1 = row_number() OVER (
                PARTITION BY product_id ORDER BY error IS NULL DESC, seen DESC, observed_at DESC, url, source))"""
    return f"SELECT {', '.join(PUBLISHED_COLUMNS)} {rows}"


def with_same_day(connection: Connection, rows: str, replaced: str) -> str:
    """What an earlier run of the same day read well is still that day's, and so is not stale."""
    still_stale = "list_filter(now.stale_fields, lambda f: list_contains(before.stale_fields, f) IS NOT false)"
    return f"""
        WITH now AS NOT MATERIALIZED ({rows}), before AS NOT MATERIALIZED (FROM {replaced} WHERE error IS NULL)
        SELECT {_merged(connection, f"({rows})", still_stale)}
        FROM now LEFT JOIN before ON now.product_id = before.product_id AND before.seen >= now.seen
        WHERE now.error IS NULL
        UNION ALL BY NAME FROM before SEMI JOIN (FROM now WHERE error IS NOT NULL) USING (product_id)
        UNION ALL BY NAME FROM now ANTI JOIN before USING (product_id) WHERE error IS NOT NULL"""


def with_day_before(connection: Connection, incomplete: str, day_before: str) -> str:
    """A stale field takes the day before's value. A failed page takes all of them, and counts as not seen."""
    unseen = f"SELECT {', '.join(PUBLISHED_COLUMNS)} FROM (SELECT * REPLACE ({_UNSEEN})"
    return f"""
        WITH now AS NOT MATERIALIZED (FROM {incomplete}), before AS NOT MATERIALIZED (FROM {day_before})
        SELECT {_merged(connection, incomplete, "now.stale_fields")}
        FROM now LEFT JOIN before USING (product_id) WHERE now.error IS NULL
        UNION ALL BY NAME
        {unseen} FROM before SEMI JOIN (FROM now WHERE error IS NOT NULL) USING (product_id))
        UNION ALL BY NAME
        {unseen} FROM now ANTI JOIN before USING (product_id)
        WHERE error IS NOT NULL AND page_type = 'product' AND len(stale_fields) = 0)"""


def _merged(connection: Connection, now: str, still_stale: str) -> str:
    """The columns of `now`, with each stale field, custom ones too, taken from `before`."""
    anywhere = one(connection, f"SELECT list(DISTINCT f) FROM (SELECT unnest(stale_fields) AS f FROM {now})") or ()
    columns = {name: f"now.{name}" for name in RECORD_COLUMNS}
    for name in _FIELDS.intersection(anywhere):  # The join holds no more than these.
        columns[name] = f"if(list_contains(now.stale_fields, '{name}'), {_earlier(name)}, now.{name})"
    old_price = "list_contains(now.stale_fields, 'price') AND before.price IS NOT NULL"  # It keeps its currency.
    columns["currency"] = f"if({old_price}, before.currency, {columns['currency']})"
    for name in ("custom", "provenance"):
        columns[name] = f"""map_from_entries(list_concat(
            list_filter(map_entries(now.{name}), lambda e: NOT list_contains(now.stale_fields, e.key)),
            list_filter(map_entries(before.{name}), lambda e: list_contains(now.stale_fields, e.key))))"""
    columns["stale_fields"] = still_stale
    columns["confirmed_fields"] = "list_filter(now.confirmed_fields, lambda f: NOT list_contains(now.stale_fields, f))"
    columns["confirmed_variants"] = (
        f"if(list_contains(now.stale_fields, 'variants'), {_NO_VARIANTS}, now.confirmed_variants)"
    )
    return ", ".join(f"{value} AS {name}" for name, value in columns.items())


def _earlier(name: str) -> str:
    if name == "variants":  # It is their prices that are doubted, so a product with no earlier ones keeps the rest.
        unpriced = f"list_transform(now.variants, lambda v: struct_update(v, {_NO_PRICES}))"
        return f"if(len(before.variants) > 0, before.variants, {unpriced})"
    if name == "regular_price":  # It belongs to its price.
        return "if(list_contains(now.stale_fields, 'price') OR now.price = before.price, before.regular_price, NULL)"
    return f"coalesce(before.{name}, [])" if name in _LISTS else f"before.{name}"
