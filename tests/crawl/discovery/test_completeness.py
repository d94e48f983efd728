"""What a search claims about the products that it did not find."""

from dataclasses import dataclass

import pytest

from stocktake.crawl.discovery.counts import listing_size, stated_counts
from stocktake.html.document import Document
from tests.crawl.discovery.simulated import Shop, sitemap_index, urlset


@dataclass
class GappyShop(Shop):
    gone: tuple = ()  # URLs with any of these texts answer 404.
    counts: bool = False
    related: bool = False
    last_page: int = 99  # The pager stops here.
    bestsellers: int = 0  # Products that every product's page suggests.
    forbidden: str = "\0"  # robots.txt disallows URLs with this text.

    def allows(self, url):
        return super().allows(url) and self.forbidden not in url

    def _product_page(self, item, url):
        fixed = f"<aside>{self._grid(self.items[: self.bestsellers])}</aside>" * bool(self.bestsellers)
        return super()._product_page(item, url).replace("</main>", "</main>" + fixed)

    def _html(self, url):
        html = None if any(text in url for text in self.gone) else super()._html(url)
        return html.replace("<section>", "<!--").replace("</section>", "-->") if html and not self.related else html

    def _listing(self, title, path, items, query):
        html = super()._listing(title, path, items[: self.last_page * self.per_page], query)
        return html.replace("</h1>", f"</h1><p>{len(items)} results</p>" if self.counts else "</h1>")


def sitemap_of(part):
    return lambda shop: {"/map.xml": urlset(map(shop.url, shop.items[part]))}


def two_sitemaps(shop):
    first = [shop.url(item) for item in shop.items if item.category]
    return {"/map.xml": sitemap_index([shop.home + "p1.xml", shop.home + "p2.xml"]), "/p1.xml": urlset(first)}


CASES = {
    "counts that are met": ({"counts": True}, True, 36, "as many products as they count"),
    "links between products": ({"related": True}, True, 36, "that other products link to"),
    "nothing to check by": ({}, None, 36, "no count, sitemap, feed or link"),
    "a pager that stops unnoticed": ({"last_page": 1}, None, 12, "no count, sitemap, feed or link"),
    "the same beside bestsellers": ({"last_page": 2, "bestsellers": 5}, None, 24, "no count, sitemap, feed or link"),
    "a pager that robots.txt forbids": ({"forbidden": "page="}, None, 12, "may not be fetched"),
    "a pager that stops short of the count": ({"last_page": 2, "counts": True}, None, 24, "counts 12 products"),
    "a count beyond all that was found": ({"categories": 1, "gone": ["page="], "counts": True}, False, 4, "counts 36"),
    "a dead page of a listing": ({"gone": ["kitchen-kettlea?page=2"]}, None, 32, "lead nowhere"),
    "a dead category": ({"gone": ["garden-"], "counts": True}, None, 25, "lead nowhere"),
    "the same beside a sitemap": ({"gone": ["garden-"], "sitemap": sitemap_of(slice(None))}, True, 36, "sitemap"),
    "the same beside half a sitemap": ({"gone": ["garden-"], "sitemap": sitemap_of(slice(18))}, None, 30, "nowhere"),
    "the same gap in both": ({"gone": ["kitchen-"], "sitemap": two_sitemaps}, None, 26, "lead nowhere"),
    "the same beside a whole listing": ({"gone": ["garden-"], "everything": 1, "categories": 6}, True, 36, "shows"),
}


@pytest.mark.parametrize("case", CASES)
def test_complete_needs_evidence(case):
    shape, complete, count, evidence = CASES[case]
    found = GappyShop(**{"size": 36, "categories": 3, "per_page": 4} | shape).discover()
    assert (found.complete, len(found.products)) == (complete, count)
    assert found.estimated_share == (1 if complete else None)
    assert evidence in found.evidence


@pytest.mark.parametrize(
    ("failing", "complete"), [("/contact", True), ("/category/garden", False), ("/category/", False)]
)
def test_only_a_failure_that_may_hide_products_counts(failing, complete):
    shop = GappyShop(size=36, categories=3, counts=True, failing=lambda url: failing in url)
    assert shop.discover().complete is complete


@dataclass
class CappedShop(GappyShop):
    """Its feed answers for the first 50 products only, and its listings show no others."""

    def _feed(self, url):
        if url.endswith("/meta.json"):
            return '{"published_products_count": 80}'
        return super()._feed(url) if url.endswith("page=1") else None

    async def sitemaps(self):
        return []


@pytest.mark.parametrize(("has_sitemap", "count", "complete"), [(False, 50, False), (True, 80, True)])
def test_a_feed_that_ends_early_is_counted_and_a_sitemap_makes_up_for_it(has_sitemap, count, complete):
    sitemap = (lambda shop: {"/sitemap.xml": urlset(map(shop.url, shop.items))}) if has_sitemap else None
    found = CappedShop(size=80, unlisted=30, product="/products/{slug}", platform="shopify", sitemap=sitemap).discover()
    assert (len(found.products), found.complete, found.estimated_share) == (count, complete, count / 80)
    assert "ended early" in found.notes[0]


def test_the_verdict_stands_on_later_nights_until_a_gap_opens():
    shop = GappyShop(size=36, categories=3, per_page=4, related=True)
    second = shop.discover(memory=shop.discover().memory)
    assert second.complete
    shop.gone = ["kitchen-kettlea?page=2"]
    assert shop.discover(memory=second.memory).complete is None


def test_products_among_a_sitemaps_dead_entries_and_other_pages_are_all_tried():
    def sitemap(shop):
        others = [f"{shop.home}{kind}-{n}-ways" for kind in ("story-of", "sold") for n in range(60)]
        return {"/map.xml": urlset([*others, *map(shop.url, shop.items)])}

    shop = GappyShop(size=12, unlisted=2, categories=2, product="/{slug}", sitemap=sitemap)
    assert shop.found(shop.discover()) == shop.expected()


@pytest.mark.parametrize(
    ("html", "size"),
    [
        ("<p>60 results</p>", 60),
        ("<p>Showing 1 to 12 of 1,500 (125 Pages)</p>", 1500),
        ("<p>Näytetään 1–12 / 60</p>", 60),
        ("<div>60件中 1～12件</div>", 60),
        ('<p class="toolbar-amount"><span>60</span> dingen</p>', 60),
        ("<span>Товаров: 1\xa0200</span>", 1200),
        ("<p>Showing 12 of 60 products</p>", 60),
        ("<form><input name=q><b>60</b> results - showing <b>1</b> to <b>12</b>.</form>", 60),
        ("<p>Showing 1–48 of 60</p>", None),
        ("<p>0 items</p>", None),
        ("<header><span>60 items</span></header>", None),
        ('<p><a href="/lamps">Lamps, 60 products</a></p>', None),
        ("<p>Our best autumn and winter 2021 products are here</p>", None),
        ("<p>Valid from 1-12-2022</p>", None),
        ("<p>60 results</p><p>70 products</p>", None),
    ],
)
def test_the_size_of_a_listing_that_shows_twelve(html, size):
    assert listing_size(stated_counts(Document.from_html(html).root), 12) == size


def test_a_page_full_of_links_costs_few_fetches():
    class Crowded(Shop):
        def _other_page(self, path, query):
            links = "".join(f'<p><a href="/tag/{n}">A tag</a></p>' for n in range(3000))
            return self._frame("Tags", links) if path == "/about" else super()._other_page(path, query)

    shop = Crowded(size=12)
    assert shop.found(shop.discover()) == shop.expected()
    assert shop.overhead() < 80
