import csv
import io
import json
from decimal import Decimal

import openpyxl
import pyarrow.parquet as pq
import pytest
from lxml import etree

from stocktake.catalog.exports import cells
from stocktake.knowledge.read import read_knowledge
from stocktake.record import Offer, Variant
from stocktake.storage import open_store
from tests.catalog.helpers import command, night, product, publish, spec

FORMULA = '=HYPERLINK("https://shop.example/") <&> \x0bö'


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    store = open_store(tmp_path_factory.mktemp("exports"))
    whole = {"availability": "InStock", "images": ["https://shop.example/1.jpg"], "description": "Good."}
    sizes = [Variant({"Größe": "S", "Farbe": None}, "s-1", price=Decimal(5)), Variant({"Größe": "M" * 60})]
    products = [
        product("shirt", "5", variants=sizes, **whole),
        product("cup", variants=[Variant({"Colour": "Red"})], custom={"@rating": "#N/A", "url": "-1+1"}, **whole),
        product("odd", "9.5", name=FORMULA, brand=" +Acme", gtin="036000291452", regular_price=Decimal(12),
                specs=[spec("Weight", "5 g", "Body")], **whole),
    ]  # fmt: skip
    publish(store, 1, [product("old")])
    publish(store, 3, products)
    publish(store, 2, [product("bare")], "rival")
    return store


@pytest.fixture
def export(store, capsys, tmp_path):
    def run(name, *options):
        status, run.said = command(store, capsys, "export", tmp_path / name, *options)
        assert status == 0, run.said
        return tmp_path / name

    return run


def test_csv_has_a_row_for_each_variant_and_no_formula(export):
    with export("all.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["product_id"], row["options"][:21], row["price"]) for row in rows] == [
        ("bare", "", "10.00"),
        ("shirt", "Größe: S | Farbe: any", "5.00"),
        ("shirt", "Größe: " + "M" * 14, ""),
        ("cup", "Colour: Red", ""),
        ("odd", "", "9.50"),
    ]
    assert (rows[4]["name"], rows[4]["brand"], rows[4]["specs"]) == ("'" + FORMULA, "' +Acme", "Weight: 5 g")
    assert (rows[3]["'@rating"], rows[3]["custom_url"]) == ("#N/A", "'-1+1")
    assert "Wrote 5 rows" in export.said
    assert ";9,50;12,00;EUR;" in export("all.csv", "--separator", ";").read_text()


def test_xlsx_keeps_text_as_text_and_goes_on_in_another_sheet(export, monkeypatch):
    monkeypatch.setattr(cells, "SHEET_ROWS", 4)
    first, second = openpyxl.load_workbook(export("all.XLSX"))
    assert (first.max_row, second.max_row) == (4, 3)
    assert {cell.data_type for row in second for cell in row} == {"s", "n", "d"}
    row = {heading.value: cell.value for heading, cell in zip(second[1], second[3], strict=True)}
    assert (row["name"], row["gtin"], row["price"]) == (FORMULA.replace("\x0b", ""), "036000291452", 9.5)


def test_jsonl_and_parquet_hold_whole_records_as_of_a_day(export):
    lines = [json.loads(line) for line in export("all.jsonl", "--site", "shop").open()]
    assert [(line["day"], line["price"]) for line in lines] == [(str(night(3)), p) for p in ("5.00", "10.00", "9.50")]
    assert lines[0]["variants"][0]["variant_id"] == "s-1" and lines[2]["specs"][0]["number"] == 5
    rows = pq.read_table(export("then.parquet", "--date", night(2))).to_pylist()
    assert [(row["site"], row["product_id"], row["price"]) for row in rows] == [
        ("rival", "bare", 10),
        ("shop", "old", 10),
    ]


def test_zyte_schema(export):
    shirt, _, odd = map(json.loads, export("z.jsonl", "--format", "zyte", "--site", "shop").open())
    assert odd == {
        "url": "https://shop.example/odd",
        "productId": "odd",
        "name": FORMULA,
        "brand": {"name": " +Acme"},
        "gtin": [{"type": "upc", "value": "036000291452"}],
        "price": "9.50",
        "regularPrice": "12.00",
        "currency": "EUR",
        "availability": "InStock",
        "mainImage": {"url": "https://shop.example/1.jpg"},
        "images": [{"url": "https://shop.example/1.jpg"}],
        "description": "Good.",
        "additionalProperties": [{"name": "Weight", "value": "5 g"}],
        "metadata": {"dateDownloaded": "2026-03-01T02:00:00Z"},
    }
    assert [(variant["size"][0], variant.get("price")) for variant in shirt["variants"]] == [("S", "5.00"), ("M", None)]


