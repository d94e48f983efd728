"""Time the queries of docs/catalog.md on a made-up catalog, and the publishing and building that lead to it.

python -m benchmarks.queries [--products 1000000]
"""

import argparse
import multiprocessing
import os
import re
import resource
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

import duckdb

from stocktake.catalog.database import rebuild
from stocktake.catalog.engine import connect, write_parquet
from stocktake.catalog.publish import publish_day
from stocktake.catalog.runs import Run, save_run
from stocktake.storage import open_store

MANUAL = Path(__file__).resolve().parents[1] / "docs" / "catalog.md"
NIGHTS = 2
CATEGORIES = 50

_RECORDS = """
    WITH numbered AS (
        SELECT i, 'Brand' || chr((65 + i % 26)::INT) AS brand, '40' || lpad(i::VARCHAR, 10, '0') AS digits,
            (20 + hash(i, '{site}') % 50000 / 100 - if(hash(i) % 20 < {night}, 1, 0))::DECIMAL(18, 4) AS price
        FROM range({night}, {products} + {night}, {step}) t(i))
    SELECT i::VARCHAR AS product_id, now() AS observed_at, true AS seen, md5(i::VARCHAR) AS digest,
        'https://{site}.example/p/' || i AS url, url AS source, 'product' AS page_type, brand,
        brand || ' X' || i || ' speaker' AS name, 'S' || i AS sku, price, 'EUR' AS currency,
        if(i % 7 > 0, digits || (1000 - list_sum([digits[n]::INT * (3 - n % 2 * 2) FOR n IN range(1, 13)])) % 10, NULL)
            AS gtin,
        if(i % 9 = 4, 'OutOfStock', 'InStock') AS availability, [url || '.jpg'] AS images,
        ['Shop', if(i % {categories} = 0, 'Speakers', 'Category ' || i % {categories})] AS breadcrumbs,
        repeat(md5(i::VARCHAR) || ' and some words. ', 10) AS description,
        [spec('Weight', 200 + i % 1800, 'g', NULL), spec('Output', 5 + i % 61, 'W', NULL),
         spec('Microphone', NULL, NULL, i % 3 = 0), spec('Only at {site}', i % 5, NULL, NULL)]
            || [spec('Feature ' || n, hash(i, n) % 40, 'mm', NULL) FOR n IN range(11)] AS specs,
        specs[:0] AS attributes,
        [{{variant_id: 'S' || i || c, options: MAP {{'Colour': c}}, sku: 'S' || i || c, gtin: NULL::VARCHAR,
          price: price, regular_price: NULL::DECIMAL(18, 4), currency: 'EUR',
          availability: if(c = 'Red', 'OutOfStock', 'InStock'),
          image: NULL::VARCHAR, url: NULL::VARCHAR}} FOR c IN ['Black', 'Red', 'Sand'] IF i % 5 = 3] AS variants,
        MAP {{}}::MAP(VARCHAR, VARCHAR) AS custom,
        MAP {{'price': {{origin: 'rule', confidence: 1::DOUBLE}}}} AS provenance,
        NULL::VARCHAR AS mpn, NULL::DECIMAL(18, 4) AS regular_price,
        if({night} > 0 AND hash(i, {night}) % 500 = 0, 'HTTP 500', NULL) AS error
    FROM numbered"""
_SPEC = """CREATE MACRO spec(n, x, u, b) AS {name: n, value: concat_ws(' ', x, u, b), section: 'General',
    canonical_name: NULL::VARCHAR, number: x::DOUBLE, unit: u::VARCHAR, boolean: b::BOOLEAN}"""


def documented_queries():
    """Each query by its comment."""
    return dict(re.findall(r"^-- (.+)\n((?:.+\n)*?.+;)$", MANUAL.read_text(encoding="utf-8"), re.MULTILINE))


def make_records(store, site, night, products, step):
    with connect(bounded=False) as connection:
        connection.execute(_SPEC)
        rows = _RECORDS.format(site=site, night=night, products=products, step=step, categories=CATEGORIES)
        write_parquet(connection, rows, store, f"staged/{site}.parquet")


def publish(store, site, night, stale_fields=()):
    day = datetime.now(UTC).date() - timedelta(NIGHTS - 1 - night)
    count = publish_day(store, site, day, [f"staged/{site}.parquet"], rules_version=1, stale_fields=stale_fields)
    save_run(store, Run(site, day, "passed", 1, products=count))


def measured(step, *arguments):
    cpu, wall = time.process_time(), time.perf_counter()
    step(*arguments)
    return time.perf_counter() - wall, time.process_time() - cpu, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def in_own_process(title, step, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        wall, cpu, peak = pool.submit(measured, step, *arguments).result()
    if title:
        print(f"| {title} | {wall:.1f} | {cpu:.1f} | {peak / 1024:.0f} |", flush=True)


def build(store, products):
    print("| Step | Wall s | CPU s | Peak MB |\n|---|---|---|---|")
    for night in range(NIGHTS):
        in_own_process(None, make_records, store, "demo", night, products, 1)
        in_own_process(f"Publish night {night + 1}", publish, store, "demo", night)
    in_own_process("Build the database", rebuild, store)
    in_own_process(None, make_records, store, "rival", 0, products, 100)
    in_own_process(None, publish, store, "rival", NIGHTS - 1)
    in_own_process("Add the second shop, and match", rebuild, store)
    in_own_process("Build with nothing new", rebuild, store)
    in_own_process("Publish a night with stale prices", publish, store, "demo", NIGHTS, ["price"])


def time_queries(path):
    print("\n| Query | Rows | Wall s | CPU s |\n|---|---|---|---|")
    for title, query in documented_queries().items():
        times = []
        for _ in range(3):
            with duckdb.connect(path, read_only=True) as connection:
                cpu, wall = time.process_time(), time.perf_counter()
                rows = connection.execute(query).fetchall()
                times.append((time.perf_counter() - wall, time.process_time() - cpu))
        wall, cpu = map(statistics.median, zip(*times, strict=True))
        print(f"| {title} | {len(rows)} | {wall:.2f} | {cpu:.2f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--products", type=int, default=1_000_000)
    parser.add_argument("--home", help="an empty folder, to keep the catalog in")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        store = open_store(arguments.home or folder)
        build(store, arguments.products)
        time_queries(store.local("catalog.duckdb"))
        size = store.local("catalog.duckdb").stat().st_size
        print(f"\nDatabase: {size / 2**20:.0f} MB. Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
