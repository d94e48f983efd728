import pytest

from stocktake.annotate.pairs import annotate_specs
from stocktake.extract.specs import block_rule
from stocktake.html.document import Document
from stocktake.rules.model import xpath
from tests.induce.spec_retailers import RETAILERS
from tests.induce.spec_shops import LAYOUTS, WITH_SECTIONS, awkward, document, each, extract, learn, pairs_of, product

SEEN, UNSEEN = [product(n) for n in range(8)], [product(n) for n in range(20, 28)]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_rules_read_unseen_pages_exactly(layout):
    rules = learn([document(p, LAYOUTS[layout](p)) for p in SEEN]).rules
    for p in UNSEEN:
        specs = extract(rules, document(p, LAYOUTS[layout](p)))
        assert sorted(pairs_of(specs)) == sorted(p.pairs)
        sections = {name: section for section, pairs in p.groups.items() for name, _ in pairs}
        if layout in WITH_SECTIONS:
            assert {spec.name: spec.section for spec in specs} == sections
    assert extract(rules, document(UNSEEN[0], "")) == []


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_page_alone_gives_its_pairs(layout):
    p = SEEN[0]
    assert sorted(pairs_of(annotate_specs([document(p, LAYOUTS[layout](p))])[0])) == sorted(p.pairs)


@pytest.mark.parametrize("layout", ["woocommerce", "prestashop", "tailwind", "plain-lines", "row-spans"])
def test_a_persons_block_rule_reads_any_layout(layout):
    p = SEEN[0]
    block = LAYOUTS[layout](p).split('<section class="mt-8"><h2 class="text-lg font-bold">Delivery')[0]
    page = document(p, f'<div id="mine">{block}</div>')
    assert pairs_of(extract([block_rule((xpath("//div[@id='mine']"),))], page)) == p.pairs


@pytest.mark.parametrize("layout", [*RETAILERS, *WITH_SECTIONS])
def test_short_sections_and_the_markup_of_large_retailers(layout):
    markup = (LAYOUTS | RETAILERS)[layout]
    products = [awkward(number) for number in range(10)]
    pages = [document(p, markup(p)) for p in products]
    rules = learn(pages[:6]).rules
    for p, page in zip(products[6:], pages[6:], strict=True):
        assert sorted(pairs_of(extract(rules, page))) == sorted(p.pairs)
    assert sorted(pairs_of(annotate_specs(pages[:6])[0])) == sorted(products[0].pairs)


@pytest.mark.parametrize(
    "layout", ["tailwind", "css-modules", "flat-grid", "headings-as-names", "magento", "shopify-description"]
)
def test_a_value_with_colons_of_its_own_stays_one_value(layout):
    rules = learn([document(p, LAYOUTS[layout](p)) for p in SEEN]).rules
    p = product(40)
    p.groups["Light"].append(("Modes", "Low: 5 lm; Mid: 50 lm; High: 300 lm"))
    assert pairs_of(extract(rules, document(p, LAYOUTS[layout](p)))) == p.pairs


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ('<span></span><div class="clear"></div>', []),
        ('<span class="no-pad success"></span>', []),
        ('<span class="flag flag--no"></span>', [("Remote", "No")]),
        ('<span class="icon-close"></span>', [("Remote", "No")]),
        ('<span>IR <span class="tooltip">Works up to five metres, in line of sight.</span></span>', [("Remote", "IR")]),
        ('<span>IR <span class="tooltip" title="Radio">and RF</span></span>', [("Remote", "IR and RF")]),
    ],
)
def test_styling_and_tooltips_are_no_value(value, expected):
    p = SEEN[0]
    rows = each("<li><b>{n}</b><span>{v}</span></li>", p.pairs)
    page = document(p, f'<ul class="specs">{rows}<li><b>Remote</b>{value}</li></ul>')
    assert pairs_of(annotate_specs([page])[0]) == p.pairs + expected


def test_a_page_that_cannot_be_parsed_has_no_pairs():
    assert annotate_specs([Document.from_html("")]) == [[]]


@pytest.mark.parametrize("count", [1, 2, 8])
def test_look_alikes_are_no_specification(count):
    found = learn([document(p, "") for p in SEEN[:count]])
    assert found.rules == []
    assert not found.needs_rendering
