import asyncio
from decimal import Decimal

import pytest

from stocktake.archive.statements import Statement
from stocktake.crawl.feeds.read import read_feed
from stocktake.crawl.http.client import Fetcher
from tests.crawl.feeds.servers import Magento, Shopify, Vtex, WooCommerce, as_json
from tests.crawl.loopback import Answer

PATHS = {
    Shopify: "/products/kettle-{}",
    WooCommerce: "/product/kettle-{}/",
    Magento: "/kettle-{}.html",
    Vtex: "/kettle-{}/p",
}


def read(server, start="/"):
    """The feed, and its statements in order."""
    entries = []

    async def work():
        async with Fetcher(server.url + start) as fetcher:
            return await read_feed(fetcher.get, await fetcher.get(server.url + start), entries.append)

    return asyncio.run(work()), [entry.statement for entry in entries]


@pytest.mark.parametrize(("platform", "requests"), [(Shopify, 3), (WooCommerce, 5), (Magento, 2), (Vtex, 6)])
def test_a_feed_is_read_to_its_end_in_major_units(platform, requests):
    with platform(260) as server:
        feed, said = read(server)
    assert feed.urls == [server.url + PATHS[platform].format(number) for number in range(260)]
    assert (feed.problem, feed.total) == (None, None if platform is Shopify else 260)
    assert len(server.paths) == 1 + requests
    plain, reduced, sized = said[1], said[5], said[258]
    currency = None if platform is Vtex else "EUR"
    assert (plain.name, plain.sku, plain.categories) == ("Kettle & lid 1", "K1", ["Kettles"])
    assert (plain.price, plain.regular_price, plain.currency) == (Decimal("11.50"), None, currency)
    assert (plain.availability, plain.variants, plain.brand) == (
        "InStock",
        [],
        None if platform is Magento else "Norvik",
    )
    assert (reduced.price, reduced.regular_price) == (Decimal("15.50"), Decimal("20.50"))
    assert (sized.price, sized.availability) == (Decimal("268.50"), "InStock")
    assert [(each.options, each.sku, each.price, each.availability) for each in sized.variants] == [
        ({"Size": "S"}, "K258S", Decimal("268.50"), "InStock"),
        ({"Size": "L"}, "K258L", Decimal("270.50"), "OutOfStock"),
    ]
    assert Statement.from_json(sized.to_json()) == sized


@pytest.mark.parametrize("platform", list(PATHS))
def test_a_feed_that_robots_txt_forbids_is_not_asked_for(platform):
    rules = "User-agent: *\nDisallow: /products.json\nDisallow: /wp-json\nDisallow: /graphql\nDisallow: /api/\n"
    with platform(5, {"/robots.txt": rules}) as server:
        assert read(server) == (None, [])
    assert server.paths == ["/"]


@pytest.mark.parametrize("answer", [Answer("", 401), Answer("<html>Log in</html>"), as_json({"a": 1}), as_json([1])])
@pytest.mark.parametrize("platform", list(PATHS))
def test_a_feed_that_is_switched_off_gives_no_product(platform, answer):
    with platform(5) as server:
        server.feed = lambda path, query: answer
        feed, said = read(server)
    assert said == [] and (feed is None or (feed.urls == [] and "ended early" in feed.problem))


def test_shopify_keeps_the_prefix_of_the_market():
    with Shopify(3) as server:
        server.market = "/en-de"
        feed, _ = read(server, "/en-de/")
    assert feed.urls[0] == server.url + "/en-de/products/kettle-0"


@pytest.mark.parametrize(
    ("platform", "size", "limits", "problem"),
    [
        (Shopify, 600, {"ceiling": 500}, "after 500 products: HTTP 400"),
        (Magento, 600, {"window": 400}, "after 400 products: The page is not available."),
        (Magento, 5, {"store_view": "us/"}, "name this one as Store in crawl.headers"),
        (Vtex, 2600, {"departments": 1}, "after 2550 products: a search gives at most"),
    ],
)
def test_a_feed_that_ends_early_says_so(platform, size, limits, problem):
    with platform(size) as server:
        vars(server).update(limits)
        assert problem in read(server)[0].problem


@pytest.mark.parametrize("platform", [Shopify, WooCommerce])
def test_a_server_that_ignores_the_page_number_is_not_followed_for_ever(platform):
    with platform(300) as server:
        usual = server.feed
        server.feed = lambda path, query: usual(path, query | {"page": "1"})
        assert "ended early" in read(server)[0].problem
    assert len(server.paths) < 8


def test_vtex_is_searched_by_category_beyond_its_cap():
    with Vtex(2600) as server:
        feed, _ = read(server)
    assert (len(set(feed.urls)), feed.total, feed.problem) == (2600, 2600, None)


def test_woocommerce_follows_the_shops_decimals_plain_permalinks_and_visibility():
    with WooCommerce(4) as server:
        server.decimals, server.hidden = 3, {2}
        server.homepage = '<link href="URL/index.php?rest_route=/"><body class="woocommerce">'
        _, said = read(server)
    assert [each.price for each in said] == [Decimal("10.5"), Decimal("11.5"), Decimal("13.5")]
