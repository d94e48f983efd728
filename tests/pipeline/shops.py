"""A demo shop with a home, and the means to compare its catalog with the shop's own records."""

from datetime import timedelta

import duckdb
import yaml

from stocktake.catalog.runs import list_runs
from stocktake.cli import main
from stocktake.pipeline.job import today
from stocktake.storage import open_store

DAY = timedelta(days=1)


def query(home, sql, *parameters):
    with duckdb.connect(str(open_store(home).local("catalog.duckdb")), read_only=True) as catalog:
        return catalog.execute(sql, parameters).fetchall()


def true_products(shop):
    return {(shop.product_url(p), p.name, p.price, p.currency, p.availability) for p in shop.products}


def true_specs(shop):
    return {(shop.product_url(p), *spec) for p in shop.products for spec in p.specs}


def catalog_products(home, site="demo"):
    rows = query(home, "SELECT url, name, price, currency, availability FROM products WHERE site = ?", site)
    assert len(rows) == len(set(rows))
    return set(rows)


def catalog_specs(home, site="demo"):
    sql = "SELECT url, section, s.name, value FROM specs s JOIN products USING (site, product_id) WHERE site = ?"
    rows = query(home, sql, site)
    assert len(rows) == len(set(rows))
    return set(rows)


class Nights:
    """Runs `stocktake run` for one day after another, starting today."""

    def __init__(self, shop, folder, name="demo", **keys):
        self.shop, self.name = shop, name
        self.home = folder / "home"
        self.file = folder / f"{name}.yaml"
        self.store = open_store(self.home)
        self.day = today() - DAY
        knowledge = shop.write_knowledge(folder / f"{name}.jsonl").name
        self.keys = {"name": name, "source": shop.url, "knowledge": knowledge}
        self.configure(**keys)

    def configure(self, **keys):
        self.keys |= keys
        self.file.write_text(yaml.safe_dump(self.keys))

    def next(self, *flags):
        self.day += DAY
        return self.command("run", self.file, "--date", self.day, *flags)

    def command(self, *words):
        return main([*map(str, words), "--home", str(self.home)])

    @property
    def last(self):
        return list_runs(self.store, self.name)[-1]

    def assert_right(self):
        assert catalog_products(self.home, self.name) == true_products(self.shop)
        assert catalog_specs(self.home, self.name) == true_specs(self.shop)
