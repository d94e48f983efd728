import re
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import replace
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import quote

import pytest
import rdflib

from examples.news.newspapers import serve
from stocktake import limits
from stocktake.cli import main
from stocktake.rules.model import Rule, RuleSet, xpath
from stocktake.semantic.rdf import formats
from stocktake.semantic.rdf.terms import PREFIXES
from stocktake.semantic.running import web
from stocktake.semantic.service import state
from stocktake.semantic.service.negotiation import choose_format
from tests.semantic.world import KETTLE, NAME, NEWS, RDFLIB_NAMES, SHOP_RULES, add_site, curl, running_service

TOKEN = "a-token-for-this-test"


@contextmanager
def redirecting(target):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(404 if self.path == "/robots.txt" else 302)
            self.send_header("Location", target(self.path))
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    pages = dict.fromkeys(["/k2", "/de/k2", "/p?id=a%26b&format=x", "/private", "/excluded"], KETTLE)
    pages |= {"/robots.txt": "User-agent: *\nDisallow: /private", "/a.css": "b {}"}
    with (
        serve(pages) as shop,
        serve(pages) as stranger,
        redirecting(lambda path: (shop if path == "/in" else stranger).url + "/k2") as short,
    ):
        add_site(home, "kettles", shop.url + "/", crawl={"exclude": "excluded"})
        add_site(home, "kettles-de", shop.url + "/de", RuleSet((SHOP_RULES.rules[0], Rule("name", (xpath("//td"),)))))
        with running_service(home, allowed=[short]) as api:
            yield SimpleNamespace(home=home, api=api, shop=shop, stranger=stranger, short=short, page=shop.url + "/k2")
        assert stranger.requests == []


def rows(answer, query, syntax=formats.TURTLE):
    assert (answer.status, answer.media_type) == (200, syntax.media_types[0]), answer.text
    graph = rdflib.Graph().parse(data=answer.text, format=RDFLIB_NAMES[syntax.name])
    return [tuple(term.toPython() for term in row) for row in graph.query(query, initNs=PREFIXES)]


@pytest.mark.parametrize("syntax", formats.STANDARD, ids=lambda syntax: syntax.name)
def test_every_way_in_gives_schema_org_in_every_format(world, syntax):
    accept = ("-H", f"Accept: {syntax.media_types[0]}")
    answers = [
        curl(f"{world.api}/{syntax.name}/{world.page}"),
        curl(*accept, f"{world.api}/scrape?url={quote(world.page)}"),
        curl(*accept, "--data-binary", KETTLE, f"{world.api}/scrape?url={quote(world.page)}"),
        curl(*accept, "--proxy", world.api, world.page),
    ]
    query = """SELECT ?product ?name ?image ?price ?before ?litres WHERE {
        ?product a schema:Product ; schema:name ?name ; schema:image ?image ;
            schema:offers [ schema:price ?price ; schema:priceCurrency "EUR" ; schema:priceSpecification/schema:price ?before ] ;
            schema:additionalProperty [ schema:name "Volume" ; schema:value ?litres ] }"""  # noqa: E501
    expected = (world.page, NAME, f"{world.shop.url}/img/k%202.jpg", Decimal("19.90"), Decimal("24.00"), "1,7 l")
    assert rows(answers[0], query, syntax) == [expected]
    assert {(answer.media_type, answer.text) for answer in answers} == {(syntax.media_types[0], answers[0].text)}


def test_json_is_the_default_and_holds_the_record(world):
    record = curl("--proxy", world.api, world.page).json
    assert (record["name"], record["price"], record["specs"][1]["value"]) == (NAME, "19.90", "Black")
    assert curl(f"{world.api}/json/{world.shop.url}/de/k2").json["name"] == "1,7 l"  # The other site on that host.


def test_scrappys_spellings_of_a_url(world):
    odd = f"{world.shop.url}/p?id=a%26b&format=x"
    for written in (odd, odd.removeprefix("http://"), odd.replace("://", ":/"), quote(odd, safe="")):
        assert curl(f"{world.api}/ejson/{written}").json["name"] == NAME
    assert curl("-X", "POST", f"{world.api}/rdf/{odd}").media_type == "application/rdf+xml"
    assert curl("--proxy", world.api, odd).json["name"] == NAME


def test_posted_html_is_not_fetched(world):
    before = len(world.shop.requests)
    latin = KETTLE.encode("cp1252")
    answer = curl("--data-binary", "@-", f"{world.api}/scrape?scraper=kettles", stdin=latin)
    assert (answer.json["name"], answer.json["url"], len(world.shop.requests)) == (NAME, None, before)


