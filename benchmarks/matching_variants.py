"""How many variants of one catalog are compared with the right one, when shops present it in different ways.

python -m benchmarks.matching_variants [--data DIR]
"""

from __future__ import annotations

import argparse
import csv
import tempfile
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from benchmarks.matching import DATA
from stocktake.catalog.database import open_catalog, rebuild
from stocktake.catalog.price_list import PriceList, load_price_list
from stocktake.storage import open_store

LISTS = {"shopify": ("price-list-shopify.csv", "Variant SKU"), "flat": ("price-list-by-variant.csv", "SKU")}
_COMPARED = """
    SELECT a.private['truth'], b.private['truth'] FROM variant_comparison c
    JOIN costs a ON a.site = c.site AND a.product_id = c.product_id AND a.variant_id IS NOT DISTINCT FROM c.variant_id
    JOIN costs b ON b.site = other_site AND b.product_id = other_product_id
        AND b.variant_id IS NOT DISTINCT FROM other_variant_id
    WHERE c.site = 'shopify'"""


def compared(inputs: Path, *, skus: bool) -> tuple[int, int, int]:
    """The shared variants, and how many are compared rightly and wrongly. A private column carries the true SKU."""
    with tempfile.TemporaryDirectory() as folder:
        store, sold = open_store(Path(folder, "home")), []
        for site, (name, column) in LISTS.items():
            rows = list(_rows(inputs / name, column, skus))
            sold.append({row["truth"] for row in rows} - {""})
            with Path(folder, name).open("w", newline="", encoding="utf-8") as file:
                writer = csv.DictWriter(file, list(rows[0]))
                writer.writeheader()
                writer.writerows(rows)
            price_list = PriceList(Path(folder, name), "USD", columns={"truth": "private"})
            load_price_list(store, site, date(2026, 3, 1), price_list)
        rebuild(store)
        with open_catalog(store) as catalog:
            pairs = catalog.execute(_COMPARED).fetchall()
    right = sum(ours == theirs for ours, theirs in pairs)
    return len(sold[0] & sold[1]), right, len(pairs) - right


def _rows(path: Path, column: str, skus: bool) -> Iterator[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        yield from (row | {"truth": row[column], column: row[column] * skus} for row in csv.DictReader(file))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    inputs = parser.parse_args().data / "inputs"
    print("| Lists | Shared variants | Right | Wrong |")
    for name, skus in (("With SKUs", True), ("Without", False)):
        print(f"| {name} |", " | ".join(map(str, compared(inputs, skus=skus))), "|")


if __name__ == "__main__":
    main()
