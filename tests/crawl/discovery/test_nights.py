"""Stopping, budgets, failures, and what one night hands to the next."""

import json

import pytest

from benchmarks.crawl import EpsilonGreedy
from stocktake.crawl.discovery.scope import ShopScope
from stocktake.errors import StocktakeError
from tests.crawl.discovery.simulated import Shop


def stored(memory):
    return json.loads(json.dumps(memory))


def test_redundant_listings_are_only_sampled():
    shop = Shop(size=300, categories=150, per_page=30, everything=1, facets="query")
    found = shop.discover(max_pages=10)
    assert shop.found(found) == shop.expected()
    assert len(shop.requests) == found.fetches < 90
    assert found.complete is None  # The few that were read cannot confirm the listing of everything.
    assert "showed no further product" in found.reason


def test_a_limit_is_kept_and_spent_on_listings():
    shop = Shop(size=400, categories=40, per_page=10)
    found = shop.discover(max_fetches=30)
    assert len(shop.requests) == 30
    assert "limit of 30" in found.reason
    assert len(found.products) > 150
    assert set(shop.found(found)) < set(shop.expected())
    assert (found.complete, found.estimated_share) == (False, None)


def test_a_failed_listing_makes_the_result_incomplete():
    shop = Shop(size=40, categories=2, failing=lambda url: url.endswith("kitchen-kettlea?page=2"))
    found = shop.discover(max_pages=5)
    assert (found.complete, found.estimated_share) == (False, None)
    assert "kitchen-kettlea?page=2 (HTTP 503)" in found.notes[0]


def test_a_listing_that_failed_is_tried_again():
    shop = Shop(size=40, categories=2)
    shop.failing = lambda url: "page=2" in url and shop.requests.count(url) == 1
    found = shop.discover()
    assert shop.found(found) == shop.expected()
    assert found.complete


def test_a_product_page_that_fails_is_still_a_product():
    shop = Shop(size=30, failing=lambda url: "/product/oak" in url)
    assert shop.found(shop.discover()) == shop.expected()


def test_a_block_ends_the_search():
    shop = Shop(size=200)
    shop.blocking = lambda url: len(shop.requests) > 20
    found = shop.discover()
    assert not found.complete
    assert "turned us away (HTTP 403)" in found.reason
    assert len(shop.requests) < 70


@pytest.mark.parametrize(("fault", "message"), [("failing", "cannot be read.*503"), ("blocking", "turned us away")])
def test_an_unreadable_homepage_is_an_error(fault, message):
    with pytest.raises(StocktakeError, match=message):
        Shop(**{fault: lambda url: True}).discover()


def test_a_site_with_no_products_says_so():
    found = Shop(size=0).discover()
    assert found.products == []
    assert found.estimated_share is None
    assert "is a product page" in found.reason


def test_variant_pages_are_named_but_not_fetched():
    shop = Shop(size=12, variants=2)
    first = shop.discover().products[0]
    assert first.variant_urls == (f"{first.url}?option=0", f"{first.url}?option=1")
    assert not [url for url in shop.requests if "option=" in url]


@pytest.mark.parametrize(
    ("shape", "product_id"),
    [
        ({}, "oak-kettle-aaaa"),
        ({"product": "/{slug}-p-{id}.html"}, "1000"),
        ({"product": "/p/{id}/{slug}"}, "1000"),
        ({"product": "/show.php?lang=en&item={id}"}, "1000"),
    ],
)
def test_the_id_is_the_part_of_the_url_that_identifies(shape, product_id):
    shop = Shop(size=12, **shape)
    assert {product.url: product.product_id for product in shop.discover().products}[
        shop.url(shop.items[0])
    ] == product_id


def test_canonical_urls_are_fetched_in_position_of_prefixed_ones():
    shop = Shop(size=60, listed_as="/category/{category}/product/{slug}", canonical="own")
    found = shop.discover()
    assert {product.url for product in found.products} == set(map(shop.url, shop.items))
    assert sum("/category/" in url and "/product/" in url for url in shop.requests) < 20


def test_include_and_exclude_choose_products_but_not_listings():
    shop = Shop(size=40)
    found = shop.discover(include="/product/(oak|steel)-", exclude="kettle")
    assert shop.found(found) == [item.id for item in shop.items if item.id % 10 < 2 and "kettle" not in item.slug]
    assert "crawl.include" in found.notes[0]


def test_the_second_night_asks_for_less_and_for_little_that_is_new():
    shop = Shop(size=60, posts=100, calendar=True, facets="query")
    first = shop.discover()
    asked = set(shop.requests)
    second = shop.discover(memory=stored(first.memory))
    assert second.products == first.products
    assert second.fetches < first.fetches - 30
    assert len(set(shop.requests) - asked) <= 12


def test_with_rationed_pages_a_later_night_opens_only_new_products():
    memory = Shop(size=50).discover().memory
    shop = Shop(size=52)
    assert shop.found(shop.discover(memory=stored(memory), max_pages=10)) == shop.expected()
    assert {item.id for item in map(shop.item_at, shop.requests) if item} <= {1050, 1051}


@pytest.mark.parametrize("change", [{"product": "/p/{id}", "category": "/c/{id}"}, {"hubs": 2}, {"cards": False}])
@pytest.mark.parametrize("max_pages", [None, 10])
def test_memory_survives_a_redesign(change, max_pages):
    memory = Shop(size=24).discover().memory
    shop = Shop(size=24, **change)
    assert shop.found(shop.discover(memory=stored(memory), max_pages=max_pages)) == shop.expected()


@pytest.mark.parametrize("memory", [{"version": 99}, {"version": 1, "products": "?"}, {"version": 1, "products": 3}])
def test_unreadable_memory_is_forgotten(memory):
    shop = Shop(size=6)
    assert shop.found(shop.discover(memory=memory)) == shop.expected()


def test_epsilon_greedy_finds_the_products_too():
    shop = Shop(size=30)
    assert shop.found(shop.discover(policy=EpsilonGreedy())) == shop.expected()


@pytest.mark.parametrize(
    ("links", "left_out"),
    [
        (["/de/", "/fr-ca", "/lamps"], ["/de/x", "/fr-ca/x"]),
        (["/de/", "/en/", "/en/lamps", "/en/rugs"], ["/de/x"]),
        (["/it/", "/lamps"], []),
        (["/it/", "/de/"], ["/de/x", "/it/x"]),
    ],
)
def test_the_crawl_keeps_to_the_homepages_language(links, left_out):
    origin = "https://shop.example"
    scope = ShopScope(origin + "/")
    scope.leave_out(origin + "/", [], [origin + link for link in links])
    paths = ["/de/x", "/en/x", "/fr-ca/x", "/it/x", "/x"]
    assert [path for path in paths if not scope.holds(origin + path)] == left_out
