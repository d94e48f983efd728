import html
import json
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stocktake.errors import PageError
from stocktake.extract.variants.read import find_variants, read_variants
from stocktake.extract.variants.settle import settle_variants
from stocktake.html.document import Document
from stocktake.induce.variants import induce_variant_rules
from stocktake.record import Record
from stocktake.rules.engine import CompiledRule
from stocktake.rules.model import Rule, xpath

URL = "https://shop.example/products/trail-shirt"
SHIRTS = [({"Colour": "Red", "Size": "S"}, "R-S", "10.00"), ({"Colour": "Blue", "Size": "M"}, "B-M", "12.50")]
CHOICES = (
    "<label for=c>Colour</label><select id=c><option>Red<option>Blue<option>Black / White</select>"
    "<fieldset><legend>Size: S</legend><input type=radio value=S><input type=radio value=M></fieldset>"
)


def page(body, body_class=""):
    return Document.from_html(f"<body class='{body_class}'><h1>Trail Shirt</h1><p>$10.00</p>{body}", URL)


def script(value, kind="application/json", around="{}"):
    return f"<script type='{kind}'>{around.replace('{}', json.dumps(value))}</script>"


def code(value, around):
    return script(value, "text/javascript", around)


def settled(variants):
    settle_variants(record := Record("page", variants=variants), page(""))
    return record.variants


def summary(variants):
    return [(variant.options, variant.sku, variant.price and str(variant.price)) for variant in variants]


def each(shape):
    return [shape(n, *options.values(), sku, Decimal(price)) for n, (options, sku, price) in enumerate(SHIRTS, 1)]


def liquid(**product):
    variants = each(lambda n, c, s, sku, p: {"id": n, "option1": c, "option2": s, "sku": sku, "price": int(p * 100)})
    return {
        "title": "Trail Shirt",
        "handle": "trail-shirt",
        "options": ["Colour", "Size"],
        "variants": variants,
    } | product


def analytics(variants):
    return code({"product": {"id": 9, "variants": variants}}, "var meta = {}; window.ShopifyAnalytics.meta = meta;")


def woo(variations, product_id=7):
    sizes = "<option value=''>Choose<option value=s>S (+$0)<option value=m>M"
    return (
        f'<form data-product_id={product_id} data-product_variations="{html.escape(json.dumps(variations))}">'
        "<label for=c>Colour</label><select id=c name=attribute_pa_c><option value=r>Red<option value=b>Blue</select>"
        f"<label for=s>Size</label><select id=s name=attribute_pa_s>{sizes}</select></form>"
    )


def magento(**config):
    def attribute(label, position, *values):
        options = [{"id": v, "label": v, "products": [str(n)], "price": p} for n, (v, p) in enumerate(values, 1)]
        return {"id": label, "label": label, "position": position, "options": options}

    attributes = {
        "9": attribute("Size", "1", ("S", "-1"), ("M", "0")),
        "3": attribute("Colour", "0", ("Red", "0"), ("Blue", "1.5")),
    }
    return {"attributes": attributes, "sku": {"1": "R-S", "2": "B-M"}, "productId": "5"} | config


def ld_variant(n, colour, size, sku, price):
    properties = [{"name": "Colour", "value": colour}, {"name": "Size", "value": size}]
    return {
        "@type": "Product",
        "@id": f"#{n}",
        "sku": sku,
        "additionalProperty": properties,
        "offers": {"price": float(price)},
    }


