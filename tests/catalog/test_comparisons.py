from decimal import Decimal

import pytest

from stocktake.record import Variant
from tests.catalog.helpers import command, product, publish, rows

GTIN = "4006381333931"
PAIRS = "SELECT variant_id, other_product_id, other_variant_id FROM variant_comparison WHERE site = 'a' ORDER BY ALL"


def varied(key, name, axes, prices, **fields):
    """`prices` maps a variant's values, joined by `/`, to its price. The same text is its SKU, after the key."""
    variants = [
        Variant(dict(zip(axes, values.split("/"), strict=True)), f"{key}:{values}", price=price and Decimal(price))
        for values, price in prices.items()
    ]
    lowest = min(filter(None, prices.values()), default=10)
    return product(key, lowest, name=name, variants=variants, **fields)


def test_variants_meet_those_sold_as_products_of_their_own(store):
    publish(store, 1, [varied("t", "Cork Bar Tape", ["Colour"], {"Black": 12, "Red": 13, "Light Blue": 14})], "a")
    names = ["Black", "Rot", "Blue", "Gold"]
    publish(store, 1, [product(name, 13, name=f"Cork Bar Tape - {name}") for name in names], "b")
    assert rows(store, PAIRS) == [("t:Black", "Black", None), ("t:Red", "Rot", None)]
    query = "SELECT product_id, other_variant_id, difference FROM price_comparison WHERE site = 'b' ORDER BY 1"
    assert rows(store, query) == [("Black", "t:Black", 1), ("Rot", "t:Red", 0)]


def test_variants_are_paired_by_their_options_in_any_spelling(store):
    ours = {"Black/Small/1 l": 9, "Black/Large/1 l": 11, "Red/Small/1 l": 12}
    theirs = {"1000 ml/L/Schwarz": 10, "1000 ml/S/Rot": 15, "1000 ml/S/Grün": 5}
    publish(store, 1, [varied("x", "Acme Z500 Flask", ["Colour", "Size", "Holds"], ours)], "a")
    publish(store, 1, [varied("y", "Acme Z500 Flask", ["Inhalt", "Größe", "Farbe"], theirs)], "b")
    assert rows(store, PAIRS) == [
        ("x:Black/Large/1 l", "y", "y:1000 ml/L/Schwarz"),
        ("x:Red/Small/1 l", "y", "y:1000 ml/S/Rot"),
    ]
    assert rows(store, "SELECT site, price, other_price FROM price_comparison ORDER BY 1") == [
        ("a", 11, 10),
        ("b", 10, 11),
    ]


def test_a_shop_may_split_a_product_by_one_option_and_vary_the_others(store):
    sizes = {"Black/32/34": 50, "Black/34/32": 51, "Blue/32/34": 52}
    publish(store, 1, [varied("j", "Acme Trail Jeans", ["Colour", "Waist", "Leg"], sizes)], "a")
    variants = [Variant({"Size": size}, size, price=Decimal(40)) for size in ("34/32", "32/34")]
    black = product("k", name="Acme Trail Jeans, Black", variants=variants)
    publish(store, 1, [black, product("l", name="Acme Trail Jeans Blue 34/32")], "b")
    assert rows(store, PAIRS) == [("j:Black/32/34", "k", "32/34"), ("j:Black/34/32", "k", "34/32")]


@pytest.mark.parametrize(("prices", "compared"), [({"S": 10, "L": 20}, 0), ({"S": 10, "L": 10}, 2)])
def test_a_title_that_names_no_variant_is_compared_only_with_a_single_price(store, prices, compared):
    publish(store, 1, [varied("x", "Acme Z500 Helmet", ["Size"], prices)], "a")
    publish(store, 1, [product("y", name="Acme Z500 Helmet")], "b")
    counts = [f"(SELECT count(*) FROM {view})" for view in ("matches", "price_comparison", "variant_comparison")]
    assert rows(store, f"SELECT {', '.join(counts)}") == [(2, compared, 0)]


@pytest.mark.parametrize(
    ("theirs", "variants", "products"),
    [
        ({"S": 12, "L": 12}, 4, 2),
        ({"S": 12, "L": 27}, 0, 0),
        ({"L": 27, "XL": 30}, 0, 0),
        ({"S": None, "L": None}, 0, 2),
    ],
)
def test_a_variant_takes_its_products_price_only_where_options_cost_nothing(store, theirs, variants, products):
    publish(store, 1, [varied("x", "Acme Z500 Helmet", ["Size"], {"S": None, "L": None})], "a")
    publish(store, 1, [varied("y", "Acme Z500 Helmet", ["Size"], theirs)], "b")
    counts = [f"(SELECT count(*) FROM {view})" for view in ("matches", "variant_comparison", "price_comparison")]
    assert rows(store, f"SELECT {', '.join(counts)}") == [(2, variants, products)]


def test_a_variants_gtin_finds_it_under_any_name(store):
    ours = varied("x", "Helmet", ["Size"], {"S": 10, "L": 20})
    ours.record.variants[1].gtin = GTIN
    publish(store, 1, [ours], "a")
    publish(store, 1, [product("y", name="Fahrradhelm", gtin=GTIN)], "b")
    assert rows(store, PAIRS) == [("x:L", "y", None)]


