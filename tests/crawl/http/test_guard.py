"""Addresses are judged by pure functions; whatever connects can only reach the test's own loopback servers."""

import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stocktake.crawl.http.actions import acts
from stocktake.crawl.http.client import Fetcher
from stocktake.crawl.http.guard import is_public
from stocktake.crawl.http.scope import Scope, parse_url
from stocktake.sites.model import Crawl
from tests.crawl.loopback import LoopbackResolver, Server, redirect

PRIVATE = """127.0.0.1 127.1 2130706433 0x7f000001 0177.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.0.9
100.64.0.1 224.0.0.1 ::1 :: ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: fe80::1%eth0 fd00::1 fec0::1
localhost localhost. db shop.localhost printer.local api.internal""".split()  # noqa: SIM905


def test_private_addresses_in_every_spelling():
    assert [host for host in PRIVATE if is_public(host)] == []
    assert all(map(is_public, ["shop.example", "93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"]))


def run(fetcher, work):
    async def main():
        async with fetcher:
            return await work()

    return asyncio.run(main())


@pytest.mark.parametrize("proxied", [False, True])
def test_a_public_name_that_resolves_to_a_private_address_is_refused(proxied):
    with Server() as server:
        url = f"http://shop.example:{server.port}/"
        fetcher = Fetcher(url, Crawl(proxy=server.url if proxied else None), resolver=LoopbackResolver())
        reply = run(fetcher, lambda: fetcher.get(url))
    assert reply.outcome == "refused" and "private address" in reply.error
    assert server.connections == 0


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]", "rebound.example"])
def test_a_shop_cannot_send_us_to_a_private_address(host):
    with Server() as inside, Server() as shop:
        url, target = f"http://shop.example:{shop.port}", f"http://{host}:{inside.port}/admin"
        shop.routes = {"/page": redirect(target), "/app.js": redirect(target)}
        shop.routes["/robots.txt"] = f"Sitemap: {target}"
        fetcher = Fetcher(url, Crawl(hosts=url, delay=0), resolver=LoopbackResolver())

        async def try_every_way():
            sitemap = await fetcher.get((await fetcher.sitemaps())[0])
            return [await fetcher.get(f"{url}/page"), await fetcher.resource(f"{url}/app.js"), sitemap]

        replies = run(fetcher, try_every_way)
    assert [reply.outcome for reply in replies] == ["disallowed", "refused", "refused"]
    assert shop.paths == ["/page", "/app.js"] and inside.connections == 0


ACTING = """/?add-to-cart=12 /shop/?add_to_wishlist=3&x=1 /cart/add?id=1 /cart/39897499729985:1 /basket/add/12/
/en/checkout/ /checkout/cart/add/uenc/aHR0/product/3/ /catalog/product_compare/add/product/3 /accounts/logout/
/wp-login.php?action=logout /index.php?route=checkout/cart/add /index.php?route=account%2Flogout /?mylogout
/cart?add=1&id_product=4 /cart/?remove_item=ab /logoff.php /p?action=buy_now /AddToCart.aspx /wishlist/index/add/
/directory/currency/switch/currency/USD /?SubmitCurrency=1 /?action=yith-woocompare-add-product&id=1 /users/sign_out
/accounts/wishlists/add/12/ /newsletter/unsubscribe /p/1?_wpnonce=ab12""".split()  # noqa: SIM905
HARMLESS = """/products/golf-cart /products/basket /bags/add-on-strap /product/logout-t-shirt /cart /category/bag/page/2
/products/compare-and-contrast /p?action=view /index.php?route=product/product&product_id=4 /?address=1
/index.php?main_page=product_info&products_id=2 /checkout-counters/ /store/switches/ /store/switch/ /books/reorder
/bag/move /shop?sort=added&mode=list /collections/favorites /en/store/switch/nintendo-switch-oled""".split()  # noqa: SIM905


def test_links_that_act_are_told_from_products_named_like_them():
    assert [url for url in ACTING if not acts(*url.partition("?")[::2])] == []
    assert [url for url in HARMLESS if acts(*url.partition("?")[::2])] == []


@given(st.text("htps:/[]@.%1a#?\\ é\0\n", max_size=14), st.sampled_from(["", "http://", "https://shop.example"]))
def test_any_text_is_a_web_url_or_a_value_error(text, start):
    try:
        url = parse_url(start + text)
    except ValueError as error:
        assert str(error)
    else:
        assert url.scheme in {"http", "https"} and url.user is None
        assert Scope("https://shop.example", Crawl()).objection(url) or "shop.example" in url.raw_host
