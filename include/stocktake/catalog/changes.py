"""The rows of `changes`: the differences between two days that the shop made, and not we."""

from __future__ import annotations

from stocktake.catalog.engine import Connection, one

# A product's own offer and those of its variants as rows, the former with no variant_id.
OFFER_ROWS = """unnest(list_prepend(
    {variant_id: NULL::VARCHAR, options: NULL::MAP(VARCHAR, VARCHAR), sku: NULL::VARCHAR, price: price,
     regular_price: regular_price, currency: currency, availability: availability},
    list_transform(variants, lambda v:
        {variant_id: v.variant_id, options: v.options, sku: v.sku, price: v.price, regular_price: v.regular_price,
         currency: coalesce(v.currency, currency), availability: v.availability})), recursive := true)"""

# The compared columns, each with its test for having no value.
_COMPARED = {
    **dict.fromkeys(("price", "regular_price", "currency", "availability"), "{} IS NULL"),
    **dict.fromkeys(("variants", "specs"), "len({}) = 0"),
}
_PAIRS = {
    "specification": "list_transform(specs, lambda s: {feature: s.name, value: s.value})",
    "custom": "list_transform(map_entries(custom), lambda e: {feature: e.key, value: e.value})",
}


def changes_query(connection: Connection, now: str, before: str, reread: str | None) -> str:
    """`now` and `before` have the rows that differ, which the table `different` lists.

    `reread` has what today's rules make of pages of the day before. Where a page is the same on both days, today's
    row says that too. A difference is the shop's if it remains when both days are read by the same rules.
    """
    columns = f"product_id, {', '.join(_COMPARED)}, custom"
    earlier_pages = f"(SELECT product_id, digest FROM {before})"
    same_pages = f"(FROM {now} SEMI JOIN {earlier_pages} USING (product_id, digest) WHERE digest <> '')"
    again = f"SELECT {columns} FROM {same_pages}"
    query = _differences(now, before)
    if reread:
        again += f"""
            UNION ALL SELECT {columns} FROM (FROM {reread} SEMI JOIN {earlier_pages} USING (product_id, digest))
            ANTI JOIN {same_pages} USING (product_id) WHERE page_type = 'product'"""
    if one(connection, f"SELECT count(*) FROM ({again})"):
        query = f"""
            FROM ({_differences(now, _as_read_today(before, again, now))}) a SEMI JOIN ({query}) b
                ON a.product_id = b.product_id AND a.change = b.change
                AND a.variant_id IS NOT DISTINCT FROM b.variant_id AND a.feature IS NOT DISTINCT FROM b.feature"""
    if reread:  # A product that was there already is not new, and a page that was never a product is not withdrawn.
        ours = f"SELECT product_id, if(page_type = 'product', 'new', 'withdrawn') AS change FROM {reread}"
        query = f"""
            FROM ({query}) c ANTI JOIN ({ours} WHERE error IS NULL) r
                ON c.product_id = r.product_id AND c.change = r.change AND c.variant_id IS NULL"""
    return query


def _as_read_today(before: str, again: str, now: str) -> str:
    """A held value stays, as it is not that page's. So does one that today's rules cannot read in the old design."""
    columns = ["b.product_id", "b.name", "b.stale_fields", "if(r.product_id IS NULL, b.custom, r.custom) AS custom"]
    for name, is_empty in _COMPARED.items():
        is_unread = f"{is_empty.format(f'r.{name}')} AND n.has_{name}"
        stays = f"r.product_id IS NULL OR list_contains(b.stale_fields, '{name}') OR ({is_unread})"
        columns.append(f"if({stays}, b.{name}, r.{name}) AS {name}")
    filled = ", ".join(f"NOT ({is_empty.format(name)}) AS has_{name}" for name, is_empty in _COMPARED.items())
    return f"""(
        SELECT {", ".join(columns)} FROM {before} b LEFT JOIN ({again}) r USING (product_id)
        LEFT JOIN (SELECT product_id, {filled} FROM {now}) n USING (product_id))"""


def _differences(now: str, before: str) -> str:
    parts = [_offer_changes(now, before), *(_pair_changes(kind, now, before) for kind in _PAIRS)]
    return " UNION ALL BY NAME ".join(f"({part})" for part in parts)


def only(rows: str, condition: str) -> str:
    """Those of the rows whose entry in `different` meets the condition."""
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
            FROM ({rows} FROM {only(before, "new_offer")}) a FULL JOIN ({rows} FROM {only(now, "new_offer")}) b
                ON a.product_id = b.product_id AND a.variant_id IS NOT DISTINCT FROM b.variant_id)
        SELECT product_id, variant_id, name, change, old_price, new_price, currency,
            if(change = 'availability', old_availability, {_price_text("old")}) AS old_value,
            if(change = 'availability', new_availability, {_price_text("new")}) AS new_value
        FROM pairs JOIN different USING (product_id)
        WHERE change IS NOT NULL AND (variant_id IS NULL OR was_listed AND listed)"""


def _changed(field: str) -> str:
    """A first good value after a stale spell with none is no change in the shop."""
    was_held = f"list_contains(a.stale_fields, if(a.variant_id IS NULL, '{field}', 'variants'))"
    return f"a.{field} IS DISTINCT FROM b.{field} AND NOT (a.{field} IS NULL AND {was_held})"


def _price_text(side: str) -> str:
    return rf"regexp_replace({side}_price::VARCHAR, '0?0$', '') || coalesce(' ' || {side}_currency, '')"


def _pair_changes(kind: str, now: str, before: str) -> str:
    """Pairs are compared by name, so a redesign that only regroups or reorders them changes nothing."""
    condition = "new_content AND was_listed AND listed"
    rows = f"SELECT product_id, name, stale_fields, {_PAIRS[kind]} AS p"
    was_unknown = "len(a.p) = 0 AND list_contains(a.stale_fields, 'specs')" if kind == "specification" else "false"
    sides = [f"[{{feature: s.feature, value: s.value, is_new: {side == 'b'}}} FOR s IN {side}.p]" for side in "ab"]
    return f"""
        WITH stated AS (
            SELECT product_id, name, feature, value, NOT bool_and(is_new) AS was, bool_or(is_new) AS is_now FROM (
                SELECT product_id, b.name, unnest(list_concat({", ".join(sides)}), recursive := true)
                FROM ({rows} FROM {only(before, condition)}) a JOIN ({rows} FROM {only(now, condition)}) b
                    USING (product_id)
                WHERE a.p <> b.p AND NOT ({was_unknown}))
            GROUP BY ALL)
        SELECT product_id, name, '{kind}' AS change, feature,
            nullif(array_to_string(list_sort(list(value) FILTER (was)), '; '), '') AS old_value,
            nullif(array_to_string(list_sort(list(value) FILTER (is_now)), '; '), '') AS new_value
        FROM stated SEMI JOIN (FROM stated WHERE was <> is_now) USING (product_id, feature)
        GROUP BY product_id, name, feature"""
