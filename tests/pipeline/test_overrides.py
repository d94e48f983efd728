from decimal import Decimal

import pytest

from stocktake.extract.product import Extractor
from stocktake.extract.specs import block_rule
from stocktake.html.page import Page
from stocktake.pipeline.overrides import with_overrides
from stocktake.rules.model import Rule, RuleSet, xpath
from stocktake.sites.model import Site

PAGE = Page.from_html(
    """<h1>Kettle</h1><b id=was>$30.00</b><b id=now data-cents="x">$19.90</b><p id=about>Boils. <i>Free post!</i></p>
    <img src="/a.jpg"><img src="/logo.png"><span>Art. 4471</span>
    <table id=main><tr><th>Volume<td>1.7 l<tr class=ad><th>Offer<td>2 for 1</table>
    <dl id=more><dt>Colour<dd>Red<dt>Power<dd>2000 W</dl>
    <script type="application/json">{"item": {"warranty": "2 years"}}</script>""",
    "https://shop.example/kettle",
)
LEARNT = RuleSet(
    (
        Rule("price", (xpath("//b[@id='was']"),)),
        Rule("description", (xpath("//p"),)),
        Rule("images", (xpath("//img"),)),
        block_rule((xpath("//table"),)),
    )
)


def record(*overrides, currency=None):
    site = Site(name="s", source={"folder": "."}, overrides=overrides)
    return Extractor(with_overrides(LEARNT, site), currency).extract(PAGE)


def test_an_override_outranks_the_learnt_rule():
    found = record({"field": "price", "css": "#now"})
    assert (found.price, found.provenance["price"].origin) == (Decimal("19.90"), "override")


def test_set_gives_null_where_add_falls_back():
    assert record({"field": "price", "css": "#gone"}).price is None
    assert record({"field": "price", "action": "add", "css": "#gone"}).price == Decimal("30.00")


def test_regex_json_path_and_attribute():
    found = record(
        {"field": "sku", "regex": r"Art\. (\d+)"},
        {"field": "warranty", "json_path": "$.item.warranty"},
        {"field": "unit", "css": "#now", "attribute": "data-cents"},
    )
    assert (found.sku, found.custom) == ("4471", {"warranty": "2 years", "unit": "x"})


@pytest.mark.parametrize(
    ("override", "names"),
    [
        ({"css": "#more"}, ["Colour", "Power"]),
        ({"action": "add", "css": "#more"}, ["Volume", "Offer", "Colour", "Power"]),
        ({"action": "exclude", "css": "tr.ad"}, ["Volume"]),
        ({"action": "exclude", "css": "#main"}, []),
        ({"action": "exclude", "regex": "^Offer:"}, ["Volume"]),
        ({"action": "exclude"}, []),
    ],
)
def test_specification_blocks(override, names):
    assert [spec.name for spec in record({"field": "specs", **override}).specs] == names


def test_exclusions_in_other_fields():
    found = record(
        {"field": "images", "action": "exclude", "regex": "logo"},
        {"field": "description", "action": "exclude", "css": "i"},
    )
    assert (found.images, found.description) == (["https://shop.example/a.jpg"], "Boils.")


def test_a_pinned_currency_settles_a_shared_sign():
    assert record(currency="CAD").currency == "CAD"
