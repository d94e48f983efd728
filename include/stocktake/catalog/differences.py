"""How a day differs from the day before. History is the sum of these, so it grows with change and not with time."""

from __future__ import annotations

from datetime import date

from stocktake.catalog.engine import Connection

# Offers change often and are small; contents are large and rarely change. So each has its own versions.
_OFFER = "price, regular_price, currency, availability, variants, seen, stale_fields"
CONTENT = "url, name, brand, sku, gtin, mpn, images, breadcrumbs, description, specs, attributes, custom"

# A product's own offer and those of its variants as rows, the former with no variant_id.
OFFER_ROWS = """unnest(list_prepend(
    {variant_id: NULL::VARCHAR, options: NULL::MAP(VARCHAR, VARCHAR), sku: NULL::VARCHAR, price: price,
     regular_price: regular_price, currency: currency, availability: availability},
    list_transform(variants, lambda v:
        {variant_id: v.variant_id, options: v.options, sku: v.sku, price: v.price, regular_price: v.regular_price,
         currency: coalesce(v.currency, currency), availability: v.availability})), recursive := true)"""

KINDS = ("offers", "contents", "changes")


def difference_queries(connection: Connection, day: date, now: str, before: str | None) -> dict[str, str]:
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
    changes = []
    if offers:
        queries["offers"] = f"""
            SELECT {dated}, true AS listed, {_OFFER} FROM {_only(now, "new_offer")}
            UNION ALL BY NAME SELECT {dated}, listed FROM different WHERE NOT listed"""
        changes.append(_offer_changes(now, before))
    if contents:
        queries["contents"] = f"SELECT {dated}, {CONTENT} FROM {_only(now, 'new_content')}"
        changes.append(_spec_changes(now, before))
    if changes:
        queries["changes"] = f"SELECT DATE '{day}' AS day, * FROM (({') UNION ALL BY NAME ('.join(changes)}))"
    return queries


def _only(rows: str, condition: str) -> str:
    return f"{rows} SEMI JOIN (FROM different WHERE {condition}) USING (product_id)"


def _offer_changes(now: str, before: str) -> str:
    rows = f"SELECT product_id, name, stale_fields, {OFFER_ROWS}"
    return f"""
        WITH pairs AS (
            SELECT coalesce(b.product_id, a.product_id) AS product_id, coalesce(b.name, a.name) AS name,
                coalesce(b.variant_id, a.variant_id) AS variant_id, coalesce(b.currency, a.currency) AS currency,
                a.price AS old_price, b.price AS new_price, a.currency AS old_currency, b.currency AS new_currency,
                a.availability AS old_availability, b.availability AS new_availability,
                unnest(CASE WHEN a.product_id IS NULL THEN ['new'] WHEN b.product_id IS NULL THEN ['withdrawn']
                    ELSE [if({_changed("price")} OR a.currency <> b.currency, 'price', NULL),
                          if({_changed("availability")}, 'availability', NULL)] END) AS change
            FROM ({rows} FROM {_only(before, "new_offer")}) a FULL JOIN ({rows} FROM {_only(now, "new_offer")}) b
                ON a.product_id = b.product_id AND a.variant_id IS NOT DISTINCT FROM b.variant_id)
        SELECT product_id, variant_id, name, change, old_price, new_price, currency,
            if(change = 'availability', old_availability, {_price_text("old")}) AS old_value,
            if(change = 'availability', new_availability, {_price_text("new")}) AS new_value
        FROM pairs JOIN different USING (product_id)
        WHERE change IS NOT NULL AND (variant_id IS NULL OR was_listed AND listed)"""


def _changed(field: str) -> str:
    """A first good value after a stale spell with none is no change in the shop."""
    unknown = f"a.{field} IS NULL AND list_contains(a.stale_fields, '{field}')"
    return f"a.{field} IS DISTINCT FROM b.{field} AND NOT ({unknown})"


def _price_text(side: str) -> str:
    return rf"regexp_replace({side}_price::VARCHAR, '0?0$', '') || coalesce(' ' || {side}_currency, '')"


def _spec_changes(now: str, before: str) -> str:
    """Pairs are compared by name, so a redesign that only regroups or reorders them changes nothing."""
    condition = "new_content AND was_listed AND listed"
    rows = "SELECT product_id, name, stale_fields, list_transform(specs, lambda s: {name: s.name, value: s.value}) AS p"
    values = "nullif(array_to_string(list_sort(list_distinct([s.value FOR s IN {} IF s.name = feature])), '; '), '')"
    return f"""
        WITH pairs AS (
            SELECT product_id, b.name, a.p AS old_pairs, b.p AS new_pairs, unnest(list_distinct(
                [s.name FOR s IN list_concat(a.p, b.p) IF NOT (list_contains(a.p, s) AND list_contains(b.p, s))]
            )) AS feature
            FROM ({rows} FROM {_only(before, condition)}) a JOIN ({rows} FROM {_only(now, condition)}) b
                USING (product_id)
            WHERE a.p <> b.p AND NOT (len(a.p) = 0 AND list_contains(a.stale_fields, 'specs')))
        SELECT product_id, name, 'specification' AS change, feature,
            {values.format("old_pairs")} AS old_value, {values.format("new_pairs")} AS new_value
        FROM pairs"""
