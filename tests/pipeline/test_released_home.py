"""A home that version 0.1 wrote opens whole, and its next night has only the shop's own changes."""

import tarfile
from decimal import Decimal
from pathlib import Path

import pytest

from stocktake.catalog.runs import list_runs
from stocktake.cli import main
from stocktake.pipeline.job import today
from stocktake.storage import open_store
from tests.pipeline.released_shops import PORTS, released_shop
from tests.pipeline.shops import catalog_products, catalog_specs, query, true_products, true_specs


@pytest.mark.slow
@pytest.mark.parametrize("name", PORTS)
def test_the_next_night_has_no_false_changes(name, tmp_path):
    with tarfile.open(Path(__file__).with_name("released_home.tar.xz")) as packed:
        packed.extractall(home := tmp_path / "home", filter="data")

    def assert_right():
        assert catalog_products(home, name) == true_products(shop)
        assert catalog_specs(home, name) == true_specs(shop)
        variants = query(home, "SELECT sku, price FROM variants WHERE site = ?", name)
        assert sorted(variants) == sorted((v.sku, v.price) for product in shop.products for v in product.variants)

    with released_shop(name) as shop:
        shop.products[0].reprice("12.34")
        assert main(["sql", "--home", str(home), "SELECT count(*) FROM products"]) == 0
        assert_right()
        assert query(home, "SELECT count(DISTINCT day) FROM price_history WHERE site = ?", name) == [(2,)]

        next(product for product in shop.products[1:] if not product.variants).reprice("23.45")
        shop.name = "Larkfield & Daughters"  # Every page changes.
        assert main(["run", name, "--home", str(home)]) == 0
        assert_right()
    assert [run.status for run in list_runs(open_store(home), name)] == ["passed"] * 3
    changes = query(home, "SELECT change, new_price FROM changes WHERE site = ? AND day = ?", name, today())
    assert changes == [("price", Decimal("23.45"))]
