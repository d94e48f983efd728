"""The commands and the browser, against a real server."""

import asyncio
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from stocktake.cli import main
from stocktake.crawl.browser import LiveBrowser
from stocktake.crawl.discovery.discover import discover
from stocktake.crawl.http.client import Fetcher
from stocktake.sites.model import Crawl, Source
from tests.crawl.discovery.simulated import Shop, urlset

MORE = """
let at = 4;
const grid = document.querySelector('main .grid');
async function more(replace) {
  const cells = await (await fetch(`/cells${location.pathname}/${at}`)).text();
  at += 4;
  grid.innerHTML = replace && cells ? cells : grid.innerHTML + cells;
}"""
CONTROLS = {
    "load more": '<button onclick="more()">Load more</button>',
    "paging by click": '<nav class="pagination"><a href="#" onclick="more(true); return false">Next</a></nav>',
    "endless scrolling": '<p style="height: 3000px"></p><p id="end">.</p><script>'
    "new IntersectionObserver(([seen]) => seen.isIntersecting && more()).observe(end)</script>",
}


class ScriptedShop(Shop):
    """Each listing shows four products, and the rest only by script."""

    control = ""

    def _listing(self, title, path, items, query):
        return self._frame(title, f"{self._grid(items[:4])}<script>{MORE}</script>{self.control}")

    def _other_page(self, path, query):
        if not path.startswith("/cells/"):
            return super()._other_page(path, query)
        _, _, _, slug, start = path.split("/")
        items = [item for item in self.items if self.slugs[item.category] == slug][int(start) : int(start) + 4]
        return self._grid(items).removeprefix('<ul class="grid">').removesuffix("</ul>")


class VirtualShop(Shop):
    """A listing is a tall box in which only the rows in view exist, and are reused."""

    def _listing(self, title, path, items, query):
        cells = json.dumps([self._grid([item]) for item in items]).replace("</", "<\\/")
        return self._frame(
            title,
            f"""<div id="box" style="height: 400px; overflow: auto"><div style="height: {200 * len(items)}px">
            <div id="rows" style="position: sticky; top: 0">{self._grid(items[:3])}</div></div></div><script>
            box.onscroll = () => rows.innerHTML = {cells}.slice(box.scrollTop / 200).slice(0, 3).join('')</script>""",
        )


class RoutedShop(Shop):
    """One document, with a plain header, whose hash routes a script fills in."""

    def _html(self, url):
        if url != self.home:
            return None
        self._prefix = ""
        views = {"": "<h1>Welcome</h1>", "#!/all": self._grid(self.items).replace('href="/', 'href="#!/')}
        for item in self.items:
            page = super()._html(self.url(item)).partition("<main>")[2].partition("<section>")[0]
            views["#!" + self.path(item)] = page
        views["#!/logout"] = page.replace("1002", "9").replace("Chair", "Exit")  # A product, if it were followed.
        return f"""<html><body><nav><a href="/">Home</a><a href="#!/all">All</a><a href="#!/logout">Leave</a></nav>
            <main id="app"></main><script>app.innerHTML = {json.dumps(views)}[location.hash]</script></body></html>"""


class ShellShop(Shop):
    """Every page is written by a script."""

    def _frame(self, *parts, **more):
        page = json.dumps(super()._frame(*parts, **more)).replace("</", "<\\/")
        return f'<html><body><div id="app"></div><script>app.innerHTML = {page}</script></body></html>'


