from decimal import Decimal

import pytest

from stocktake.annotate.fields.judge import judge_fields
from stocktake.induce.field_rules import induce_field_rules
from tests.annotate.fields.pages import BUY, page
from tests.annotate.fields.test_reading import read
from tests.annotate.fields.test_rules import read as extract

BOTH_WAYS = [
    "{net} € <span>({gross} € inkl. MwSt.)</span>",
    "{net} € ({gross} € inkl. 20% MwSt.)",
    "<b>{net} €</b> <small>{gross} € TTC</small>",
    "£{net} <span>(£{gross} inc VAT)</span>",
    "£{net} + VAT <span>£{gross}</span>",
    "<b>£{gross}</b> (ex VAT £{net})",
    "<b>{gross} zł</b> (netto {net} zł)",
    "{gross} € <small>(netto {net} €)</small>",
    "Cena netto: <b>{net} zł</b> Cena brutto: <i>{gross} zł</i>",
    "{net}円<span>(税込{gross}円)</span>",
    "<b>{net} €</b> / <span>{gross} € IVA incluido</span>",
]


def offer(line, net=100):
    return f'<p class="price">{line.format(net=net, gross=net * 6 // 5)}</p>{BUY}'


@pytest.mark.parametrize("line", BOTH_WAYS)
def test_the_price_is_the_one_with_tax(line):
    record = judge_fields(page(offer(line)))
    assert (record.price, record.regular_price, read("price", offer(line))) == (120, None, 120)


@pytest.mark.parametrize("line", BOTH_WAYS[::3])
def test_rules_read_the_price_with_tax(line):
    pages = [page(offer(line, 35 * n), name=f"Lamp {n}") for n in range(1, 7)]
    record = extract(induce_field_rules(pages, pages), page(offer(line, 500)))
    assert (record.price, record.regular_price) == (600, None)


@pytest.mark.parametrize(
    "line",
    [
        "<del>£120</del> <b>£100</b> inc VAT",
        "<b>£100</b> <del>£120</del> inc VAT",
        "£100 inc VAT <span>(was £120)</span>",
        "£100 (inc VAT) <span>£120</span>",
        "RRP £120 <b>£100</b> ex VAT",
        "<b>£100</b> – <b>£120</b> inc VAT",
        *(
            pytest.param(line, marks=pytest.mark.xfail(reason="The two differ by a rate of tax.", strict=True))
            for line in ("<b>100 kr</b> <span>125 kr</span> inkl. moms", "<b>£100</b> <span>Large £120 inc VAT</span>")
        ),
    ],
)
def test_a_tax_note_does_not_make_two_prices_one(line):
    assert (judge_fields(page(offer(line))).price, read("price", offer(line))) == (100, 100)


def test_the_former_price_has_tax_too():
    html = offer("<del>£150.00 <i>(£180.00 inc VAT)</i></del> £83.25 <i>(£99.90 inc VAT)</i>")
    record = judge_fields(page(html))
    assert (record.price, record.regular_price) == (Decimal("99.90"), 180)
    assert (read("price", html), read("regular_price", html)) == (Decimal("99.90"), 180)
