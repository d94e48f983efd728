from decimal import Decimal

import pytest

from stocktake.catalog.publish import publish_day, published_days, published_records
from stocktake.catalog.records import read_observations
from stocktake.catalog.stale import HELD_WITH_PRICE
from stocktake.record import Variant
from stocktake.storage.store import StorageError
from tests.catalog.helpers import failure, moment, night, product, publish, rows, spec, write


def records(store, number):
    keys = published_records(store, "shop", night(number))
    return {found.product_id: found for key in keys for found in read_observations(store.local(key))}


def test_only_products_are_published_and_each_once(store):
    shards = [
        write(store, [product("a", "1", seen=False), product("list", page_type="listing"), failure("b")]),
        write(store, [product("a", "2"), product("b", "3"), failure("never read")]),
        write(store, []),
    ]
    assert publish_day(store, "shop", night(1), shards, rules_version=1) == 2
    assert {key: found.record.price for key, found in records(store, 1).items()} == {"a": 2, "b": 3}


def test_a_failed_page_keeps_its_product_even_when_the_earlier_day_comes_later(store):
    assert publish(store, 3, [failure("a", on=3)]) == 0
    publish(store, 2, [failure("a", on=2)])
    publish(store, 1, [product("a", "5")])
    assert published_days(store, "shop") == [night(1), night(2), night(3)]
    assert rows(store, "SELECT price, seen, observed_at, day FROM products") == [(5, False, moment(1), night(3))]
    assert rows(store, "SELECT day FROM price_history UNION ALL SELECT day FROM changes") == [(night(1),)]


def test_stale_fields_show_the_last_good_value_and_stay_out_of_history(store):
    good = {"specs": [spec("Weight", "5 g")], "variants": [Variant({"Size": "S"}, price=Decimal(5))]}
    publish(store, 1, [product("a", "5", regular_price=Decimal(6), custom={"rating": "4", "tag": "x"}, **good)])
    bad = {"on": 2, "currency": None, "availability": "InStock", "custom": {"rating": "junk", "tag": "y"}}
    stale = ["price", "rating", "specs", "variants"]
    publish(store, 2, [product("a", "999", **bad), product("b", "999", **bad)], stale_fields=stale)
    assert rows(store, "SELECT price, regular_price, currency, custom, stale_fields FROM products ORDER BY url") == [
        (5, 6, "EUR", {"rating": "4", "tag": "y"}, sorted([*stale, *HELD_WITH_PRICE])),
        (None, None, None, {"tag": "y"}, sorted([*stale, *HELD_WITH_PRICE])),
    ]
    assert rows(store, "SELECT value, price FROM specs, variants") == [("5 g", 5)]
    history = f"SELECT variant_id, price, regular_price, availability FROM price_history WHERE day = '{night(2)}'"
    assert rows(store, history) == [(None, None, None, "InStock")] * 2

    publish(store, 3, [product(key, "7", on=3, availability="InStock", **good) for key in "ab"])
    changes = "SELECT product_id, change, old_value, new_value FROM latest_changes WHERE variant_id IS NULL"
    assert rows(store, f"{changes} AND change <> 'custom'") == [("a", "price", "5.00 EUR", "7.00 EUR")]


def test_a_worse_rerun_keeps_what_the_day_already_had(store):
    publish(store, 1, [product(key, "1") for key in "abc"])
    publish(store, 2, [product("a", "2", on=2), product("b", "2", on=2), product("gone", on=2)])
    rerun = [product("a", None, on=2, name="Renamed"), failure("b", on=2), product("c", None, on=2)]
    for _ in range(2):
        assert publish(store, 2, rerun, stale_fields=["price"]) == 3
    assert rows(store, "SELECT name, price, len(stale_fields) > 0 FROM products ORDER BY product_id") == [
        ("Renamed", 2, False),
        ("Product b", 2, False),
        ("Product c", 1, True),
    ]
    history = f"SELECT price FROM price_history WHERE day = '{night(2)}' ORDER BY product_id"
    assert rows(store, history) == [(2,), (2,), (None,)]


def test_a_change_of_currency_is_a_change_of_price_and_new_order_is_none(store):
    pairs = [spec("Port", "USB"), spec("Port", "HDMI"), spec("Weight", "5 g")]
    publish(store, 1, [product("a", "0.125", specs=pairs), product("b", specs=pairs)])
    publish(store, 2, [product("a", "0.125", currency="KWD", specs=pairs[::-1]), product("b", specs=pairs[1:])])
    assert rows(store, "SELECT product_id, feature, old_value, new_value FROM changes ORDER BY ALL") == [
        ("a", None, "0.125 EUR", "0.125 KWD"),
        ("b", "Port", "HDMI; USB", "HDMI"),
    ]


def test_a_quiet_day_adds_nothing_to_history_and_old_versions_are_cleared_away(store):
    publish(store, 1, [product("a")])
    for _ in range(4):
        publish(store, 2, [product("a", on=2)])
    assert len(store.keys(f"catalog/shop/{night(2)}")) == 2  # The present version and the one before.
    assert rows(store, "SELECT count(*) FROM internal.offers, internal.contents") == [(1,)]
    assert rows(store, "SELECT day FROM price_history ORDER BY day") == [(night(1),), (night(2),)]


def test_a_damaged_shard_publishes_nothing(store):
    publish(store, 1, [product("a")])
    store.write("staged/cut.parquet", b"PAR1")
    with pytest.raises(StorageError, match=r"cannot publish shop.*cut\.parquet"):
        publish_day(store, "shop", night(1), [write(store, [product("b")]), "staged/cut.parquet"], rules_version=1)
    assert list(records(store, 1)) == ["a"]