META = each(lambda n, c, s, sku, p: {"id": n, "public_title": f"{c} / {s}", "sku": sku, "price": int(p * 100)})
OTHER = {"title": "Parcel insurance", "handle": "insurance", "variants": [{"id": 7, "option1": "Tier 1", "price": 100}]}
VARIATIONS = each(
    lambda n, c, s, sku, p: {
        "attributes": {"attribute_pa_c": c[0].lower(), "attribute_pa_s": s.lower()},
        "sku": sku,
        "display_price": float(p),
    }
)
OPTION_PRICES = {"1": {"finalPrice": {"amount": 10}, "oldPrice": {"amount": 14}}, "2": {"finalPrice": {"amount": 12.5}}}
NODES = each(
    lambda n, c, s, sku, p: {
        "sku": sku,
        "price": {"amount": str(p), "currencyCode": "USD"},
        "selectedOptions": [{"name": "Colour", "value": c}, {"name": "Size", "value": s}],
    }
)
STATE = {"product": {"name": "Trail Shirt", "variants": {"edges": [{"node": node} for node in NODES]}}}
IN_CENTS = each(lambda n, c, s, sku, p: {"sku": sku, "bestPrice": int(p * 100), "dimensions": {"Colour": c, "Size": s}})
GROUP = {"@type": "ProductGroup", "@id": "#group", "name": "Trail Shirt"}
LD = "application/ld+json"
MICRODATA = "".join(
    each(
        lambda n, c, s, sku, p: (
            f"<li itemprop=offers itemscope itemtype=https://schema.org/Offer><b itemprop=name>{c} / {s}</b>"
            f"<meta itemprop=sku content={sku}><span itemprop=price content={p}>cheap</span></li>"
        )
    )
)
COMBINATIONS = {
    "7": {"attributes_values": {"3": "Red", "1": "S"}, "price": 0, "reference": "R-S", "quantity": 2},
    "8": {"attributes_values": {"3": "Blue", "1": "M"}, "price": 2, "reference": "B-M", "quantity": 0},
}
PRESTASHOP = (
    code(
        COMBINATIONS, "var combinations = {};\nvar productPrice = 10;var productPriceTaxExcluded = 8;var taxRate = 25;"
    )
    + "<fieldset><label>Colour&nbsp;:</label><input type=hidden name=group_3></fieldset>"
    + "<fieldset><label>Size</label><select name=group_1></select></fieldset>"
)
WIX = {
    "name": "Trail Shirt",
    "options": [
        {
            "title": "Colour",
            "selections": [{"id": 1, "value": "#f00", "description": "Red"}, {"id": 2, "value": "Blue"}],
        },
        {"title": "Size", "selections": [{"id": 3, "value": "S"}, {"id": 4, "value": "M"}]},
    ],
    "productItems": [
        {"optionsSelections": [1, 3], "sku": "R-S", "price": 14, "comparePrice": 10, "hasDiscount": True},
        {"optionsSelections": [1, 4], "sku": "R-M", "price": 14, "isVisible": False},
        {"optionsSelections": [2, 4], "sku": "B-M", "price": 12.5, "comparePrice": 0, "hasDiscount": False},
    ],
}
EMBEDDINGS = {
    "prestashop": PRESTASHOP,
    "wix": script({"related": [WIX | {"name": "Road Cap", "options": []}], "catalog": {"product": WIX}}),
    "shopify theme": script(OTHER) + script(liquid()),
    "shopify analytics": script(OTHER) + analytics(META) + CHOICES,
    "shopify both": analytics(META) + code(liquid(), "window.theme = {name: 'x', product: {} };"),
    "shopify feed": script(
        liquid(variants=each(lambda n, c, s, k, p: {"id": n, "option1": c, "option2": s, "sku": k, "price": str(p)}))
    ),
    "shopify bare list": script(liquid()["variants"]) + CHOICES,
    "shopify attribute": f'<div data-product="{html.escape(json.dumps(liquid()))}"></div>',
    "woocommerce": f"<ul class=products><li>{woo(VARIATIONS[:1], 8)}</li></ul>{woo(VARIATIONS)}",
    "magento 2 swatches": script(
        {"[data-role=swatch-options]": {"x": {"jsonConfig": magento(optionPrices=OPTION_PRICES)}}},
        "text/x-magento-init",
    ),
    "magento 2 selects": code(magento(optionPrices=OPTION_PRICES), "init({spConfig: {}, gallery: x});"),
    "magento 1": code(magento(basePrice="11"), "var spConfig = new Product.Config({});"),
    "product group": script(GROUP | {"hasVariant": each(ld_variant)}, LD),
    "group by reference": script(
        {"@graph": [GROUP | {"hasVariant": [{"@id": "#1"}, {"@id": "#2"}]}, *each(ld_variant)]}, LD
    ),
    "variants that point up": script([GROUP, *(v | {"isVariantOf": {"@id": "#group"}} for v in each(ld_variant))], LD),
    "several offers": CHOICES
    + script(
        {
            "@type": "Product",
            "name": "Trail Shirt",
            "offers": each(lambda n, c, s, sku, p: {"name": f"Trail Shirt - {c} / {s}", "sku": sku, "price": str(p)}),
        },
        LD,
    ),
    "a group that repeats its variants, under another wording of the name": CHOICES
    + script(
        GROUP
        | {
            "hasVariant": 2
            * each(lambda n, c, s, k, p: {"name": f"Acme Shirt - {c} / {s}", "sku": k, "offers": {"lowPrice": str(p)}})
        },
        LD,
    ),
    "microdata offers": f"{CHOICES}<ul itemscope itemtype=https://schema.org/Product>{MICRODATA}</ul>",
    "framework state": script({"related": [{"name": "Road Cap", "variants": NODES[::-1]}], "props": STATE}),
    "state in a string": code(json.dumps(STATE), "self.__next_f.push([1, {}])"),
    "javascript literal": code(NODES, "shop.start({debug: false, variants: {} })"),
    "state in cents": code({"name": "Trail Shirt", "skus": IN_CENTS}, "var skuJson = {};"),
}


