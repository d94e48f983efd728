"""Embedded prices and stock that are not what they seem."""

import json
from decimal import Decimal

import pytest

from stocktake.extract.variants.read import find_variants
from stocktake.extract.variants.settle import settle_variants
from stocktake.html.document import Document, FastPath
from stocktake.html.page import Page
from stocktake.record import Provenance, Record, Variant

URL = "https://shop.example/shirt"


def variants_of(body):
    page = Page.from_html(f"<body class='postid-7'><h1>Shirt</h1>{body}", URL)
    one, other = (find_variants(Document(page, fast_path)) for fast_path in (None, FastPath()))
    assert one == other
    return one


def script(value, kind="application/json"):
    return f"<script type='{kind}'>{json.dumps(value)}</script>"


def prices(variants):
    return [(variant.price, variant.regular_price) for variant in variants]


def prestashop(shown, **offer):
    combinations = {
        n: {"attributes_values": {"1": size}, "attributes": [n], "price": 10 * n, "specific_price": offer or False}
        for n, size in enumerate("SML")
    }
    anchors = [{"id_attribute": str(n), "attribute": size, "group": "size"} for n, size in enumerate("sml")]
    return variants_of(
        f"<script>var attributesCombinations = {json.dumps(anchors)};var combinations = {json.dumps(combinations)};"
        f"var productBasePriceTaxExcl = 110;var productPrice = {shown};var productPriceTaxExcluded = 100;"
        "var productPriceTaxIncluded = 120;var taxRate = 20;</script>"
    )


def test_prestashop_adds_the_default_surcharge_once():
    assert prices(variants := prestashop(132)) == [(120, None), (132, None), (144, None)]
    assert variants[1].url == URL + "#/1-size-m"


@pytest.mark.parametrize(
    ("kind", "reduction", "taxed", "first"),
    [("amount", 10, "0", 108), ("amount", 10, "1", 110), ("percentage", 0.25, "1", 90)],
)
def test_prestashop_reductions(kind, reduction, taxed, first):
    variants = prestashop(first, reduction_type=kind, reduction=reduction, reduction_tax=taxed, price=-1)
    assert prices(variants)[0] == (first, 120)


@pytest.mark.parametrize(
    "offers",
    [
        {"priceSpecification": [{"price": 8, "validForMemberTier": {"@id": "#gold"}}, {"price": 10}]},
        {"priceSpecification": [{"price": 15, "priceType": "https://schema.org/SRP"}, {"price": 10}]},
        [{"price": 4, "itemCondition": "UsedCondition"}, {"price": 10}],
        [[{"price": 10}]],
    ],
)
def test_schema_org_variants_take_the_price_for_anyone(offers):
    listed = [{"sku": who, "audience": {"suggestedGender": who}, "offers": offers} for who in ("male", "female")]
    variants = variants_of(
        script({"@type": "ProductGroup", "name": "Shirt", "hasVariant": listed}, "application/ld+json")
    )
    assert [(v.options, v.price) for v in variants] == [({"suggestedGender": who}, 10) for who in ("male", "female")]


@pytest.mark.parametrize(
    ("more", "stock"),
    [
        ({"salable": []}, ["InStock", "InStock", "OutOfStock"]),
        ({"salable": [], "canDisplayShowOutOfStockStatus": True}, ["OutOfStock"] * 3),
        ({"salable": {"9": {"M": ["2"]}}}, ["OutOfStock", "InStock", "OutOfStock"]),
        ({"stockInfo": {}}, [None] * 3),
    ],
)
def test_magento_stock(more, stock):
    options = [
        {"id": size, "label": size, "products": sold} for size, sold in zip("SML", (["1"], ["2"], []), strict=True)
    ]
    index = {str(child): {"9": size} for child, size in enumerate("SML", 1)}
    config = {"attributes": {"9": {"id": "9", "label": "Size", "options": options}}, "optionPrices": {}, "index": index}
    variants = variants_of(script(config | more))
    assert [variant.availability for variant in variants] == stock
    assert variants[2].url == URL + "#9=L"


def test_woocommerce_blocks():
    def product(number, first):
        terms = [{"slug": "s", "name": "Small"}, {"slug": "l", "name": "Large"}]
        listed = [{"id": first + n, "attributes": [{"name": "Size", "value": slug}]} for n, slug in enumerate("sl")]
        return {
            "id": number,
            "attributes": [{"name": "Size", "taxonomy": "pa_size", "terms": terms}],
            "variations": listed,
        }

    money = {"regular_price": "2500", "currency_code": "KWD", "currency_minor_unit": 3}
    variations = {n: {"id": n, "prices": money | {"price": f"{n}00"}, "is_in_stock": n != 11} for n in (10, 11, 20, 21)}
    store = {"products": {8: product(8, 20), 7: product(7, 10)}, "productVariations": variations}
    small, large = variants_of(script({"state": {"woocommerce/products": store}}))
    assert (small.options, small.price, small.regular_price) == ({"Size": "Small"}, 1, Decimal("2.5"))
    assert (large.availability, large.url) == ("OutOfStock", URL + "?attribute_pa_size=l")


