"""Price, points, stock and item number in a table like the specification's."""

import pytest

from stocktake.annotate.specs.vocabulary import kind_of_name
from stocktake.html.document import Document
from tests.induce.spec_shops import each, extract, learn, pairs_of, product

ROW = "<tr><th>{n}</th><td>{v}</td></tr>"


def page(p, names):
    values = f"G-{p.number}", f"€{p.number + 40}.00", f"{p.number + 4}pt", ["yes", "no"][p.number % 2]
    box = each(ROW, zip(names.split(), values, strict=True))
    return Document.from_html(
        f"<title>{p.name}</title><div id=main><h1>{p.name}</h1><table class=buy>{box}</table><button>OK</button>"
        f"<h2>Data</h2><table class=sheet>{each(ROW, p.pairs)}</table></div>",
        f"https://glow.example/p/{p.number}",
    )


@pytest.mark.parametrize("names", ["商品番号 販売価格 ポイント 在庫", "Tuotenumero Hinta Pisteet Varastossa"])
def test_the_buy_box_is_no_specification(names):
    rules = learn([page(product(number), names) for number in range(8)]).rules
    assert pairs_of(extract(rules, page(product(30), names))) == product(30).pairs


@pytest.mark.parametrize(("name", "kind"), [("販売価格", "offer"), ("商品库存", "offer"), ("颜色分类", "attribute")])
def test_an_offer_word_may_end_a_name_that_has_no_spaces(name, kind):
    assert kind_of_name(name) == kind
