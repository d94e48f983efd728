import json

import pytest
from pydantic import TypeAdapter

from stocktake.annotate.templates import cluster_by_template
from stocktake.browser.chromium import BrowserError
from stocktake.browser.render import Renderer
from stocktake.cli import main
from stocktake.errors import InputError, PageError
from stocktake.extract.product import Extractor
from stocktake.html.document import Document
from stocktake.html.page import Page, PageList, PageSet
from stocktake.induce.parser_choice import with_parser_chosen
from stocktake.induce.sampling import Sampler
from stocktake.induce.site import induce_from, induce_rules, render_sample, sample_pages
from stocktake.knowledge.base import KnowledgeBase, KnownProduct
from stocktake.progress import LOGGED
from stocktake.rules.file import load_rules
from tests.induce.spec_shops import LAYOUTS, page_html, pairs_of, product


class Failing(Renderer):
    def __init__(self, error):
        super().__init__()
        self.error = error

    def snapshot(self, *_):
        raise self.error


NO_BROWSER = Failing(BrowserError(Exception("not installed")))


def page(number, layout="magento"):
    p = product(number)
    return Page.from_html(page_html(p, LAYOUTS[layout](p) if layout else ""), f"https://glow.example/p/{number}")


def other_template(number):
    p = product(number)
    parts = "".join(
        f'<section class="zone-{chr(97 + n)}"><span class="bit-{chr(97 + n)}">.</span></section>' for n in range(20)
    )
    html = (
        f'<html><body><h1>{p.name}</h1><b class="price">${number}.00</b><button>Add to cart</button>{parts}'
        f"{LAYOUTS['prestashop'](p)}</body></html>"
    )
    return Page.from_html(html, f"https://glow.example/outlet/{number}")


def listing(number):
    cards = "".join(
        f'<li class="tile"><a href="/p/{n}"><img src="/{n}.jpg">{product(n).name}</a><p class="price">${n}.00</p>'
        f"<table><tr><th>Weight</th><td>{n} g</td></tr></table></li>"
        for n in range(number, number + 24)
    )
    pager = '<div class="pagination"><a href="?page=2">2</a> <a href="?page=3">3</a></div>'
    html = (
        f"<html><title>Lanterns</title><body><h1>Lanterns</h1><p>24 results. Sort by price</p><ul>{cards}</ul>{pager}"
    )
    return Page.from_html(html, f"https://glow.example/category/lanterns?page={number}")


def known(numbers):
    return KnowledgeBase(
        KnownProduct(str(p.number), p.name, features={("Mass" if n == "Weight" else n): v for n, v in p.pairs})
        for p in map(product, numbers)
    )


class Endless(PageSet):
    def __init__(self):
        self.read = set()

    def __len__(self):
        return 500_000

    def __getitem__(self, index):
        self.read.add(index)
        return page(index)


def specs_of(rules, one):
    return pairs_of(Extractor(rules).extract(one).specs)


def test_half_of_the_known_products_stay_unseen_and_names_are_aligned(renderer):
    rules = induce_rules(PageList([page(n) for n in range(14)]), known(range(10)), renderer=renderer)
    learnt = rules.learnt_from
    assert len(learnt["seen"]) == len(learnt["sample"]) == 5
    assert learnt["specs"]["aligned_pairs"] > 20
    assert (rules.canonical_names["Weight"], rules.locale, rules.needs_rendering) == ("Mass", "en", False)
    record = Extractor(rules).extract(page(40))
    assert (record.name, pairs_of(record.specs)) == (product(40).name, product(40).pairs)


def test_listings_and_broken_pages_among_the_products():
    broken = [Page("cut.html.gz", None, b"", error="not gzip"), Page("empty.html", None, b"")]
    pages = PageList([*map(listing, range(12)), *broken, *map(page, range(6))])
    rules = induce_rules(pages, renderer=NO_BROWSER)
    assert specs_of(rules, page(40)) == product(40).pairs
    assert rules.learnt_from["product_pages"] == 6
    assert any("Could not read 2" in note for note in rules.learnt_from["notes"])
    assert any("Chromium did not start" in note for note in rules.learnt_from["notes"])


def test_one_page_is_enough_even_if_it_cannot_be_rendered():
    rules = induce_rules(PageList([page(1)]), renderer=Failing(PageError("it hung")))
    assert specs_of(rules, page(40)) == product(40).pairs
    assert any("it hung" in note for note in rules.learnt_from["notes"])


def test_a_shop_with_no_specifications_gets_a_note():
    rules = induce_rules(PageList([page(n, None) for n in range(6)]), renderer=NO_BROWSER)
    assert not rules.of("specs")
    assert not rules.needs_rendering
    assert any(note.startswith("No rule for specifications") for note in rules.learnt_from["notes"])


