"""What the knowledge base says about a day's products and their pages do not."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from stocktake.catalog.engine import Connection, insert_rows
from stocktake.knowledge.base import KnowledgeBase
from stocktake.text.quantities import parse_value, same_value
from stocktake.text.spreadsheets import column_key


def missing_features_query(connection: Connection, products: str, knowledge: KnowledgeBase) -> str:
    # What other shops contributed is left out here: `matches` gives it in full, and names the shop.
    own = KnowledgeBase(known for known in knowledge if not (known.origin or "").startswith("site:"))
    connection.execute("CREATE TEMP TABLE known (product_id VARCHAR, feature VARCHAR, value VARCHAR)")
    if len(own):
        insert_rows(connection, "known", _missing(connection, products, own))
    return "FROM known"


def _missing(connection: Connection, products: str, knowledge: KnowledgeBase) -> Iterator[dict[str, Any]]:
    pairs = "[[s.name, coalesce(s.canonical_name, s.name), s.value] FOR s IN specs]"
    result = connection.execute(f"SELECT product_id, name, gtin, mpn, brand, {pairs} FROM {products}")
    while rows := result.fetchmany(1024):
        for product_id, name, gtin, mpn, brand, specs in rows:
            if found := knowledge.match(name, gtin=gtin, mpn=mpn, brand=brand):
                for feature, value in _lacking(found.product.features, specs, knowledge.locale_of(found.product)):
                    yield {"product_id": product_id, "feature": feature, "value": value}


def _lacking(features: dict[str, str], specs: list[list[str]], locale: str | None) -> Iterator[tuple[str, str]]:
    """A feature is there if a pair has its name, or has its value under a name that the knowledge base lacks."""
    known = set(map(column_key, features))
    names = [{column_key(name), column_key(canonical)} for name, canonical, _ in specs]
    unnamed = [value for keys, (*_, value) in zip(names, specs, strict=True) if not keys & known]
    for feature, value in features.items():
        key, typed = column_key(feature), parse_value(value, locale)
        is_telling = typed is None or typed.unit is not None  # Any number of features are "Yes" or "2".
        if not any(key in keys for keys in names) and not (
            is_telling and any(same_value(other, value, None, locale) for other in unnamed)
        ):
            yield feature, value
