"""Click-through in a real Chromium, on small shops served from loopback."""

import asyncio
import json
import logging
import threading
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from stocktake.crawl.browser import LiveBrowser
from stocktake.crawl.clicks.explore import click_variants
from stocktake.crawl.http.client import Fetcher
from stocktake.errors import PageError
from stocktake.html.document import Document
from stocktake.record import Record

LONG_SKU = "Clothing-Shirts-" * 4 + "B-L"
STOCK = {"Red,S": ["R-S", "10.00"], "Red,M": ["R-M", "11.00"], "Blue,L": [LONG_SKU, "12.00"]}
EXPECTED = [
    ({"Colour": "Red", "Size": "S"}, "R-S", "10.00"),
    ({"Colour": "Red", "Size": "M"}, "R-M", "11.00"),
    ({"Colour": "Blue", "Size": "L"}, LONG_SKU, "12.00"),
]


def product(controls, script="", price="$10.00", head=""):
    return f"""<html><head><title>Trail Shirt</title>{head}</head><body>
    <div><select id=currency onchange="fetch('/touched')"><option>USD<option>EUR</select></div>
    <div><h1>Trail Shirt</h1><p id=price class=price>{price}</p><p>SKU: <span id=sku></span></p>
    <form action=/touched>{controls}
      <label for=qty>Quantity</label><select id=qty name=qty onchange="fetch('/touched')">
      <option>1<option>2<option>3<option>4</select>
      <button id=buy onclick="fetch('/touched')">Add to cart</button></form></div>
    <h2>Reviews</h2><p>Sort by <select onchange="fetch('/touched')"><option>Newest<option>Highest rated</select></p>
    <script>const stock = {json.dumps(STOCK)}, $ = id => document.getElementById(id);
    const show = key => {{ [$('sku').textContent, $('price').textContent] = [stock[key][0], '$' + stock[key][1]]; }};
    {script}</script></body></html>"""


def buttons(name, *values):
    items = "".join(f"<li><button data-axis={name}>{value}</button></li>" for value in values)
    return f"<div><span>{name}:</span><ul class=swatches>{items}</ul></div>"


def radios(name, *values):
    items = "".join(f"<label><input type=radio name={name} value={value}>{value}</label>" for value in values)
    return f"<fieldset><legend>{name}</legend>{items}</fieldset>"


