"""Filling the database's tables from the store, a site at a time."""

from __future__ import annotations

from collections.abc import Sequence

from stocktake.catalog.changes import OFFER_ROWS
from stocktake.catalog.engine import Connection, insert_rows, literal, scan, text_list
from stocktake.catalog.facets import count_features
from stocktake.catalog.manifest import Day
from stocktake.catalog.records import scan_records
from stocktake.catalog.runs import read_run
from stocktake.storage.store import Store

_CATEGORY = "list_filter(breadcrumbs, lambda crumb: crumb IS DISTINCT FROM name)[-1] AS category"
_END_DAY = "lead(day, 1, DATE '9999-12-31') OVER (PARTITION BY product_id ORDER BY day) AS end_day"
_OF_THE_PRODUCT = ("net_price", "unit_price", "unit_price_per", "rating", "review_count")
_SITE_TABLES = ("products", "specs", "attributes", "variants", "offers", "published_days", "changes", "doubts",
                "internal.offers", "internal.contents", "internal.features", "internal.identities",
                "internal.known", "internal.other_offers", "costs")  # fmt: skip


def remove_sites(connection: Connection, sites: Sequence[str]) -> None:
    for table in _SITE_TABLES if sites else ():
        connection.execute(f"DELETE FROM {table} WHERE list_contains({text_list(sites)}, site)")


def add_site(connection: Connection, store: Store, site: str, days: list[Day]) -> None:
    queries = {**_past(store, days), **_present(store, site, days[-1])}
    if known := days[-1].keys("known"):
        queries["internal.known"] = f"FROM {scan(store, known)}"
    if costs := days[-1].keys("costs"):
        queries["costs"] = f"FROM {scan(store, costs)}"
    for table, query in queries.items():
        connection.execute(f"INSERT INTO {table} BY NAME SELECT {literal(site)} AS site, * FROM ({query})")


def update_runs(connection: Connection, store: Store, keys: Sequence[str]) -> None:
    """Make the table hold the runs under these keys, reading only those that it lacks."""
    held = {key for (key,) in connection.execute("SELECT key FROM internal.runs").fetchall()}
    if gone := held.difference(keys):
        connection.execute(f"DELETE FROM internal.runs WHERE key IN (SELECT unnest({text_list(gone)}))")
    if new := [key for key in keys if key not in held]:
        runs = ({**run.to_dict(), "key": key} for key in new if (run := read_run(store, key)))
        insert_rows(connection, "internal.runs", runs)


def _past(store: Store, days: list[Day]) -> dict[str, str]:
    listed = ", ".join(f"(DATE '{day.day}', {day.products}, {literal(day.rules_version)})" for day in days)
    queries = {"published_days": f"FROM (VALUES {listed}) t(day, products, rules_version)"}
    kinds = ("offers", "contents", "changes", "doubts")
    keys = {kind: [key for day in days for key in day.keys(kind)] for kind in kinds}
    if keys["offers"]:
        versions = f"(FROM ({_versions(scan_records(store, keys['offers']))}) WHERE listed)"
        own = ", ".join(f"if(variant_id IS NULL, {name}, NULL) AS {name}" for name in _OF_THE_PRODUCT)
        queries["internal.offers"] = f"""
            SELECT * REPLACE ({own}) FROM (
                SELECT product_id, first_day, end_day, seen, stale_fields, {", ".join(_OF_THE_PRODUCT)}, {OFFER_ROWS}
                FROM {versions})"""
        fresh = f"(FROM {versions} WHERE seen AND NOT list_has_any(stale_fields, ['price', 'offers']))"
        queries["internal.other_offers"] = _other_offers(fresh, "product_id, first_day, end_day")
        queries["internal.contents"] = (
            f"SELECT * EXCLUDE (attributes) FROM ({_versions(scan(store, keys['contents']))})"
        )
    return queries | {kind: f"FROM {scan(store, keys[kind])}" for kind in ("changes", "doubts") if keys[kind]}


def _other_offers(rows: str, keys: str) -> str:
    return f"""
        SELECT * EXCLUDE (variants, sku, parent_currency) REPLACE (coalesce(currency, parent_currency) AS currency),
            [v.variant_id FOR v IN variants IF v.sku = sku][1] AS variant_id
        FROM (SELECT {keys}, variants, currency AS parent_currency, unnest(offers, recursive := true) FROM {rows})"""


def _versions(rows: str) -> str:
    """The window runs over the keys alone, so the wide rows stream past it."""
    return f"""
        SELECT * EXCLUDE (day), day AS first_day
        FROM {rows} LEFT JOIN (SELECT product_id, day, {_END_DAY} FROM {rows}) USING (product_id, day)"""


def _present(store: Store, site: str, day: Day) -> dict[str, str]:
    rows = scan_records(store, day.product_keys)
    first_days = f"SELECT product_id, min(first_day) AS first_day FROM internal.offers WHERE site = {literal(site)}"
    pairs = "SELECT product_id, category, generate_subscripts(pairs, 1) AS ordinal, unnest(pairs, recursive := true)"
    return {
        "products": f"""
            SELECT product_id, url, name, brand, sku, gtin, mpn, price, regular_price, currency, availability,
                {_CATEGORY}, breadcrumbs, images, description, custom, provenance, stale_fields,
                DATE '{day.day}' AS day, seen, observed_at, first_day,
                net_price, unit_price, unit_price_per, rating, review_count, confirmed_fields
            FROM {rows} LEFT JOIN ({first_days} GROUP BY ALL) USING (product_id)""",
        "specs": f"{pairs} FROM (SELECT product_id, {_CATEGORY}, specs AS pairs FROM {rows})",
        "attributes": f"{pairs} FROM (SELECT product_id, {_CATEGORY}, attributes AS pairs FROM {rows})",
        "variants": f"""
            SELECT v.* EXCLUDE (parent_currency) REPLACE (coalesce(currency, parent_currency) AS currency),
                coalesce(c.value, []) AS confirmed_fields
            FROM (SELECT product_id, currency AS parent_currency, generate_subscripts(variants, 1) AS ordinal,
                    unnest(variants, recursive := true) FROM {rows}) v
            LEFT JOIN (SELECT product_id, unnest(map_entries(confirmed_variants), max_depth := 2) FROM {rows}) c
                ON c.product_id = v.product_id AND c.key = v.variant_id""",
        "offers": _other_offers(rows, "product_id"),
        "internal.features": count_features(site),
        "internal.identities": f"""
            SELECT product_id, hash(name, brand, gtin, mpn, sku, description, specs,
                [(v.variant_id, v.options, v.sku, v.gtin) FOR v IN variants]) AS digest FROM {rows}""",
    }
