import pytest

from stocktake.catalog import matching
from stocktake.demo.shop import DemoShop
from stocktake.knowledge.read import read_knowledge
from tests.catalog.helpers import command, observed, product, publish, rows, spec

GTINS = ["4006381333931", "4077000001111", "9780306406157", "036000291452", "96385074"]


@pytest.mark.parametrize("afresh", [2000, 0], ids=["afresh", "only what changed"])
def test_two_shops_match_as_their_own_records_say(store, monkeypatch, afresh):
    monkeypatch.setattr(matching, "AFRESH_PRODUCTS", afresh)
    ours, theirs = DemoShop(seed=0).products, DemoShop(seed=1).products
    publish(store, 1, map(observed, ours), "ours")
    publish(store, 1, map(observed, theirs), "theirs")
    matched = [(a, b) for a in ours for b in theirs if a.model == b.model]
    assert rows(store, "SELECT count(*) FROM matches WHERE site = 'ours'") == [(len(matched),)]
    # Variants differ in price here, so a product without any is not set against the cheapest of them.
    same = {(a.id, b.id, a.price - b.price) for a, b in matched if bool(a.variants) == bool(b.variants)}
    query = "SELECT product_id::INT, other_product_id::INT, difference FROM price_comparison WHERE site = 'ours'"
    assert sorted(rows(store, query)) == sorted(same)
    assert rows(store, "SELECT DISTINCT matched_by FROM matches ORDER BY 1") == [("gtin",), ("name",)]

    searched = []
    find_links = matching.find_links
    monkeypatch.setattr(matching, "find_links", lambda *given: searched.append(given[1]) or find_links(*given))
    gone = min(same)
    publish(store, 2, (observed(item, 2) for item in ours if item.id != gone[0]), "ours")
    assert sorted(rows(store, query)) == sorted(same - {gone})
    publish(store, 3, (observed(item, 3) for item in ours), "ours")
    assert sorted(rows(store, query)) == sorted(same)
    ours[0].reprice("1.00")
    publish(store, 4, (observed(item, 4) for item in ours), "ours")
    assert len(rows(store, query)) == len(same)
    assert searched == [None, None] if afresh else list(map(len, searched)) == [1]


def test_pack_sizes_currencies_and_stale_prices_are_never_compared(store):
    names = ["Acme Z5 battery"] * 5
    publish(store, 1, [product(str(n), name=name, gtin=GTINS[n]) for n, name in enumerate(names)], "a")
    others = [
        product("same", "8", name=names[0], gtin=GTINS[0]),
        product("pack", "40", name="Acme Z5 battery, pack of 6", gtin=GTINS[1]),
        product("pounds", name=names[0], gtin=GTINS[2], currency="GBP"),
        product("no currency", name=names[0], gtin=GTINS[3], currency=None),
        product("no price", None, name=names[0], gtin=GTINS[4]),
    ]
    publish(store, 1, others, "b")
    query = "SELECT site, difference, ratio FROM price_comparison ORDER BY site"
    assert rows(store, "SELECT count(*), max(other_pack_size) FROM matches WHERE site = 'a'") == [(5, 6)]
    assert rows(store, query) == [("a", 2, 1.25), ("b", -2, 0.8)]
    publish(store, 2, others, "b", stale_fields=["price"])
    assert rows(store, query) == []


