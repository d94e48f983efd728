"""Holding by row and field, confirmed fields, doubts, and changes that are ours."""

from dataclasses import replace
from decimal import Decimal

from stocktake.catalog.marks import Doubt, Mark, write_marks
from stocktake.record import Offer, Variant
from tests.catalog.helpers import night, product, publish, rows, spec, write

CHANGES = "SELECT product_id, change, feature, old_value, new_value FROM changes ORDER BY ALL"


def marked(store, *marks):
    with store.writing(key := "staged/marks.parquet") as path:
        write_marks(path, marks)
    return key


def page(digest, *arguments, **fields):
    return replace(product(*arguments, **fields), digest=digest)


def test_a_doubted_field_is_held_on_its_row_alone_with_what_depends_on_it(store):
    first = {"net_price": Decimal(4), "offers": [Offer("member", Decimal(3))], "availability": "InStock"}
    publish(store, 1, [product(key, "5", **first) for key in "abc"])
    tonight = [product(key, "9", on=2, availability="OutOfStock") for key in "abd"] + [product("c", page_type="other")]
    marks = marked(
        store,
        Mark("a", None, ["price"], ["availability"], doubts=[Doubt("price", "9", "card", "5")]),
        Mark("b", confirmed_fields=["price", "name"]),
        Mark("c", "the page is cut short"),
        Mark("d", stale_fields=["price"]),
    )
    assert publish(store, 2, tonight, marks_key=marks) == 4
    columns = "price, net_price, availability, seen, list_contains(stale_fields, 'price'), confirmed_fields"
    assert rows(store, f"SELECT {columns} FROM products ORDER BY product_id") == [
        (5, 4, "OutOfStock", True, True, ["availability"]),
        (9, None, "OutOfStock", True, False, ["price", "name"]),
        (5, 4, "InStock", False, False, []),
        (None, None, "OutOfStock", True, True, []),
    ]
    assert rows(store, "SELECT product_id, price FROM offers ORDER BY ALL") == [("a", 3), ("c", 3)]
    assert rows(store, "FROM doubts") == [("shop", "a", None, night(2), "price", "9", "card", "5", "held")]


def test_variants_are_confirmed_one_by_one_and_lose_only_their_prices_to_a_doubt(store):
    variants = [Variant({"Size": size}, size, price=Decimal(500)) for size in "SM"]
    marks = marked(store, Mark("a", confirmed_variants={"M": ["price"]}), Mark("b", stale_fields=["variants"]))
    publish(store, 1, [product(key, variants=variants) for key in "ab"], marks_key=marks)
    assert rows(store, "SELECT product_id, sku, price, confirmed_fields FROM variants ORDER BY product_id, sku") == [
        ("a", "M", 500, ["price"]),
        ("a", "S", 500, []),
        ("b", "M", None, []),
        ("b", "S", None, []),
    ]
    publish(store, 2, [product(key, variants=variants, on=2) for key in "ab"])
    assert rows(store, CHANGES) == []


def test_another_reading_of_the_same_page_is_no_change_unless_the_old_value_was_held(store):
    junk = [spec("Weight", "5 g"), spec("Share", "Pin it")]
    publish(store, 1, [page("1", "a", "5", specs=junk), page("1", "b", "5")])
    held = marked(store, Mark("b", stale_fields=["price"]))
    second = [page("1", "a", "6", specs=junk[:1], custom={"tag": "x"}), page("2", "b", "7")]
    publish(store, 2, second, marks_key=held)
    publish(store, 3, second)
    assert rows(store, CHANGES) == [("b", "price", None, "5.00 EUR", "7.00 EUR")]


def test_changed_pages_are_compared_as_the_same_rules_read_them(store):
    publish(store, 1, [page("1", key, "100") for key in ("same", "dearer", "redesigned", "a listing", "gone")])
    reread = [page("1", key, "120") for key in ("same", "dearer", "gone", "overlooked")]
    reread += [page("1", "redesigned", None), page("1", "a listing", page_type="listing")]
    prices = {"same": "120", "dearer": "132", "redesigned": "90", "overlooked": "120", "new": "1"}
    publish(store, 2, [page("2", *item) for item in prices.items()], reread_key=write(store, reread))
    assert rows(store, CHANGES) == [
        ("dearer", "price", None, "120.00 EUR", "132.00 EUR"),
        ("gone", "withdrawn", None, "120.00 EUR", None),
        ("new", "new", None, None, "1.00 EUR"),
        ("redesigned", "price", None, "100.00 EUR", "90.00 EUR"),
    ]


def test_a_custom_field_comes_and_goes_as_changes(store):
    for number, custom in enumerate([{}, {"coupon": "10% off"}, {}], 1):
        publish(store, number, [product("a", custom=custom, on=number)])
    assert rows(store, CHANGES) == [
        ("a", "custom", "coupon", "10% off", None),
        ("a", "custom", "coupon", None, "10% off"),
    ]


def test_one_changed_row_is_found_in_a_huge_table(store):
    pairs = [replace(spec("Part", "x"), name=f"Part {number}") for number in range(30_000)]
    publish(store, 1, [product("a", specs=pairs)])
    publish(store, 2, [product("a", specs=[spec("Part 0", "y"), *pairs[1:]])])
    assert rows(store, CHANGES) == [("a", "specification", "Part 0", "x", "y")]
