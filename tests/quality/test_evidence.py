import pytest

from stocktake.extract.product import Extractor
from stocktake.html.document import Document
from stocktake.quality.evidence import Evidence, Observer
from stocktake.rules.model import Rule, RuleSet, xpath

NAME = Rule("name", (xpath("//h1"),))
PRICE = Rule("price", (xpath("//span[@class='cost']"),))
STOCK = Rule("availability", (xpath("//p[@class='stock']"),))
BUTTON = Rule("availability", (xpath("//button"),), options={"buy_control": True})
META = '<meta property="og:type" content="product"><meta property="product:price:amount" content="19.90">'


def evidence(box='<span class="cost">€19,90</span>', before="", stock="In stock", button="", rules=(PRICE,), **more):
    html = f"""<html><head>{META}</head><body><div><h1>Kettle</h1>{before}<div class="box">{box}</div>
        <p class="stock">{stock}</p><button {button}>Add to cart</button></div>{more.get("end", "</body></html>")}"""
    document, learnt = Document.from_html(html), RuleSet((NAME, *rules, STOCK, BUTTON))
    observer = Observer(learnt)
    found = observer.evidence(Extractor(learnt).read(document, observer.trace), document)
    return Evidence.from_json(found.to_json())


def test_a_products_own_values_are_no_part_of_its_state():
    assert evidence('<span class="cost">€1.234,50</span>').states == evidence().states
    assert evidence(stock="Only 3 left").states == evidence(stock="Only 12 left").states
    assert evidence().is_plain


@pytest.mark.parametrize(
    "change",
    [
        {"box": '<span class="cost">€19,90</span> <b>€15,00</b>'},
        {"box": '<span class="cost">€19</span><sup>90</sup>'},
        {"box": '<span class="cost">€19,90</span> pro Monat'},
        {"before": '<p>Gift wrap <span class="cost">€2,00</span></p>'},
        {"before": "<p>Today €15,00</p>"},
        {"box": ""},
    ],
)
def test_anything_new_about_the_amounts_is_a_new_state(change):
    assert evidence(**change).states["price"] != evidence().states["price"]


def test_new_wording_and_a_line_against_its_button_are_new_states():
    states = [evidence(), evidence(stock="Zzyzx"), evidence(button="disabled")]
    assert len({found.states["availability"] for found in states}) == 3
    assert states[2].said["button"] == {"availability": "OutOfStock"}


def test_a_price_read_from_markup_has_the_page_as_its_witness():
    from_markup = (
        Rule("price", (xpath("//meta[@property='product:price:amount']/@content"),), options={"machine": True}),
    )
    assert evidence(rules=from_markup).routes["price"] == "markup"
    assert evidence(rules=from_markup).said["page"] == {"price": [19.9]}
    assert "page" not in evidence("€25,00", rules=from_markup).said
    assert "price" not in evidence().routes


def test_a_page_that_ends_early_is_noticed():
    assert (evidence().is_closed, evidence(end="<br>Fatal error").is_closed) == (True, False)


def test_a_title_with_a_buttons_words_is_no_witness():
    document = Document.from_html("<h1>Kettle</h1><a class='toggle'>Add to cart</a>")
    learnt = RuleSet((NAME, Rule("availability", (xpath("//a"),), options={"buy_control": True})))
    assert not Observer(learnt).evidence(Extractor(learnt).read(document), document).said