def test_other_pack_sizes_compare_by_unit_price_alone(store):
    oil = varied("o", "Acme Chain Oil", ["Size"], {"100 ml": 4, "250 ml": 8})
    ours = [product("t", "5.50", name="Acme Road Tube"), product("s", 9, name="Acme Tyre Sealant 250 ml"), oil]
    stated = product("w", 6, name="Acme Wax 200 g", unit_price=Decimal("29.99"), unit_price_per="kg")
    publish(store, 1, [*ours, stated], "a")
    theirs = [
        product("t", 15, name="Acme Road Tube 3-pack"),
        product("s", 15, name="Acme Tyre Sealant 0,5 l"),
        product("other", 15, name="Zenit Frame Polish 0,5 l"),
        varied("o", "Acme Chain Oil", ["Size"], {"250 ml": 7, "1 l": 20}),
    ]
    publish(store, 1, theirs, "b")
    query = """
        SELECT product_id, variant_id, unit_price, other_unit_price, unit_price_per, same_pack
        FROM unit_price_comparison WHERE site = 'a' ORDER BY ALL"""
    assert rows(store, query) == [
        ("o", "o:100 ml", 40, 20, "l", False),
        ("o", "o:100 ml", 40, 28, "l", False),
        ("o", "o:250 ml", 32, 20, "l", False),
        ("o", "o:250 ml", 32, 28, "l", True),
        ("s", None, 36, 30, "l", False),
        ("t", None, Decimal("5.5"), 5, "piece", False),
    ]
    assert rows(store, PAIRS) == [("o:250 ml", "o", "o:250 ml")]
    assert rows(store, "SELECT product_id, unit_price FROM products WHERE site = 'a' ORDER BY 1") == [
        ("o", 40),
        ("s", 36),
        ("t", None),
        ("w", Decimal("29.99")),
    ]


def test_currencies_are_converted_at_the_days_rate_or_not_compared(store, capsys, tmp_path):
    publish(store, 10, [product("1", 100, gtin=GTIN)], "a")
    publish(store, 10, [product("1", 80, gtin=GTIN, currency="GBP")], "b")
    publish(store, 9, [product("1", 150, gtin=GTIN, currency="USD")], "c")
    query = """
        SELECT site, other_site, other_price, other_original_price, other_currency, day(rate_day)
        FROM variant_comparison ORDER BY ALL"""

    def load(text, *options):
        (tmp_path / "rates.csv").write_text(text)
        assert command(store, capsys, "rates", tmp_path / "rates.csv", *options)[0] == 0
        return rows(store, query)

    assert load("Date,GBP,USD\n2026-03-02,0.5,1.5\n2026-03-11,0.5,1.5\n") == []
    assert load("Date,GBP,USD\n2026-03-08,0.8,N/A\n") == [("a", "b", 100, 80, "GBP", 8), ("b", "a", 80, 100, "EUR", 8)]
    assert ("b", "c", 96, 150, "USD", 1) in load("base,currency,rate\nEUR,USD,1.25\n", "--date", "2026-03-01")


def test_held_prices_are_not_compared(store):
    helmet = varied("x", "Acme Z500 Helmet", ["Size"], {"S": 10, "L": 20})
    publish(store, 1, [helmet, product("p", gtin=GTIN)], "a")
    publish(store, 1, [helmet, product("p", gtin=GTIN)], "b")
    assert len(rows(store, PAIRS)) == 3
    publish(store, 2, [helmet, product("p", gtin=GTIN, seen=False)], "b", stale_fields=["variants"])
    assert rows(store, PAIRS) == rows(store, "FROM price_comparison") == []


def test_the_price_index_and_who_is_cheapest(store):
    def shop(site, prices, sold_out=()):
        items = [
            product(key, price, name=f"{brand} {key}500", brand=brand, breadcrumbs=["Tools"])
            for key, brand, price in zip("XYZ", ["Acme", "Acme", "Zenit"], prices, strict=True)
        ]
        for item in items:
            item.record.availability = "OutOfStock" if item.product_id in sold_out else None
        publish(store, 1, items, site)

    shop("a", [20, 10, 8])
    shop("b", [10, 20, 1])
    shop("c", [15, 5, 9], sold_out="Y")
    query = "SELECT level, brand, variants, price_index, cheaper, dearer FROM price_index"
    assert rows(store, f"{query} WHERE site = 'a' AND other_site = 'b' AND category IS NULL") == [
        ("all", None, 3, 200, 1, 2),
        ("brand", "Acme", 2, 100, 1, 1),
        ("brand", "Zenit", 1, 800, 0, 1),
    ]
    query = "SELECT product_id, rank, shops, cheapest_site, cheapest_price FROM cheapest WHERE site = 'a' ORDER BY 1"
    assert rows(store, query) == [("X", 3, 3, "b", 10), ("Y", 1, 2, "a", 10), ("Z", 2, 3, "b", 1)]


def test_likely_matches_wait_for_review(store, capsys):
    publish(store, 1, [product("1", name="Acme Z500 Camera")], "a")
    publish(store, 1, [product(key, name="Acme Z500 Camera", sku=f"{key}-1") for key in "xy"], "b")
    assert rows(store, "FROM matches") == []
    status, said = command(store, capsys, "match", "review", "--site", "b", "--limit", 1)
    assert status == 0 and "  a:1  Acme Z500 Camera\n  b:x  Acme Z500 Camera\n1 of 2." in said
    command(store, capsys, "match", "confirm", "a:1", "b:y")
    assert command(store, capsys, "match", "review")[1] == "No likely match awaits a decision.\n"
    assert rows(store, PAIRS) == [(None, "y", None)]
