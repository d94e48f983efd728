from decimal import Decimal

import openpyxl
import pytest

from stocktake.catalog.price_list import PriceList
from stocktake.errors import InputError
from tests.catalog.helpers import command, product, publish, rows


def read(tmp_path, text, encoding="utf-8", **options):
    (tmp_path / "list.csv").write_text(text, encoding)
    price_list = PriceList(tmp_path / "list.csv", **options)
    return dict(price_list.records()), price_list.notes


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("sku,name,gtin,price,currency\n1,Café,036000291452,1.299E+03,EUR\n2,Tea,,4.5,eur\n", "utf-8"),
        ("Our prices\n\nSKU;Title;EAN;Price (€)\n1;Café;36000291452;1.299\n\n2;Tea;;4,50\nTotal;;;1.303,50", "cp1252"),
        ('Product name\tUPC\tPrice in EUR\tSku\nCafé\t="036000291452"\t1,299.00\t1\nTea\tN/A\t€4.50\t2', "utf-16"),
    ],
)
def test_lists_as_people_save_them(tmp_path, text, encoding):
    records, _ = read(tmp_path, text, encoding)
    assert [(key, r.name, r.gtin, r.price, r.currency) for key, r in records.items()] == [
        ("1", "Café", "036000291452", 1299, "EUR"),
        ("2", "Tea", None, Decimal("4.50"), "EUR"),
    ]


def test_odd_rows_are_reported_and_other_columns_are_specifications(tmp_path):
    text = "name,price,sale price,ean,stock,Weight\nA,$12,9,123,0,1 kg\n"
    text += "B,#DIV/0!,,,7,\nB,#DIV/0!,,,7,\n,3,,,,\nSpare parts"
    records, notes = read(tmp_path, text, currency="CAD")
    assert [(r.price, r.regular_price, r.currency, r.availability) for r in records.values()] == [
        (9, 12, "CAD", "OutOfStock"),
        (None, None, None, "InStock"),
    ]
    assert [(spec.name, spec.number, spec.unit) for spec in records["A"].specs] == [("Weight", 1000, "g")]
    assert list(notes.values()) == [[2], [3, 4], [4], [5, 6]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,cost\nA,1", "no column named price; its columns are name, cost"),
        ("sku,price\nA,1", "needs a column named name, gtin or mpn"),
        ("name,price", "lists no products"),
        ("name,price\nA,5", "line 2: the price has no currency"),
        ("name,price\nA,$5", "'\\$' does not name one currency"),
        ("name,price,currency\nA,£5,EUR", "both as 'EUR' and as GBP"),
        ("name,price\nA,€1.234", "line 2: '€1.234' can be read in two ways"),
        ("name,price\nA,-€5", "not one price of zero or more"),
        ("name,price\nA,call 555", "not one price"),
        ("name,price\nA,€5 - €7", "not one price"),
        ("name,price\nA,€5\nA,€6", "line 3: 'A' is also on line 2"),
        ("name,price,ean\nA,€5,4.00638E+12", "rounded the GTIN"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)


def test_a_loaded_sheet_is_one_more_shop(store, capsys, tmp_path):
    publish(store, 1, [product("z5", "480", gtin="4006381333931")])
    workbook = openpyxl.Workbook()
    for row in [("Name", "EAN", "Price"), ("Acme Z5", 4006381333931, 499.9), ("Strap", None, 9)]:
        workbook.active.append(row)
    workbook.save(path := tmp_path / "ours.xlsx")
    status, said = command(store, capsys, "load", path, "--currency", "eur", "--date", "2026-03-01")
    assert (status, said) == (0, "Loaded 2 products as own for 2026-03-01; 1 match another shop's\n")
    for options, cause in [
        (("--site", "shop", "--currency", "EUR"), "shop is a crawled site"),
        (("--site", "../up"), "starting with a letter"),
        (("--currency", "euros"), "not an ISO 4217 code"),
        (("--date", "2999-01-01"), "in the future"),
        ((), "no currency"),
    ]:
        status, said = command(store, capsys, "load", path, *options)
        assert status == 2 and cause in said
    assert rows(store, "SELECT difference FROM price_comparison WHERE site = 'own'") == [(Decimal("19.90"),)]