def test_decisions_outrank_the_matcher_and_last(store, capsys):
    publish(store, 1, [product("1", name="Acme Z500 camera"), product("o'2", name="Tripod", gtin=GTINS[0])], "a")
    theirs = [product("x", name="Acme Z500 camera"), product("y", name="Stand", gtin=GTINS[0]), product("z")]
    publish(store, 1, theirs, "b")
    query = "SELECT product_id, other_product_id, matched_by FROM matches WHERE site = 'a' ORDER BY ALL"
    assert rows(store, query) == [("1", "x", "name"), ("o'2", "y", "gtin")]

    assert command(store, capsys, "match", "reject", "b:y", "a:o'2")[0] == 0
    status, said = command(store, capsys, "match", "confirm", "a:1", "https://shop.example/z")
    assert (status, said) == (0, "Confirmed:\n  a:1  Acme Z500 camera\n  b:z  Product z\n")
    store.delete("catalog.duckdb")
    assert rows(store, query) == [("1", "z", "user")]
    assert command(store, capsys, "match", "list")[1] == "rejected\ta:o'2\tb:y\nconfirmed\ta:1\tb:z\n"

    publish(store, 2, theirs[:2], "b")
    assert rows(store, query) == [("1", "x", "name")]
    for words, cause in [
        (("confirm", "a:1", "a:o'2"), "between two shops"),
        (("confirm", "a:1", "b:none"), "no product 'b:none'"),
        (("forget", "a:1", "b:x"), "nothing was decided"),
        (("reject", "a:1"), "name two products"),
    ]:
        status, said = command(store, capsys, "match", *words)
        assert status == 2 and cause in said
    assert command(store, capsys, "match", "forget", "a:1", "b:z")[0] == 0
    assert "confirmed" not in command(store, capsys, "match", "list")[1]


def test_missing_features_come_from_the_knowledge_base_and_other_shops(store, tmp_path):
    (tmp_path / "kb.jsonl").write_text(
        '{"name": "Acme Z500", "features": {"Net weight": "0.54 kg", "ZOOM": "5x", "Wi-Fi": "Yes", "Year": "2024"}}'
    )
    ours = [spec("Mass", "540 g"), spec("Zoom", "4x"), spec("Flash", "Yes")]
    theirs = [spec("zoom", "4x"), spec("Blitz", "Ja"), spec("Colour", "Black")]
    theirs[1].canonical_name = "Flash"
    knowledge = read_knowledge(tmp_path / "kb.jsonl")
    publish(store, 1, [product("1", name="Acme Z500", gtin=GTINS[0], specs=ours)], "a", knowledge=knowledge)
    publish(store, 1, [product("2", gtin=GTINS[0], specs=theirs)], "b")
    assert rows(store, "FROM missing_features ORDER BY ALL") == [
        ("a", "1", "Colour", "Black", "b"),
        ("a", "1", "Wi-Fi", "Yes", "knowledge base"),
        ("a", "1", "Year", "2024", "knowledge base"),
        ("b", "2", "Mass", "540 g", "a"),
    ]


def test_each_category_has_a_typed_view_that_follows_the_catalog(store):
    def kettle(key, category, weight, size):
        pairs = [spec("Weight", weight), spec("Cordless", "Yes"), spec("Size", size), spec('Name"; --', "it's")]
        return product(key, breadcrumbs=["Home", category, f"Product {key}"], specs=pairs)

    publish(store, 1, [kettle("1", "Tea & Kettles", "1.2 kg", "Large"), product("3", breadcrumbs=["Cups"])], "a")
    publish(store, 1, [kettle("2", "TEA / kettles", "900 g", "2 l"), product("4")], "b")
    query = "SELECT site, weight_g, cordless, size, name_spec FROM facets.tea_kettles ORDER BY site"
    assert rows(store, query) == [("a", 1200.0, True, "Large", "it's"), ("b", 900.0, True, "2 l", "it's")]
    assert rows(store, "SELECT name FROM facets.cups") == [("Product 3",)]
    publish(store, 2, [kettle("1", "Pots", "1 kg", "1 l")], "a")
    assert rows(store, "SELECT category, facet_view FROM categories") == [
        ("Pots", "facets.pots"),
        ("TEA / kettles", "facets.tea_kettles"),
    ]
    assert rows(store, "SELECT site, size_ml FROM facets.tea_kettles") == [("b", 2000.0)]
    assert rows(store, "SELECT count(*) FROM duckdb_views WHERE schema_name = 'facets'") == [(2,)]
