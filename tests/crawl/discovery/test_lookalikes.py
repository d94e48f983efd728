"""Pages that pass for products when judged alone."""

import pytest

from stocktake.sites.model import Source
from tests.crawl.discovery.simulated import Item, Shop, urlset


class ShowcaseShop(Shop):
    """Its cart and contact pages show one product each, in the product template."""

    def _other_page(self, path, query):
        if path in {"/cart", "/contact"}:
            return self._product_page(self.items[0], "").replace("Oak Kettle Aaaa", path[1:]).replace("S1000", path)
        return super()._other_page(path, query)


class GermanShop(Shop):
    """Each product also has a German page, with no hreflang and no language in its URL."""

    def _html(self, url):
        if "/produkt/" in url:
            html = super()._html(self.url(self.items[int(url.rpartition("-")[2]) - 1000]))
            return (
                html.replace('lang="en"', 'lang="de-DE"').replace("<h1>", "<h1>Das ").replace("<title>", "<title>Das ")
            )
        html, item = super()._html(url), self.item_at(url)
        return html.replace("</main>", f'<a href="/produkt/x-{item.id}">Deutsch</a></main>') if item else html


def test_a_cart_and_a_contact_page_are_no_products():
    shop = ShowcaseShop(size=12, words=Shop().words | {"pages": ["cart", "contact"]})
    assert shop.found(shop.discover()) == shop.expected()
    assert shop.home + "cart" in shop.requests


@pytest.mark.parametrize("product", ["/product/{slug}", "/{slug}"])
def test_nor_are_they_behind_an_icon_or_in_the_sitemap(product):
    class Icons(ShowcaseShop):
        def _frame(self, *parts, **more):
            return super()._frame(*parts, **more).replace("<nav>", '<p><a href="/cart"><img src=c.png>$0.00</a><nav>')

    def sitemap(shop):
        return {"/map.xml": urlset([*map(shop.url, shop.items), shop.home + "contact"])}

    shop = Icons(size=12, product=product, words=Shop().words | {"pages": ["about"]}, sitemap=sitemap)
    assert shop.found(shop.discover()) == shop.expected()
    assert {shop.home + "cart", shop.home + "contact"} <= set(shop.requests)


def test_a_sitemap_may_name_a_basket_among_the_products():
    shop = Shop(
        size=8, sitemap=lambda shop: {"/map.xml": urlset([*map(shop.url, shop.items), shop.home + "product/basket"])}
    )
    shop._route("/product/basket", "product", Item(1008, "basket", 0))
    assert shop.found(shop.discover(Source(sitemap=shop.home + "map.xml"))) == [*shop.expected(), 1008]


def test_a_product_may_be_called_basket():
    shop = Shop(size=1, categories=1, product="/basket")
    assert shop.found(shop.discover()) == shop.expected()


def test_a_translation_is_told_by_its_sku_and_language():
    shop = GermanShop(size=8)
    assert shop.found(shop.discover()) == shop.expected()
    assert any("/produkt/" in url for url in shop.requests)
