"""Former prices that only a stylesheet strikes through, by a generated class."""

import pytest

from stocktake.induce.field_rules import induce_field_rules
from stocktake.rules.model import Rule, xpath
from tests.annotate.fields.pages import BUY, json_ld, page, teasers
from tests.annotate.fields.test_rules import read

STRIKE = "<style>.css-9qw3zz{text-decoration:line-through}</style>"


def lamp(n, beside="", head=STRIKE, first=False):
    amounts = [f'<span class="css-1x9k2a">£{n}0.00</span>', beside and f'<span class="css-9qw3zz">{beside}</span>']
    offer = "".join(reversed(amounts) if first else amounts)
    return page(
        f"<div>{offer}</div>{BUY}<div>Steel</div>", head, f"Lamp {n}", after=teasers(), url=f"https://shop.example/{n}"
    )


@pytest.mark.parametrize(("on_sale", "first"), [((), False), ((2, 7), False), ((7,), False), ((2, 7), True)])
def test_the_former_price_is_read(on_sale, first, renderer):
    pages = [lamp(n, f"£{n}7.00" * (n in on_sale), first=first) for n in range(1, 11)]
    renderer.render(pages[1])
    rules = induce_field_rules(pages[:2], pages)
    sale, plain = read(rules, lamp(20, "£260.00", first=first)), read(rules, lamp(20))
    assert (sale.price, sale.regular_price, plain.price, plain.regular_price) == (200, 260, 200, None)


@pytest.fixture(scope="module")
def rules_by_markup():
    pages = [lamp(n, head=json_ld(name=f"Lamp {n}", offers={"price": 10 * n})) for n in range(1, 7)]
    return induce_field_rules(pages, pages)


@pytest.mark.parametrize(
    ("beside", "former"),
    [("£260.00", 260), ("– £260.00", None), ("£260.00 / kg", None), ("€260.00", None)],
)
def test_only_a_bare_amount_is_taken_for_it(beside, former, rules_by_markup):
    head = json_ld(name="Lamp 20", offers={"price": 200})
    assert read(rules_by_markup, lamp(20, beside, head)).regular_price == former


@pytest.mark.parametrize(("beside", "former"), [("£240.00", 240), ("£240.00 inc VAT", None), ("", None)])
def test_a_released_rule_for_the_higher_of_a_pair(beside, former):
    box = (xpath("//main/div[1]"),)
    rules = [Rule("price", box), Rule("regular_price", box, options={"higher_of_pair": True, "needs_sign": True})]
    assert read(rules, lamp(20, beside)).regular_price == former


def test_a_pair_that_was_seen_unstruck_is_no_sale(renderer):
    pages = [lamp(n, f"£{n}7.00", head="") for n in range(1, 7)]
    renderer.render(pages[0])
    assert read(induce_field_rules(pages[:1], pages), lamp(20, "£260.00", head="")).regular_price is None
