"""Rules learnt from plain pages must read pages on which the template has gained a state."""

from decimal import Decimal
from functools import cache

import pytest

from stocktake.extract.product import Extractor
from stocktake.induce.field_rules import currency_notes, induce_field_rules, rules_for_examples
from stocktake.pipeline.extraction import read_with_rules
from stocktake.rules.model import Rule, RuleSet, xpath
from tests.annotate.fields.pages import BUY, json_ld, page, teasers


def usual(text):
    return f'<span class="amount">{text}</span>'


def lamp(n, box=None, above="", stock="In stock", buy=BUY, head="", below=""):
    box = usual(f"£{n}0.00") if box is None else box
    body = (
        f'<div class="panel"><p class="code">Item no.: L-{n}</p>{above}<div class="cost">{box}</div>'
        f'<p class="stock">{stock}</p>{buy}</div>{below}<p>{"A steel arm holds a linen shade. " * 8}</p>'
    )
    return page(body, head, f"Lamp {n}", after=teasers(), url=f"https://shop.example/p/{n}")


def learnt(pages):
    return Extractor(RuleSet(tuple(induce_field_rules(pages[:3], pages))))


@cache
def plain_rules():
    gone = {"stock": "Out of stock", "buy": BUY.replace("<button", "<button disabled")}
    return learnt([lamp(n, **(gone if n % 4 == 0 else {})) for n in range(1, 13)])


def plan(words):
    return f'<div>{words} <div class="cost">{usual("£9.99")}</div></div>'


NOW, WAS = usual("£59.99"), usual("£79.99")
SALES = {
    "del and ins": f"<del>{WAS}</del> <ins>{NOW}</ins>",
    "struck by a stylesheet": f'{WAS} <span class="deal">£59.99</span>',
    "struck by a stylesheet, unnamed": f'{WAS} <span class="x1">£59.99</span>',
    "struck by a stylesheet, after": f'<b class="x1">£59.99</b> {WAS}',
    "was and now": f'<span class="small">Was {WAS}</span> <strong>Now £59.99</strong>',
    "german": f"<div>Statt {WAS}</div><div>nur <b>£59.99</b></div>",
    "finnish": f"<div>Ennen {WAS}</div><div>Nyt <b>£59.99</b></div>",
    "with a saving": f"<p>RRP {WAS}</p><p><b>£59.99</b></p><p>You save {usual('£20.00')} (25%)</p>",
    "a percentage": f"{WAS} <i>-25%</i> <b>£59.99</b>",
    "no known word": f"<span>Qorv {WAS}</span> <strong>Tesh £59.99</strong> <i>-25%</i>",
}
OTHER_STATES = {
    "from": {"box": usual("From £59.99")},
    "a range": {"box": f"{NOW} – {WAS}"},
    "instalments": {"box": f'<div class="small">From {usual("£5.00")} a month, or</div>{NOW}'},
    "french instalments": {"box": f"<div>Payez en 4 fois {usual('£15.00')} sans frais</div>{NOW}"},
    "instalments in no known words": {"box": f"<div>Qorv 12 tesh {usual('£5.00')}</div>{NOW}"},
    "net first": {"box": f"<div>{usual('£49.99')} excl. VAT</div><div>{NOW} incl. VAT</div>"},
    "polish net first": {"box": f"<div>{usual('£48.77')} netto</div><div>{NOW}</div>"},
    "a care plan": {"box": NOW, "above": plan("Add a 3-year care plan")},
    "spanish insurance": {"box": NOW, "above": plan("Añade un seguro de 2 años por")},
    "a delivery charge": {"box": NOW, "above": plan("Lieferung:")},
    "a member's price": {"box": f"<div>Club price {usual('£49.99')}</div>{NOW}"},
    "a coupon": {"box": f"<div>{usual('£53.99')} with code LAMP10</div>{NOW}"},
    "a unit price": {"box": f"<small>{usual('£119.98')} / kg</small> {NOW}"},
    "a multibuy": {"box": f"<div>2 for {usual('£100.00')}</div>{NOW}"},
    "the lowest in 30 days": {"box": f"<div>Lowest price in the last 30 days: {usual('£54.99')}</div>{NOW}"},
    "split inside": {"box": usual("<span>£</span><span>59</span><sup>99</sup>")},
    "split outside": {"box": f"{usual('£59')}<sup>.99</sup>"},
    "split outside with no mark": {"box": f"{usual('£59')}<sup>99</sup>"},
    "another element": {"box": '<b class="deal">£59.99</b>'},
}


