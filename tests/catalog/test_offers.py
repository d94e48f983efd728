"""The amounts that are not the price, and ratings: now, and over the days."""

from decimal import Decimal

from stocktake.record import Offer, Variant
from tests.catalog.helpers import failure, night, product, publish, rows


def tea(member, reviews, on):
    offers = [Offer("member", Decimal(member), sku="large")] if member else []
    sizes = [Variant({"Size": "L"}, "large", price=Decimal(10))]
    return product("tea", on=on, variants=sizes, offers=offers, net_price=Decimal(8), rating=4.5, review_count=reviews)


def test_offers_and_ratings_have_a_history_and_are_no_price_change(store):
    nights = [tea("9", 1, 1), tea("9", 2, 2), failure("tea", on=3), tea(None, 2, 4), tea("7", 3, 5)]
    for number, seen in enumerate(nights, 1):
        publish(store, number, [seen])
    assert rows(store, "SELECT variant_id, kind, price, currency FROM offers") == [("large", "member", 7, "EUR")]
    history = rows(store, "SELECT day, variant_id, price FROM offer_history ORDER BY day")
    assert history == [(night(1), "large", 9), (night(2), "large", 9), (night(5), "large", 7)]
    own = rows(store, "SELECT review_count, net_price FROM price_history WHERE variant_id IS NULL ORDER BY day")
    assert own == [(1, 8), (2, 8), (2, 8), (3, 8)]
    assert rows(store, "SELECT count(net_price) FROM price_history WHERE variant_id = 'large'") == [(0,)]
    assert rows(store, "FROM changes") == []
