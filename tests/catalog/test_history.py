"""Five nights of a shop, compared with the shop's own records."""

import shutil
from copy import deepcopy
from dataclasses import replace
from itertools import combinations

import pytest

from stocktake.catalog.database import open_catalog, rebuild
from stocktake.catalog.engine import connect, scan
from stocktake.catalog.manifest import read_days
from stocktake.demo.shop import DemoShop
from stocktake.storage import open_store
from tests.catalog.helpers import failure, night, observed, publish

NIGHTS = (1, 2, 4, 5, 6)  # The shop was down on the third.
STALE = {5: ["price"]}
FAILED = {2: {1006}, 4: {1006}, 5: {1006, 1007}}
UNVISITED = {6: {1008}}


def shop_records():
    products = {product.id: product for product in DemoShop(12).products}
    later = products.pop(1012)
    truth = {1: deepcopy(products)}
    products[1003].reprice("19.90")
    away = products.pop(1001)
    truth[2] = deepcopy(products)
    products[1012] = later
    products[1003].variants.pop()
    products[1004].availability = "OutOfStock"
    products[1002].specs[0] = products[1002].specs[0]._replace(value="60 W")
    truth[4] = deepcopy(products)
    del products[1010]
    truth[5] = deepcopy(products)
    products[1001] = away
    products[1004].reprice("7.50")
    products[1009].variants[1].price += 1
    truth[6] = deepcopy(products)
    return truth


TRUTH = shop_records()


def publish_night(store, number):
    observations = []
    for key, item in TRUTH[number].items():
        found = observed(replace(item, price=item.price * 100) if number in STALE else item, number)
        if key in UNVISITED.get(number, ()):
            found = replace(observed(item, number - 1), seen=False)
        observations.append(failure(str(key), on=number) if key in FAILED.get(number, ()) else found)
    publish(store, number, observations, stale_fields=STALE.get(number, ()))


def offers(number):
    return {
        (str(item.id), None if offer is item else offer.sku): (offer.price, offer.availability)
        for item in TRUTH[number].values()
        for offer in (item, *item.variants)
    }


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    store = open_store(tmp_path_factory.mktemp("history"))
    for number in (5, 1, 6, 4, 2):
        publish_night(store, number)
    rebuild(store)
    with open_catalog(store) as connection:
        yield lambda query: sorted(connection.execute(query).fetchall(), key=str)


def test_price_history_has_what_was_seen_each_day(catalog):
    expected = [
        (night(number), key, variant, None if number in STALE and not variant else price, availability)
        for number in NIGHTS
        for (key, variant), (price, availability) in offers(number).items()
        if int(key) not in {*FAILED.get(number, ()), *UNVISITED.get(number, ())}
    ]
    found = catalog("SELECT day, product_id, variant_id, price::DECIMAL(9, 2), availability FROM price_history")
    assert found == sorted(expected, key=str)


def test_changes_are_the_shops_own(catalog):
    first, last = TRUTH[1], TRUTH[6]
    expected = [
        (night(2), "withdrawn", "1001", None, None),
        (night(2), "price", "1003", None, "19.90 EUR"),
        *((night(2), "price", "1003", v.sku, f"{v.price} EUR") for v in TRUTH[2][1003].variants),
        (night(4), "new", "1012", None, f"{last[1012].price} EUR"),
        (night(4), "withdrawn", "1003", first[1003].variants[-1].sku, None),
        (night(4), "availability", "1004", None, "OutOfStock"),
        (night(4), "specification", "1002", None, "60 W"),
        (night(5), "withdrawn", "1010", None, None),
        (night(6), "new", "1001", None, f"{last[1001].price} EUR"),
        (night(6), "price", "1004", None, "7.50 EUR"),
        (night(6), "price", "1009", last[1009].variants[1].sku, f"{last[1009].variants[1].price} EUR"),
    ]
    columns = "day, change, product_id, variant_id, new_value"
    assert catalog(f"SELECT {columns} FROM changes") == sorted(expected, key=str)
    assert catalog(f"SELECT {columns} FROM latest_changes") == sorted(expected[-3:], key=str)


@pytest.mark.parametrize(("number", "published"), [(1, 1), (2, 2), (3, 2), (4, 4), (5, 5), (6, 6)])
def test_the_catalog_as_of_any_day(catalog, number, published):
    on_day = f"WHERE day = '{night(number)}'"
    found = catalog(f"""
        SELECT product_id, NULL, price, availability FROM products_by_day {on_day}
        UNION ALL SELECT product_id, variant_id, price, availability FROM variants_by_day {on_day}""")
    assert len(found) == len(offers(published))
    assert {row[:2]: row[2:] for row in found} == offers(published)
    assert dict(catalog(f"SELECT product_id::INT, [s.value FOR s IN specs] FROM products_by_day {on_day}")) == {
        key: [spec.value for spec in item.specs] for key, item in TRUTH[published].items()
    }


def test_the_present_is_the_newest_day_and_not_the_last_published(catalog):
    found = catalog("SELECT product_id::INT, price::DECIMAL(9, 2), first_day FROM products")
    assert found == [(key, item.price, night(4 if key == 1012 else 1)) for key, item in sorted(TRUTH[6].items())]


def test_every_order_gives_the_same_files(tmp_path):
    """Each set of nights is reached with each of its nights last, and all agree. By induction all 120 orders do."""
    connection = connect()

    def content(store):
        days = read_days(store, "shop")
        parts = [
            f"SELECT '{day.day} {kind}', {day.products}, f::VARCHAR FROM {scan(store, [key])} f"
            for day in days
            for kind, key in day.files.items()
        ]
        return sorted(connection.execute(" UNION ALL ".join(parts)).fetchall())

    homes = {(): tmp_path / "empty"}
    homes[()].mkdir()
    for nights in (nights for size in range(1, 6) for nights in combinations(NIGHTS, size)):
        results = []
        for last in nights:
            before = homes[tuple(number for number in nights if number != last)]
            homes[nights] = shutil.copytree(before, tmp_path / f"{nights}-{last}")
            publish_night(open_store(homes[nights]), last)
            results.append(content(open_store(homes[nights])))
        assert all(result == results[0] for result in results), nights
