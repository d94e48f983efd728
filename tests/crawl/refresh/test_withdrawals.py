import pytest

from stocktake.archive.store import Archive
from stocktake.errors import StocktakeError
from tests.crawl.loopback import Answer, redirect
from tests.crawl.refresh.night_shop import Shop, bodies, day, entries, product_page

A, B, C, NEW = "/p/kettle-aa", "/p/kettle-ab", "/p/kettle-ac", "/p/shiny-boiler"
CHALLENGE = "<html><title>Just a moment...</title><script>window._cf_chl_opt={}</script></html>"


def ids(store, number):
    return {path: entry.product_id for path, entry in entries(store, number).items()}


@pytest.mark.parametrize(
    "answer", [Answer("", 404), Answer("", 410), redirect("/"), redirect("/kettles", 302), redirect(B)]
)
def test_a_withdrawn_product_is_found_and_gets_its_id_back_if_it_returns(store, shop, answer):
    shop.night(store, 1)
    shop.routes[A] = answer
    for number in (2, 3):
        shop.night(store, number)
        assert ids(store, number) == {path: name for path, name in ids(store, 1).items() if path != A}
    assert Archive(store, "shop").day(day(2)).summary["withdrawn"] == 1
    del shop.routes[A]
    assert shop.night(store, 4)["new"] == 1
    assert ids(store, 4) == ids(store, 1)


def test_a_product_that_the_sitemap_drops_is_checked_but_a_list_is_the_authority(store, shop):
    shop.night(store, 1, "sitemap")
    shop.unlisted.add(A)
    del shop.products[B]
    shop.products[NEW] = product_page(99)
    summary = shop.night(store, 2, "sitemap")
    assert (summary["new"], summary["withdrawn"]) == (1, 1)
    assert bodies(store, 2) == shop.products
    assert shop.night(store, 3, "urls")["withdrawn"] == 1
    assert A not in entries(store, 3) and A not in shop.paths


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (Answer("", 500), "HTTP 500"),
        (Answer(CHALLENGE), "challenge"),
        (Answer(""), "empty"),
        (redirect("/login", 302), "/login"),
    ],
)
def test_a_failing_product_keeps_its_last_good_page(store, shop, answer, reason):
    shop.night(store, 1)
    shop.routes |= {A: answer, "/login": "<html><h1>Log in</h1></html>"}
    summary = shop.night(store, 2)
    entry = entries(store, 2)[A]
    assert (summary["failed"] + summary["blocked"], summary["withdrawn"]) == (1, 0)
    assert reason in entry.error and reason in " ".join(summary["notes"])
    assert not entry.seen and entry.observed_at == entries(store, 1)[A].observed_at
    assert bodies(store, 2) == shop.products


def test_a_new_product_that_fails_is_not_dropped_silently(store, shop):
    shop.routes[A] = Answer("", 400)
    assert shop.night(store, 1)["failed"] == 1
    assert [page.error for page in Archive(store, "shop").day(day(1)) if page.error] == ["HTTP 400"]


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (Answer("", 503), "HTTP 503"),
        (Answer("", 404), "HTTP 404"),
        (Answer(CHALLENGE, 403), "blocked: a block or challenge page by Cloudflare"),
        (Answer("<html><h1>Back soon</h1></html>"), "one and the same page"),
    ],
)
def test_an_outage_saves_no_day(store, shop, answer, reason):
    shop.night(store, 1)
    shop.trouble = lambda request, usual: usual if request.path == "/robots.txt" else answer
    with pytest.raises(StocktakeError, match=reason):
        shop.night(store, 2)
    assert Archive(store, "shop").days() == [day(1)]
    shop.trouble = None
    assert shop.night(store, 2)["withdrawn"] == 0
    assert bodies(store, 2) == shop.products


@pytest.mark.parametrize("status", [403, 404])
def test_an_outage_midway_ends_the_crawl_and_withdraws_nothing(store, status):
    with Shop(120) as shop:
        shop.night(store, 1)
        shop.trouble = lambda request, usual: usual if len(shop.seen) < 10 else Answer("", status)
        summary = shop.night(store, 2)
    assert len(shop.seen) < 60
    assert (summary["products"], summary["withdrawn"]) == (120, 0)
    assert "stopped answering" in summary["notes"][0]
    assert bodies(store, 2) == shop.products


def test_a_passing_404_withdraws_nothing(store, shop):
    shop.night(store, 1)
    shop.routes[A] = [Answer("", 404), shop.products[A]]
    assert shop.night(store, 2)["withdrawn"] == 0
    assert all(entry.seen for entry in entries(store, 2).values())


def test_a_run_of_broken_pages_is_no_outage(store):
    with Shop(60) as shop:
        shop.routes = dict.fromkeys(list(shop.products)[:40], Answer("", 400))
        assert shop.night(store, 1)["fetched"] == 20


@pytest.mark.parametrize("kind", ["urls", "sitemap"])
@pytest.mark.parametrize(
    "old_address", [Answer("", 404), redirect(NEW), f'<meta http-equiv="refresh" content="0; url={NEW}">']
)
def test_a_new_slug_keeps_the_id(store, shop, kind, old_address):
    shop.night(store, 1, kind)
    del shop.products[A]
    shop.products[NEW] = product_page(0, name="Shiny Boiler")
    shop.routes[A] = old_address
    expected = {NEW if path == A else path: name for path, name in ids(store, 1).items()}
    for number in (2, 3):
        summary = shop.night(store, number, kind)
        assert (summary["new"], summary["withdrawn"]) == (0, 0)
        assert ids(store, number) == expected


def test_a_list_that_still_has_the_old_address_keeps_the_id(store, shop):
    shop.night(store, 1)
    shop.routes |= {A: redirect(NEW), NEW: product_page(0, "7.00")}
    for number in (2, 3):
        shop.night(store, number)
        assert ids(store, number)[NEW] == ids(store, 1)[A]


def test_a_namesake_with_another_sku_is_another_product(store, shop):
    shop.night(store, 1)
    del shop.products[A]
    shop.products[NEW] = product_page(99, name="Copper Kettle No. 0")
    summary = shop.night(store, 2)
    assert (summary["new"], summary["withdrawn"]) == (1, 1)
    assert ids(store, 2)[NEW] not in ids(store, 1).values()


def test_two_addresses_of_one_product_are_one_row(store, shop):
    canonical = f'<link rel="canonical" href="{A}">'
    shop.products |= dict.fromkeys((A, "/sale/kettle-aa"), product_page(0, head=canonical))
    shop.products |= {"/old/kettle-ab": "", C: product_page(2, head=canonical)}  # That last link is wrong.
    shop.routes["/old/kettle-ab"] = redirect(B)
    for number in (1, 2):
        shop.night(store, number)
        assert list(entries(store, number)) == list(shop.products)[:12]
    assert ids(store, 1) == ids(store, 2)


def test_a_new_exclude_pattern_drops_a_known_product(store, shop):
    shop.night(store, 1, "sitemap")
    shop.night(store, 2, "sitemap", exclude="kettle-aa")
    assert set(shop.products) - set(entries(store, 2)) == {A}
