"""Which pages the gate looks at."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from pathlib import Path

from stocktake.catalog.records import connect
from stocktake.knowledge.base import KnowledgeBase, KnownProduct
from stocktake.rules.model import RuleSet

_ANY_PRODUCTS = 40
_KNOWN_PRODUCTS = 20
_SEARCHED_FOR_KNOWN = 20_000


def pages_seen(rules: RuleSet) -> set[str]:
    """The sources of the pages from which the rules were learnt."""
    return {*rules.learnt_from.get("sample", ()), *rules.learnt_from.get("seen", ())}


def choose_products(
    files: Sequence[Path], knowledge: KnowledgeBase, seen: Collection[str], seed: str
) -> dict[str, KnownProduct | None]:
    """The ids of a random few unseen products, and of more that the knowledge base knows, each with what it knows."""
    with connect() as database:
        rows = database.execute(
            """SELECT product_id, name, gtin, mpn, brand FROM read_parquet($files)
               WHERE page_type = 'product' AND NOT list_contains($seen::VARCHAR[], source)
               ORDER BY md5(product_id || $seed) LIMIT $most""",
            {"files": list(map(str, files)), "seen": list(seen), "seed": seed, "most": _SEARCHED_FOR_KNOWN},
        ).fetchall()
    chosen: dict[str, KnownProduct | None] = {}
    known = 0
    for product_id, name, gtin, mpn, brand in rows:
        if len(chosen) >= _ANY_PRODUCTS and (known >= _KNOWN_PRODUCTS or not knowledge):
            break
        match = knowledge.match(name or "", gtin=gtin, mpn=mpn, brand=brand)
        # Another colour or capacity will do, since only features that the page itself shows are counted.
        match = match or knowledge.match_family(name or "", brand=brand)
        if match or len(chosen) < _ANY_PRODUCTS:
            chosen[product_id] = match.product if match else None
            known += bool(match)
    return chosen
