from decimal import Decimal

import pytest

from stocktake.archive.statements import Statement
from stocktake.extract.feed_entry import fill_from_feed
from stocktake.record import Record, Variant


def filled(closed=(), **page):
    sizes = [Variant({"Size": size}, sku=size, price=Decimal(price)) for size, price in (("S", 10), ("L", 12))]
    entry = Statement("feed", "", "Pan", Decimal(10), None, "EUR", "InStock", brand="Alder", variants=sizes)
    fill_from_feed(record := Record("page", **page), entry, frozenset(closed))
    return record


def test_a_feed_fills_only_what_the_page_lacks():
    record = filled(name="Frying pan", price=Decimal(12), currency="EUR", variants=[Variant({}, sku="S")])
    assert (record.name, record.price, record.brand, record.availability) == ("Frying pan", 12, "Alder", "InStock")
    assert [(variant.sku, variant.currency) for variant in record.variants] == [("S", "EUR"), ("L", "EUR")]
    assert {name: each.origin for name, each in record.provenance.items()} == dict.fromkeys(
        ("brand", "availability", "variants"), "feed"
    )
    assert (filled().price, filled().currency) == (10, "EUR")


@pytest.mark.parametrize("page", [{"price": Decimal(11)}, {"currency": "USD"}, {"closed": ["price", "variants"]}])
def test_another_markets_prices_and_closed_fields_are_left_out(page):
    record = filled(**page)
    assert (record.price, record.variants) == (page.get("price"), [])


def test_a_sold_out_product_gets_no_price_from_the_feed():
    assert filled(availability="OutOfStock").price is None
