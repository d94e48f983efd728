"""How many variants of one catalog are compared with the right one, when shops present it in different ways.

python -m benchmarks.matching_variants [--data DIR] [--crawled HOME]

HOME holds one crawled shop that sells the same catalog, such as django-oscar. It is copied, and not changed.
"""

from __future__ import annotations

import argparse
import csv
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from benchmarks.matching import DATA
from stocktake.catalog.database import open_catalog, rebuild
from stocktake.catalog.price_list import PriceList, load_price_list
from stocktake.storage import Store, open_store

LISTS = {"shopify": ("price-list-shopify.csv", "Variant SKU"), "flat": ("price-list-by-variant.csv", "SKU")}
# A list keeps the true SKU in a private column. A crawled shop shows it.
_TRUTH = """
    SELECT site, product_id, variant_id, private['truth'] FROM costs WHERE private['truth'] IS NOT NULL
    UNION ALL SELECT site, product_id, variant_id, if(variant_id IS NULL, p.sku, v.sku)
    FROM products p LEFT JOIN variants v USING (site, product_id) ANTI JOIN costs USING (site)"""
_COMPARED = """
    SELECT site, product_id, variant_id, other_site, other_product_id, other_variant_id
    FROM variant_comparison WHERE site = ?"""


def compared(inputs: Path, lists: Sequence[str], *, skus: bool, crawled: Path | None = None) -> tuple[int, int, int]:
    """The variants that the first list shares with the other shop, and how many are compared rightly and wrongly."""
    with tempfile.TemporaryDirectory() as folder:
        store = open_store(Path(folder, "home"))
        if crawled:
            shutil.copytree(crawled / "catalog", Path(folder, "home/catalog"))
        for site in lists:
            _load(store, site, inputs, Path(folder), skus)
        rebuild(store)
        with open_catalog(store) as catalog:
            truth = {tuple(key): sku for *key, sku in catalog.execute(_TRUTH).fetchall()}
            pairs = catalog.execute(_COMPARED, lists[:1]).fetchall()
    ours, theirs = ({sku for key, sku in truth.items() if (key[0] == lists[0]) == own} for own in (True, False))
    right = [truth[pair[:3]] for pair in pairs if truth.get(pair[:3]) == truth.get(pair[3:], "")]
    return len(ours & theirs), len(set(right)), len(pairs) - len(right)


def _load(store: Store, site: str, inputs: Path, folder: Path, skus: bool) -> None:
    name, column = LISTS[site]
    rows = list(_rows(inputs / name, column, skus))
    with (folder / name).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    load_price_list(store, site, date(2026, 3, 1), PriceList(folder / name, "USD", columns={"truth": "private"}))


def _rows(path: Path, column: str, skus: bool) -> Iterator[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        yield from (row | {"truth": row[column], column: row[column] * skus} for row in csv.DictReader(file))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--crawled", type=Path, metavar="HOME")
    arguments = parser.parse_args()
    cases = [(list(LISTS), None), *(([site], arguments.crawled) for site in LISTS if arguments.crawled)]
    print("| Shops | SKUs | Shared variants | Right | Wrong |")
    for lists, crawled in cases:
        for skus in (True, False):
            figures = compared(arguments.data / "inputs", lists, skus=skus, crawled=crawled)
            print("|", ", ".join([*lists, *["crawled"] * bool(crawled)]), *(f"| {x}" for x in (skus, *figures)), "|")


if __name__ == "__main__":
    main()
