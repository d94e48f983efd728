import json
from decimal import Decimal

import pytest

from stocktake.annotate.markup.schema_org import read_products
from stocktake.annotate.markup.statements import statements
from stocktake.html.document import Document, FastPath
from stocktake.html.page import Page
from stocktake.record import Offer
from stocktake.rules.engine import CompiledRule
from stocktake.rules.model import Rule

SCHEMA = "https://schema.org/"


def json_ld(thing):
    return f'<script type="application/ld+json">{json.dumps(thing)}</script>'


def inline(thing, typed, named, name=None):
    if isinstance(thing, list):
        return "".join(inline(each, typed, named, name) for each in thing)
    naming = f'{named}="{name}"' if name else ""
    if not isinstance(thing, dict):
        return f'<meta {naming} content="{thing}">'
    inner = "".join(inline(value, typed, named, key) for key, value in thing.items() if key != "@type")
    return f'<div {naming} {typed}="{SCHEMA}{thing["@type"]}">{inner}</div>'


WRITERS = {
    "json-ld": json_ld,
    "microdata": lambda thing: inline(thing, "itemscope itemtype", "itemprop"),
    "rdfa": lambda thing: inline(thing, "typeof", "property"),
}


def documents(html):
    page = Page.from_html(f"<title>Oak Desk | Shop</title><h1>Oak Desk</h1>{html}", "https://shop.example/oak-desk")
    return Document(page), Document(page, FastPath())


def stated(html):
    one, other = map(statements, documents(html))
    assert one == other
    return one


def product(offers, name="Oak Desk", **more):
    return {"@type": "Product", "name": name, "offers": offers, **more}


def offer(price=None, **more):
    return {"@type": "Offer", "priceCurrency": "EUR", **({"price": price} if price else {}), **more}


def priced(price, **more):
    return {"@type": "UnitPriceSpecification", "price": price, **more}


MEMBER = priced(8, validForMemberTier={"@type": "MemberProgramTier", "name": "Gold"})
BULK = priced(7, eligibleQuantity={"@type": "QuantitativeValue", "minValue": 5})
PER_KILO = priced(2, referenceQuantity={"@type": "QuantitativeValue", "value": 1})
USED = offer(4, itemCondition=SCHEMA + "UsedCondition")
OFFERS = {
    "plain": (offer(10), None),
    "arrays in arrays": ([[offer(10)]], None),
    "struck first": (offer(priceSpecification=[priced(15, priceType=SCHEMA + "StrikethroughPrice"), priced(10)]), 15),
    "regular first": (offer(priceSpecification=[priced(15, priceType=SCHEMA + "RegularPrice"), priced(10)]), 15),
    "conditions first": (offer(priceSpecification=[MEMBER, BULK, PER_KILO, priced(10)]), None),
    "used first": ([USED, offer(10)], None),
    "aggregated": ({"@type": "AggregateOffer", "offers": [offer(12), offer(10)]}, None),
}


@pytest.mark.parametrize("syntax", WRITERS)
@pytest.mark.parametrize("case", OFFERS)
def test_every_syntax_states_the_price_that_anyone_pays(case, syntax):
    offers, former = OFFERS[case]
    ((source, found),) = stated(WRITERS[syntax](product(offers, sku="D-1"))).items()
    assert (source, found.name, found.sku, found.currency) == (syntax, "Oak Desk", "D-1", "EUR")
    assert (found.price, found.regular_price) == (10, former)


@pytest.mark.parametrize("syntax", WRITERS)
def test_other_products_state_nothing(syntax):
    other = WRITERS[syntax](product(offer(99), name="Pine Chair"))
    assert stated(other) == {}
    assert stated(other + WRITERS[syntax](product(offer(10))))[syntax].prices == {10}


def test_offers_that_differ_leave_a_value_open():
    sold_out = offer(10, sku="S", availability=SCHEMA + "OutOfStock")
    found = stated(json_ld(product([sold_out, offer(12, sku="M", availability=SCHEMA + "InStock")])))["json-ld"]
    assert (found.price, found.sku, found.skus, found.availability) == (10, None, {"S", "M"}, "InStock")
    assert stated(json_ld(product([offer(10), offer(9, priceCurrency="GBP")])))["json-ld"].price is None


def test_open_graph_and_state_are_sources_of_their_own():
    state = {"related": [{"name": "Pine Chair", "price": 3}], "item": {"name": "Oak Desk", "price": 11, "sku": "D"}}
    found = stated(
        '<meta property="product:price:amount" content="15"><meta property="product:sale_price:amount" content="12.5">'
        f"<script>window.state = {json.dumps(state)};</script>"
    )
    assert {source: each.price for source, each in found.items()} == {"open graph": Decimal("12.5"), "state": 11}


@pytest.mark.parametrize("syntax", WRITERS)
def test_other_offers_are_kept(syntax):
    delivery = {"@type": "OfferShippingDetails", "shippingRate": {"@type": "MonetaryAmount", "value": 3}}
    first = offer(10, priceSpecification=[MEMBER, BULK], seller="Us", shippingDetails=delivery)
    document = documents(WRITERS[syntax](product([first, USED, offer(11, seller="Them")])))[0]
    assert read_products(document, document.tree)[0].other_offers == [
        Offer("member", 8, "EUR", seller="Us"),
        Offer("quantity_break", 7, "EUR", 5, "Us"),
        Offer("used", 4, "EUR"),
        Offer("seller", 11, "EUR", seller="Them"),
        Offer("shipping", shipping=3),
    ]


def test_a_claims_selector_reads_its_value():
    document = documents(json_ld({"@graph": [{"@type": "WebSite"}, product([[offer(10, sku="it's")]])]}))[0]
    claim = read_products(document, document.tree)[0].claims["sku"][0]
    assert [match.item for match in CompiledRule(Rule("sku", (claim.place.selector,))).matches(document)] == ["it's"]
