"""Our own parsers on mangled input: a result, or an error of ours that names the cause. Never a crash.

WARC, sitemaps, loose JSON, prices and quantities are fuzzed beside their other tests.
"""

from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stocktake.archive.sources import open_pages
from stocktake.demo.pages import product_path
from stocktake.demo.shop import DemoShop
from stocktake.errors import InputError
from stocktake.extract.product import Extractor
from stocktake.extract.specs import block_rule
from stocktake.html.page import Page
from stocktake.knowledge.read import read_knowledge
from stocktake.pipeline.extraction import read_alone
from stocktake.rules.file import dump_rules, load_rules
from stocktake.rules.model import Rule, RuleSet, Selector, xpath
from stocktake.semantic.scrapers.files import read_scrapers
from stocktake.sites.files import load_site

RULES = RuleSet(
    (
        block_rule((xpath("//body"),)),
        Rule("sku", (xpath("//script", Selector("json", "$.offers[0].sku")),)),
        Rule("mpn", (Selector("css", "h1", then=(Selector("regex", r"(\w+)$"),)),), options={"join": True}),
        *(Rule(field, (xpath("//body//*[@class]"),)) for field in ("price", "images", "breadcrumbs", "description")),
    )
)
FILES = {
    "site.yaml": (
        load_site,
        "name: a\nsource: {urls: [https://a.example/1]}\nknowledge: [kb.csv]\ncrawl:\n  headers: {A: b}\n"
        "overrides:\n  - {field: price, css: .p}\n  - {field: name, example: x, page: 'https://a.example/1'}\n",
    ),
    "rules.json": (lambda path: load_rules(path.read_bytes()), dump_rules(RULES)),
    "kb.csv": (read_knowledge, 'name;gtin;Weight\n"Lamp; red";4006381333931;1,2 kg\nDesk;;"9\nkg"\n'),
    "kb.jsonl": (read_knowledge, '{"name": "Lamp", "gtin": 4006381333931, "features": {"Weight": ["1 kg", 2]}}\n' * 2),
    "urls.tsv": (lambda path: list(open_pages(path.parent)), "file\turl\n1.html\thttps://a.example/1\n"),
    "scraper.yarf": (
        read_scrapers,
        'sc: http://lab.gsi.dit.upm.es/scraping.rdf#\nrdf: http://www.w3.org/1999/02/22-rdf-syntax-ns#\n\n_:a:\n'
        '  rdf:type: sc:Fragment\n  sc:selector:\n    *:\n      rdf:type: sc:UriSelector\n      rdf:value: "http://a/"\n',
    ),
}  # fmt: skip
with DemoShop(products=4) as shop:
    PAGES = [shop.answer(product_path(product)).body for product in shop.products]
PIECES = [
    *(bytes([byte]) for byte in b"\0\n\t \"'\\:;,{}[]<>&*-#!9"),
    *b"\xff\xfe \xc3 null 1e999 -1 &#xD800; \\ud800 <table> </table> <tr> <dl> <dt> <br> <!--".split(),
    *b"<svg> </div> <select>".split(),
    b"<td rowspan=99999 colspan=-1>",
]


def mangled(original):
    """Stretches are dropped, doubled or replaced."""

    def apply(edits):
        content = original
        for share, length, piece in edits:
            start = int(share * len(content) / 1000)
            stretch = content[start : start + length]
            content = content[:start] + (stretch * 2 if piece is None else piece) + content[start + length :]
        return content

    piece = st.one_of(st.none(), st.just(b""), st.sampled_from(PIECES))
    return st.lists(st.tuples(st.integers(0, 1000), st.integers(0, 40), piece), min_size=1, max_size=6).map(apply)


@pytest.mark.parametrize("name", FILES)
def test_a_users_file(name, tmp_path):
    read, original = FILES[name]
    (tmp_path / "1.html").write_text("<h1>Lamp</h1>")
    (path := Path(tmp_path, name)).write_text(original)
    assert read(path)

    @settings(max_examples=200)
    @given(mangled(original.encode()))
    def never_crashes(content):
        path.write_bytes(content)
        with suppress(InputError):
            read(path)

    never_crashes()


@settings(max_examples=120)
@given(st.sampled_from(PAGES).flatmap(mangled))
def test_a_page(body):
    page = Page("page", "https://shop.example/p", body)
    for record in (Extractor(RULES).extract(page), read_alone(page)):
        assert record.error is None
        assert record.to_dict()["source"] == "page"