@contextmanager
def served(kind=Shop, pages=None, **shape):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            with lock:
                reply = asyncio.run(shop.get(shop.origin + self.path))
            status, headers, body = (pages or {}).get(self.path) or (reply.status, {}, reply.body)
            self.send_response(status)
            for name, value in {"content-type": "text/html", "content-length": len(body), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    lock = threading.Lock()
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        shop = kind(origin=f"http://127.0.0.1:{server.server_port}", **shape)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield shop
        server.shutdown()


def browse(shop, **settings):
    async def run():
        crawl = Crawl(sitemaps=False, **settings)
        async with Fetcher(shop.home, crawl) as fetcher, LiveBrowser(fetcher) as browser:
            return await discover(fetcher, Source(homepage=shop.home), crawl, browser=browser)

    return asyncio.run(run())


@pytest.mark.parametrize("control", CONTROLS)
def test_the_browser_pages_what_only_scripts_can(control):
    with served(ScriptedShop, size=20, categories=2) as shop:
        shop.control = CONTROLS[control]
        found = browse(shop, max_pages=5)
    assert shop.found(found) == shop.expected()
    assert found.complete


def test_a_virtual_list_is_harvested_as_it_moves():
    with served(VirtualShop, size=14, categories=1) as shop:
        assert shop.found(browse(shop, max_pages=5)) == shop.expected()


def test_hash_routes_are_pages_unless_they_act():
    with served(RoutedShop, size=3) as shop:
        found = browse(shop)
    assert [product.url for product in found.products] == sorted(f"{shop.home}#!{shop.path(i)}" for i in shop.items)
    assert {product.product_id for product in found.products} == {item.slug for item in shop.items}
    assert found.needs_rendering


def test_a_homepage_may_only_send_the_reader_on(tmp_path):
    with served(size=4) as shop:
        home = asyncio.run(shop.get(shop.home)).body
    pages = {"/": (200, {}, b'<meta http-equiv="refresh" content="0; url=/index.htm">'), "/index.htm": (200, {}, home)}
    with served(pages=pages, size=4) as shop:
        assert run_discover(tmp_path, shop.home, "--no-sitemap") == (0, sorted(map(shop.url, shop.items)))


def test_without_a_browser_a_scripted_listing_is_reported():
    with served(ScriptedShop, size=20, categories=2) as shop:
        shop.control = CONTROLS["load more"]
        found = browse(shop, render="never", max_pages=5)
    assert not found.complete
    assert "paged by script" in found.notes[0]


def test_pages_that_scripts_write_are_rendered():
    with served(ShellShop, size=3, categories=1, posts=0, words=Shop().words | {"pages": []}) as shop:
        found = browse(shop)
    assert shop.found(found) == shop.expected()
    assert found.needs_rendering


def run_discover(tmp_path, *arguments):
    out = tmp_path / "products.jsonl"
    status = main(["discover", *arguments, "--out", str(out)])
    return status, [json.loads(line)["url"] for line in out.read_text().splitlines()] if out.exists() else None


def test_redirects_and_refresh_pages_are_not_products(tmp_path, capsys):
    moved = {
        "/product/oak-kettle-aaaa": (301, {"location": "/product/steel-lamp-baaa"}, b""),
        "/product/linen-chair-caaa": (200, {}, b'<meta http-equiv="Refresh" content="0;url=steel-lamp-baaa">'),
    }
    with served(pages=moved, size=12) as shop:
        status, urls = run_discover(tmp_path, shop.home, "--no-sitemap")
    assert (status, urls) == (0, sorted(shop.url(item) for item in shop.items if item.id not in {1000, 1002}))
    assert "10 products in" in capsys.readouterr().err


def test_max_fetches_counts_every_request(tmp_path, capsys):
    with served() as shop:
        status, urls = run_discover(tmp_path, shop.home, "--max-fetches", "20")
    assert (status, len(shop.requests)) == (0, 20)
    assert len(urls) > 20
    assert "limit of 20 fetches" in capsys.readouterr().err


def test_a_sitemap_may_be_given_in_place_of_the_homepage(tmp_path):
    with served(size=9, sitemap=lambda shop: {"/map.xml": urlset(map(shop.url, shop.items[:5]))}) as shop:
        assert run_discover(tmp_path, shop.home + "map.xml") == (0, sorted(map(shop.url, shop.items[:5])))


def test_failures_name_their_cause(tmp_path, capsys):
    with served(size=0) as shop:
        assert run_discover(tmp_path, shop.home + "nowhere") == (1, None)
        assert run_discover(tmp_path, "ftp://127.0.0.1/") == (2, None)
        assert run_discover(tmp_path, shop.home) == (1, [])
    errors = capsys.readouterr().err
    assert all(cause in errors for cause in ("404", "not an http or https URL", "no product was found"))


def test_cluster_writes_each_line_as_it_was_given(tmp_path):
    lines = [f"https://Shop.example/p/{n}#top" for n in (1, 2, 2, 3)] + ["shop.example/about"]
    (tmp_path / "urls.txt").write_text("\n".join(lines))
    assert main(["cluster", str(tmp_path / "urls.txt"), "--out", str(tmp_path / "out.tsv")]) == 0
    patterns = [r"shop\.example/p/\d+"] * 4 + [r"shop\.example/about"]
    assert (tmp_path / "out.tsv").read_text().splitlines() == list(map("\t".join, zip(lines, patterns, strict=True)))