COLOURS = "<label for=colour>Colour</label><select id=colour><option value=''>Choose<option>Red<option>Blue</select>"
PAGES = {
    # The second select appears, and is filled, only once the first has a value. Prices come late, from a timer.
    "/nested": product(
        f"{COLOURS}<div id=second hidden><label for=size>Size</label><select id=size></select></div>",
        """$('colour').onchange = () => {
          const sizes = Object.keys(stock).filter(key => key.startsWith($('colour').value))
            .map(key => key.split(',')[1]);
          $('size').innerHTML = '<option value="">Choose' + sizes.map(size => '<option>' + size).join('');
          $('second').hidden = false; };
        $('size').onchange = () => setTimeout(() => show($('colour').value + ',' + $('size').value), 250);""",
    ),
    # Each axis rules out values of the other, so Blue cannot be reached while a size is chosen. The buttons submit.
    "/swatches": product(
        buttons("Colour", "Red", "Blue") + buttons("Size", "S", "M", "L"),
        """const chosen = {}, all = [...document.querySelectorAll('[data-axis]')];
        const fits = wanted =>
          Object.keys(stock).some(key => Object.values(wanted).every(v => key.split(',').includes(v)));
        for (const button of all) button.onclick = async () => {
          if (button.parentNode.className == 'unavailable') return;
          await fetch('/slow');
          chosen[button.dataset.axis] = button.textContent;
          for (const each of all) each.parentNode.className = chosen[each.dataset.axis] == each.textContent ? 'selected'
            : fits({...chosen, [each.dataset.axis]: each.textContent}) ? '' : 'unavailable';
          if (chosen.Colour && chosen.Size) show(chosen.Colour + ',' + chosen.Size);
          button.form.submit(); };""",
    ),
    # Everything can be chosen; only the buy button tells impossible from sold out.
    "/radios": product(
        radios("Colour", "Red", "Blue") + radios("Size", "S", "M", "L"),
        """document.forms[0].onchange = () => {
          const key = document.forms[0].Colour.value + ',' + document.forms[0].Size.value;
          $('buy').disabled = !stock[key] || key == 'Red,M';
          $('buy').textContent = !stock[key] ? 'Unavailable' : key == 'Red,M' ? 'Sold out' : 'Add to cart';
          if (stock[key]) show(key); };""",
    ),
    # The range at the top and the markup never change; the variant's price appears further down.
    "/range": product(
        f"{COLOURS}<div id=own></div>",
        """$('colour').onchange = () => { $('own').innerHTML =
          $('colour').value == 'Red' ? '<del>$15.00</del> <ins>$10.00</ins>' : '<span>$12.00</span>'; };""",
        price="$10.00 - $12.00",
        head='<meta property="product:retailer_item_id" content="PARENT">',
    ),
    "/failing": product(COLOURS, "$('colour').onchange = () => fetch('/busy');"),
    "/plain": product(""),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path, query = urlsplit(self.path)[2:4]
        self.server.paths.append(path)
        body = PAGES.get(path, "")
        if path == "/links":
            size = parse_qs(query).get("size", ["S"])[0]
            links = "".join(f"<a href='?size={s}' class='{'active' * (s == size)}'>{s}</a> " for s in "SM")
            body = product(f"<div>Size: <div class=sizes>{links}</div></div>", f"show('Red,{size}')")
        if path == "/slow":
            threading.Event().wait(0.2)
        self.send_response({"/busy": 500, "/robots.txt": 404}.get(path, 200))
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def read(page):
    """As a site's rules would: the first price, and a SKU from markup."""
    root = Document(page).root
    price = Decimal(root.xpath("string(//*[@id='price'])")[1:6])
    return Record(page.source, price=price, sku=next(iter(root.xpath("//meta[@property]/@content")), None))


@pytest.fixture(scope="module")
def shop():
    """Gives a function that clicks through one path. All tests share a browser."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server, asyncio.Runner() as runner:
        server.paths = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        fetcher = runner.run(Fetcher(address).__aenter__())
        browser = LiveBrowser(fetcher)

        def click(path, most=20):
            server.paths.clear()
            variants = runner.run(click_variants(browser, address + path, read, most))
            assert "/touched" not in server.paths, "a form was sent, or a control pressed that is no option"
            return variants

        yield click
        runner.run(browser.__aexit__())
        runner.run(fetcher.__aexit__(None, None, None))
        server.shutdown()


def summary(variants):
    return [(variant.options, variant.sku, str(variant.price)) for variant in variants]


@pytest.mark.parametrize("path", ["/nested", "/swatches"])
def test_gives_the_possible_combinations_and_no_others(shop, path):
    assert summary(shop(path)) == EXPECTED


def test_sold_out_is_kept_and_impossible_is_left_out(shop):
    variants = shop("/radios")
    assert summary(variants) == EXPECTED
    assert [variant.availability for variant in variants] == ["InStock", "OutOfStock", "InStock"]


def test_what_clicks_do_not_change_is_not_the_variants(shop):
    assert summary(shop("/range")) == [({"Colour": "Red"}, None, "10.00"), ({"Colour": "Blue"}, None, "12.00")]


def test_options_that_load_another_page(shop):
    variants = shop("/links")
    assert summary(variants) == [({"Size": "S"}, "R-S", "10.00"), ({"Size": "M"}, "R-M", "11.00")]
    assert variants[1].url.endswith("/links?size=M")


def test_stops_at_the_cap_and_says_so(shop, caplog):
    with caplog.at_level(logging.WARNING, "stocktake"):
        assert summary(shop("/nested", most=1)) == EXPECTED[:1]
    assert "max_combinations" in caplog.text


def test_a_failed_request_is_an_error_not_the_last_price(shop):
    with pytest.raises(PageError, match="answered 500"):
        shop("/failing")


def test_a_product_without_options_has_no_variants(shop):
    assert shop("/plain") == []
