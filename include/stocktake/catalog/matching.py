"""Filling `matches`: the matcher's links, overruled by the user's decisions."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from stocktake.catalog.decisions import Pair, ProductKey, Verdict
from stocktake.catalog.engine import Connection, insert_rows
from stocktake.catalog.match_blocks import plan_batches
from stocktake.matching.crossmatch import Offer, match_offers
from stocktake.matching.identity import pack_size

_ENDS = "site, product_id, other_site, other_product_id"
_CLEAR_LEAD = 0.005


def update_matches(connection: Connection, decisions: dict[Pair, Verdict]) -> None:
    connection.execute("CREATE TEMP TABLE found AS FROM matches LIMIT 0")
    for batch in range(plan_batches(connection)):
        _judge(connection, f"(FROM due WHERE batch = {batch})")
    _load_decisions(connection, decisions)
    connection.execute(f"""
        DELETE FROM matches;
        INSERT INTO matches BY NAME
        WITH links AS (
            SELECT * EXCLUDE (block) FROM internal.links ANTI JOIN decided USING ({_ENDS})
            QUALIFY row_number() OVER (PARTITION BY {_ENDS} ORDER BY score DESC, evidence) = 1
            UNION ALL BY NAME FROM found),
        kept AS ( -- Blocks are judged apart, so a product's better match may have come from another.
            FROM links QUALIFY matched_by = 'gtin' OR score > greatest(
                max(score) OVER (PARTITION BY site, product_id, other_site),
                max(score) OVER (PARTITION BY other_site, other_product_id, site)) - {_CLEAR_LEAD})
        FROM kept UNION ALL BY NAME
        SELECT other_site AS site, other_product_id AS product_id, site AS other_site, product_id AS other_product_id,
            score, matched_by, evidence, other_pack_size AS pack_size, pack_size AS other_pack_size FROM kept""")


def _judge(connection: Connection, members: str) -> None:
    offers = _offers(connection, members)
    links = (
        _link(offers[found.site_a, found.product_id_a], offers[found.site_b, found.product_id_b])
        | {"score": found.score, "matched_by": found.method, "evidence": found.evidence}
        for found in match_offers(offers.values())
    )
    insert_rows(connection, "found", links)
    connection.execute(f"""
        INSERT INTO internal.links SELECT a.block, f.* FROM found f JOIN {members} a USING (site, product_id)
        JOIN {members} b ON b.block = a.block AND b.site = f.other_site AND b.product_id = f.other_product_id;
        DELETE FROM found""")


def _load_decisions(connection: Connection, decisions: dict[Pair, Verdict]) -> None:
    """Every decided pair goes into `decided`, and the confirmed ones that are still on sale into `found`."""
    connection.execute(f"CREATE TEMP TABLE decided AS SELECT {_ENDS} FROM matches LIMIT 0")
    if not decisions:
        return
    insert_rows(connection, "decided", (dict(zip(_ENDS.split(", "), a + b, strict=True)) for a, b in decisions))
    ends = "(SELECT site, product_id FROM decided UNION ALL SELECT other_site, other_product_id FROM decided)"
    insert_rows(connection, "found", _confirmed(decisions, _offers(connection, ends)))


def _confirmed(decisions: dict[Pair, Verdict], offers: dict[ProductKey, Offer]) -> Iterator[dict[str, Any]]:
    for (a, b), verdict in decisions.items():
        if verdict == "confirmed" and a in offers and b in offers:
            yield _link(offers[a], offers[b]) | {"score": 1, "matched_by": "user", "evidence": "confirmed by hand"}


def _offers(connection: Connection, members: str) -> dict[ProductKey, Offer]:
    chosen = f"SEMI JOIN {members} USING (site, product_id)"
    listed = connection.execute(f"SELECT site, product_id, name, brand, mpn, gtin FROM products {chosen} ORDER BY ALL")
    offers = {(row[0], row[1]): Offer(*row) for row in listed.fetchall()}
    pairs = connection.execute(
        f"SELECT site, product_id, coalesce(canonical_name, name), value FROM specs {chosen} ORDER BY ordinal"
    )
    while rows := pairs.fetchmany(10_000):
        for site, product_id, feature, value in rows:
            offers[site, product_id].specs.setdefault(feature, value)
    return offers


def _link(a: Offer, b: Offer) -> dict[str, Any]:
    return {
        "site": a.site,
        "product_id": a.product_id,
        "pack_size": pack_size(a.name, a.specs),
        "other_site": b.site,
        "other_product_id": b.product_id,
        "other_pack_size": pack_size(b.name, b.specs),
    }