def test_a_page_that_no_rules_know_is_judged_alone_without_its_foreign_stylesheet(world):
    html = f"""<link rel=stylesheet href="{world.stranger.url}/a.css"><h1>Lamp</h1><script type="application/ld+json">
        {{"@type": "Product", "name": "Lamp", "offers": {{"price": "5.00", "priceCurrency": "USD"}}}}</script>$5.00"""
    record = curl("--data-binary", html, f"{world.api}/json/{world.stranger.url}/lamp").json
    assert (record["name"], record["price"]) == ("Lamp", "5.00") and "judged alone" in record["notes"][0]
    assert world.stranger.requests == []


def test_provenance_names_page_fragment_selector_and_presentation(world):
    answer = curl("-H", "Prefer: provenance", f"{world.api}/turtle/{world.page}")
    found = rows(
        answer,
        """SELECT ?value ?page ?path ?selector WHERE { [] sc:source ?source . ?source rdf:value ?value ;
        sc:selector [ sc:document ?page ; sc:path ?path ] ; st:fragment/sc:selector/rdf:value ?selector }""",
    )
    assert (NAME, world.page, "/html/body/h1", "//h1") in found
    assert ("K2-B", world.page, "/html/head/meta", "//meta[@name='sku']/@content") in found
    assert (Decimal("19.90"), world.page, "/html/body/p/b", ".now") in found
    assert rows(answer, 'SELECT ?path { [] rdf:value "Black" ; sc:selector/sc:path ?path }') == [
        ("/html/body/table/tr[2]",)
    ]
    assert rows(answer, 'SELECT ?path { [] rdf:value "2 kW" ; sc:selector/sc:path ?path }') == [("/html/body/div/p",)]
    looks = 'SELECT ?size ?weight WHERE { [] sc:selector/sc:tag "h1" ; sc:presentation [ sc:font_size ?size ; sc:font_weight ?weight ] }'  # noqa: E501
    assert rows(answer, looks) == [(32, 700)]


def test_only_allowed_hosts_are_fetched_and_by_the_crawlers_rules(world):
    for url in (f"{world.stranger.url}/k2", f"{world.short}/out"):
        for answer in (curl(f"{world.api}/turtle/{url}"), curl("--proxy", world.api, url)):
            assert answer.status == 403 and "is not allowed; add --allow" in answer.json["error"]
    for path, reason in (
        ("/private", "robots.txt"),
        ("/excluded", "crawl.exclude"),
        ("/?add-to-cart=1", "fill a cart"),
    ):
        answer = curl("--proxy", world.api, world.shop.url + path)
        assert answer.status == 403 and reason in answer.json["error"] and path not in world.shop.requests
    assert world.stranger.requests == []


def test_a_redirect_between_allowed_hosts_is_one_resource(world):
    answer = curl(f"{world.api}/turtle/{world.short}/in")
    query = "SELECT ?product ?link WHERE { ?product a schema:Product ; owl:sameAs ?link }"
    assert rows(answer, query) == [(world.page, f"{world.short}/in")]


def test_errors_name_the_cause(world):
    (secret := world.home / "secret.html").write_text(KETTLE)
    scrape = f"{world.api}/scrape"
    for arguments, status, message in [
        ([scrape], 400, "url: Field required"),
        ([f"{scrape}?url={secret.as_uri()}"], 400, "not an http or https URL"),
        ([f"{scrape}?url={world.page}&format=png"], 400, "no format is named 'png'"),
        ([f"{scrape}?url={world.page}&scraper=nope"], 400, "known: kettles, kettles-de"),
        ([f"{scrape}?url={world.page}", "-H", "Accept: image/png"], 406, "text/turtle"),
        ([f"{scrape}?url={world.shop.url}/nothing"], 404, "404"),
        ([f"{scrape}?url={world.shop.url}/a.css"], 422, "text/css, not HTML"),
        ([scrape, "-X", "POST"], 400, "the body is empty"),
        ([scrape, "-F", "page=x"], 415, "--data-binary"),
        ([f"{world.api}/crawl?url={world.page}&max_pages=999"], 400, "max_pages"),
        ([f"{world.api}/png/{world.page}"], 404, "the formats are"),
        ([f"{world.api}/proxy?{world.page}"], 404, "the proxy has no path"),
        (["--proxy", world.api, "-d", "a=b", world.page], 405, "only reads"),
    ]:
        answer = curl(*arguments)
        assert answer.status == status and message in answer.json["error"], (arguments, answer)


@pytest.mark.parametrize("framing", ["Accept: */*", "Transfer-Encoding: chunked"])
def test_a_large_body_is_refused(world, framing, monkeypatch):
    monkeypatch.setattr(limits, "PAGE_BYTES", 1000)
    assert curl("-H", framing, "--data-binary", "x" * 1001, f"{world.api}/scrape").status == 413