@pytest.mark.parametrize("box", SALES.values(), ids=SALES)
def test_a_sale(box):
    record = plain_rules().extract(lamp(20, box).page)
    assert (record.price, record.regular_price, record.currency) == (Decimal("59.99"), Decimal("79.99"), "GBP")


@pytest.mark.parametrize("state", OTHER_STATES.values(), ids=OTHER_STATES)
def test_another_amount_appears(state):
    record = plain_rules().extract(lamp(20, **state).page)
    assert (record.price, record.regular_price, record.currency) == (Decimal("59.99"), None, "GBP")


@pytest.mark.parametrize(
    "words",
    [
        "Add a 2-year protection plan",
        pytest.param("Add a 3-year care plan", marks=pytest.mark.xfail(reason="Only half understood.", strict=True)),
    ],
)
def test_a_page_that_has_lost_its_price_does_not_take_the_care_plans(words):
    assert plain_rules().extract(lamp(20, "", plan(words)).page).price is None


@pytest.mark.parametrize(
    ("stock", "is_enabled", "expected"),
    [
        ("Ready to dispatch", True, "InStock"),
        ("Back in stock soon", False, "OutOfStock"),
        ("Available again in March. Get an email", False, "OutOfStock"),
        ("Bald wieder lieferbar", False, "OutOfStock"),
        ("Qorv tesh", False, "OutOfStock"),
        ("Qorv tesh", True, "InStock"),
        ("Pre-order: ships in May", True, "PreOrder"),
    ],
)
def test_stock_is_worded_anew(stock, is_enabled, expected):
    buy = BUY if is_enabled else BUY.replace("<button", "<button disabled")
    assert plain_rules().extract(lamp(20, stock=stock, buy=buy).page).availability == expected


def test_a_product_that_has_lost_its_whole_offer_is_out_of_stock():
    body = '<p class="code">Item no.: L-20</p><p>Steel.</p><p class="error">This product is currently unavailable.</p>'
    record = read_with_rules(page(body, name="Lamp 20", after=teasers()).page, plain_rules())
    assert (record.page_type, record.price, record.availability) == ("product", None, "OutOfStock")


def test_the_rest_of_the_box_is_kept():
    box = f"{NOW} <small>({usual('£49.99')} excl. VAT)</small><p>£11.99 / 100 g</p><p>Members pay £54.00</p>"
    record = plain_rules().extract(lamp(20, box).page)
    assert (record.net_price, record.unit_price, record.unit_price_per) == (Decimal("49.99"), Decimal("119.90"), "kg")
    assert [(offer.kind, offer.price, offer.currency) for offer in record.offers] == [("member", 54, "GBP")]


def test_offers_outside_the_box_get_a_rule():
    def tiered(n):
        rows = "".join(f"<tr><td>{count}+</td><td>£{10 * n - less}.00</td></tr>" for count, less in ((10, 2), (50, 4)))
        return lamp(n, below=f"<p>{'Made to last. ' * 14}</p><table>{rows}</table>")

    record = learnt([tiered(n) for n in range(3, 11)]).extract(tiered(20).page)
    assert [(offer.kind, offer.min_quantity, offer.price) for offer in record.offers] == [
        ("quantity_break", 10, 198),
        ("quantity_break", 50, 196),
    ]


def test_offers_in_markup_get_a_rule():
    def shared(n):
        own = {"@type": "Offer", "price": 10 * n, "seller": {"name": "Lumen Yard"}}
        other = {"@type": "Offer", "price": 11 * n, "seller": {"name": "Bright Bros"}}
        return lamp(n, head=json_ld(name=f"Lamp {n}", offers=[own, other]))

    record = learnt([shared(n) for n in range(2, 8)]).extract(shared(20).page)
    assert [(o.kind, o.seller, o.price, o.currency) for o in record.offers] == [("seller", "Bright Bros", 220, "GBP")]


def test_a_state_that_one_sampled_page_has_is_learnt():
    def moved(n):
        return lamp(n, "", below=f'<h2 class="flash">Now £{n}5.00</h2>')

    rules = learnt([moved(7), *(lamp(n) for n in range(10, 22))])
    assert rules.extract(moved(30).page).price == 305
    assert rules.extract(lamp(31).page).price == 310