def by_rules(rules, document):
    found = (read_variants(rule, CompiledRule(rule).matches(document), document) for rule in rules)
    return next(filter(None, found), [])


@pytest.mark.parametrize("embedding", EMBEDDINGS)
def test_each_embedding_reads_the_same_alone_and_by_induced_rules(embedding):
    assert summary(settled(find_variants(page(EMBEDDINGS[embedding])))) == SHIRTS
    rules = induce_variant_rules([page(""), page(EMBEDDINGS[embedding])])
    assert summary(settled(by_rules(rules, page(EMBEDDINGS[embedding])))) == SHIRTS


@pytest.mark.parametrize(
    "body",
    [
        script(liquid(options=["Title"], variants=[{"id": 1, "option1": "Default Title", "price": 1000}])),
        analytics([{"id": 1, "public_title": None, "price": 1000}])
        + script(liquid(handle="cap", title="Cap", variants=OTHER["variants"])),
        script(liquid(handle="road-cap", title="Road Cap")),
        f"<section class='related products'>{woo(VARIATIONS)}</section>",
        woo(False),
        script({"experiment": {"variants": [{"id": "a", "name": "Control"}, {"id": "b", "name": "Bold"}]}}),
        script({"cart": {"variants": NODES}}),
        script({"@type": "Product", "offers": [{"sku": s, "price": 5, "seller": {"name": s}} for s in "ab"]}, LD),
        script({"@type": "Product", "offers": [{"sku": "a", "price": 5}, {"sku": "a", "price": 4}]}, LD),
    ],
)
def test_what_is_not_this_products_variant_is_left_out(body):
    assert find_variants(page(body)) == []


def test_shopifys_copies_fill_in_stock_regular_price_and_gtin():
    theme = liquid()
    theme["variants"][0] |= {"available": False, "compare_at_price": 1500, "barcode": "4006381333931"}
    theme["variants"][1] |= {
        "available": True,
        "compare_at_price": 1250,
        "featured_image": {"src": "//cdn.example/b.jpg"},
    }
    first, second = find_variants(page(analytics(META) + script(theme)))
    assert (first.availability, first.regular_price, first.gtin) == ("OutOfStock", Decimal(15), "4006381333931")
    assert (second.availability, second.regular_price, second.image) == ("InStock", None, "https://cdn.example/b.jpg")
    assert second.url == f"{URL}?variant=2"


def test_nested_groups_are_flattened_and_bare_addresses_left_out():
    red = {"@type": "ProductGroup", "color": "Red", "hasVariant": [{"size": size, "sku": size} for size in "SM"]}
    group = GROUP | {"hasVariant": [red, {"@type": "Product", "url": "/blue"}], "offers": {"price": "9"}}
    expected = [({"color": "Red", "size": size}, size, "9.00") for size in "SM"]
    assert summary(find_variants(page(script(group, LD)))) == expected


def test_a_group_may_vary_by_any_property():
    bags = [{"sku": f"C{grams}", "weight": {"value": grams, "unitText": "g"}} for grams in (250, 500)]
    group = GROUP | {"variesBy": "https://schema.org/weight", "hasVariant": bags}
    assert [bag.options for bag in find_variants(page(script(group, LD)))] == [{"weight": "250 g"}, {"weight": "500 g"}]


