import pytest

from stocktake.text.availability import parse_availability
from stocktake.text.gtin import checked_gtin


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("4006381333931", "4006381333931"),
        ("EAN-13: 4 006381 333931", "4006381333931"),
        ("EAN 13 4006381333931", "4006381333931"),
        ("UPC 036000291452", "036000291452"),
        ("96385074", "96385074"),
        ("ISBN 0-306-40615-2", "9780306406157"),
        ("0306406152", None),
        ("4006381333932", None),
        ("0000000000000", None),
        ("X4006381333931", None),
    ],
)
def test_only_codes_with_a_right_check_digit_pass(text, code):
    assert checked_gtin(text) == code


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("https://schema.org/InStock", "InStock"),
        ("schema:PreOrder", "PreOrder"),
        ("OUT_OF_STOCK", "OutOfStock"),
        ("Only 3 left", "InStock"),
        ("10 in stock", "InStock"),
        ("0 in stock", "OutOfStock"),
        ("Not in stock", "OutOfStock"),
        ("Email me when available", "OutOfStock"),
        ("Derzeit nicht lieferbar", "OutOfStock"),
        ("Нет в наличии", "OutOfStock"),
        ("غير متوفر", "OutOfStock"),
        ("在庫あり", "InStock"),
        ("Available on backorder", "BackOrder"),
        ("No longer available", "Discontinued"),
        ("Blue", None),
    ],
)
def test_stock_words_become_schema_names(text, name):
    assert parse_availability(text) == name
