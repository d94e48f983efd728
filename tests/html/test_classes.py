import pytest

from stocktake.html.classes import HINT, hints_in, is_generated, is_state, is_styling, stable_prefix

GENERATED = ["css-1x9k2", "sc-bdVaJa", "price_1WYvb", "Price_root__x7Yq2", "post-8452", "kXyZaB", "_3xK9a", ":r1:",
             "elementor-element-4f2a9c1", "ng-tns-c12-3", "jss42"]  # fmt: skip
LASTING = ["price", "product__price--sale", "productTitle", "h1", "tab-description", "tw-flex", "_price", "ng-binding",
           "html5-video", "col-md-12", "addToCart", "productSKU", "tab_item1"]  # fmt: skip


@pytest.mark.parametrize("name", GENERATED + LASTING)
def test_generated_names_are_told_from_written_ones(name):
    assert is_generated(name) == (name in GENERATED)


@pytest.mark.parametrize(
    ("name", "prefix"),
    [("price__1xK9a", "price__"), ("Price_root__x7Yq2", "Price_root__"), ("product-4217", "product-"),
     ("css-1x9k2", None), ("kXyZaB", None), ("styled-box-x7Yq2", None)],
)  # fmt: skip
def test_the_written_part_of_a_generated_name(name, prefix):
    assert stable_prefix(name) == prefix


def test_hints_styling_and_state():
    assert hints_in("oldPrice") == HINT["old"] | HINT["price"]
    assert [is_styling(name) for name in ("tw-flex", "md:w-1/2", "price")] == [True, True, False]
    assert [is_state(name) for name in ("tab--open", "in-stock", "opening-hours")] == [True, True, False]
