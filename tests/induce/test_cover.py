"""The synthesiser, given labelled nodes."""

from decimal import Decimal

import pytest

from stocktake.annotate.markup.claims import Place
from stocktake.html.document import Document
from stocktake.induce.cover import Cover, Label

PLAIN = '<div class="box"><p class="price" data-it>${n}.00</p></div>'
STATES = {
    "sale": '<div class="box"><p class="price">$999.00</p><p class="deal" data-it>${n}.00</p></div>',
    "named add-on": '<div class="box"><div class="addon"><p class="price">$3.00</p></div>{plain}</div>',
    "add-on in a label": '<div class="box"><label><p class="price">$3.00</p></label>{plain}</div>',
    "add-on in the same markup": '<div class="box"><p class="price">$3.00</p>{plain}</div>',
    "second template": '<section id="outlet"><b class="cost" data-it>${n}.00</b></section>',
}


def label(template, n, weight=0.9):
    html = template.replace("{plain}", '<p class="price" data-it>${n}.00</p>').format(n=n)
    document = Document.from_html(f"<h1>Lamp {n}</h1>{html}<ul><li>Delivery</li><li>$5.00</li></ul>")
    return Label(document, Decimal(n), weight, [Place(document.root.xpath("//*[@data-it]")[0])])


def reader(labels):
    cover = Cover("price", labels)
    chosen = cover.choose(lambda given, label: True)
    return lambda template, n: cover.result(chosen, label(template, n))


@pytest.mark.parametrize("state", STATES.values(), ids=STATES)
def test_a_state_that_one_page_shows_is_learnt_and_harms_no_other(state):
    read = reader([*(label(PLAIN, n) for n in range(10, 40)), label(state, 50)])
    assert (read(state, 77), read(PLAIN, 78)) == (77, 78)


def test_several_such_states_are_learnt_together():
    read = reader([*(label(PLAIN, n) for n in range(10, 40)), *(label(state, 50) for state in STATES.values())])
    assert [read(template, 77) for template in (PLAIN, *STATES.values())] == [77] * 6


def test_a_rival_that_suits_only_the_misread_pages_does_not_displace_the_best_rule():
    odd = '<div class="box"><p class="price">$3.00</p></div><p class="price" id="late" data-it>${n}.00</p>'
    labels = [*(label(PLAIN, n) for n in range(10, 16)), *(label(odd, n, weight=0.4) for n in range(50, 54))]
    cover = Cover("price", labels)
    assert cover.choose()[0].value(label(PLAIN, 78).document) == 78


def test_a_doubtful_label_gets_no_rule_of_its_own():
    cover = Cover("price", [*(label(PLAIN, n) for n in range(10, 40)), label(STATES["sale"], 50, weight=0.2)])
    assert len(cover.choose(lambda given, label: True)) == 1
