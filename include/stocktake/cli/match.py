"""`stocktake match`"""

from __future__ import annotations

import argparse
import shlex
from typing import TYPE_CHECKING

from stocktake.catalog.decisions import ProductKey, Verdict, decide, pair_of, read_decisions
from stocktake.cli._common import add_home, positive
from stocktake.errors import InputError
from stocktake.storage import Store, open_store

if TYPE_CHECKING:
    from stocktake.catalog.engine import Connection

_VERDICTS: dict[str, Verdict | None] = {"confirm": "confirmed", "reject": "rejected", "forget": None}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "action",
        choices=[*_VERDICTS, "list", "review"],
        help="forget undoes a decision; list shows those that were made; review shows likely matches that await one",
    )
    parser.add_argument("products", nargs="*", metavar="PRODUCT", help="two products, each SITE:PRODUCT_ID or its URL")
    parser.add_argument("--site", metavar="NAME", help="for review: only this site's products")
    parser.add_argument("--limit", type=positive, default=50, metavar="N", help="for review (default: %(default)s)")
    add_home(parser)


def run(arguments: argparse.Namespace) -> int:
    store = open_store(arguments.home)
    if arguments.action == "list":
        return _list(store)
    if arguments.action == "review":
        return _review(store, arguments.site, arguments.limit)
    if len(arguments.products) != 2:
        raise InputError(f"name two products: stocktake match {arguments.action} SITE:PRODUCT_ID SITE:PRODUCT_ID")
    from stocktake.catalog.database import open_catalog, rebuild

    decisions = read_decisions(store)
    withdrawn = {":".join(key): (key, "not on sale now") for pair in decisions for key in pair}
    with open_catalog(store) as catalog:
        (one, name), (other, other_name) = (_find(catalog, text, withdrawn) for text in arguments.products)
    if one[0] == other[0]:
        raise InputError(f"both products are of {one[0]}; a match is between two shops")
    pair, verdict = pair_of(one, other), _VERDICTS[arguments.action]
    if verdict is None and pair not in decisions:
        raise InputError("nothing was decided about these two; `stocktake match list` shows what was")
    decide(store, pair, verdict)
    rebuild(store)
    print(f"{(verdict or 'left to the matcher').capitalize()}:")
    print(f"  {':'.join(one)}  {name}\n  {':'.join(other)}  {other_name}")
    return 0


def _list(store: Store) -> int:
    decisions = read_decisions(store)
    for (one, other), verdict in decisions.items():
        print(verdict, ":".join(one), ":".join(other), sep="\t")
    if not decisions:
        print('No match has been confirmed or rejected. `stocktake sql "FROM matches"` shows those that were found.')
    return 0


def _review(store: Store, site: str | None, limit: int) -> int:
    from stocktake.catalog.database import open_catalog
    from stocktake.catalog.manifest import published_sites

    if site and site not in published_sites(store):
        raise InputError(f"the catalog has no site {site!r}")
    query = """
        SELECT count(*) OVER (), score, evidence, site || ':' || product_id, name,
            other_site || ':' || other_product_id, other_name
        FROM match_review WHERE coalesce($1 IN (site, other_site), true) ORDER BY score DESC, 4, 6 LIMIT $2"""
    with open_catalog(store) as catalog:
        rows = catalog.execute(query, [site, limit]).fetchall()
    for _, score, evidence, one, name, other, other_name in rows:
        lines = [
            f"{score:.2f}  {evidence}",
            f"  {shlex.quote(one)}  {name or ''}",
            f"  {shlex.quote(other)}  {other_name or ''}",
        ]
        print("\n".join("".join(filter(str.isprintable, line)) for line in lines))
    if rows:
        print(f"{len(rows):,} of {rows[0][0]:,}. Decide with `stocktake match confirm A B`, or `reject`.")
    else:
        print("No likely match awaits a decision.")
    return 0


def _find(catalog: Connection, text: str, withdrawn: dict[str, tuple[ProductKey, str]]) -> tuple[ProductKey, str]:
    query = "SELECT site, product_id, name FROM products WHERE site || ':' || product_id = $1 OR url = $1 ORDER BY ALL"
    found = [((site, key), name or "") for site, key, name in catalog.execute(query, [text]).fetchall()]
    if len(found) > 1:
        raise InputError(f"{text} fits several products; name one of {', '.join(':'.join(k) for k, _ in found[:5])}")
    if not found and text not in withdrawn:
        raise InputError(f"the catalog has no product {text!r}; give SITE:PRODUCT_ID, or a url from `products`")
    return found[0] if found else withdrawn[text]