def test_a_value_may_hold_shopifys_separator():
    variants = [META[0], META[1] | {"public_title": "Black / White / M"}]
    assert find_variants(page(analytics(variants) + CHOICES))[1].options == {"Colour": "Black / White", "Size": "M"}


def test_woocommerce_any_value_backorder_and_unset_price():
    variation = {"attributes": {"attribute_pa_c": "r", "attribute_pa_s": ""}, "display_price": 0, "is_in_stock": True}
    (variant,) = find_variants(page(woo([variation | {"availability_html": "<p class='available-on-backorder'>"}])))
    assert (variant.options, variant.price, variant.availability) == (
        {"Colour": "Red", "Size": None},
        None,
        "BackOrder",
    )


def test_woocommerce_radios_give_the_shown_words():
    form = woo([{"attributes": {"attribute_pa_gem": "blue-topaz"}}]).replace(
        "</form>",
        "<input type=radio id=t name=pa_gem value=blue-topaz><label for=t>Blue Topaz</label></form>",
    )
    assert find_variants(page(form))[0].options == {"gem": "Blue Topaz"}


def test_magento_stock_and_regular_price():
    config = magento(optionPrices=OPTION_PRICES, salable={"Colour": {"Red": ["1"]}})
    found = [(variant.availability, variant.regular_price) for variant in find_variants(page(script(config)))]
    assert found == [("InStock", Decimal(14)), ("OutOfStock", None)]


def test_prestashop_prices_that_the_page_does_not_bear_out_are_null():
    variants = find_variants(page(PRESTASHOP.replace("productPrice = 10", "productPrice = 9")))
    assert [(variant.sku, variant.price) for variant in variants] == [("R-S", None), ("B-M", None)]


def test_a_platform_gets_its_rule_even_if_the_sample_has_no_variants():
    rules = induce_variant_rules([page("", "woocommerce") for _ in range(3)])
    assert summary(by_rules(rules, page(woo(VARIATIONS)))) == SHIRTS
    assert induce_variant_rules([page("")]) == []


def test_a_persons_rule_reads_a_table():
    cells = [("option", 1, {"name": "Colour"}), ("option", 2, {"name": "Size"}), ("sku", 3, {}), ("price", 4, {})]
    children = tuple(Rule(field, (xpath(f"td[{place}]"),), options=options) for field, place, options in cells)
    rows = "".join(each(lambda n, c, s, sku, p: f"<tr><td>{c}<td>{s}<td>{sku}<td>${p}"))
    assert summary(by_rules([Rule("variants", (xpath("//tr"),), children)], page(f"<table>{rows}</table>"))) == SHIRTS


def test_an_unknown_format_is_named():
    with pytest.raises(PageError, match=r"'shopfy'.*shopify"):
        by_rules([Rule("variants", (xpath("//h1"),), options={"format": "shopfy"})], page(""))


KEYS = st.sampled_from([
    "variants", "option1", "public_title", "id", "price", "sku", "options", "attributes", "products", "optionPrices",
    "basePrice", "hasVariant", "offers", "@id", "name", "value", "image", "url", "isVariantOf", "centAmount", "product",
])  # fmt: skip
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4) | st.just("http://[")
JSON = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=5), max_leaves=12
)


@given(st.dictionaries(KEYS, JSON, max_size=4))
def test_odd_values_in_known_shapes_never_raise(odd):
    bodies = [
        script(liquid(variants=[variant | odd for variant in liquid()["variants"]]) | odd),
        script(liquid(variants=[variant | odd for variant in NODES])),
        script(WIX | {"productItems": [item | odd for item in WIX["productItems"]]} | odd),
        code({key: value | odd for key, value in COMBINATIONS.items()}, "var combinations = {};"),
        woo([variation | odd for variation in VARIATIONS]),
        script(magento(optionPrices=OPTION_PRICES) | odd),
        script(GROUP | {"hasVariant": [variant | odd for variant in each(ld_variant)]} | odd, LD),
    ]
    for body in bodies:
        assert all(variant.price is None or variant.price > 0 for variant in find_variants(page(body)))