@pytest.mark.parametrize(
    "stars",
    [
        lambda n: {
            "head": json_ld(
                name=f"Lamp {n}", aggregateRating={"ratingValue": 60 + n, "bestRating": 100, "reviewCount": n}
            )
        },
        lambda n: {"above": f'<div class="rating"><b title="{3 + n / 20} out of 5"></b> <a>{n} reviews</a></div>'},
    ],
)
def test_ratings(stars):
    record = learnt([lamp(n, **stars(n)) for n in range(2, 10)]).extract(lamp(20, **stars(20)).page)
    assert (record.rating, record.review_count, record.custom) == (4, 20, {})


def test_a_rating_that_few_products_have():
    def rated(n):
        return lamp(n, head=json_ld(name=f"Lamp {n}", aggregateRating={"ratingValue": 4.5, "reviewCount": n}))

    record = learnt([rated(n) if n == 38 else lamp(n) for n in range(1, 61)]).extract(rated(70).page)
    assert (record.rating, record.review_count) == (4.5, 70)


@pytest.mark.parametrize("name", ["rating", "review_count", "offers", "unit_price", "net_price"])
def test_a_custom_field_named_like_a_newer_one_stays_custom(name):
    own = Rule(name, (xpath("//p[@class='code']"),), mode="set", origin="override")
    rules = RuleSet((*plain_rules().rules.rules, own))
    record = Extractor(rules).extract(lamp(20, f"{NOW} <small>({usual('£49.99')} excl. VAT)</small>").page)
    assert (record.custom, record.net_price) == ({name: "Item no.: L-20"}, Decimal("49.99"))


@pytest.mark.parametrize("name", ["rating", "review_count", "offers", "unit_price", "net_price"])
def test_so_does_one_that_is_learnt_from_an_example(name):
    def rated(n):
        return lamp(n, above=f'<p class="stars">{n} out of 5</p>')

    rules = rules_for_examples(name, [(rated(3), "3 out of 5")], [rated(2)])
    record = Extractor(RuleSet(tuple(rules))).extract(rated(4).page)
    assert (record.custom, record.rating) == ({name: "4 out of 5"}, None)


def test_a_corrected_price_keeps_the_rest_of_its_box():
    own = Rule("price", (xpath("//ins"),), mode="set", origin="override")
    record = Extractor(RuleSet((own, *plain_rules().rules.rules))).extract(lamp(20, SALES["del and ins"]).page)
    assert (record.provenance["price"].origin, record.regular_price) == ("override", Decimal("79.99"))


def test_an_excluded_former_price_is_not_read_from_the_box():
    rules = RuleSet((*plain_rules().rules.rules, Rule("regular_price", mode="exclude", origin="override")))
    assert Extractor(rules).extract(lamp(20, SALES["del and ins"]).page).regular_price is None


@pytest.mark.parametrize(("clue", "code"), [("", None), ("<a href='mailto:care@lumen.com.pk'>Write</a>", "PKR")])
def test_a_shared_sign_is_settled_by_any_page_of_the_site_or_asked_for(clue, code):
    pages = [lamp(n, usual(f"Rs {n}50"), below=clue * (n == 38)) for n in range(1, 61)]
    rules = learnt(pages)
    assert rules.extract(pages[0].page).currency == code
    assert ["currency: CODE" in note for note in currency_notes(rules.rules.rules, pages)] == [True] * (not code)
    assert Extractor(rules.rules, "LKR").extract(pages[0].page).currency == "LKR"


def test_prestashops_stand_ins_are_no_brand_or_mpn():
    def product(n, brand, mpn):
        shop = '<script>var prestashop = {"shop":{"name":"Acme Store"}};</script>'
        return lamp(n, head=shop + json_ld(name=f"Lamp {n}", sku=f"L-{n}", mpn=mpn, brand={"name": brand}))

    rules = learnt([product(n, f"Maker {n}", f"M-{n}") for n in range(1, 7)])
    real, stand_in = (rules.extract(product(9, *given).page) for given in (("Orbi", "M-9"), ("Acme Store", "L-9")))
    assert (real.brand, real.mpn, stand_in.brand, stand_in.mpn) == ("Orbi", "M-9", None, None)
