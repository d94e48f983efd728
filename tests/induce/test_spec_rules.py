"""What the rules look like, and what they survive."""

import re
from pathlib import Path

import lxml.html
import pytest

from stocktake.rules.file import load_rules
from tests.induce.spec_edits import HARMLESS, edited, rename_all_classes
from tests.induce.spec_shops import LAYOUTS, TD, TH, document, each, extract, learn, page_html, pairs_of, product

SEEN, UNSEEN = [product(n) for n in range(8)], product(30)


def rules_for(layout):
    return learn([document(p, layout(p)) for p in SEEN]).rules


@pytest.mark.parametrize(
    "layout",
    ["magento", "prestashop", "tailwind", "generated-classes", "css-modules", "bare-tables", "shopify-description",
     "shopify-accordion", "nested-tables", "several-blocks", "dotted-leaders", "flat-grid", "a-list-per-pair"],
)  # fmt: skip
def test_rules_survive_harmless_edits(layout):
    rules, page = rules_for(LAYOUTS[layout]), document(UNSEEN, LAYOUTS[layout](UNSEEN))
    for name, edit in HARMLESS.items():
        for seed in range(4):
            assert pairs_of(extract(rules, edited(page, edit, seed))) == UNSEEN.pairs, (name, seed)


@pytest.mark.parametrize("layout", ["prestashop", "shopware", "dotted-leaders"])
def test_a_fallback_takes_over_when_the_classes_are_gone(layout):
    rules = rules_for(LAYOUTS[layout])
    page = edited(document(UNSEEN, LAYOUTS[layout](UNSEEN)), rename_all_classes)
    assert extract(rules[:1], page) == []
    assert pairs_of(extract(rules, page)) == UNSEEN.pairs


def test_a_regular_layout_gets_three_xpaths_that_run_in_plain_lxml():
    rule = rules_for(LAYOUTS["magento"])[0]
    pair = rule.children[0]
    name, value = (child.selectors[0].value for child in pair.children)
    root = lxml.html.fromstring(page_html(UNSEEN, LAYOUTS["magento"](UNSEEN)))
    rows = [row for block in root.xpath(rule.selectors[0].value) for row in block.xpath(pair.selectors[0].value)]
    assert [(row.xpath(name)[0].text, row.xpath(value)[0].text) for row in rows] == UNSEEN.pairs


def test_striped_rows_get_a_disjunction_of_classes():
    def striped(p):
        rows = (f'<p class="{("dark", "pale")[n % 2]}"><b>{k}</b><i>{v}</i></p>' for n, (k, v) in enumerate(p.pairs))
        return f'<div id="specs">{"".join(rows)}</div>'

    rules = rules_for(striped)
    assert re.search("' dark '.* or .*' pale '", rules[0].children[0].selectors[0].value)
    assert pairs_of(extract(rules, document(UNSEEN, striped(UNSEEN)))) == UNSEEN.pairs


def test_optional_blocks_do_not_move_a_table_with_no_id_class_or_heading():
    def shop(p):
        offer = f"<table>{each(TD, [('Voucher', f'$1{p.number}.00')])}</table>"
        return f"{offer * (p.number % 3)}<table>{each(TD, p.pairs)}</table>"

    rules = rules_for(shop)
    for p in map(product, range(30, 33)):
        assert pairs_of(extract(rules, document(p, shop(p)))) == p.pairs


def test_a_rule_that_goes_by_names_has_a_fallback_for_other_kinds_of_product():
    def shop(pairs):
        return f"<p>Bright.</p><ul>{each('<li>{n}: {v}</li>', pairs)}</ul>"

    chair = [("Seat", "Oak"), ("Legs", "4")]
    assert pairs_of(extract(rules_for(lambda p: shop(p.pairs)), document(UNSEEN, shop(chair)))) == chair


def test_each_template_gets_a_rule():
    def shop(p):
        return LAYOUTS["prestashop" if p.number % 3 else "magento"](p)

    rules = rules_for(shop)
    for p in map(product, range(30, 33)):
        assert pairs_of(extract(rules, document(p, shop(p)))) == p.pairs


