"""Second nights on which the shop changes its pages in ways that the rules have not seen."""

import re
from decimal import Decimal

from stocktake.demo.pages import product_path
from tests.pipeline.shops import catalog_specs, query, true_specs


def edit_pages(shop, monkeypatch, edits):
    """Serve these products' pages with a pattern replaced."""
    answer, by_path = shop.answer, {product_path(product): edit for product, *edit in edits}

    def edited(target):
        found = answer(target)
        if target not in by_path:
            return found
        pattern, replacement = by_path[target]
        return found._replace(body=re.sub(pattern, replacement, found.body.decode(), count=1, flags=re.S).encode())

    monkeypatch.setattr(shop, "answer", edited)


def plain(shop):
    return [p for p in shop.products if p.specs and not (p.variants or p.regular_price) and p.availability == "InStock"]


def test_new_states_are_learnt_from_one_page_and_a_broken_page_is_held(shop, learnt, monkeypatch):
    wrapped, cut = plain(shop)[:2]
    wrap = r'\g<0><span class="wrap">Zyx <span class="price">€2.50</span></span>'
    edit_pages(shop, monkeypatch, [(wrapped, '<p class="prices">', wrap), (cut, '<table class="specs">.*', "Error")])
    wrapped.reprice("61.20")
    assert learnt.next() == 0
    learnt.assert_right()
    held = query(learnt.home, "SELECT url FROM products WHERE NOT seen OR len(stale_fields) > 0")
    assert held == [(shop.product_url(cut),)]
    assert query(learnt.home, "SELECT new_price FROM changes") == [(Decimal("61.20"),)]

    monkeypatch.setenv("STOCKTAKE_CHROMIUM", "no-such-browser")
    assert learnt.next() == 0
    assert "second look" not in str([attempt["how"] for attempt in learnt.last.details["attempts"]])
    learnt.assert_right()


def test_pinned_rules_hold_what_they_misread(shop, learnt, monkeypatch):
    assert learnt.command("rules", "pin", "demo", learnt.last.rules_version) == 0
    product, old = plain(shop)[0], plain(shop)[0].price
    edit_pages(shop, monkeypatch, [(product, '<span class="price">.*?</span>', r'<span class="price">€1.00</span>')])
    product.reprice("61.20")
    edit_pages(shop, monkeypatch, [(product, '<div class="description">', r"<h4>Yours for €61.20</h4>\g<0>")])
    assert learnt.next() == 0
    held = "SELECT price FROM products WHERE list_contains(stale_fields, 'price')"
    assert query(learnt.home, held) == [(old,)]
    assert ("1.00", "61.20", "held") in query(learnt.home, "SELECT value, witness_value, outcome FROM doubts")
    assert query(learnt.home, "FROM changes") == []


def test_a_clearance_that_witnesses_confirm_is_published(shop, learnt):
    for product in shop.products:
        product.regular_price = None
        product.reprice(round(product.price * Decimal("0.6"), 2))
    assert learnt.next() == 0
    learnt.assert_right()
    assert learnt.last.shares["price"]["confirmed"] == 1


def test_an_override_makes_no_changes_even_where_the_page_changed_too(shop, learnt):
    product = plain(shop)[0]
    unwanted = product.specs[0].name
    learnt.configure(overrides=[{"field": "specs", "action": "exclude", "regex": f"^{re.escape(unwanted)}:"}])
    product.reprice("61.20")
    assert learnt.next() == 0
    assert catalog_specs(learnt.home) == {spec for spec in true_specs(shop) if spec[2] != unwanted}
    assert query(learnt.home, "SELECT change FROM changes") == [("price",)]


def test_another_table_in_the_markup_of_the_specifications_is_not_published(shop, learnt, monkeypatch):
    rows = "<tr><th>Mainland</th><td>2 days</td></tr><tr><th>Islands</th><td>5 days</td></tr>"
    table = rf'<section><h2>Delivery</h2><table class="specs">{rows}</table></section>\g<0>'
    edit_pages(shop, monkeypatch, [(plain(shop)[0], "</main>", table)])
    assert learnt.next() == 0
    assert catalog_specs(learnt.home) == true_specs(shop)


def test_a_shop_with_no_specifications_passes(shop, nights):
    for product in shop.products:
        product.specs = []
    assert nights.next() == 0
    assert (nights.last.status, nights.last.precision) == ("passed", None)


def test_a_coupon_comes_and_goes_without_failing_the_run(shop, learnt, monkeypatch):
    product = plain(shop)[0]
    learnt.configure(overrides=[{"field": "coupon", "example": "SPRING", "page": shop.product_url(product)}])
    with monkeypatch.context() as patch:
        edit_pages(shop, patch, [(product, '<p class="code">', r'<p class="coupon">SPRING</p>\g<0>')])
        assert learnt.next() == 0
    assert learnt.next() == 0
    assert query(learnt.home, "SELECT change, old_value, new_value FROM changes ORDER BY day") == [
        ("custom", None, "SPRING"),
        ("custom", "SPRING", None),
    ]
    assert query(learnt.home, "FROM products WHERE cardinality(custom) > 0 OR len(stale_fields) > 0") == []
