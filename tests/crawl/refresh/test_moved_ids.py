"""A new URL that holds a known id is that product only if its page says so."""

import re

import pytest

from stocktake.crawl.urls.identifiers import product_ids
from tests.crawl.refresh.night_shop import bodies, product_page
from tests.crawl.refresh.test_withdrawals import ids

OLD, NEW = "/p/kettle-400", "/p/boiler-400"


def page(number, name=None, sku=True):
    html = product_page(number, name=name)
    return html if sku else re.sub(r'"sku": "[^"]*",|<p>SKU[^<]*</p>', "", html)


def first_night(store, shop, kind, sku=True):
    shop.products = {f"/p/kettle-{400 + n}": page(n, sku=sku) for n in range(6)}
    shop.night(store, 1, kind)
    assert ids(store, 1)[OLD] == "400"
    return shop.products.pop(OLD)


@pytest.mark.parametrize("sku", [True, False])
@pytest.mark.parametrize("kind", ["urls", "sitemap"])
@pytest.mark.parametrize("old_page_answers", [True, False])
def test_another_product_with_the_same_number_gets_its_own_id(store, shop, kind, old_page_answers, sku):
    old_page = first_night(store, shop, kind, sku)
    shop.products[NEW] = page(99, "Zenith Steam Boiler", sku)
    shop.routes |= {OLD: old_page} if old_page_answers else {}
    stays = old_page_answers and kind == "sitemap"
    summary = shop.night(store, 2, kind)
    assert (summary["new"], summary["withdrawn"]) == (1, not stays)
    assert ids(store, 2)[NEW] not in ids(store, 1).values()
    assert ids(store, 2).get(OLD) == ("400" if stays else None)
    assert bodies(store, 2) == shop.products | (shop.routes if stays else {})
    shop.night(store, 3, kind)
    assert ids(store, 3) == ids(store, 2)


@pytest.mark.parametrize(
    ("name", "sku", "old_address_follows"),
    [("Shiny Boiler", True, False), ("Copper Boiler No. 0", False, False), ("Shiny Boiler", False, True)],
)
def test_a_renamed_product_keeps_its_id(store, shop, name, sku, old_address_follows):
    first_night(store, shop, "sitemap", sku)
    shop.products[NEW] = page(0, name, sku)
    shop.routes |= {OLD: shop.products[NEW]} if old_address_follows else {}
    summary = shop.night(store, 2, "sitemap")
    assert (summary["new"], summary["withdrawn"], ids(store, 2)[NEW]) == (0, 0, "400")


@pytest.mark.parametrize(("path", "is_back"), [(NEW, False), ("/p/copper-kettle-400", True)])
def test_the_id_of_a_withdrawn_product_goes_only_to_a_like_slug(store, shop, path, is_back):
    old_page = first_night(store, shop, "urls")
    shop.night(store, 2)
    shop.products[path] = old_page if is_back else page(99)
    shop.night(store, 3)
    assert (ids(store, 3)[path] == "400") == is_back


@pytest.mark.parametrize(
    ("slugs", "expected"),
    [("a-tm469 b-xs120 c-kp77", "a-tm469 b-xs120 c-kp77"), ("a-p469 b-p120 c-p77", "469 120 77")],
)
def test_a_model_number_is_no_id(slugs, expected):
    assert list(product_ids([f"https://shop.example/{slug}" for slug in slugs.split()]).values()) == expected.split()
