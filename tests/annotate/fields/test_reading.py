from decimal import Decimal

import pytest

from stocktake.errors import InputError
from stocktake.extract.attributes import find_attributes
from stocktake.extract.fields import read_field
from stocktake.rules.engine import CompiledRule
from stocktake.rules.model import Rule, Selector, xpath
from tests.annotate.fields.pages import page


def read(field, html, *selectors):
    document, rule = page(html), Rule(field, selectors or (xpath("//main/*[2]"),))
    return read_field(field, rule, CompiledRule(rule).matches(document), document)


@pytest.mark.parametrize(
    ("field", "html", "value"),
    [
        ("price", "<p><del>€9</del> 1.299<sup>95</sup> €</p>", Decimal("1299.95")),
        ("price", "<p>Save $5 Now $20</p>", 20),
        ("price", "<p>$0.00</p>", None),
        ("price", '<meta content="3.350">', Decimal("3.35")),
        ("regular_price", "<p><del>€9</del> €5</p>", 9),
        ("currency", "<p>5 zł</p>", "PLN"),
        ("sku", "<p>Item # 41-B</p>", "41-B"),
        ("sku", "<p>SKU-12</p>", "SKU-12"),
        ("sku", f"<p>{'a-long-slug-' * 7}1</p>", f"{'a-long-slug-' * 7}1"),
        ("brand", "<p>Brand New Day</p>", "Brand New Day"),
        ("brand", '<img alt="Acme">', "Acme"),
        ("gtin", "<p>EAN: 4006381333932</p>", None),
        ("availability", '<link href="https://schema.org/SoldOut">', "SoldOut"),
        ("images", '<div><img src="a.jpg"><img src="javascript:x()"></div>', ["https://shop.example/lamps/a.jpg"]),
        ("breadcrumbs", "<p>You are here: Home &gt; A &gt; B</p>", ["A", "B"]),
    ],
)
def test_a_bare_rule_reads_its_field(field, html, value):
    assert read(field, html) == value


DATA = '{"a": [{"t": "x", "v": 1}, {"t": "y", "v": 2.5}], "b-c": {"name": "N"}, "d": null}'


@pytest.mark.parametrize(
    ("path", "texts"),
    [
        ("$.a[*].v", ["1", "2.5"]),
        ("$.a[-1].t", ["y"]),
        ("$.a[?@['t']=='y'].v", ["2.5"]),
        ("$['b-c']", ['{"name": "N"}']),
        ("$..[?@.v > 2].t", ["y"]),
        ("$.d", []),
        ("$.a[9].v.w", []),
    ],
)
@pytest.mark.parametrize(
    ("script", "options"),
    [(DATA, {}), (f"f(state); state = {DATA};", {"after": "state"}), (f"s = JSON.parse('{DATA}')", {"after": "s"})],
)
def test_the_json_selector(path, texts, script, options):
    document = page(f"<script>{script}</script>")
    rule = CompiledRule(Rule("x", (xpath("//script", Selector("json", path, options)),)))
    assert [match.text(document) for match in rule.matches(document)] == texts


def test_a_bad_json_path_is_refused():
    with pytest.raises(InputError, match="invalid json selector"):
        CompiledRule(Rule("x", (Selector("json", "$.a[["),)))


@pytest.mark.parametrize(
    ("description", "pairs"),
    [
        (
            "A fine lamp. Weight: 1.5 kg. Colour – deep blue\nOrigin: Spain",
            [("Weight", "1.5 kg"), ("Colour", "deep blue")],
        ),
        ("Colour: red, white, Weight: 2 kg, Origin: Spain", [("Colour", "red, white"), ("Weight", "2 kg")]),
        ("With a net weight of 540 g it travels well.", [("net weight", "540 g")]),
        ("Aspect ratio: 16:9", [("Aspect ratio", "16:9")]),
        ("很轻。产品重量：540克；产地：中国", [("重量", "540克")]),
        ("Lose weight 3 times faster, in any colour you like. Lightweight: yes", []),
    ],
)
def test_attributes_in_a_description(description, pairs):
    found = find_attributes(description, ["Weight", "Net weight", "Colour", "Aspect ratio", "重量"])
    assert [(spec.name, spec.value) for spec in found] == pairs


def test_an_attribute_carries_the_known_name():
    assert find_attributes("WEIGHT: 5 g", ["Weight"])[0].canonical_name == "Weight"
