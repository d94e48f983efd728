"""Sitemaps, feeds and lists as sources."""

import gzip

import pytest

from stocktake.errors import InputError, StocktakeError
from stocktake.sites.model import Source
from tests.crawl.discovery.simulated import Shop, sitemap_index, urlset


def products(shop):
    return [shop.url(item) for item in shop.items]


def others(shop):
    return [shop.home + page for page in shop.words["pages"]] + [f"{shop.home}story-of-{n}-ways" for n in range(40)]


SITEMAPS = {
    "plain": lambda shop: {"/map.xml": urlset(products(shop))},
    "text": lambda shop: {"/map.txt": "\r\n".join(products(shop))},
    "mixed with other pages": lambda shop: {"/map.xml": urlset(others(shop) + products(shop))},
    "stale entries": lambda shop: {"/map.xml": urlset(products(shop) + [url + "x" for url in products(shop)])},
    "an index with gzip, a loop and a dead part": lambda shop: {
        "/index.xml": sitemap_index(shop.home + name for name in ("a.xml.gz", "index.xml", "gone.xml", "inner.xml")),
        "/a.xml.gz": gzip.compress(urlset(products(shop)[:20]).encode()),
        "/inner.xml": sitemap_index([shop.home + "b.xml", shop.home + "index.xml"]),
        "/b.xml": urlset(products(shop)[15:]),
    },
}


@pytest.mark.parametrize("form", SITEMAPS)
def test_a_sitemap_source_gives_its_products_and_follows_no_link(form):
    shop = Shop(size=30, product="/{slug}", sitemap=SITEMAPS[form])
    found = shop.discover(Source(sitemap=shop.origin + next(iter(shop.sitemap(shop)))))
    assert shop.found(found) == shop.expected()
    assert found.complete
    assert not [url for url in shop.requests if "/category/" in url]


def test_a_whole_sitemap_spares_most_listings():
    shop = Shop(size=400, categories=100, per_page=2, sitemap=SITEMAPS["plain"])
    found = shop.discover(max_pages=10)
    assert shop.found(found) == shop.expected()
    assert found.fetches < 70


@pytest.mark.parametrize("lacking", [1, 20])
def test_listings_make_up_for_an_incomplete_sitemap(lacking):
    shop = Shop(size=40, sitemap=lambda shop: {"/map.xml": urlset(products(shop)[:-lacking])})
    assert shop.found(shop.discover(max_pages=5)) == shop.expected()


def test_a_sitemap_is_found_where_robots_txt_names_none():
    shop = Shop(size=20, sitemap=lambda shop: {"/none.xml": "", "/sitemap_index.xml": urlset(products(shop))})
    shop.discover()
    assert shop.home + "sitemap_index.xml" in shop.requests
    assert shop.home + "sitemap.txt" not in shop.requests


@pytest.mark.parametrize("platform", ["shopify", "woocommerce"])
def test_a_platform_feed_gives_products_that_no_listing_shows(platform):
    shop = Shop(size=120, unlisted=100, product="/products/{slug}", platform=platform)
    assert shop.found(shop.discover(max_pages=5)) == shop.expected()
    assert sum(bool(shop.item_at(url)) for url in shop.requests) < 10


def test_short_cuts_can_be_switched_off():
    shop = Shop(size=10, platform="shopify", sitemap=SITEMAPS["plain"])
    assert shop.found(shop.discover(sitemaps=False)) == shop.expected()
    assert not [url for url in shop.requests if ".xml" in url or ".json" in url]


def test_a_sitemap_that_is_partly_unreadable_is_incomplete():
    shop = Shop(size=30, sitemap=SITEMAPS["an index with gzip, a loop and a dead part"], failing=lambda u: "b.xml" in u)
    found = shop.discover(Source(sitemap=shop.home + "index.xml"))
    assert len(found.products) == 20
    assert not found.complete
    assert any("b.xml could not be read: HTTP 503" in note for note in found.notes)


def test_a_source_that_is_no_sitemap_is_an_error():
    shop = Shop()
    with pytest.raises(StocktakeError, match="a web page, not a sitemap"):
        shop.discover(Source(sitemap=shop.home))


def test_a_list_is_taken_as_it_is_without_its_repeats(tmp_path):
    listed = tmp_path / "urls.txt"
    listed.write_text("https://shop.example/p/1\nhttps://www.shop.example/p/1/?utm_source=x\nshop.example/p/2\nto do\n")
    shop = Shop()
    found = shop.discover(Source(urls=str(listed)))
    assert [(product.url, product.product_id) for product in found.products] == [
        ("https://shop.example/p/1", "1"),
        ("https://shop.example/p/2", "2"),
    ]
    assert "'to do'" in found.notes[0]
    assert shop.requests == []


def test_a_list_may_be_fetched():
    shop = Shop(size=5, sitemap=SITEMAPS["text"])
    assert shop.found(shop.discover(Source(urls=shop.home + "map.txt"))) == shop.expected()
    with pytest.raises(InputError, match="a web page, not a list"):
        shop.discover(Source(urls=shop.home))