def test_pasted_markup_may_differ_from_page_to_page():
    def shop(p):
        forms = (f"<table>{each(TD, p.pairs)}</table>", f"<ul>{each('<li>{n}: {v}</li>', p.pairs)}</ul>",
                 f"<div><p>{each('<b>{n}:</b> {v}', p.pairs, '<br>')}</p></div>")  # fmt: skip
        return f'<div id="story"><p>Bright and tough.</p>{forms[p.number % 3]}</div>'

    rules = rules_for(shop)
    for p in map(product, range(30, 33)):
        assert pairs_of(extract(rules, document(p, shop(p)))) == p.pairs


def test_repetition_suffices_in_a_language_that_no_word_list_has():
    def shop(p):
        return f"<table>{each(TH, [(name[::-1].lower() + 'qu', value) for name, value in p.pairs])}</table>"

    assert [spec.value for spec in extract(rules_for(shop), document(UNSEEN, shop(UNSEEN)))] == [
        v for _, v in UNSEEN.pairs
    ]


def test_tiles_with_the_value_on_top_are_turned_round():
    def tiles(p):
        pairs = [("Weight", dict(p.pairs)["Weight"]), ("Power", f"{p.number + 2} W"), ("Height", f"{p.number + 9} cm")]
        return pairs, f'<div class="specs">{each("<div><b>{v}</b><p>{n}</p></div>", pairs)}</div>'

    pairs, block = tiles(UNSEEN)
    assert pairs_of(extract(rules_for(lambda p: tiles(p)[1]), document(UNSEEN, block))) == pairs


def test_remarks_in_the_description_stay_out_beside_a_real_block():
    def shop(p):
        remarks = f"<h3>Specification:</h3><ul><li>Gender: Any</li><li>Material: Alloy {p.number}</li></ul>"
        return f'<div id="tab-description">{remarks}</div>' + (LAYOUTS["woocommerce"](p) if p.number % 2 else "")

    rules = rules_for(shop)
    assert extract(rules, document(product(30), shop(product(30)))) == []
    assert pairs_of(extract(rules, document(product(31), shop(product(31))))) == product(31).pairs


def test_quotes_in_a_page_stay_text_in_the_xpath():
    def shop(p):
        return f"""<h2>Maker's "specs"] | //*[</h2><table>{each(TD, p.pairs)}</table>"""

    rules = rules_for(shop)
    assert any("concat(" in rule.selectors[0].value for rule in rules)
    assert pairs_of(extract(rules, document(UNSEEN, shop(UNSEEN)))) == UNSEEN.pairs


def test_characters_that_no_xpath_can_hold_cost_only_the_candidates_that_have_them():
    def shop(p):
        return f'<h2>Specs \uffff&#1;</h2><table class="sheet\uffff data">{each(TD, p.pairs)}</table>'

    assert pairs_of(extract(rules_for(shop), document(UNSEEN, shop(UNSEEN)))) == UNSEEN.pairs


def test_the_rule_file_in_the_manual_reads_a_page():
    manual = (Path(__file__).parents[2] / "docs/induction.md").read_text(encoding="utf-8")
    rules = load_rules(manual.partition("```json")[2].partition("```")[0]).rules
    assert pairs_of(extract(rules, document(UNSEEN, LAYOUTS["magento"](UNSEEN)))) == UNSEEN.pairs


def test_a_block_of_one_row_that_few_products_have_gets_a_rule():
    def shop(p):
        p.groups = {"Body": [("Waga", "0,5 kg")] * (p.number % 8 == 3)}
        lines = f"<p>Rozmiar: {p.number}×9 cm<br>Numer dekoracji: B{p.number}</p>"
        return f'<div id="tab-description">{lines}</div>' + (LAYOUTS["woocommerce"](p) if p.pairs else "")

    rules, p = learn([document(p, shop(p)) for p in map(product, range(16))]).rules, product(35)
    assert ("Waga", "0,5 kg") in pairs_of(extract(rules, document(p, shop(p))))


def test_a_table_pasted_into_one_page_gets_no_rule():
    pasted = f'<div class="story"><h2>Parameters</h2><table>{each(TD, product(99).pairs * 2)}</table></div>'
    pages = [document(p, LAYOUTS["flat-grid"](p) + pasted * (p.number == 3)) for p in map(product, range(20))]
    assert pairs_of(extract(learn(pages).rules, pages[3])) == product(3).pairs
