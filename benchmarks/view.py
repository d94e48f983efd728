"""Time the view's pages on a large catalog, beside a DuckDB scan of every product's name.

python -m benchmarks.queries --home DIR && python -m benchmarks.view DIR
"""

import argparse
import os
import time

from fastapi.testclient import TestClient

from stocktake.catalog.database import open_catalog
from stocktake.report.view import catalog
from stocktake.report.view.app import loopback_app
from stocktake.storage import open_store

PATHS = ("/", "/products", "/products?q=x4711+speaker", "/products?sort=-price&page=200", "/changes", "/undercuts",
         "/review", "/product?site=demo&id=4700", "/sites/demo/index.html")  # fmt: skip


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home")
    store = open_store(parser.parse_args().home)
    with open_catalog(store) as connection:
        scan = "SELECT count(*) FROM products WHERE contains(lower(name), 'x4711')"
        peer = min(seconds(lambda: connection.execute(scan).fetchall()) for _ in range(3))
    client = TestClient(loopback_app(store), "http://127.0.0.1")
    client.get("/alerts")  # Loads the templates, and opens the database.
    print("| Page | First request, s | Times the scan | Again, s |\n|---|---|---|---|")
    for path in PATHS:
        catalog._rows.cache_clear()
        first, again = (seconds(lambda path=path: client.get(path).raise_for_status()) for _ in range(2))
        print(f"| `{path}` | {first:.2f} | {first / peer:.0f} | {again:.2f} |", flush=True)
    print(f"\nThe scan: {peer:.3f} s. Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
