import gzip
import json

import pyarrow
import pytest
from openpyxl import Workbook
from pyarrow import parquet

from stocktake.errors import InputError
from stocktake.knowledge.read import read_knowledge

Z5 = {"id": "k1", "name": "Acme Z5", "brand": "Acme", "mpn": "Z5-B", "gtin": "036000291452"}
FEATURES = {"Weight": "540 g", "Color": "Black"}
LINE = json.dumps(Z5 | {"features": FEATURES})
DETAIL = "<g:product_detail><g:attribute_name>Weight</g:attribute_name><g:attribute_value>540 g</g:attribute_value>"
ITEM = (
    "<g:id>k1</g:id><title>Acme Z5</title><g:brand>Acme</g:brand><g:mpn>Z5-B</g:mpn><g:gtin>036000291452</g:gtin>"
    "<g:price>5.00 EUR</g:price><g:shipping><g:price>1 EUR</g:price></g:shipping><g:color><![CDATA[Black]]></g:color>"
    f"{DETAIL}</g:product_detail>"
)
G = 'xmlns:g="http://base.google.com/ns/1.0"'


def read(tmp_path, content, name="kb"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_knowledge(tmp_path / name))


def assert_is_z5(products):
    [product] = products
    assert (product.id, product.name, product.brand, product.mpn) == ("k1", "Acme Z5", "Acme", "Z5-B")
    assert (product.gtins, product.features) == (("0036000291452",), FEATURES)


FORMS = {
    "jsonl": LINE + "\n\n",
    "gzip": gzip.compress(LINE.encode()),
    "utf-16": LINE.encode("utf-16"),
    "json array": json.dumps([json.loads(LINE)], indent=2),
    "flat json": json.dumps(Z5 | FEATURES | {"gtin": 36000291452}),
    "json with other keys": json.dumps(Z5 | {"features": FEATURES, "price": "5"}),
    "wide": "id,name,brand,mpn,gtin,Weight,Color,Depth\nk1,Acme Z5,Acme,Z5-B,036000291452,540 g,Black,N/A\n",
    "wide, with markup": "id,name,brand,mpn,gtin,Weight,Color\n"
    "k1,<b>Acme Z5</b>,Acme,Z5-B,036000291452,540&nbsp;g,Black",
    "wide, other names": "ID;Product Name;Manufacturer;Part number;EAN;Weight:;Color\n"
    "k1;Acme Z5;Acme;Z5-B;36000291452,0;540 g;Black",
    "long": "id,name,brand,mpn,gtin,feature,value,unit\n"
    "k1,Acme Z5,Acme,Z5-B,036000291452,Weight,540,g\nk1,Acme Z5,Acme,Z5-B,036000291452,Color,Black,\n",
    "long, merged cells": "id,product,brand,mpn,upc,name,value\n"
    "k1,Acme Z5,Acme,Z5-B,3.6000291452E+10,Weight,540 g\n,,,,,Color,Black\n",
    "rss": f'\n<?xml version="1.0"?><rss {G}><channel><title>Shop</title><item>{ITEM}</item></channel></rss>',
    "atom": f'<feed xmlns="http://www.w3.org/2005/Atom" {G}><entry>{ITEM}<id>tag:1</id><link href="/"/></entry></feed>',
    "delimited feed": "id\ttitle\tlink\tprice\tbrand\tmpn\tgtin\tcolor\tproduct_detail\tcustom_label_0\n"
    "k1\tAcme Z5\t/z5\t5.00 EUR\tAcme\tZ5-B\t036000291452\tBlack\tBody:Weight:540 g\tsummer\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_product(tmp_path, form):
    assert_is_z5(read(tmp_path, FORMS[form]))


@pytest.mark.parametrize(
    "columns",
    [
        FEATURES,
        {"features": FEATURES},
        {"features": json.dumps(FEATURES)},
        {"specs": [{"name": name, "value": value} for name, value in FEATURES.items()]},
    ],
)
def test_parquet(tmp_path, columns):
    parquet.write_table(pyarrow.Table.from_pylist([Z5 | columns | {"gtin": 36000291452.0}]), tmp_path / "kb")
    assert_is_z5(read_knowledge(tmp_path / "kb"))


def test_xlsx_whose_gtin_lost_its_zero(tmp_path):
    book = Workbook()
    row = Z5 | FEATURES | {"gtin": 36000291452}
    book.active.append(list(row))
    book.active.append(list(row.values()))
    book.save(tmp_path / "kb.xlsx")
    assert_is_z5(read_knowledge(tmp_path / "kb.xlsx"))


def test_several_details_in_a_delimited_feed(tmp_path):
    [product] = read(tmp_path, 'title\tlink\tproduct_detail\nA\t/a\tScreen:Ratio:"16:9",:Weight:1,2 kg,Body:Lid:Yes\n')
    assert product.features == {"Ratio": "16:9", "Weight": "1,2 kg", "Lid": "Yes"}


def test_damaged_gtins_and_nameless_rows_are_reported(tmp_path, caplog):
    products = read(tmp_path, "name;gtin;Weight\nA;4,00638E+12;1 g\nB;4006381333932;2 g\n;;3 g\nC;4.00638E+12;4 g\n")
    assert [(product.name, product.gtins) for product in products] == [("A", ()), ("B", ()), ("C", ())]
    assert "line 2 and 1 more: a spreadsheet cut a code" in caplog.text
    assert "line 3: a GTIN with a wrong length or check digit" in caplog.text
    assert "line 4: left out" in caplog.text


def test_ids_are_made_unique_and_a_part_number_keeps_its_e(tmp_path):
    products = read(tmp_path, "id,name,mpn,Weight\nx,A,1.5E10,1 g\nx,B,,2 g\n,C,,3 g\n")
    assert [(product.id, product.mpn) for product in products] == [("x", "1.5E10"), ("x#2", None), ("3", None)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f'{LINE}\n{{"name": "cut\n{LINE}\n', "line 2: not valid JSON"),
        (f"{LINE}\n5\n", "line 2: expected an object"),
        (f'{LINE}\n{{"id": "k2", "features": {{}}}}\n', "line 2: no 'name' or 'title'"),
        ('{"name": "A", "features": 5}', "'features' must map names to values"),
        ('{"name": "A", "features": ["ab", "cd"]}', "'features' must map names to values"),
        ("sku,Weight\n1,2 g\n", "no 'name' or 'title' among sku, Weight"),
        ("name,Weight\n", "holds no products"),
        ("name,brand\nA,B\n", "gives no product any features"),
        ("<rss><item>", "not well-formed XML"),
        ('<!DOCTYPE r [<!ENTITY e "x">]><rss><item><title>&e;</title></item></rss>', "defines XML entities"),
        (b"PAR1 cut", "cannot be read as Parquet"),
    ],
    ids=range(11),
)
def test_a_bad_file_names_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)
