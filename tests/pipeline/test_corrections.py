from stocktake.pipeline.rulebook import Rulebook
from stocktake.pipeline.sites import find_site
from tests.pipeline.shops import query


def brands(nights):
    return dict(query(nights.home, "SELECT url, brand FROM products"))


def test_an_example_outlives_a_redesign(shop, nights, capsys):
    """The user wants the department as the brand, which no induction would guess."""
    product = shop.products[4]
    example = {"field": "brand", "example": product.breadcrumbs[-1], "page": shop.product_url(product)}
    nights.configure(overrides=[example])
    wanted = {shop.product_url(p): p.breadcrumbs[-1] for p in shop.products}
    assert nights.next() == 0
    assert brands(nights) == wanted

    shop.design = "modern"
    assert nights.next() == 0
    assert nights.last.repairs == 1
    assert brands(nights) == wanted
    nights.assert_right()

    nights.configure(quality={"repairs": 0}, overrides=[{**example, "example": "Not on the page"}])
    assert nights.next() == 1
    assert "Not on the page" in capsys.readouterr().out
    assert brands(nights) == wanted


def test_a_price_example_survives_a_price_change_and_then_a_redesign(shop, nights):
    product = next(p for p in shop.products if not p.variants and not p.regular_price)
    nights.configure(overrides=[{"field": "price", "example": str(product.price), "page": shop.product_url(product)}])
    assert nights.next() == 0
    product.reprice("4321.50")
    assert nights.next() == 0
    assert "out of date" in nights.last.details["warnings"][0]
    shop.design = "modern"
    assert nights.next() == 0
    nights.assert_right()


def test_a_selector_that_stops_matching_is_reported_and_a_pin_stops_repair(shop, nights, capsys):
    nights.configure(overrides=[{"field": "first_label", "css": "table.specs td.label"}])
    assert nights.next() == 0
    found = dict(query(nights.home, "SELECT url, custom['first_label'] FROM products"))
    assert found == {shop.product_url(p): p.specs[0].name if p.specs else None for p in shop.products}
    rulebook = Rulebook(nights.store, "demo")
    rulebook.pin(rulebook.ledger().current)
    shop.design = "modern"
    assert nights.next() == 1
    assert nights.last.repairs == 0
    assert "the override of first_label (table.specs td.label) gives a value for 0" in capsys.readouterr().out


def test_an_invalid_selector_stops_the_run_before_any_fetch(shop, nights, capsys):
    nights.configure(overrides=[{"field": "price", "xpath": "//["}])
    assert nights.next() == 2
    assert "overrides[1]: invalid xpath" in capsys.readouterr().err
    assert shop.requests == []


def test_a_run_by_name_reads_the_edited_file_and_leaves_overridden_specs_unjudged(learnt, monkeypatch):
    (learnt.home / "sites/demo/site-file.json").unlink()  # As after a run in Airflow.
    monkeypatch.setenv("STOCKTAKE_SITES", str(learnt.file.parent))
    learnt.configure(overrides=[{"field": "specs", "action": "add", "css": "#shipping"}])
    assert learnt.command("run", "demo") == 0
    assert query(learnt.home, "SELECT count(*) FROM specs WHERE name = 'Express'") == [(40,)]
    assert (learnt.last.precision, learnt.last.repairs) == (None, 0)


def test_a_knowledge_base_that_cannot_be_read_is_not_remembered(shop, nights, tmp_path):
    (tmp_path / "junk.csv").write_text("a,b\n1,2\n")
    assert nights.command("run", shop.url, "--kb", tmp_path / "junk.csv") == 2
    assert find_site(nights.store, shop.url).knowledge == ()
