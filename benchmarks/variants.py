"""Run Stocktake on a shop whose variants are known, and compare them with the `variants` view.

    python -m benchmarks.variants http://127.0.0.1:8473/ --click
    python -m benchmarks.variants http://127.0.0.1:8472/ --catalog ../shared/data/shops/atsurgical.gold.jsonl

The catalog has a JSON line per product, with `variants`: each with `options`, `sku` and `price`.
A variant is right when its option names and values, its SKU and its price all are.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb

BICYCLES = Path(__file__).resolve().parents[2] / "shared" / "data" / "shops" / "bicycles.jsonl"

Key = tuple[tuple[tuple[str, str | None], ...], str | None, Decimal | None]


def key_of(options: dict[str, str | None], sku: str | None, price: Any) -> Key:
    return tuple(sorted(options.items())), sku, None if price is None else Decimal(price)


def loaded(catalog: Path) -> tuple[int, Counter[Key]]:
    products = [json.loads(line) for line in catalog.read_text(encoding="utf-8").splitlines()]
    variants = (variant for product in products for variant in product["variants"] or [] if variant["options"])
    return len(products), Counter(key_of(each["options"], each["sku"], each["price"]) for each in variants)


def published(home: Path) -> tuple[int, Counter[Key]]:
    with duckdb.connect(home / "catalog.duckdb", read_only=True) as database:
        rows = database.sql("SELECT to_json(options), sku, price FROM variants").fetchall()
        products = len(database.sql("SELECT product_id FROM products").fetchall())
    return products, Counter(key_of(json.loads(options), sku, price) for options, sku, price in rows)


def run(address: str, home: Path, click: bool) -> float:
    home.mkdir(parents=True, exist_ok=True)
    site = {"name": "shop", "source": {"homepage": address}, "variants": {"click": click, "embedded": not click}}
    (home / "shop.yaml").write_text(json.dumps(site), encoding="utf-8")
    started = time.monotonic()
    subprocess.run([Path(sys.executable).with_name("stocktake"), "run", home / "shop.yaml", "--home", home], check=True)
    return time.monotonic() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("address", help="the homepage of a running shop")
    parser.add_argument("--catalog", type=Path, default=BICYCLES, help="what the shop was loaded with")
    parser.add_argument("--click", action="store_true", help="click through, with embedded data switched off")
    parser.add_argument("--home", type=Path, help="keep the run here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = arguments.home or Path(scratch)
        seconds = run(arguments.address, home, arguments.click)
        products, found = published(home)
    expected_products, expected = loaded(arguments.catalog)
    for fault, keys in (("wrong", found - expected), ("missed", expected - found)):
        for key in keys:
            print(fault, key)
    print(f"products: {products} published, {expected_products} loaded")
    print(f"variants: {(found & expected).total()} right of {expected.total()}, {(found - expected).total()} wrong")
    print(f"seconds: {seconds:.0f}")


if __name__ == "__main__":
    main()
