"""Filling `matches` and what the comparisons rest on: the matcher's links, overruled by the user's decisions."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import Any

from stocktake.catalog.decisions import Pair, Verdict
from stocktake.catalog.engine import Connection, insert_rows, one
from stocktake.catalog.match_offers import CatalogOffers
from stocktake.matching.crossmatch import Match, assign
from stocktake.matching.links import End, Link, confirmed_link, find_links

AFRESH_PRODUCTS = 2_000  # A catalog up to this size is matched afresh, so that its past has no bearing on its scores.

_ENDS = ("site", "product_id", "other_site", "other_product_id")


def update_matches(connection: Connection, decisions: dict[Pair, Verdict], *, decisions_changed: bool) -> None:
    """Score the links of products that changed, and assign all anew. A change of price or stock costs neither."""
    connection.execute("""
        CREATE TEMP TABLE changed AS SELECT DISTINCT site, product_id FROM (
            (FROM internal.identities EXCEPT FROM internal.linked)
            UNION ALL (FROM internal.linked EXCEPT FROM internal.identities))""")
    has_changes = one(connection, "SELECT count(*) FROM changed") > 0
    if not (has_changes or decisions_changed):
        return
    offers = CatalogOffers(connection)
    if has_changes:
        _update_links(connection, offers)
    stored = (_link(text) for (text,) in connection.execute("SELECT link FROM internal.links").fetchall())
    links = [link for link in stored if (link.one[:2], link.other[:2]) not in decisions]
    _store(connection, list(assign([*links, *_confirmed(offers, decisions)], offers.sizes())))


def store_comparisons(connection: Connection) -> None:
    """Set the matches beside today's names, prices and rates."""
    connection.execute("""
        DELETE FROM internal.compared; INSERT INTO internal.compared FROM internal.comparing;
        DELETE FROM match_review; INSERT INTO match_review FROM internal.reviewing""")


def _update_links(connection: Connection, offers: CatalogOffers) -> None:
    sizes = sorted(offers.sizes().values())
    changed: list[int] | None = offers.numbers("changed")
    if sum(sizes) <= AFRESH_PRODUCTS or len(changed or ()) >= sum(sizes[:-1]):
        connection.execute("DELETE FROM internal.links")
        changed = None
    connection.execute("""
        DELETE FROM internal.links l USING changed c WHERE l.site = c.site AND l.product_id = c.product_id;
        DELETE FROM internal.links l USING changed c WHERE l.other_site = c.site AND l.other_product_id = c.product_id;
        DELETE FROM internal.linked; INSERT INTO internal.linked FROM internal.identities""")
    if changed != []:
        rows = (_ends(link) | {"link": json.dumps(link)} for link in find_links(offers, changed))
        insert_rows(connection, "internal.links", rows)


def _link(text: str) -> Link:
    link = Link(*json.loads(text))
    variants, packs = ([(ours, theirs) for ours, theirs in pairs] for pairs in (link.variants, link.packs))
    return link._replace(one=End(*link.one), other=End(*link.other), variants=variants, packs=packs)


def _confirmed(offers: CatalogOffers, decisions: dict[Pair, Verdict]) -> Iterator[Link]:
    """Those of which both products are still on sale."""
    pairs = [pair for pair, verdict in decisions.items() if verdict == "confirmed"]
    found = offers.by_key({key for pair in pairs for key in pair}) if pairs else {}
    return (confirmed_link(found[a], found[b]) for a, b in pairs if a in found and b in found)


def _store(connection: Connection, matches: list[Match]) -> None:
    connection.execute("DELETE FROM matches; DELETE FROM internal.unsure; DELETE FROM internal.pairs")
    insert_rows(connection, "internal.unsure", (_row(each) for each in matches if each.verdict == "review"))
    insert_rows(connection, "matches", (_row(each) for each in matches if each.verdict == "same"))
    insert_rows(connection, "internal.pairs", (row for each in matches for row in _comparable(each)))
    mirrored = ["site", "product_id", "pack_size"]
    for table, columns in (("matches", mirrored), ("internal.pairs", [*mirrored, "variant_id"])):
        swaps = ", ".join(f"other_{column} AS {column}, {column} AS other_{column}" for column in columns)
        connection.execute(f"INSERT INTO {table} SELECT * REPLACE ({swaps}) FROM {table}")


def _comparable(match: Match) -> Iterator[dict[str, Any]]:
    link = match.link
    kinds: dict[str, Iterable[tuple[str | None, str | None]]] = {}
    if match.verdict == "other pack":
        kinds = {"pack": link.packs}
    elif match.verdict == "same" and (link.one.pack_size or 1) == (link.other.pack_size or 1):
        names_variants = link.variants and (link.one.named or link.other.named)
        as_wholes = (link.one.has_variants or link.other.has_variants) and not names_variants
        kinds = {"variant": link.variants, "pack": link.packs, "product": [(None, None)] * as_wholes}
    elif match.verdict == "same" and link.method == "user":  # One product, in the pack sizes that its titles state.
        kinds = {"pack": link.variants}
    for kind, pairs in kinds.items():
        for ours, theirs in pairs:
            yield _row(match) | {"kind": kind, "variant_id": ours, "other_variant_id": theirs}


def _row(match: Match) -> dict[str, Any]:
    link = match.link
    sizes = {"pack_size": link.one.pack_size, "other_pack_size": link.other.pack_size}
    return _ends(link) | sizes | {"score": match.score, "matched_by": link.method, "evidence": link.evidence}


def _ends(link: Link) -> dict[str, Any]:
    return dict(zip(_ENDS, (*link.one[:2], *link.other[:2]), strict=True))
