from datetime import timedelta
from decimal import Decimal

import duckdb

from stocktake.pipeline.job import today
from stocktake.pipeline.rulebook import Rulebook
from tests.pipeline.shops import catalog_products, catalog_specs, query, true_products, true_specs


def test_rules_are_induced_then_reused_then_repaired(shop, nights, monkeypatch, capsys):
    assert nights.next() == 0
    first = nights.last
    assert (first.status, first.repairs) == ("passed", 0)
    assert "knowledge-base products" in first.details["figures"]["evidence"]
    nights.assert_right()

    shop.products[3].reprice("77.70")  # Three other pages show it as a related product.
    with monkeypatch.context() as patch, duckdb.connect(nights.home / "catalog.duckdb", read_only=True) as analyst:
        patch.setenv("STOCKTAKE_CHROMIUM", "no-such-browser")
        assert nights.next() == 0
        assert analyst.sql("SELECT count(*) FROM products").fetchall() == [(40,)]
    assert (nights.last.status, nights.last.rules_version) == ("passed", first.rules_version)
    assert "36 pages are unchanged" in capsys.readouterr().err
    nights.assert_right()

    shop.design = "modern"
    assert nights.next() == 0
    third = nights.last
    assert (third.status, third.repairs) == ("passed", 1)
    assert "failed" in {check["outcome"] for check in third.details["attempts"][0]["checks"]}
    assert Rulebook(nights.store, "demo").ledger().current == third.rules_version != first.rules_version
    nights.assert_right()


def test_when_no_repair_can_work_the_last_good_catalog_stays(shop, learnt, capsys):
    learnt.configure(quality={"repairs": 1})
    good = learnt.last
    shop.design = "broken"
    assert learnt.next() == 1
    assert "the last good catalog stays" in capsys.readouterr().out
    assert (learnt.last.status, learnt.last.repairs) == ("failed", 1)
    assert "pairs per page fell" in learnt.last.reason
    assert Rulebook(learnt.store, "demo").ledger().current == good.rules_version
    learnt.assert_right()


def test_a_delisting_fails_until_it_is_accepted(shop, learnt, capsys):
    learnt.configure(quality={"repairs": 0})
    assert learnt.command("accept", "demo") == 2
    before = true_products(shop)
    del shop.products[15:]
    assert learnt.next() == 1
    assert "stocktake accept demo" in capsys.readouterr().out
    assert catalog_products(learnt.home) == before
    assert learnt.command("accept", "demo") == 0
    learnt.assert_right()
    assert learnt.next() == 0


def test_fields_fail_one_by_one(shop, learnt):
    learnt.configure(quality={"repairs": 0})
    products, specs = true_products(shop), true_specs(shop)
    kept = [product.specs for product in shop.products]
    for product in shop.products:
        product.specs = []
    shop.products[0].reprice("12.34")
    assert learnt.next() == 1
    assert "specs" in learnt.last.stale_fields
    assert catalog_products(learnt.home) == true_products(shop) != products
    assert catalog_specs(learnt.home) == specs

    products = true_products(shop)
    for product, pairs in zip(shop.products, kept, strict=True):
        product.specs = pairs[:-1]
        product.reprice(product.price * 100)
    assert learnt.next() == 1
    assert "100 times" in learnt.last.reason
    assert catalog_products(learnt.home) == products
    assert catalog_specs(learnt.home) == true_specs(shop)
    assert query(learnt.home, "SELECT count(price) FROM price_history WHERE day = ?", learnt.day) == [(0,)]


def test_too_little_evidence_is_unknown_and_published(shop, nights):
    del shop.products[2:]
    assert nights.next() == 0
    assert query(nights.home, "SELECT status FROM runs") == [("unknown",)]
    assert {row[2] for row in catalog_products(nights.home)} == {Decimal(p.price) for p in shop.products}


def test_a_past_day_with_no_archive_is_skipped(shop, nights, capsys):
    assert nights.command("run", nights.file, "--date", today() - timedelta(days=3)) == 0
    assert "no archive" in capsys.readouterr().out
    assert shop.requests == []
    assert query(nights.home, "SELECT status, (SELECT count(*) FROM price_history) FROM runs") == [("skipped", 0)]


def test_a_bare_address_is_enough_and_is_remembered_by_name(shop, nights):
    assert nights.command("run", shop.url) == 0
    nights.name = f"127-0-0-1-{shop.port}"
    nights.assert_right()
    shop.products[0].reprice("1.23")
    assert nights.command("run", nights.name) == 0
    nights.assert_right()
    assert query(nights.home, "SELECT count(*) FROM price_history WHERE variant_id IS NULL") == [(40,)]