@pytest.mark.parametrize("count", [249, 250])
def test_a_shopify_list_that_may_be_cut_is_named(count, caplog):
    listed = [{"id": n, "option1": f"v{n}", "price": 100} for n in range(1, count + 1)]
    assert len(variants_of(script({"title": "Shirt", "variants": listed}))) == count
    assert (f"{URL} may have more variants" in caplog.text) == (count == 250)


SELECT = "<label for=c>Farbe</label><select id=c><option value=''>-<option value=1>Rot<option value=11>Blau</select>"
RADIOS = "<fieldset><legend>Farbe</legend><label><input type=radio name=c value=r>Rot</label>"
RADIOS += "<label><input type=radio name=c value=b>Blau</label></fieldset>"
DATA = "<script>var variations = " + json.dumps([{"option1": "Rot", "sku": "A"}, {"option1": "Blau", "sku": "B-A"}])
ROWS = "<div><p {}><del>9 €</del> 7,50 €</p><p {}>5 €</p></div>"
SIBLINGS = {
    "by SKU": DATA + "</script>" + SELECT + ROWS.format("id=v-B-A", "id=v-A"),
    "by value": SELECT + ROWS.format("data-for=11 hidden", "data-for=1"),
    "by class": RADIOS + ROWS.format("class='cost cost_b'", "class='cost cost_r active'"),
}


@pytest.mark.parametrize("case", SIBLINGS)
def test_prices_in_hidden_siblings(case):
    variants = variants_of(SIBLINGS[case])
    assert [variant.options for variant in variants] == [{"Farbe": "Rot"}, {"Farbe": "Blau"}]
    assert prices(variants) == [(5, None), (Decimal("7.5"), 9)]


@pytest.mark.parametrize(
    "body",
    [
        SELECT + ROWS.format("data-for=11", "data-for=1"),
        SELECT.replace("Blau", "Im Abo") + ROWS.format("data-for=11 hidden", "data-for=1"),
        SELECT.replace("id=c", "id=c name=qty") + ROWS.format("data-for=11 hidden", "data-for=1"),
    ],
)
def test_other_rows_of_prices_are_no_variants(body):
    assert variants_of(body) == []


@pytest.mark.parametrize(
    ("embedded", "shown", "text", "settled"),
    [
        ("37000000 39000000", "370000", "", "370000 390000"),
        ("1000 1250", None, "$12.50", "10 12.5"),
        ("1000 100000", "1000", "", "1000 100000"),
        ("12500 13750", "12.500", "", "12.5 13.75"),
        ("34.992 216.996", "34.99", "", "34.99 217"),
        ("1299.4 1450.5", "1299", "", "1299 1451"),
        ("0.125 0.255", "0.125", "", "0.125 0.255"),
        ("15 17.5", "15", "", "15 17.5"),
        ("10 12.5", "11.90", "incl. VAT", "11.9 14.88"),
        ("16.6667 25", "20.00", "", "20 30"),
        ("10 12.5", "11.90", "", "- -"),
        ("10 12.5", "7.00", "", "10 12.5"),
        ("500 600", "450.00", "Delivery $5.00", "500 600"),
    ],
)
def test_embedded_prices_are_settled_against_the_page(embedded, shown, text, settled):
    record = Record("page", price=shown and Decimal(shown))
    record.variants = [Variant({"Size": price}, price=Decimal(price)) for price in embedded.split()]
    settle_variants(record, Document.from_html(f"<p>{text}</p>"))
    assert [v.price for v in record.variants] == [None if p == "-" else Decimal(p) for p in settled.split()]


@pytest.mark.parametrize(
    ("stocks", "origin", "settled"),
    [(["OutOfStock", "SoldOut"], "rule", "OutOfStock"), (["OutOfStock", None], "rule", "InStock"),
     ([], "rule", "InStock"), (["OutOfStock"], "override", "InStock")],
)  # fmt: skip
def test_a_product_is_sold_out_with_its_last_variant(stocks, origin, settled):
    record = Record("page", availability="InStock", provenance={"availability": Provenance(origin, 1)})
    record.variants = [Variant({}, availability=stock) for stock in stocks]
    settle_variants(record, Document.from_html("<p>."))
    assert record.availability == settled
