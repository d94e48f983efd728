from decimal import Decimal

import pytest

from stocktake.errors import InputError
from stocktake.extract.product import Extractor
from stocktake.html.document import Document
from stocktake.induce.field_rules import induce_field_rules, rules_for_examples
from stocktake.rules.model import RuleSet
from tests.annotate.fields.pages import BUY, json_ld, page, teasers


def product(n, state="plain", stated=None, build="1x9k2"):
    offer = {
        "plain": f'<span class="amount">{n}.099,50 €</span>',
        "sale": f'<span class="amount"><s>{n + 1}.000,00 €</s></span> <b class="deal">{n}.099,50 €</b>',
        "range": f'<span class="amount">{n}.099,50 €</span> – <span class="amount">{n + 2}.000,00 €</span>',
        "sold out": "",
    }[state]
    stock = '<p class="stock">Sold out</p>' if state == "sold out" else BUY
    body = (
        f'<div class="gallery"><img src="/i/{n}.jpg" alt="Lamp {n}"></div>'
        f'<div class="css-{build} pricing">{offer}</div>'
        f"{stock}<ul>{'<li>New</li>' * (n % 3)}<li>Item no.: L-{n}</li><li>Ships in {n + 1} days or less</li></ul>"
        f'<div class="description"><p>Lamp number {n} has a steel arm and a linen shade, and lights any desk.</p></div>'
    )
    trail = f'<div class="breadcrumb"><a href="/">Home</a> / <a href="/c/{n % 2}">Room {n % 2}</a> / Lamp {n}</div>'
    head = json_ld(name=f"Lamp {n}", offers={"price": stated, "priceCurrency": "EUR"}) if stated else ""
    return page(body, head, f"Lamp {n}", trail, teasers(("4,50 €", "31,00 €")), f"https://shop.example/p/{n}", "de")


def read(rules, document):
    return Extractor(RuleSet(tuple(rules))).extract(document.page)


@pytest.fixture(scope="module")
def rules():
    """Learnt from plain pages only."""
    pages = [product(n) for n in range(1, 13)]
    return induce_field_rules(pages[:4], pages)


def test_every_field_gets_a_rule(rules):
    record = read(rules, product(41))
    assert (record.name, record.sku, record.price, record.currency) == ("Lamp 41", "L-41", Decimal("41099.50"), "EUR")
    assert (record.availability, record.breadcrumbs, record.regular_price) == ("InStock", ["Room 1"], None)
    assert record.images == ["https://shop.example/i/41.jpg"]
    assert record.description.startswith("Lamp number 41 has")


def test_rules_hold_in_states_that_were_never_seen(rules):
    sale, ranged, gone = (read(rules, product(41, state)) for state in ("sale", "range", "sold out"))
    assert (sale.price, sale.regular_price, sale.currency) == (Decimal("41099.50"), 42000, "EUR")
    assert (ranged.price, ranged.regular_price) == (Decimal("41099.50"), None)
    assert gone.price is None
    assert gone.availability == "OutOfStock"


def test_rules_outlast_a_new_build(rules):
    assert read(rules, product(41, build="7qq31")).price == Decimal("41099.50")
    assert not any("css-" in rule.selectors[0].value for rule in rules)


def test_a_rare_state_in_the_pool_is_learnt():
    pages = [product(n, {37: "sold out", 38: "sale"}.get(n, "plain")) for n in range(1, 61)]
    rules = induce_field_rules(pages[:4], pages)
    assert read(rules, product(70, "sold out")).availability == "OutOfStock"
    assert read(rules, product(70, "sale")).regular_price == 71000


def test_markup_that_is_stale_on_some_pages_does_not_become_the_rule():
    pages = [product(n, "sale", f"{n + 1}000") if n == 38 else product(n, stated=f"{n}099.50") for n in range(1, 61)]
    rules = induce_field_rules(pages[:4], pages)
    assert read(rules, product(70, "sale", "71000")).price == Decimal("70099.50")


@pytest.mark.parametrize("line", ["<p>{}</p>", "<p><b>Availability:</b> {}</p>", '<p aria-label="{0}">{0}</p>'])
@pytest.mark.parametrize("words", ["In stock", "Only 3 left in stock", "Ships in 2 days"])
def test_a_stock_rule_does_not_hang_on_the_words_that_it_reads(line, words):
    def lamp(n, said, buy):
        return page(f'<p class="price">£{n}.00</p>{line.format(said)}{buy}', name=f"Lamp {n}", after=teasers())

    pages = [lamp(n, words, BUY) for n in range(1, 7)]
    rules = induce_field_rules(pages, pages)
    assert read(rules, lamp(9, words, BUY)).availability == "InStock"
    assert read(rules, lamp(9, "Out of stock", "")).availability == "OutOfStock"


def test_a_few_pages_with_a_badge_in_the_heading_refine_the_name_rule():
    def lamp(n):
        html = product(n).html
        badged = html.replace("</h1>", " <b>Refurbished</b></h1>") if n % 25 == 0 else html
        return Document.from_html(badged, f"https://shop.example/p/{n}")

    pages = [lamp(n) for n in range(1, 61)]
    assert read(induce_field_rules(pages[:4], pages), lamp(75)).name == "Lamp 75"


def test_a_sites_currency_overrules_a_guess_at_the_dollar():
    pages = [page(f'<p class="price">${n}.00</p>{BUY}', name=f"Lamp {n}") for n in range(1, 17)]
    rules = RuleSet(tuple(induce_field_rules(pages, pages)))
    assert [Extractor(rules, pin).extract(pages[0].page).currency for pin in (None, "CAD")] == ["USD", "CAD"]


def test_no_pages_give_no_rules():
    assert induce_field_rules([], []) == []


@pytest.mark.parametrize(
    ("field", "example", "expected"),
    [("price", "3099.50", Decimal("41099.50")), ("sku", "L-3", "L-41"), ("brand", "Room 1", "Room 1")],
)
def test_one_example_gives_a_rule(field, example, expected):
    rules = rules_for_examples(field, [(product(3), example)], [product(n) for n in range(4, 10)])
    assert getattr(read(rules, product(41)), field) == expected


def test_an_example_can_be_part_of_a_sentence_and_of_a_new_field():
    rules = rules_for_examples("days", [(product(30), "31")], [product(n) for n in range(4, 10)])
    assert read(rules, product(41)).custom == {"days": "42"}


@pytest.mark.parametrize(("text", "message"), [("777", "not on the page"), ("cheap", "not a possible price")])
def test_an_example_that_cannot_be_met_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        rules_for_examples("price", [(product(3), text)])


def test_a_title_that_every_page_bears_is_no_name():
    html = (
        "<title>Rowery Kowal - sklep</title><h1>Rowery Kowal - sklep</h1><h2>Kask Orbi {0}00 czarny</h2>"
        "<img src=/{0}.jpg width=300><p>Cena: <b>{0}9,00 zł</b></p><button>Do koszyka</button>"
    )
    pages = [Document.from_html(html.format(n), f"https://shop.example/p?id={n}") for n in range(1, 7)]
    assert read(induce_field_rules(pages, pages), pages[0]).name == "Kask Orbi 100 czarny"
