"""The view over HTTP, on made-up records. tests/airflow/test_pricing_team.py has it in a browser."""

import csv
import io
from decimal import Decimal

import lxml.html
import openpyxl
import pytest
from fastapi.testclient import TestClient

from stocktake.alerts.run import run_alerts
from stocktake.catalog.database import rebuild
from stocktake.catalog.decisions import read_decisions
from stocktake.catalog.runs import Run, save_run
from stocktake.record import Offer, Variant
from stocktake.report.view.app import create_app, loopback_app
from stocktake.report.view.listings import LISTINGS
from stocktake.report.view.viewer import Viewer
from stocktake.storage import open_store
from tests.catalog.helpers import night, product, publish, rows, spec

HOSTILE = "=<script>alert(1)</script>\"'><img src=x>"
KETTLE = {"name": "Acme Kettle K20", "gtin": "036000291452"}
PATHS = ["/", *(f"/{name}{ending}" for name in LISTINGS for ending in ("", ".csv")), "/product?site=own&id=kettle"]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    store = open_store(folder := tmp_path_factory.mktemp("view"))
    cups = [product(f"cup{number}", str(number + 1), name=f"Cup {number:03}") for number in range(120)]
    odd = product("a/b?&#", name=HOSTILE, specs=[spec(HOSTILE, HOSTILE)], offers=[Offer("coupon", text=HOSTILE)])
    odd.record.url, odd.record.variants = "javascript:alert(1)", [Variant({HOSTILE: HOSTILE}, price=Decimal(1))]
    publish(store, 1, [*cups, odd, product("kettle", "30", **KETTLE), product("gone", name="A lamp")], "own")
    publish(store, 2, [*cups, odd, product("kettle", "28", **KETTLE)], "own")
    for day, price in ((1, "31"), (2, "25")):
        publish(store, day, [product("k", price, **KETTLE)], "secret")
    for site in ("own", "secret"):
        save_run(store, Run(site, night(2), "passed"))
    (folder / "alerts.yaml").write_text("alerts: [{name: Undercut, when: undercut, sites: own}]")
    run_alerts(store, folder / "alerts.yaml")
    return store


@pytest.fixture
def client(store):
    return TestClient(loopback_app(store), "http://127.0.0.1")


def page(client, path):
    reply = client.get(path)
    assert reply.status_code == 200, reply.text
    return lxml.html.fromstring(reply.text)


def first_cells(root, section=""):
    return [cell.text_content() for cell in root.xpath(f"{section and f'//*[@id={section!r}]'}//tbody/tr/td[1]")]


def test_it_opens_on_last_night(client):
    root = page(client, "/")
    assert first_cells(root, "changes") == ["A lamp", "Acme Kettle K20", "Acme Kettle K20"]
    assert first_cells(root, "alerts") == ["own: Acme Kettle K20 costs 28.00 EUR, and secret asks 25.00 EUR"]
    assert first_cells(root, "undercuts") == ["Acme Kettle K20"]
    assert "withdrawn" in page(client, root.xpath("//*[@id='changes']//td/a/@href")[0]).findtext(".//h1/span")


def test_what_is_searched_sorted_and_paged_is_what_is_downloaded(client):
    root = page(client, "/products?q=CUP+0&sort=-price")
    names = first_cells(root)
    while more := root.xpath("//a[@rel='next']/@href"):
        names += first_cells(root := page(client, more[0]))
    assert names == [f"Cup {number:03}" for number in reversed(range(120)) if "0" in f"{number:03}"]
    as_csv, as_xlsx = (client.get(link) for link in root.xpath("//a[. = 'CSV' or . = 'XLSX']/@href"))
    assert [row["name"] for row in csv.DictReader(io.StringIO(as_csv.text))] == names
    assert [cell.value for cell in openpyxl.load_workbook(io.BytesIO(as_xlsx.content)).active["C"][1:]] == names


