"""How a day differs from the day before. History is the sum of these, so it grows with change and not with time."""

from __future__ import annotations

from datetime import date

from stocktake.catalog.changes import changes_query, only
from stocktake.catalog.engine import Connection

# Offers change often and are small; contents are large and rarely change. So each has its own versions.
_OFFER = """price, regular_price, currency, availability, variants, seen, stale_fields,
    net_price, unit_price, unit_price_per, rating, review_count, offers"""
CONTENT = "url, name, brand, sku, gtin, mpn, images, breadcrumbs, description, specs, attributes, custom"

KINDS = ("offers", "contents", "changes")


def difference_queries(
    connection: Connection, day: date, now: str, before: str | None, reread: str | None
) -> dict[str, str]:
    """A query for each kind of file that may have rows. A site's first day is its baseline, and has no changes."""
    dated = f"DATE '{day}' AS day, product_id"
    if before is None:
        return {
            "offers": f"SELECT {dated}, true AS listed, {_OFFER} FROM {now}",
            "contents": f"SELECT {dated}, {CONTENT} FROM {now}",
        }
    hashes = f"SELECT product_id, hash({_OFFER}) AS offer, hash({CONTENT}) AS content"
    connection.execute(f"""
        CREATE OR REPLACE TEMP TABLE different AS
        SELECT product_id, a.offer IS NOT NULL AS was_listed, b.offer IS NOT NULL AS listed,
            a.offer IS DISTINCT FROM b.offer AS new_offer, a.content IS DISTINCT FROM b.content AS new_content
        FROM ({hashes} FROM {before}) a FULL JOIN ({hashes} FROM {now}) b USING (product_id)
        WHERE new_offer OR new_content""")
    [(offers, contents)] = connection.execute(
        "SELECT bool_or(new_offer), bool_or(new_content AND listed) FROM different"
    ).fetchall()
    queries = {}
    if offers:
        queries["offers"] = f"""
            SELECT {dated}, true AS listed, {_OFFER} FROM {only(now, "new_offer")}
            UNION ALL BY NAME SELECT {dated}, listed FROM different WHERE NOT listed"""
    if contents:
        queries["contents"] = f"SELECT {dated}, {CONTENT} FROM {only(now, 'new_content')}"
    if queries:
        changes = changes_query(connection, f"(FROM {only(now, 'true')})", f"(FROM {only(before, 'true')})", reread)
        queries["changes"] = f"SELECT DATE '{day}' AS day, * FROM ({changes})"
    return queries
