"""Unit prices from pack size and quantity, where the page gives none."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from stocktake.catalog.engine import Connection, insert_rows, literal, text_list
from stocktake.matching.contents import feature_key, hint_pattern, variant_contents
from stocktake.matching.vocabulary import CONTENT_FEATURES, PACK_FEATURES

_UNIT_PRICE = "TRY_CAST({} / amount AS DECIMAL(18, 4))"


def add_unit_prices(connection: Connection, site: str) -> None:
    """Fill in those of a site that has just been added."""
    own = f"site = {literal(site)}"
    names = connection.execute(f"SELECT DISTINCT name FROM specs WHERE {own}").fetchall()
    features = text_list(name for (name,) in names if feature_key(name or "") in PACK_FEATURES | CONTENT_FEATURES)
    connection.execute(f"""
        CREATE OR REPLACE TEMP TABLE sold AS
        SELECT p.product_id, v.variant_id, coalesce(p.name, '') AS name, s.pairs,
            coalesce(array_to_string(map_values(v.options), ', '), '') AS options
        FROM (SELECT product_id, name FROM products WHERE {own}) p
        LEFT JOIN (SELECT product_id, variant_id, options FROM variants WHERE {own}) v USING (product_id)
        LEFT JOIN (SELECT product_id, list([name, value] ORDER BY ordinal) AS pairs FROM specs
            WHERE {own} AND list_contains({features}, name) GROUP BY product_id) s USING (product_id)
        WHERE s.pairs IS NOT NULL OR regexp_matches(
            concat_ws(', ', p.name, array_to_string(map_values(v.options), ', ')), {literal(hint_pattern())});
        CREATE OR REPLACE TEMP TABLE held (product_id VARCHAR, variant_id VARCHAR, amount DOUBLE, per VARCHAR)""")
    insert_rows(connection, "held", _contents(connection))
    # A product's price is that of its cheapest variants, or of all, so it has a unit price if those hold the same.
    connection.execute(f"""
        INSERT INTO held
        SELECT p.product_id, NULL, min(amount), min(per)
        FROM products p JOIN variants v USING (site, product_id) LEFT JOIN held USING (product_id, variant_id)
        WHERE p.{own} AND coalesce(v.price = p.price, true) GROUP BY p.product_id
        HAVING count(amount) = count(*) AND count(DISTINCT (amount, per)) = 1;
        UPDATE products p SET unit_price = {_UNIT_PRICE.format("p.price")}, unit_price_per = per FROM held h
        WHERE p.{own} AND p.product_id = h.product_id AND h.variant_id IS NULL
            AND p.unit_price IS NULL AND p.price IS NOT NULL;
        UPDATE variants v SET unit_price = {_UNIT_PRICE.format("v.price")}, unit_price_per = per FROM held h
        WHERE v.{own} AND v.product_id = h.product_id AND v.variant_id = h.variant_id
            AND v.unit_price IS NULL AND v.price IS NOT NULL""")


def _contents(connection: Connection) -> Iterator[dict[str, Any]]:
    result = connection.execute("SELECT product_id, variant_id, name, options, pairs FROM sold")
    while rows := result.fetchmany(10_000):
        for product_id, variant_id, name, options, pairs in rows:
            if found := variant_contents(name, options, dict(pairs or ())):
                yield {"product_id": product_id, "variant_id": variant_id, **found._asdict()}