def test_a_product_has_its_price_history_beside_its_rivals(client):
    root = page(client, "/product?site=own&id=kettle")
    points = [title.text for title in root.xpath("//circle/title")]
    assert points == [
        "own, 2026-03-01: 30.00",
        "own, 2026-03-02: 28.00",
        "secret, 2026-03-01: 31.00",
        "secret, 2026-03-02: 25.00",
    ]


def test_a_rivals_other_pack_or_variant_is_not_set_against_ours(tmp_path):
    store = open_store(tmp_path)
    for site, prices, pack in (("own", {"S": 10, "L": 20}, ""), ("rival", {"L": 18}, ", pack of 6")):
        kettle = product("kettle", str(min(prices.values())), **KETTLE)
        kettle.record.variants = [Variant({"Size": size}, price=Decimal(price)) for size, price in prices.items()]
        publish(store, 1, [kettle, product("bulb", "5", name=f"Lumo LB-200X bulb{pack}", gtin="4006381333931")], site)
    rebuild(store)
    client = TestClient(loopback_app(store), "http://127.0.0.1")
    (row,) = page(client, "/product?site=own&id=kettle").xpath("//*[@id='rival-variants']//tbody/tr")
    assert [cell.text_content() for cell in row][:4] == ["Size: L", "20.00", "rival", "18.00"]
    bulb = page(client, "/product?site=own&id=bulb")
    assert bulb.xpath("//*[@id='rivals']//td[@data-label='Pack of']/text()") == ["6"]
    assert bulb.xpath("//g/@data-name") == ["own"]


def test_a_shops_words_stay_words(client):
    found = page(client, "/products?q=script")
    root = page(client, found.xpath("//td/a/@href")[0])
    assert root.findtext(".//h1") == HOSTILE and root.text_content().count(HOSTILE) >= 6
    for shown in (found, root, page(client, f"/products?q={HOSTILE}&sort={HOSTILE}&site={HOSTILE}")):
        assert shown.xpath("//script | //img | //a[contains(@href, 'javascript:')]") == []
    assert f"'{HOSTILE}" in [row["name"] for row in csv.DictReader(io.StringIO(client.get("/products.csv").text))]


def test_only_our_own_form_decides_a_match(client, store):
    fields = dict(page(client, "/product?site=own&id=kettle").forms[0].form_values()) | {"verdict": "rejected"}
    assert client.post("/match", data=fields | {"token": "guessed"}).status_code == 403
    assert client.post("/match", data=fields, headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
    assert client.get("/", headers={"Host": "rebound.example"}).status_code == 400
    assert read_decisions(store) == {}
    assert 'class="status rejected"' in client.post("/match", data=fields).text
    assert "No shop sells" in client.get("/undercuts").text and rows(store, "FROM matches") == []
    assert (
        'class="status matched"'
        in client.get(
            client.post("/match", data=fields | {"verdict": "forget"}, follow_redirects=False).headers["location"]
        ).text
    )


def test_a_reader_of_one_site_learns_nothing_of_another_and_changes_nothing(store):
    class Reader(Viewer):
        def readable(self, sites):
            return {"own"} & set(sites)

        def editable(self, sites):
            return set()

    client = TestClient(create_app(lambda: Reader(store)))
    for path in [*PATHS, "/sites/own/index.html"]:
        reply = client.get(path)
        assert reply.status_code == 200 and "secret" not in reply.text and "<button name" not in reply.text, path
    for path in (
        "/sites/secret/index.html",
        "/product?site=secret&id=k",
        "/picture.png?site=secret&id=k&day=2026-03-02",
    ):
        assert client.get(path).status_code == 404
    assert first_cells(page(client, "/products?site=secret")) == []
    assert client.post("/accept", data={"token": Reader(store).form_token, "site": "own"}).status_code == 403


def test_an_empty_home_and_a_wrong_address_get_a_page(tmp_path):
    client = TestClient(loopback_app(open_store(tmp_path)), "http://localhost")
    assert "No site" in client.get("/").text and "No product" in client.get("/products").text
    assert [client.get(path).status_code for path in ("/products?page=x", "/nothing", "/a/b")] == [400, 404, 404]
