"""Sites, a home and the service, all on loopback."""

import json
import subprocess
import threading
import time
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import NamedTuple

from stocktake.extract.specs import block_rule
from stocktake.pipeline.rulebook import Rulebook
from stocktake.pipeline.sites import remember_site
from stocktake.rules.model import Rule, RuleSet, Selector, xpath
from stocktake.semantic.service.app import create_app, listen, make_server
from stocktake.sites.model import Site
from stocktake.storage import open_store

NEWS = Path(__file__).parents[2] / "examples" / "news"
RDFLIB_NAMES = {"turtle": "turtle", "jsonld": "json-ld", "ntriples": "nt", "rdfxml": "xml"}
NAME = 'Kettle "K2" <b>&</b> \\ Größe'
KETTLE = """<!doctype html><title>Kettle</title><meta name="sku" content="K2-B">
<h1>Kettle "K2" &lt;b&gt;&amp;&lt;/b&gt; \\ Größe</h1><img id="main" src="/img/k 2.jpg">
<p><b class="now">19,90 €</b> <s>24,00 €</s></p>
<table id="specs"><tr><th>Volume</th><td>1,7 l</td></tr><tr><th>Colour</th><td>Black</td></tr></table>
<div id="more"><h4>More</h4><p>Power: 2 kW<br>Cord: 80 cm<br>Lid: Hinged</p></div>"""
SHOP_RULES = RuleSet(
    (
        Rule("page_type", (xpath("//h1", Selector("constant", "product")),)),
        Rule("name", (xpath("//h2"),)),
        Rule("name", (xpath("//h1"),), confidence=0.9),
        Rule("sku", (xpath("//meta[@name='sku']/@content"),)),
        Rule("price", (Selector("css", ".now"),)),
        Rule("regular_price", (xpath("//s"),)),
        Rule("currency", (Selector("constant", "EUR"),)),
        Rule("images", (xpath("//img[@id='main']/@src"),)),
        block_rule((xpath("//table[@id='specs']"), xpath("//div[@id='more']"))),
    ),
    locale="de",
)


def add_site(home, name, address, rules=SHOP_RULES, **settings):
    store = open_store(home)
    remember_site(store, Site(name=name, source={"homepage": address}, **settings))
    if rules:
        rulebook = Rulebook(store, name)
        rulebook.pin(rulebook.add(rules, date(2026, 1, 1), "test"))


@contextmanager
def running_service(home, **options):
    with listen("127.0.0.1", 0, options.get("token")) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = make_server(create_app(open_store(home), **options), log_requests=False)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        while thread.is_alive() and not server.started:
            time.sleep(0.01)
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()


class Answer(NamedTuple):
    status: int
    headers: dict
    text: str

    @property
    def json(self):
        return json.loads(self.text)

    @property
    def media_type(self):
        return self.headers["content-type"][0].partition(";")[0]


def curl(*arguments, stdin=None):
    """The real curl, whatever proxy the environment names."""
    proxying = ["--noproxy", "" if "--proxy" in arguments else "*"]
    command = [
        "curl",
        "-q",
        "-s",
        "-g",
        "-m",
        "60",
        *proxying,
        "-w",
        "%{stderr}%{http_code} %{header_json}",
        *arguments,
    ]
    done = subprocess.run(command, input=stdin, capture_output=True, check=False)
    status, _, headers = done.stderr.decode().partition(" ")
    return Answer(int(status), json.loads(headers), done.stdout.decode())
