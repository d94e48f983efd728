from datetime import date
from decimal import Decimal

import openpyxl
import pyarrow.parquet as pq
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
    assert sorted(notes.values()) == [[2], [3, 4], [4], [5, 6]]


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
    assert status == 0
    assert said.splitlines() == [
        "Columns:",
        "  Name -> name",
        "  EAN -> gtin",
        "  Price -> price",
        "Loaded 2 products as own for 2026-03-01; 1 match another shop's",
    ]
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


SHOPIFY = """\
Handle,Title,Body (HTML),Vendor,Type,Option1 Name,Option1 Value,Variant SKU,Variant Inventory Tracker,\
Variant Inventory Qty,Variant Inventory Policy,Variant Price,Variant Compare At Price,Image Src,SEO Title,\
Fabric (product.metafields.custom.fabric),Cost per item,Status
cap,,,,,,Blue,CAP-B,shopify,0,continue,12.00,15.00,,,,6.10,
mug,Mug,<p>Tea &amp; coffee</p>,Kiln,Kitchen,Title,Default Title,MUG,,0,deny,8.00,,m1.jpg,Buy a mug,,3.33,active
mug,,,,,,,,,,,,,m2.jpg,,,,
cap,Cap,,Peak,Hats,Colour,Red,CAP-R,shopify,0,deny,14.00,,,,Wool,7.77,active
hat,Hat,,Peak,Hats,Title,Default Title,HAT,shopify,3,deny,20.00,,,,,,draft
"""
WOOCOMMERCE = """\
ID,Type,SKU,Name,Published,Date sale price ends,In stock?,Stock,Weight (kg),Sale price,Regular price,Categories,\
Parent,Attribute 1 name,Attribute 1 value(s),Attribute 2 name,Attribute 2 value(s),Meta: _wc_cog_cost
1,variable,TEE,Tee,1,,1,,0.2,,,"Clothes, Clothes > Tops\\, tees",,Size,"S, M",Fabric,Cotton,
2,variation,TEE-S,Tee - S,1,2026-03-31 23:59:59,1,0,,9,12,,TEE,Size,S,,,4
3,variation,,Tee - M,1,2026-02-28 23:59:59,0,,,8,13,,id:1,Size,M,,,5
4,simple,OLD,Old tee,'-1,,1,,,,5,,,,,,,
"""


def test_a_shopify_export_in_any_order_of_rows(tmp_path):
    records, notes = read(tmp_path, SHOPIFY, currency="EUR")
    cap, mug = records.values()
    assert (cap.name, cap.sku, cap.price, cap.regular_price, cap.availability) == ("Cap", None, 12, 15, "BackOrder")
    assert [(v.options, v.sku, v.price, v.availability) for v in cap.variants] == [
        ({"Colour": "Blue"}, "CAP-B", 12, "BackOrder"),
        ({"Colour": "Red"}, "CAP-R", 14, "OutOfStock"),
    ]
    assert [(spec.name, spec.value) for spec in cap.specs] == [("Fabric", "Wool")]
    assert (mug.sku, mug.variants, mug.specs, mug.availability) == ("MUG", [], [], None)
    assert (mug.description, mug.images, mug.breadcrumbs) == ("Tea & coffee", ["m1.jpg", "m2.jpg"], ["Kitchen"])
    assert list(notes.values()) == [[6]]