def test_merchant_feed(export):
    feed = export("feed.xml", "--site", "shop")
    shirt, odd = ({etree.QName(node).localname: node.text for node in item} for item in etree.parse(feed).iter("item"))
    assert (shirt["id"], shirt["item_group_id"], shirt["size"]) == ("shirt/s-1", "shirt", "S")
    assert (shirt["title"], shirt["price"], shirt["availability"]) == ("Product shirt, S", "5.00 EUR", "in_stock")
    assert (odd["price"], odd["sale_price"], odd["title"]) == ("12.00 EUR", "9.50 EUR", FORMULA.replace("\x0b", ""))
    assert "Left out 2 with no price" in export.said
    assert "5 g" in [known.features.get("Weight") for known in read_knowledge(feed)]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["out.txt"], "give --format"),
        (["out.xml"], "choose with --site from rival, shop"),
        (["out.csv", "--site", "none"], "it has rival, shop"),
        (["out.csv", "--date", "2020-01-01"], "the first day is 2026-03-01"),
    ],
)
def test_a_refused_export_says_why_and_keeps_the_old_file(store, capsys, tmp_path, words, cause):
    (tmp_path / words[0]).write_text("mine")
    status, said = command(store, capsys, "export", tmp_path / words[0], *words[1:])
    assert (status, (tmp_path / words[0]).read_text()) == (2, "mine") and cause in said


def test_the_whole_offer_is_exported_and_a_custom_field_keeps_its_name(tmp_path, capsys):
    store = open_store(tmp_path / "home")
    offers = [Offer("multibuy", Decimal("3.75"), "EUR", 2), Offer("member", Decimal(7), "EUR", sku="large")]
    sizes = [Variant({"Size": "S"}, "small", price=Decimal(5)), Variant({"Size": "L"}, "large", price=Decimal(8))]
    more = {"net_price": Decimal("4.20"), "rating": 4.5, "review_count": 12, "custom": {"rating": "good"}}
    publish(store, 1, [product("tea", "5", name="Tea 250 g", variants=sizes, offers=offers, **more)])
    for name, *options in [("a.csv",), ("a.jsonl",), ("z.jsonl", "--format", "zyte")]:
        assert command(store, capsys, "export", tmp_path / name, *options)[0] == 0
    small, large = csv.DictReader((tmp_path / "a.csv").open(encoding="utf-8-sig"))
    assert (small["offers"], small["net_price"]) == ("multibuy from 2: 3.75 EUR", "4.20")
    assert (large["offers"], large["net_price"]) == ("member: 7.00 EUR", "")
    assert (large["unit_price"], large["unit_price_per"]) == ("32.00", "kg")
    assert (small["rating"], small["page_rating"], small["review_count"]) == ("good", "4.5", "12")
    assert json.loads((tmp_path / "a.jsonl").read_text())["offers"][0]["price"] == "3.75"
    rating = json.loads((tmp_path / "z.jsonl").read_text())["aggregateRating"]
    assert rating == {"ratingValue": 4.5, "bestRating": 5, "reviewCount": 12}


def test_a_merchant_feed_leaves_out_what_google_would_refuse(tmp_path, capsys):
    store = open_store(tmp_path / "home")
    whole = {"images": ["https://shop.example/1.jpg"], "description": "Good."}
    sizes = [
        Variant({"Size": "S"}, "as-shown", price=Decimal(5)),
        Variant({"Size": "M"}, "dearer", price=Decimal(6)),
        Variant({"Size": "L"}, "linked", price=Decimal(7), url="https://shop.example/tea?size=l"),
    ]
    tea = product("tea", "5", variants=sizes, availability="InStock", **whole)
    publish(store, 1, [tea, product("soon", availability="PreOrder", **whole)])
    _, said = command(store, capsys, "export", tmp_path / "feed.xml")
    assert [node.text for node in etree.parse(tmp_path / "feed.xml").iter("{*}id")] == ["tea/as-shown", "tea/linked"]
    assert "1 with no link to a page that shows its price" in said and "1 with no availability_date" in said


def test_any_query_is_written_as_xlsx(store, capsys, tmp_path):
    query = """SELECT name, price, gtin, images, observed_at, day, 0 AS zero, false AS no, 2::HUGEINT << 60 AS big,
               'nan'::DOUBLE AS nan FROM products WHERE product_id = 'odd'"""
    assert command(store, capsys, "sql", query, "--out", tmp_path / "q.xlsx")[0] == 0
    header, row = openpyxl.load_workbook(tmp_path / "q.xlsx").active
    assert [cell.value for cell in header][:2] == ["name", "price"]
    assert "".join(cell.data_type for cell in row) == "snssddnbss"
    assert [cell.value for cell in row][6:9] == [0, False, str(2 << 60)]
    assert command(store, capsys, "sql", query, "--format", "xlsx") == (
        2,
        "stocktake: XLSX needs a file: add --out FILE.xlsx\n",
    )


def test_sql(store, capsys, monkeypatch):
    query = "SELECT name, -price AS loss, images, day FROM products WHERE product_id = 'odd'"
    assert json.loads(command(store, capsys, "sql", query, "--format", "jsonl")[1]) == {
        "name": FORMULA,
        "loss": "-9.5000",
        "images": ["https://shop.example/1.jpg"],
        "day": "2026-03-03",
    }
    monkeypatch.setattr("sys.stdin", io.StringIO(query))
    _, row = csv.reader(io.StringIO(command(store, capsys, "sql", "-", "--format", "csv")[1]))
    assert row == ["'" + FORMULA, "-9.5000", '["https://shop.example/1.jpg"]', "2026-03-03"]
    assert "a variant now" in command(store, capsys, "sql")[1]
    assert "0 rows" in command(store, capsys, "sql", "FROM runs")[1]
    for wrong, cause in [("FROM product", 'Did you mean "products"'), ("DELETE FROM products", "read-only")]:
        status, said = command(store, capsys, "sql", wrong)
        assert status == 2 and cause in said
