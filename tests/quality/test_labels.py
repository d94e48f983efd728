"""What a second look makes of a page, given its witnesses and yesterday's row."""

from decimal import Decimal

from stocktake.html.document import Document
from stocktake.quality.second_look import Labeller, Open, is_as_labelled
from tests.quality.test_verifier import row, stating, verifier

BUY = '<p class="stock">In stock</p><form><button>Add to cart</button></form>'


def label(name, doubted, offer, heading="Kettle 0", stock="'In stock' as InStock, beside a working button"):
    html = f"""<html><head><title>Kettle 0</title></head><body><main><div class="product"><h1>{heading}</h1>{offer}
        </div><p>A steel kettle that boils a litre of water in three minutes.</p></main></body></html>"""
    doubted.evidence.states["availability"] = stock
    return Labeller(doubted, Document.from_html(html), verifier(stating(1, "card"))).label(name)


def test_a_witness_picks_the_price_among_those_shown():
    offer = f'<div><span class="price">€8.00</span> <span class="price">€10.00</span></div>{BUY}'
    assert label("price", row(0, {"card": {"price": [8.0]}}, state="new"), offer) == Decimal(8)
    # A cached card would state the former price too, so one witness alone does not settle that.
    assert label("price", row(0, {"card": {"price": [10.0]}}, state="new"), offer) == Open.CONTESTED


def test_a_price_that_only_the_card_still_has_is_not_taken_as_gone():
    unpriced = row(0, {"card": {"price": [10.0], "currency": "EUR"}}, {}, "no price", price=None, currency=None)
    assert label("price", unpriced, '<span class="price">{{ price }}</span>' + BUY) is Open.CONTESTED


def test_a_former_price_that_a_script_may_show_is_not_refuted():
    former = '<span class="old-price" style="display:none">Regular price <del>€14.00</del></span>'
    offer = f'<div><span class="price">€10.00</span>{former}</div>{BUY}'
    assert label("regular_price", row(regular_price=14.0), offer) is Open.UNSURE
    assert label("regular_price", row(regular_price=15.0), offer) is None


def test_stock_is_not_forgotten_when_the_line_and_the_button_go():
    def stock(yesterday):
        doubted = row(0, {"no button": {"availability": "OutOfStock"}}, {"availability": yesterday}, availability=None)
        return label("availability", doubted, '<span class="price">€10.00</span>', stock="'' as nothing, beside no")

    assert (stock("InStock"), stock("OutOfStock")) == (Open.UNSURE, "OutOfStock")


def test_a_badge_in_the_heading_is_no_part_of_the_name():
    doubted, offer = row(before={}, name="New Kettle 0"), f'<span class="price">€10.00</span>{BUY}'
    assert "name" in verifier().verify(doubted).mark.stale_fields
    assert label("name", doubted, offer, '<span class="badge">New</span> Kettle 0') == "Kettle 0"
    assert not is_as_labelled("name", "New Kettle 0", "Kettle 0")
    renamed = row(0, {"card": {"name": "New Kettle 0"}}, {}, name="New Kettle 0")
    assert not verifier().verify(renamed).open
