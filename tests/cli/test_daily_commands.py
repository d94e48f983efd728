"""The commands and the API that people use on a home with two versions of rules."""

import json
import re
import shutil
from pathlib import Path

import lxml.html
import pytest

from benchmarks.queries import documented_queries
from stocktake.cli import COMMANDS, main
from stocktake.demo.shop import DemoShop
from stocktake.pipeline.rulebook import Rulebook
from stocktake.sites.files import load_site
from tests.pipeline.shops import Nights, query

pytestmark = pytest.mark.xdist_group("daily")


@pytest.fixture(scope="module")
def redesigned(tmp_path_factory):
    with DemoShop(products=20) as shop:
        nights = Nights(shop, tmp_path_factory.mktemp("redesigned"))
        assert nights.next() == 0
        shop.design = "modern"
        assert nights.next() == 0
        yield nights


@pytest.fixture
def stocktake(redesigned, tmp_path, monkeypatch, capsys):
    """Runs a command on a copy of that home, and gives what it printed."""
    shutil.copytree(redesigned.home, tmp_path / "home")
    monkeypatch.setenv("STOCKTAKE_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)

    def command(*words, status=0):
        capsys.readouterr()
        assert main(list(map(str, words))) == status
        return "".join(capsys.readouterr())

    return command


@pytest.fixture
def saved_pages(redesigned, tmp_path):
    (tmp_path / "pages").mkdir()
    for product in redesigned.shop.products:
        path = redesigned.shop.product_url(product).removeprefix(redesigned.shop.url[:-1])
        (tmp_path / f"pages/{product.id}.html").write_bytes(redesigned.shop.answer(path).body)
    return redesigned.shop.write_knowledge(tmp_path / "kb.jsonl")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"usage: stocktake {command}" in capsys.readouterr().out


def test_explain_gives_values_rules_reasons_and_a_picture(stocktake, redesigned):
    from PIL import Image

    product = next(p for p in redesigned.shop.products if p.specs and not p.regular_price)
    told = stocktake("explain", redesigned.shop.product_url(product))
    assert re.search(rf"\nprice: {product.price}\n +price: //", told)
    assert f"- {product.specs[0].name}: {product.specs[0].value}" in told
    assert re.search(r"regular_price: none\n +the price's box shows none", told)
    picture = Image.open("explain.png").convert("RGB")
    below_legend = picture.crop((0, 60, *picture.size))
    assert (0xD7, 0x26, 0x3D) in {colour for _, colour in below_legend.getcolors(2**24)}
    assert "no product in the archive" in stocktake("explain", "no-such-id", status=2)


def test_rules_are_listed_compared_pinned_and_rolled_back(stocktake, redesigned):
    first, second = (version.version for version in Rulebook(redesigned.store, "demo").ledger().versions)
    assert re.search(f"{second} .* current", stocktake("rules", "list", "demo"))
    assert re.search(r"\n-specs: .*\n(.*\n)*\+specs: ", stocktake("rules", "diff", "demo"))
    stocktake("rules", "pin", "demo")
    assert re.search(f"{second} .* pinned", stocktake("rules", "list", "demo"))
    stocktake("rules", "unpin", "demo")
    stocktake("rules", "rollback", "demo")
    assert re.search(f"{first} .* current.*\n{second} .* rejected", stocktake("rules", "list", "demo"))
    assert json.loads(stocktake("rules", "show", "demo"))["version"] == first
    assert "no versions" in stocktake("rules", "pin", "demo", "zz", status=2)


def test_add_tries_a_few_pages_and_writes_the_site_file(stocktake):
    with DemoShop(products=300) as shop:
        told = stocktake("add", shop.url, "--name", "lark", "--sites", "sites", "--pages", 12)
        assert len(shop.requests) < 100
        assert any(product.name in told for product in shop.products)
        assert load_site(Path("sites/lark.yaml")).source.homepage == shop.url
        assert "exists already" in stocktake("add", shop.url, "--name", "lark", "--sites", "sites", status=2)


def test_doctor_names_each_fault(stocktake, redesigned, monkeypatch):
    assert "catalog: 20 products of 1 sites" in stocktake("doctor", "--sites", redesigned.file)
    Path("a.yaml").write_text("name: a\nsource: gone/")
    Path("b.yaml").write_text("name: b\nsource: https://shop.example\ncrawl: {proxy: '${NOT_SET}'}")
    monkeypatch.setenv("STOCKTAKE_CHROMIUM", "no-such-browser")
    told = stocktake("doctor", "--sites", "a.yaml", status=1) + stocktake("doctor", "--sites", "b.yaml", status=1)
    assert re.search(r"FAULT  Chromium.*FAULT  a.yaml: source.*FAULT  b.yaml: .*NOT_SET", told, re.DOTALL)


def test_the_api_example_in_the_manual(stocktake, redesigned, saved_pages, request, capsys):
    manual = (request.config.rootpath / "docs/python-api.md").read_text()
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], {})
    first = redesigned.shop.products[0]
    assert capsys.readouterr().out == f"{first.name} {first.price} {len(first.specs)}\n[('demo', 20)]\n"


def test_extract_keeps_a_record_of_every_page(stocktake, redesigned, saved_pages):
    Path("rules.json").write_text(stocktake("rules", "show", "demo"))
    Path("pages/cut.html.gz").write_bytes(b"\x1f\x8b\x08cut short")
    assert "1 unreadable" in stocktake("extract", "pages", "--rules", "rules.json", "--out", "one.jsonl")
    records = [json.loads(line) for line in Path("one.jsonl").read_text().splitlines()]
    assert [record["name"] for record in records] == [*(p.name for p in redesigned.shop.products), None]
    assert records[-1]["error"]
    assert "rules.jsn" in stocktake("extract", "pages", "--rules", "rules.jsn", "--out", "one.jsonl", status=2)
    assert len(Path("one.jsonl").read_text().splitlines()) == 21


def test_the_report_has_the_repair_the_diff_pictures_and_data_docs(stocktake):
    stocktake("report", "--out", "out")
    page = lxml.html.parse("out/sites/demo/index.html").getroot()
    assert ": new rules for" in page.text_content()
    assert any(line.startswith("+specs") for line in page.xpath("//ins/text()"))
    links = page.xpath("//@href | //@src")
    assert "sample-3.png" in links and any(link.startswith("data-docs/") for link in links)
    assert all(Path("out/sites/demo", link).is_file() for link in links if link != "#main")


def test_the_manuals_queries_fit_a_real_run(redesigned):
    answers = [query(redesigned.home, sql) for sql in documented_queries().values()]
    assert "Black" in {row[2] for row in answers[3]}
    variants = {variant.sku: variant.options for product in redesigned.shop.products for variant in product.variants}
    assert dict(query(redesigned.home, "SELECT sku, options FROM variants")) == variants


def test_a_scrape_from_the_homepage_reaches_the_products(stocktake, redesigned):
    shop = redesigned.shop
    printed = stocktake("scrape", shop.url, "--type", "schema:Product", "--depth", 2)
    assert [product.name for product in shop.products if product.name not in printed] == []
