import http.client
import json
import signal
import subprocess
import sys
from decimal import Decimal
from urllib.parse import urlsplit

import lxml.html
import pytest

from stocktake.demo.shop import DemoShop
from stocktake.errors import InputError


@pytest.fixture
def shop():
    with DemoShop() as started:
        yield started


def get(port, url, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request("GET", urlsplit(url)._replace(scheme="", netloc="").geturl(), headers=headers)
    reply = connection.getresponse()
    reply.body = reply.read()
    connection.close()
    return reply


def page(shop, url):
    return lxml.html.fromstring(get(shop.port, url).body.decode())


@pytest.mark.parametrize("design", ["classic", "modern", "broken"])
def test_links_from_the_homepage_reach_every_product_and_none_is_dead(shop, design):
    shop.design = design
    waiting, visited = ["/"], set()
    while waiting:
        if (path := waiting.pop()) not in visited:
            visited.add(path)
            waiting += page(shop, path).xpath("//a/@href")
    assert {shop.url + path[1:] for path in visited} >= {shop.product_url(p) for p in shop.products}
    assert {request.status for request in shop.requests} == {200}


@pytest.mark.parametrize(
    ("design", "values", "price"),
    [("classic", "data", "price"), ("modern", "fact__text", "amount--now")],
)
def test_pages_show_the_products_as_they_are_now(shop, design, values, price):
    shop.design = design
    product = shop.products[0]
    product.reprice("1234.50")
    product.name = "Tom & <Jerry>"
    root = page(shop, shop.product_url(product))
    assert root.xpath("string(//h1)") == "Tom & <Jerry>"
    assert root.xpath(f"//*[@class='{values}']/text()") == [spec.value for spec in product.specs] != []
    assert root.xpath(f"//*[@class='{price}']/text()") == ["€1,234.50"]


def test_variants_are_a_product_group(shop):
    product = next(p for p in shop.products if p.variants)
    group = json.loads(page(shop, shop.product_url(product)).xpath("string(//script)"))
    assert [(v["sku"], Decimal(v["offers"]["price"])) for v in group["hasVariant"]] == [
        (v.sku, v.price) for v in product.variants
    ]


def test_the_broken_design_has_no_price_or_specification_anywhere(shop):
    shop.design = "broken"
    for product in shop.products[:3]:
        text = get(shop.port, shop.product_url(product)).body.decode()
        assert product.name in text
        assert not any(word in text for word in ("€", str(product.price), "Warranty"))


def test_etags_withdrawal_a_new_slug_and_an_outage(shop):
    first, second = shop.products[:2]
    url = shop.product_url(first)
    unchanged = {"If-None-Match": get(shop.port, url).headers["ETag"]}
    assert get(shop.port, url, **unchanged).status == 304
    first.reprice("1.00")
    assert get(shop.port, url, **unchanged).status == 200
    shop.products.remove(first)
    assert get(shop.port, url).status == 404
    assert url.encode() not in get(shop.port, "/sitemap.xml").body
    url, second.slug = shop.product_url(second), "renamed"
    assert get(shop.port, url).headers["Location"] == "/product/renamed-1002"
    shop.outage = True
    assert get(shop.port, "/").status == 503


def test_two_shops_overlap_with_and_without_codes():
    ours, theirs = ({p.model: p for p in DemoShop(seed=seed).products} for seed in (0, 1))
    pairs = [(ours[model], theirs[model]) for model in ours.keys() & theirs.keys()]
    assert 15 < len(pairs) < 35
    assert {bool(a.gtin and a.gtin == b.gtin) for a, b in pairs} == {True, False}
    assert all(a.name != b.name for a, b in pairs)


def test_a_taken_port_is_named(shop):
    with pytest.raises(InputError, match=str(shop.port)), DemoShop(port=shop.port):
        pass


def test_the_command_serves_and_writes_a_knowledge_base(tmp_path):
    code = "import sys; from stocktake.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", code, "demo", "--port", "0", "--kb-out", tmp_path / "kb.jsonl"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            port = urlsplit(process.stdout.readline().split()[4]).port
            assert b"Sitemap:" in get(port, "/robots.txt").body
        finally:
            process.send_signal(signal.SIGTERM)
        assert process.wait() == 0
    known = [json.loads(line) for line in (tmp_path / "kb.jsonl").read_text().splitlines()]
    assert len(known) == 20
    assert any(line["features"].get("Net weight", "").endswith(" kg") for line in known)