def test_https_through_the_proxy_gets_a_clear_answer(world):
    answer = curl("--proxy", world.api, "-D", "-", world.stranger.url.replace("http:", "https:"))
    assert answer.text.startswith("HTTP/1.1 501") and "/turtle/https://" in answer.text


def test_a_foreign_host_header_is_refused(world):
    for host, status in (("rebound.invalid", 421), ("127.0.0.1.invalid", 421), ("localhost:1", 200), ("[::1]:1", 200)):
        assert curl("-H", f"Host: {host}", f"{world.api}/scrapers").status == status


def test_a_token_is_demanded_on_every_way_in(world):
    with running_service(world.home, token=TOKEN) as api:
        before = len(world.shop.requests)
        for path in ("/docs", "/openapi.json", "/sparql?query=ASK{}", f"/json/{world.page}"):
            assert curl(api + path).status == curl("-u", f":{TOKEN}x", api + path).status == 401
        assert curl("--proxy", api, "-u", f":{TOKEN}", world.page).status == 407
        assert len(world.shop.requests) == before
        assert curl("-H", f"Authorization: Bearer {TOKEN}", "-H", "Host: any.invalid", f"{api}/scrapers").status == 200
        assert curl("--proxy", api, "--proxy-user", f"me:{TOKEN}", world.page).json["name"] == NAME


def test_it_will_not_listen_elsewhere_without_a_token(monkeypatch, capsys):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it tried to listen"))
    for token, message in (("", "set STOCKTAKE_TOKEN"), ("short", "too easy to guess")):
        monkeypatch.setenv("STOCKTAKE_TOKEN", token)
        assert main(["serve", "--host", "0.0.0.0"]) == 2
        assert message in capsys.readouterr().err


def test_the_description_needs_nothing_from_elsewhere(world):
    paths = curl(f"{world.api}/openapi.json").json["paths"]
    assert set(paths) == {"/scrape", "/crawl", "/sparql", "/scrapers", "/scrapers/{name}", "/{format}/{url}"}
    page = curl(f"{world.api}/docs").text
    assert all(path in page for path in paths) and not re.search(r"<script|<link|src=|https?://", page)


def test_new_and_damaged_scrapers_need_no_restart(tmp_path, monkeypatch):
    monkeypatch.setattr(state, "FRESH_SECONDS", 0)
    with running_service(tmp_path) as api:
        assert curl(f"{api}/scrapers").json == []
        assert main(["rdf", "import", str(NEWS / "courier.yarf"), "--home", str(tmp_path)]) == 0
        (tmp_path / "scrapers" / "broken.json").write_text("{")
        assert [each["extracts"] for each in curl(f"{api}/scrapers").json] == [[PREFIXES["sioc"] + "Post"]]
        assert rows(curl(f"{api}/scrapers/courier"), "SELECT ?name { [] a sc:Scraper ; rdfs:label ?name }") == [
            ("courier",)
        ]


def test_fetchers_are_shared_and_renewed(world, monkeypatch):
    def robots_requests():
        before = world.shop.requests.count("/robots.txt")
        assert [curl(f"{world.api}/json/{world.page}").status for _ in range(3)] == [200] * 3
        return world.shop.requests.count("/robots.txt") - before

    assert robots_requests() <= 1
    monkeypatch.setattr(web, "RENEW_SECONDS", 0)
    assert robots_requests() == 3


def test_a_site_whose_rules_need_scripts_has_them_run(tmp_path):
    with serve({"/p": "<body><script>document.body.innerHTML = '<h1>La' + 'mp</h1>'</script>"}) as shop:
        add_site(tmp_path, "shell", shop.url, replace(SHOP_RULES, needs_rendering=True))
        with running_service(tmp_path) as api:
            assert curl(f"{api}/json/{shop.url}/p").json["name"] == "Lamp"


def test_the_command_serves_until_it_is_interrupted(world):
    command = [sys.executable, "-c", "import sys, stocktake.cli as cli; sys.exit(cli.main())", "serve", "--port", "0"]
    with subprocess.Popen([*command, "--home", world.home], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            api = re.search(r"http://127.0.0.1:\d+", process.stdout.readline().decode())[0]
            assert curl(f"{api}/json/{world.page}").json["name"] == NAME
        finally:
            process.send_signal(signal.SIGTERM)
        assert b"Traceback" not in process.communicate()[1]


@pytest.mark.parametrize(
    ("accept", "name"),
    [
        (None, "json"),
        ("text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8", "json"),
        ("*/*, text/turtle", "turtle"),
        ("text/turtle;q=0.5, application/ld+json", "jsonld"),
        ("application/rdf+xml, text/turtle", "rdfxml"),
        ("application/json;q=0, */*", "turtle"),
        ("TEXT/*", "turtle"),
        ("application/xml", "rdfxml"),
    ],
)
def test_negotiation(accept, name):
    assert choose_format(accept).name == name