@pytest.mark.parametrize("is_german", [False, True])
def test_a_woocommerce_export_with_variations_and_dated_sales(tmp_path, is_german):
    german = (
        'ID,Typ,Artikelnummer,Name,Veröffentlicht,"Datum, an dem Angebotspreis endet",Vorrätig?,Lager,Weight (kg),'
        "Angebotspreis,Regulärer Preis,Kategorien,Übergeordnetes Produkt,Attribut 1 Name,Attribut 1 Wert(e),"
        "Attribut 2 Name,Attribut 2 Wert(e),Meta: _wc_cog_cost\n"
    )
    (tmp_path / "list.csv").write_text(german + WOOCOMMERCE.split("\n", 1)[1] if is_german else WOOCOMMERCE, "utf-8")
    price_list = PriceList(tmp_path / "list.csv", "EUR")
    [(key, tee)] = price_list.records(date(2026, 3, 1))
    assert (key, tee.price, tee.regular_price, tee.breadcrumbs) == ("1", 9, 12, ["Clothes", "Tops, tees"])
    assert [(v.options, v.price, v.availability) for v in tee.variants] == [
        ({"Size": "S"}, 9, "InStock"),
        ({"Size": "M"}, 13, "OutOfStock"),
    ]
    assert [(spec.name, spec.value) for spec in tee.specs] == [("Weight", "0.2 kg"), ("Fabric", "Cotton")]
    assert [(cost.variant_id, cost.cost) for cost in price_list.costs] == [("TEE-S", 4), ("Size=M", 5)]


def test_any_column_can_be_mapped(tmp_path):
    text = "Style,Text,Größe,Zahlbetrag,Price,Memo\nT1,Tee,S,€5,€1,secret\nT1,Tee,M,€6,€1,\nT2,Cap,,€7,€1,\n"
    columns = {"style": "group", "TEXT": "name", "Größe": "option", "Zahlbetrag": "price", "Price": "ignore"}
    records, _ = read(tmp_path, text, columns=columns | {"Memo": "private"})
    assert [(key, r.price, [v.options for v in r.variants], r.specs) for key, r in records.items()] == [
        ("T1", 5, [{"Größe": "S"}, {"Größe": "M"}], []),
        ("T2", 7, [], []),
    ]
    for wrong, cause in [
        ({"Nope": "price"}, "has no column 'Nope'"),
        ({"Text": "title"}, "choose from product_id, name"),
        ({"Text": "name", "Style": "name"}, "two columns are mapped to name"),
        ({"Text": "name", "Größe": "option"}, "map one to group"),
    ]:
        with pytest.raises(InputError, match=cause):
            read(tmp_path, text, columns=wrong)


def test_a_cost_is_private_in_a_compound_and_as_an_attribute(tmp_path):
    records, _ = read(tmp_path, "Name,Preis,Nettoeinkaufspreis,平均成本,Costume\nCape,€9,4,4,Bat\n")
    assert [spec.name for spec in records["Cape"].specs] == ["Costume"]
    records, _ = read(tmp_path, WOOCOMMERCE.replace("Fabric,Cotton", "Margin,40%"), currency="EUR")
    assert [spec.name for spec in records["1"].specs] == ["Weight"]


def test_costs_and_margins_can_be_queried_and_are_in_no_export(store, capsys, tmp_path):
    (tmp_path / "erp.csv").write_text(
        "Item No.;Item Description;Retail Price (EUR);UnitCost (GBP);Gross margin %;Costume;Qty on hand\n"
        "A;Cape;20,00;7,31;63,45%;Bat;1.200\nB;Mask;9,00;ask 2 or 3;;Bat;-2\n"
    )
    status, said = command(store, capsys, "load", tmp_path / "erp.csv")
    assert status == 0 and "UnitCost (GBP) -> cost (private)" in said and "private: Gross margin %" in said
    assert rows(store, "SELECT product_id, cost, currency, private FROM costs ORDER BY 1") == [
        ("A", Decimal("7.31"), "GBP", {"Gross margin %": "63,45%"}),
        ("B", None, None, {"cost": "ask 2 or 3"}),
    ]
    assert rows(store, "SELECT name, availability FROM products ORDER BY 1") == [
        ("Cape", "InStock"),
        ("Mask", "OutOfStock"),
    ]
    assert rows(store, "SELECT DISTINCT name FROM specs") == [("Costume",)]
    for name in ("all.jsonl", "all.parquet"):
        assert command(store, capsys, "export", tmp_path / name)[0] == 0
    exported = (tmp_path / "all.jsonl").read_text() + str(pq.read_table(tmp_path / "all.parquet").to_pylist())
    assert "Cape" in exported and "7.31" not in exported and "63,45" not in exported
