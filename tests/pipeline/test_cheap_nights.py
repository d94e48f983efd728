"""Whole runs of a shop whose listings stand in for its pages."""

from datetime import timedelta

import duckdb

from stocktake.pipeline.job import Job, today
from stocktake.pipeline.runner import run_job, run_site
from stocktake.storage import open_store
from tests.crawl.refresh.changing_shop import ChangingShop


def rows(home):
    columns = "product_id, url, price, availability, seen, provenance['price'].origin, confirmed_fields"
    with duckdb.connect(home / "catalog.duckdb", read_only=True) as catalog:
        return catalog.sql(f"SELECT {columns} FROM products ORDER BY ALL").fetchall()


def test_refreshed_rows_are_seen_say_how_and_come_back_in_a_backfill(tmp_path):
    store = open_store(tmp_path)
    with ChangingShop(40) as shop:
        site = shop.site(refresh="listings")
        for number in range(3):
            shop.change(0.05)
            shop.seen.clear()
            run = run_site(store, site, day := today() + timedelta(days=number))
            assert run.status == "passed", run.reason
    night = rows(tmp_path)
    found = {url.removeprefix(shop.url): rest for _, url, *rest in night}
    assert {path: (price, stock == "InStock") for path, (price, stock, *_) in found.items()} == shop.truth()
    assert all(seen for _, _, seen, *_ in found.values()) and len(shop.opened) < 20
    assert {path for path, row in found.items() if row[3] == "listing"} >= found.keys() - shop.opened
    assert {row[3] for row in found.values()} == {"rule", "listing"}
    store.delete_folder("sites/shop/extracted")
    assert run_job(Job(store, site, day, "again", backfill=True)).status == "passed"
    assert rows(tmp_path) == night
