"""`format_1/` is a home as version 0.1 wrote it. Never write it anew: add a folder for each later format."""

import shutil
from dataclasses import replace
from pathlib import Path

from stocktake.storage import open_store
from tests.catalog.helpers import night, product, publish, rows


def test_a_home_in_the_first_format_opens_and_carries_on(tmp_path):
    store = open_store(shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "home"))
    assert rows(store, "SELECT site, day, status FROM runs") == [("shop", night(2), "passed")]
    assert rows(store, "SELECT other_product_id, matched_by FROM matches WHERE site = 'shop'") == [("x", "user")]
    assert rows(store, "SELECT s.number, v.options FROM specs s, variants v") == [(5, {"Size": "S"})]
    publish(store, 3, [product("a", "3"), product("b", "7")])
    assert rows(
        store, "SELECT day, product_id, old_price, new_price FROM changes WHERE change = 'price' ORDER BY 1"
    ) == [
        (night(2), "a", 1, 2),
        (night(3), "a", 2, 3),
    ]


def test_a_home_in_the_second_format_opens_and_carries_on(tmp_path):
    store = open_store(shutil.copytree(Path(__file__).with_name("format_2"), tmp_path / "home"))
    assert rows(store, "SELECT agreement, shares['price'].held, complete FROM runs") == [(0.98, 0.25, True)]
    assert rows(store, "SELECT product_id, value, witness, outcome FROM doubts") == [("b", "70.00", "card", "held")]
    assert rows(store, "SELECT price, confirmed_fields, rating FROM products ORDER BY product_id") == [
        (2, ["price"], 4.5),
        (7, [], None),
        (12, [], None),
    ]
    assert rows(store, "SELECT confirmed_fields, v.unit_price, kind FROM variants v, offers") == [
        (["price"], 400, "member")
    ]
    publish(
        store,
        1,
        [replace(product(key, price), digest=f"{key}1") for key, price in zip("abc", ("1", "7", "10"), strict=True)],
    )
    assert rows(store, "SELECT product_id FROM changes WHERE change = 'price'") == [("a",)]
