from datetime import date, timedelta
from decimal import Decimal

import pytest

from stocktake.archive.store import Archive
from stocktake.crawl.refresh import plan
from stocktake.crawl.refresh.collect import collect
from stocktake.record import Variant
from tests.crawl.feeds.servers import shopify_product
from tests.crawl.loopback import Answer
from tests.crawl.refresh import changing_shop
from tests.crawl.refresh.changing_shop import ChangingShop, archived_truth, read

SIZE = 56


def day(number):
    return date(2026, 3, 1) + timedelta(days=number - 1)


@pytest.fixture(autouse=True)
def small_is_large(monkeypatch):
    monkeypatch.setattr(plan, "_LARGE_SHOP", 30)


@pytest.mark.parametrize("route", ["listing", "feed"])
def test_thirty_nights_equal_the_shop_and_every_page_has_its_turn(store, route):
    with ChangingShop(SIZE, feed=route == "feed") as shop:
        last_opened, opened = {}, 0
        for number in range(1, 31):
            summary = shop.night(store, day(number))
            assert archived_truth(store, day(number)) == shop.truth()
            last_opened |= dict.fromkeys(shop.opened, number)
            assert all(number - last_opened[path] < 14 for path in shop.items)
            if number > 1:
                assert summary["refresh"]["by"] == route and summary["refreshed"] > SIZE / 2
                opened += SIZE - summary["refreshed"]
            shop.change(0.02)
    entries = list(Archive(store, "shop").day(day(30)).entries())
    assert all(entry.seen for entry in entries) and {entry.refreshed_by for entry in entries} == {route, None}
    assert opened < 29 * SIZE / 5


@pytest.mark.parametrize("feed", [False, True])
def test_a_source_that_starts_lying_brings_back_the_full_night_at_once(store, feed):
    with ChangingShop(SIZE, feed=feed) as shop:
        shop.night(store, day(1))
        shop.freeze_listings()
        for item in list(shop.items.values())[::4] + list(shop.items.values())[1::4] + list(shop.items.values())[2::4]:
            item.cents += 1
        summary = shop.night(store, day(2))
        assert archived_truth(store, day(2)) == shop.truth()
        assert summary["refreshed"] == 0 and "the audit failed" in " ".join(summary["notes"])
        shop.frozen = None
        routes = [shop.night(store, day(number))["refresh"]["by"] for number in (3, 8, 9)]
    assert routes == ["pages", "pages", "feed" if feed else "listing"]


def test_a_change_made_after_the_listing_was_read_is_no_lie(store):
    with ChangingShop(SIZE) as shop:
        shop.night(store, day(1))
        usual = shop.page

        def page(item):
            if len(shop.opened) > 4:
                for each in shop.items.values():
                    each.cents = 100 + each.number
            return usual(item)

        shop.page = page
        summary = shop.night(store, day(2))
    assert any(shop.paths.count(path) == 2 for path in shop.paths if path.startswith("/collections/"))
    assert "audit" not in " ".join(summary["notes"])


def test_a_watched_product_is_opened_every_night(store):
    with ChangingShop(SIZE) as shop:
        watched = list(shop.items)[:20]
        for number in (1, 2):
            summary = shop.night(store, day(number), watch=[shop.url + path for path in watched])
    assert summary["refreshed"] and set(watched) <= shop.opened


@pytest.mark.parametrize(
    ("size", "badges", "refresh", "by", "why"),
    [
        (SIZE, True, "pages", "pages", "crawl.refresh is pages"),
        (SIZE, False, "auto", "pages", "both price and stock"),
        (SIZE, False, "listings", "listing", "do not tell stock"),
        (25, True, "auto", "pages", "more than 30 products"),
        (25, True, "listings", "listing", "gave price and stock rightly"),
    ],
)
def test_the_setting_and_the_evidence_decide(store, size, badges, refresh, by, why):
    with ChangingShop(size, badges=badges) as shop:
        told = [shop.night(store, day(number), refresh=refresh)["refresh"] for number in (1, 2)]
    assert [each["by"] for each in told] == ["pages", by] and why in told[1]["why"]


def test_nothing_stands_in_for_pages_that_were_not_published(store):
    with ChangingShop(SIZE) as shop:
        shop.night(store, day(1))
        assert collect(store, shop.site(refresh="listings"), day(2))["refreshed"] == 0


@pytest.mark.parametrize("path", ["/products.json?limit=250&page=1", "/collections/teapot"])
def test_products_whose_source_fails_tonight_are_opened(store, path):
    with ChangingShop(SIZE, feed="json" in path) as shop:
        for number in (1, 2):
            shop.night(store, day(number))
        shop.routes[path] = Answer("", 400)
        for item in shop.items.values():
            item.cents += item.kind == "teapot"
        shop.night(store, day(3))
        assert archived_truth(store, day(3)) == shop.truth()


def test_a_card_does_not_stand_in_for_a_product_with_variants(store):
    def with_variants(page):
        record = read(page)
        record.variants = [Variant({"Size": "S"}, price=record.price)] * ("teapot" in page.url)
        return record

    with ChangingShop(SIZE) as shop:
        for number in (1, 2):
            summary = shop.night(store, day(number), with_variants)
    assert summary["refreshed"] and {path for path in shop.items if "teapot" in path} <= shop.opened


def test_no_card_stands_in_for_a_page_that_discovery_has_opened(store):
    with ChangingShop(SIZE) as shop:
        for number in (1, 2):
            summary = shop.night(store, day(number))
    assert summary["refreshed"] == SIZE - len(shop.opened)


def test_a_cached_card_does_not_outweigh_one_that_shows_a_new_amount(store):
    with ChangingShop(SIZE) as shop:
        shop.night(store, day(1))
        shop.routes["/"] = shop._usual("/", "")
        on_sale, usual = list(shop.items.values())[:6], shop.cards
        for item in on_sale:
            item.cents -= 100

        def cards(items):
            html = usual(items)
            for item in on_sale:
                html = html.replace(f"€{item.price}</span>", f"€{item.price + 1}</span><b>€{item.price}</b>")
            return html

        shop.cards = cards
        summary = shop.night(store, day(2))
        assert archived_truth(store, day(2)) == shop.truth()
    assert summary["refreshed"] > SIZE / 2


def test_a_feed_stands_in_where_every_product_has_variants_at_several_prices(store, monkeypatch):
    def entry(item):
        sizes = [(f"{item.sku}-{n}", str(n), item.cents + 100 * n, None, item.in_stock) for n in (0, 1)]
        return shopify_product(item.path.rpartition("/")[2], item.name, sizes)

    def with_variants(page):
        record = read(page)
        record.variants = [
            Variant({"Size": str(n)}, price=record.price + Decimal(n), availability=record.availability) for n in (0, 1)
        ]
        return record

    monkeypatch.setattr(changing_shop, "_feed_entry", entry)
    with ChangingShop(SIZE, feed=True) as shop:
        for number in (1, 2):
            summary = shop.night(store, day(number), with_variants)
    assert summary["refresh"]["by"] == "feed" and summary["refreshed"] > SIZE / 2


def test_a_product_on_order_is_opened_unless_its_card_says_so(store):
    def on_order(page):
        record = read(page)
        is_awaited = "teapot" in page.url and record.availability == "InStock"
        record.availability = "PreOrder" if is_awaited else record.availability
        return record

    with ChangingShop(SIZE) as shop:
        for number in (1, 2):
            summary = shop.night(store, day(number), on_order)
    assert summary["refreshed"]
    assert {item.path for item in shop.items.values() if item.kind == "teapot" and item.in_stock} <= shop.opened