@pytest.mark.parametrize(
    ("pages", "cause"), [([], "no pages"), ([Page("a.html", None, b"")], "a.html: the page is empty")]
)
def test_nothing_to_learn_from_names_the_cause(pages, cause):
    with pytest.raises(InputError, match=cause):
        induce_rules(PageList(pages), renderer=NO_BROWSER)


@pytest.mark.parametrize(
    ("offer", "expected"),
    [
        ('<shop-offer></shop-offer><script src="/a.js"></script>', True),
        ('<p class="price">Loading…</p><script src="/a.js"></script>', True),
        ('<p class="price">$0.00</p><script src="/a.js"></script>', True),
        ('<div id="slot"></div><script>draw("slot")</script>', True),
        ('<p class="price">Ask us</p><script src="/a.js"></script>', False),
        ('<p class="price"></p>', False),
        ('<p class="price">$12.50</p><shop-chat></shop-chat><script src="/a.js"></script>', False),
    ],
)
def test_a_price_that_scripts_draw_needs_rendering_though_the_pairs_are_there(offer, expected):
    text = "<p>A lantern for every trip, with a steel frame and a grip that suits wet hands. </p>" * 4
    pages = [
        Page.from_html(f"<h1>{p.name}</h1>{offer}<button>Add to cart</button>{text}{LAYOUTS['magento'](p)}")
        for p in map(product, range(4))
    ]
    rules = induce_rules(PageList(pages), renderer=NO_BROWSER)
    assert rules.of("specs")
    assert rules.needs_rendering == expected


def test_a_huge_set_is_only_sampled():
    pages = Endless()
    rules = induce_rules(pages, renderer=NO_BROWSER)
    assert len(pages.read) <= 300
    assert specs_of(rules, page(40)) == product(40).pairs


def test_pages_on_which_the_rules_find_nothing_are_added():
    pages = [page(n) for n in range(100)]
    sampler = Sampler(PageList(pages), LOGGED)
    sampler.fill(None, ())
    pooled = {sampled.document.url for sampled in sampler.products}
    for number in [n for n in range(100) if pages[n].url not in pooled][:3]:
        pages[number] = page(number, "prestashop")
    rules = induce_rules(PageList(pages), renderer=NO_BROWSER)
    assert specs_of(rules, page(200, "prestashop")) == product(200).pairs


def test_every_template_and_every_required_page_is_rendered():
    pages = [*map(page, range(16)), *map(other_template, range(16, 20))]
    assert cluster_by_template([Document(each) for each in pages]) == [0] * 16 + [1] * 4
    sampler = Sampler(PageList(pages), LOGGED)
    sampler.fill(None, [7])
    urls = [sampled.document.url for sampled in sampler.to_render()]
    assert 5 <= len(urls) <= 10
    assert pages[7].url in urls
    assert any("outlet" in url for url in urls)


def test_the_command_writes_a_rule_file_and_a_summary(tmp_path, capsys):
    for number in range(4):
        (tmp_path / f"{number}.html").write_bytes(page(number).body)
    kb = tmp_path / "kb.jsonl"
    kb.write_text(json.dumps({"name": product(1).name, "features": dict(product(1).pairs)}))
    assert main(["induce", str(tmp_path), "--kb", str(kb), "--out", str(tmp_path / "rules.json")]) == 0
    assert "4 rendered, 1 with a known product, 4 with specifications" in capsys.readouterr().err
    assert specs_of(load_rules((tmp_path / "rules.json").read_text()), page(40)) == product(40).pairs


def test_the_command_keeps_the_old_file_when_it_fails(tmp_path, capsys):
    (tmp_path / "a.html").write_text("")
    (tmp_path / "rules.json").write_text("old")
    assert main(["induce", str(tmp_path), "--out", str(tmp_path / "rules.json")]) == 2
    assert "a.html" in capsys.readouterr().err
    assert (tmp_path / "rules.json").read_text() == "old"


def test_the_steps_give_the_same_rules_from_results_that_were_stored(renderer):
    def stored(result):
        adapter = TypeAdapter(type(result))
        return adapter.validate_json(adapter.dump_json(result))

    pages, knowledge = PageList([*map(page, range(8)), *map(listing, range(3))]), known(range(6))
    sample = stored(sample_pages(pages, knowledge))
    in_steps = induce_from(pages, knowledge, sample, stored(render_sample(pages, sample)))
    assert in_steps.learnt_from["specs"]["aligned_pairs"] > 0
    assert with_parser_chosen(in_steps, pages) == induce_rules(pages, knowledge, renderer=renderer)
