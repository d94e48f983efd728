import pytest

from stocktake.extract.specs import block_rule
from stocktake.induce.annotate import annotate_specs
from stocktake.rules.model import xpath
from tests.induce.spec_shops import LAYOUTS, WITH_SECTIONS, document, extract, learn, pairs_of, product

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


@pytest.mark.parametrize("count", [1, 2, 8])
def test_look_alikes_are_no_specification(count):
    found = learn([document(p, "") for p in SEEN[:count]])
    assert found.rules == []
    assert not found.needs_rendering
