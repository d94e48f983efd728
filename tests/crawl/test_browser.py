import asyncio
import contextlib
import os
import signal

import pytest

from stocktake.crawl.browser import LiveBrowser
from stocktake.crawl.http.client import Fetcher
from stocktake.crawl.refresh.collect import collect
from stocktake.errors import PageError
from stocktake.html.document import Document
from stocktake.html.tree import text_of
from stocktake.sites.model import Crawl
from stocktake.storage import open_store
from tests.crawl.loopback import Answer, LoopbackResolver, Server, redirect
from tests.crawl.refresh.night_shop import Shop, bodies, day

SHELL = '<html><body><p id="price"></p><img src="/big.jpg"><script src="/app.js"></script></body></html>'
APP = Answer(
    """setTimeout(async () => {
         const reply = await fetch('/api' + location.pathname, {method: 'POST', body: '{"query": "{price}"}'});
         price.textContent = await reply.text();
       }, 300)""",
    headers={"Content-Type": "text/javascript"},
)


@contextlib.asynccontextmanager
async def browser_for(url, seconds=30, **settings):
    fetcher = Fetcher(url, Crawl(delay=0, **settings), resolver=LoopbackResolver())
    async with fetcher, LiveBrowser(fetcher, seconds) as browser:
        yield browser


def test_scripts_run_and_clicks_navigate_through_the_fetcher():
    routes = {
        "/old": redirect("/a"), "/a": SHELL + '<a href="/next">next</a><a href="/?add-to-cart=1">buy</a>',
        "/app.js": APP, "/api/a": "€12", "/next": redirect("/b"), "/b": SHELL, "/api/b": "€13",
    }  # fmt: skip

    async def work(url):
        async with browser_for(url) as browser:
            reply = await browser.rendered(url + "/old")
            assert reply.url == url + "/a" and '<p id="price">€12</p>' in reply.body.decode()
            assert (await browser.rendered(url + "/missing")).outcome == "gone"
            async with browser.tab(url + "/a") as tab:
                for link in ("buy", "next"):
                    await tab.click(f"text={link}")
                    await browser.settle(tab)
                assert (tab.url, await tab.inner_text("#price")) == (url + "/b", "€13")

    with Server(routes) as server:
        asyncio.run(work(server.url))
    assert server.paths.count("/app.js") == server.paths.count("/b") == 1
    assert not {"/big.jpg", "/?add-to-cart=1"} & set(server.paths)
    assert all(request.headers["user-agent"].startswith("Stocktake/") for request in server.seen)


def test_a_page_reaches_no_private_address_or_file_and_does_not_act(tmp_path):
    (tmp_path / "secret.js").write_text("document.title = 'leaked'")
    with Server() as inside, Server() as shop:
        url, file = f"http://shop.example:{shop.port}", (tmp_path / "secret.js").as_uri()
        attempts = "".join(
            f"""<link rel="stylesheet" href="{target}/s"><link rel="preconnect" href="{target}">
            <link rel="prefetch" href="{target}/p"><script src="{target}/j"></script><iframe src="{target}/f"></iframe>
            <script>fetch('{target}/x'); new WebSocket('{target.replace("http", "ws")}/w');
            new EventSource('{target}/e');
            navigator.sendBeacon('{target}/b'); window.open('{target}/o');
            new Worker(URL.createObjectURL(new Blob([
            "fetch('{target}/k'); new WebSocket('ws{target[4:]}')"])))</script>"""
            for target in (inside.url, f"http://localhost:{inside.port}", f"http://rebound.example:{inside.port}")
        )
        shop.routes = {
            "/bounce": redirect(inside.url),
            "/": f"""<html><title>fine</title><body>{attempts}<script src="{file}"></script>
            <script src="/bounce"></script>
            <script>fetch('/cart/add.js', {{method: 'POST'}}); fetch('/items/1', {{method: 'DELETE'}});
            fetch('/graphql', {{method: 'POST', body: '{{"query": "mutation {{ buy }}"}}'}});
            fetch('/ajax', {{method: 'POST', body: 'add-to-cart=5'}});
            document.body.append('ran'); onload = () => location = '{inside.url}/n'</script></body></html>""",
        }

        async def work():
            async with browser_for(url, hosts=url) as browser:
                return await browser.rendered(url + "/")

        body = asyncio.run(work()).body.decode()
    assert "<title>fine</title>" in body and "</script>ran" in body
    assert inside.connections == 0 and shop.paths == ["/", "/bounce"]


def test_a_hang_or_a_crash_costs_one_page():
    async def work(url):
        async with browser_for(url, seconds=4) as browser:
            assert "took more than 4 seconds" in (await browser.rendered(url + "/loop")).error
            with pytest.raises(PageError, match="the browser failed"):
                async with browser.tab(url + "/a") as tab:
                    await tab.evaluate("while (true) {}")
            with pytest.raises(PageError, match="the browser failed"):
                async with browser.tab(url + "/a") as tab:
                    session = await tab.context.browser.new_browser_cdp_session()
                    processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
                    os.kill(
                        next(process["id"] for process in processes if process["type"] == "browser"), signal.SIGKILL
                    )
                    await tab.wait_for_selector("#never")
            return await browser.rendered(url + "/a")

    with Server({"/loop": "<script>while (true) {}</script>", "/a": "<html><p>fine</p></html>"}) as server:
        assert b"<p>fine</p>" in asyncio.run(work(server.url)).body


def test_a_night_archives_rendered_pages_though_their_shells_are_unchanged(tmp_path):
    store = open_store(tmp_path / "home")
    with Shop(0) as shop:
        shop.products = {"/a": SHELL, "/b": SHELL}
        for number, price in ((1, "€1"), (2, "€2")):
            shop.routes = {"/app.js": APP, "/api/a": price, "/api/b": "€9"}
            summary = collect(store, shop.site(render="auto"), day(number), render=True)
            assert f">{price}<" in bodies(store, number)["/a"] and ">€9<" in bodies(store, number)["/b"]
    assert summary["rendered"] and summary["stored"] == 1


@pytest.mark.parametrize("mode", ["open", "closed"])
def test_what_scripts_draw_in_shadow_roots_is_kept(mode):
    page = f"""<html lang="de"><p id="offer"><b slot="stock">da</b></p><script>
        const inner = offer.attachShadow({{mode: '{mode}'}});
        inner.innerHTML = '<span></span> <slot name="stock"></slot>';
        const price = inner.firstChild.attachShadow({{mode: 'open'}});
        fetch('/price').then(reply => reply.text()).then(text => price.innerHTML = text)</script>"""

    async def work(url):
        async with browser_for(url) as browser:
            return (await browser.rendered(url + "/a")).body.decode()

    with Server({"/a": page, "/price": "<i>€12</i>"}) as server:
        root = Document.from_html(asyncio.run(work(server.url))).root
    assert (root.get("lang"), text_of(root)) == ("de", "€12 da")
