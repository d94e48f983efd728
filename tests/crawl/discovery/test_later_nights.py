"""An unchanged shop gives the same products every night, for few fetches, and changes are noticed."""

import json

import pytest

from tests.crawl.discovery.simulated import Shop, urlset
from tests.crawl.discovery.test_shapes import SHAPES


def after(shop, earlier, **settings):
    return shop.discover(memory=json.loads(json.dumps(earlier.memory)), **settings)


def opened(shop):
    return {item.id for item in map(shop.item_at, shop.requests) if item}


@pytest.mark.parametrize(
    "shape",
    [
        "flat slugs",
        "category prefixes",
        "category prefixes, no canonical link or SKU",
        "id and category in the query",
        "an unknown session id",
        "unknown tracking",
        "translations with no hreflang or SKU",
        "review pages that look like the product",
        "three levels of hubs",
        "variant pages",
        "products that only products link to",
    ],
)
def test_three_nights_give_the_same_products(shape):
    shop = Shop(**{"size": 24, "per_page": 3, "categories": 4} | SHAPES[shape])
    found = first = shop.discover()
    for _ in range(2):
        found = after(shop, found)
        assert [(each.url, each.product_id) for each in found.products] == [
            (each.url, each.product_id) for each in first.products
        ]
        assert found.complete is first.complete
        assert len(opened(shop)) == 24 if shop.unlisted else len(opened(shop)) <= 9


def test_a_token_that_differs_in_every_link_is_dropped():
    class Stamping(Shop):
        def _link(self, path, label, extra=""):
            return super()._link(path, label, f"v={self._random.getrandbits(64):016x}1")

    shop = Stamping(size=24, categories=4)
    found = after(shop, shop.discover())
    assert [product.url for product in found.products] == sorted(map(shop.url, shop.items))
    assert sum("v=" in url for url in shop.requests) == 1


def test_long_ids_in_the_menu_are_kept():
    shop = Shop(size=12, category="/{slug}?id=5f3a9c0d1e2b4{id}")
    assert shop.found(shop.discover()) == shop.expected()


def test_listings_are_walked_even_beside_a_sitemap():
    shop = Shop(size=60, per_page=5, facets="query", sitemap=lambda s: {"/map.xml": urlset(map(s.url, s.items))})
    second = after(shop, shop.discover())
    pages = [url for url in second.listings if "/category/" in url]
    assert len(pages) == 12 and set(pages) <= set(shop.requests)
    assert len(opened(shop)) == 3
    assert second.fetches <= 12 + 2 + 3 + 12


def test_a_trusted_feed_spares_the_listings_and_they_are_not_forgotten():
    shop = Shop(size=60, product="/products/{slug}", platform="shopify")
    first = shop.discover()
    second = after(shop, first, cards=False)
    assert (second.products, second.listings, second.complete) == (first.products, first.listings, True)
    assert second.fetches <= 12
    shop.platform = ""
    assert after(shop, second, cards=False).products == first.products


def test_new_products_are_found_and_withdrawn_ones_left_out():
    first = Shop(size=48, categories=2).discover()
    shop = Shop(size=50, categories=2)  # Each listing gains a page.
    del shop.listed[10]
    found = after(shop, first)
    assert shop.found(found) == [item.id for item in shop.listed]
    assert len(opened(shop)) <= 5


def test_a_new_url_of_a_known_product_is_no_new_product():
    class Sale(Shop):
        def _other_page(self, path, query):
            html = super()._other_page(path, query)
            return html and html.replace("/product/", "/sale/kitchen-kettlea/")

        def _resolve(self, url):
            return super()._resolve(url.replace("/sale/kitchen-kettlea/", "/product/"))

    first = Shop(size=24).discover()
    assert after(Sale(size=24), first).products == first.products


def test_a_product_that_moved_is_given_at_its_new_url():
    first = Shop(size=24).discover()
    shop = Shop(size=24, product="/item/{slug}")
    assert [product.url for product in after(shop, first).products] == sorted(map(shop.url, shop.items))


def test_links_that_were_of_no_use_get_their_turn():
    class Outlet(Shop):
        def _other_page(self, path, query):
            if path == "/returns":
                return self._frame("Outlet", self._grid(self.items[-2:]))
            return super()._other_page(path, query)

    found, shop = Shop(size=22).discover(), Outlet(size=24)
    shop.listed = shop.items[:22]
    shop._product_page = lambda item, url: Shop._product_page(shop, item, url).partition("<section>")[0]
    for _ in range(3):
        found = after(shop, found)
    assert shop.found(found) == shop.expected()
