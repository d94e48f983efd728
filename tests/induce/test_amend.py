from decimal import Decimal

import pytest

from stocktake.html.document import Document
from stocktake.induce.amend import amend, read_field
from stocktake.rules.model import Rule, RuleSet, xpath

RULES = RuleSet(
    (
        Rule("name", (xpath("//h1"),)),
        Rule("price", (xpath("//span[@class='cost']"),)),
        Rule("availability", (xpath("//p[@class='stock']"),)),
    )
)


def page(box, stock="In stock"):
    return Document.from_html(f"""<html><body><main><h1>Copper kettle</h1><div class="box">{box}</div>
        <p class="stock">{stock}</p><button>Add to cart</button></main></body></html>""")


def cost(amount):
    return f'<span class="cost">€{amount}</span>'


def amended(field, document, value):
    others = [page(cost("12.50")), page(f"{cost('7.00')} <small><b>€1.00</b> deposit</small>", "Out of stock")]
    return amend(RULES, field, {document: value}, others, lambda _, given, wanted: given == wanted)


@pytest.mark.parametrize("box", ["<i>Wrap {extra}</i> {price}", "{extra} <b>€{bare}</b>"])
def test_one_page_teaches_a_state_that_holds_for_others_like_it(box):
    pages = [page(box.format(extra=cost("3.00"), price=cost(price), bare=price)) for price in ("40.00", "55.00")]
    rules = amended("price", pages[0], Decimal(40))
    assert list(read_field(rules, "price", [*pages, page(cost("9.00"))])) == [40, 55, 9]


def test_a_stock_line_can_be_taught_to_mean_its_opposite():
    rules = amended("availability", page(cost("5.00"), "In stock from 3 May"), "OutOfStock")
    pages = [page(cost("5.00"), line) for line in ("In stock from 21 May", "In stock")]
    assert list(read_field(rules, "availability", pages)) == ["OutOfStock", "InStock"]


def test_a_rule_can_be_barred_from_a_state():
    unpriced = page(f'<div class="instead">Try our {cost("3.00")} mug</div>')
    assert list(read_field(amended("price", unpriced, None), "price", [unpriced, page(cost("9.00"))])) == [None, 9]


def test_nothing_is_learnt_that_would_spoil_another_page():
    assert amended("availability", page(cost("12.50")), "OutOfStock") is None
