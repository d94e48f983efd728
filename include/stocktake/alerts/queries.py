"""The query behind each alert, and the values on which none may fire."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import duckdb

from stocktake.alerts.file import Alert
from stocktake.catalog.engine import Connection, insert_rows, text_list
from stocktake.errors import InputError

# `unsettled` has a row for each field that is held or in doubt now; a null field stands for the whole product.
# `standing_changes` are the newest day's, and those that had to wait and that no later change has replaced.
_SETUP = """
    CREATE TEMP TABLE unsettled AS
    SELECT site, product_id, unnest(if(seen, stale_fields, [NULL])) AS field FROM products
    WHERE NOT seen OR len(stale_fields) > 0
    UNION
    SELECT site, product_id, if(variant_id IS NULL, nullif(field, 'page'), 'variants')
    FROM doubts JOIN products p USING (site, product_id, day) LEFT JOIN variants v USING (site, product_id, variant_id)
    WHERE list_contains(if(variant_id IS NULL, p.confirmed_fields, v.confirmed_fields), field) IS NOT true;

    CREATE TEMP VIEW standing_changes AS
    FROM latest_changes UNION ALL
    SELECT c.* FROM (
        FROM changes SEMI JOIN waiting USING (site, product_id)
        QUALIFY day = max(day) OVER (PARTITION BY site, product_id, variant_id, change)) c
    SEMI JOIN waiting USING (site, product_id, day) JOIN products p USING (site, product_id) WHERE c.day < p.day;

    CREATE TEMP MACRO money(amount, currency) AS
        concat_ws(' ', regexp_replace(amount::DECIMAL(18, 4)::VARCHAR, '0?0$', ''), currency);
    CREATE TEMP MACRO title(name, id, options) AS
        concat_ws(', ', coalesce(name, id), nullif(array_to_string(map_values(options), ', '), ''));
    CREATE TEMP MACRO is_sold_out(availability) AS availability IN ('OutOfStock', 'SoldOut', 'Discontinued');
    CREATE TEMP MACRO is_in_stock(availability) AS availability IN ('InStock', 'LimitedAvailability', 'OnlineOnly');

    SET enable_external_access = false;
    SET lock_configuration = true"""

# Each kind of change: its condition, and what is said after the product's name.
_CHANGES = {
    "price_drop": (
        """change = 'price' AND new_price > 0 AND new_price < old_price
           AND old_value LIKE '%' || coalesce(c.currency, '')
           AND old_price - new_price >= greatest({amount}, old_price * {percent} / 100)""",
        "' fell from ' || old_value || ' to ' || new_value",
    ),
    "out_of_stock": (
        "change = 'availability' AND is_sold_out(new_value) AND NOT is_sold_out(old_value)",
        "' is out of stock'",
    ),
    "back_in_stock": (
        "change = 'availability' AND is_in_stock(new_value) AND NOT is_in_stock(old_value)",
        "' is back in stock'",
    ),
    "new_product": ("change = 'new' AND variant_id IS NULL", "' is new'"),
}
_PRICE = {"price", "currency"}
_FIELDS = {"undercut": _PRICE, "price_drop": _PRICE, "new_product": {"name"}}


class Waiting(NamedTuple):
    """A product whose changes of a day could not be told yet, since a value was held or in doubt."""

    site: str | None
    product_id: str | None
    day: str


def prepare(catalog: Connection, waiting: Iterable[Waiting]) -> None:
    """Give the connection what the queries need, and take away its access to files."""
    catalog.execute("CREATE TEMP TABLE waiting (site VARCHAR, product_id VARCHAR, day DATE)")
    insert_rows(catalog, "waiting", (each._asdict() for each in waiting))
    catalog.execute(_SETUP)


def reads_changes(alert: Alert) -> bool:
    """Tell whether its events are differences between two days."""
    return alert.when in _CHANGES or "changes" in (alert.sql or "").lower()


def fields_of(alert: Alert) -> set[str] | None:
    """Return the fields that the alert rests on. None: any field, since the query is the user's."""
    return _FIELDS.get(alert.when, {"availability"}) if alert.when else None


def query_of(alert: Alert) -> str:
    """Return a query with a row for each event that holds now. Raises InputError for SQL that is not one SELECT."""
    if alert.sql:
        if [statement.type for statement in duckdb.extract_statements(alert.sql)] != [duckdb.StatementType.SELECT]:
            raise InputError("its sql must be a single SELECT")
        return alert.sql
    return _undercuts(alert) if alert.when == "undercut" else _changes(alert)


def _changes(alert: Alert) -> str:
    condition, words = _CHANGES[str(alert.when)]
    # A product's price and stock follow those of its variants, so the same change in both is one event.
    return f"""
        SELECT site, product_id, variant_id, [site, product_id, variant_id, day::VARCHAR, new_value] AS key,
            site || ': ' || title(name, product_id, options) || {words} AS message
        FROM standing_changes c LEFT JOIN variants USING (site, product_id, variant_id)
        WHERE {condition.format(amount=alert.amount, percent=alert.percent)} AND {_among("site", alert.sites)}
        WINDOW same AS (PARTITION BY site, product_id, day)
        QUALIFY if(change = 'price', variant_id IS NOT NULL OR count(variant_id) OVER same = 0,
            variant_id IS NULL OR count(variant_id) OVER same = count(*) OVER same)
        ORDER BY message"""


def _undercuts(alert: Alert) -> str:
    return f"""
        SELECT site, product_id, variant_id, other_site, other_product_id, other_variant_id,
            [site, product_id, variant_id, other_site, other_product_id, other_variant_id] AS key,
            site || ': ' || title(name, product_id, options) || ' costs ' || money(price, currency)
                || ', and ' || other_site || ' asks ' || money(other_price, currency) AS message
        FROM variant_comparison
        WHERE other_price > 0 AND other_price < price
            AND price - other_price >= greatest({alert.amount}, price * {alert.percent} / 100)
            AND is_sold_out(other_availability) IS NOT true AND {_among("site", alert.sites)}
            AND {_among("other_site", alert.rivals)} AND NOT list_contains({text_list(alert.sites)}, other_site)
        ORDER BY message"""


def _among(column: str, names: tuple[str, ...]) -> str:
    return f"list_contains({text_list(names)}, {column})" if names else "true"
