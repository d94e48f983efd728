from decimal import Decimal

import pytest

from stocktake.annotate.fields.judge import judge_fields
from stocktake.html.document import Document
from tests.annotate.fields.pages import BUY, json_ld, page, teasers

PRICE = '<p class="price">£59.00</p>'
OFFER = {"@type": "Offer", "price": "59.00", "priceCurrency": "GBP", "availability": "https://schema.org/InStock"}

OFFERS = {
    "plain text": ("<p>£59.00</p>", None),
    "del and ins": ("<p><del>£79.00</del> <ins>£59.00</ins></p>", "79"),
    "inline strike": ('<span style="text-decoration:line-through">£79.00</span> <span>£59.00</span> Save £20', "79"),
    "old class": ('<div><span class="old-price">£79.00</span><span class="price">£59.00</span></div>', "79"),
    "was and now": ("<p>Was £79.00, now £59.00</p>", "79"),
    "labelled lines": ("<p>RRP: <b>£79.00</b></p><p>Our price: <b>£59.00</b></p><p>You save: <b>£20.00</b></p>", "79"),
    "text after del": ('<p class="price"><del>£79.00</del> £59.00</p>', "79"),
    "range": ('<p class="price"><span>£59.00</span> – <span>£99.00</span></p>', None),
    "range in one text": ('<p class="price">£59.00 - £99.00</p>', None),
    "from": ('<p class="price">From £59</p>', None),
    "split cents": ('<div class="price"><span>£</span><span>59</span><sup>00</sup></div>', None),
    "cents after text": ("<div>£59<sup>00</sup></div>", None),
    "sign as the mark": ('<div class="price">59<sup>€00</sup></div>', None),
    "shipping first": (f"<p>Free delivery over £100</p>{PRICE}<p>Delivery £4.95</p>", None),
    "instalments first": (f"<p>4 payments of <b>£14.75</b></p>{PRICE}", None),
    "monthly": (f"<p><b>£5.00</b>/month</p>{PRICE}", None),
    "unit price": (f'<p class="price">£118.00 / kg</p>{PRICE}', None),
    "hidden": (f'<p class="price" style="display:none">£10.00</p>{PRICE}', None),
    "before tax": ('<p class="price">£49.17 ex. VAT</p><p class="price">£59.00 inc. VAT</p>', None),
    "bulk prices": (
        f"{PRICE}<table><tr><td>10+</td><td>£55.00</td></tr><tr><td>50+</td><td>£50.00</td></tr></table>",
        None,
    ),
    "add-on": (f"{PRICE}<label><input type=checkbox> Gift wrap +£3.00</label>", None),
}


@pytest.mark.parametrize(("offer", "former"), OFFERS.values(), ids=OFFERS)
def test_finds_the_price_among_other_amounts(offer, former):
    cart = '<div class="cart"><a href="/cart">Basket <span class="price">£12.00</span></a></div>'
    record = judge_fields(page(offer + BUY, before=cart, after=teasers()))
    assert (record.price, record.regular_price) == (59, former and Decimal(former))


def test_a_page_with_no_price_does_not_borrow_one():
    record = judge_fields(page("<p>Call for a price</p>", json_ld(offers={"price": 0}), after=teasers()))
    assert (record.name, record.price, record.currency, record.availability) == ("Halden Desk Lamp", None, None, None)


def test_a_stylesheet_can_strike_a_price(renderer):
    offer = f'<p><span class="a">£79.00</span> <span class="b">£59.00</span></p>{BUY}'
    document = page(offer, "<style>.a{text-decoration:line-through}</style>")
    renderer.render(document)
    record = judge_fields(document)
    assert (record.price, record.regular_price) == (59, 79)


def test_a_stylesheet_can_hide_a_price_and_a_message(renderer):
    document = page(
        f'<p class="price a">£9.00</p><p class="a">Sold out</p>{PRICE}{BUY}', "<style>.a{display:none}</style>"
    )
    renderer.render(document)
    record = judge_fields(document)
    assert (record.price, record.availability) == (59, "InStock")


STATE = '{"props":{"menu":[{"name":"Bulb","price":2}],"product":{"name":"Halden Desk Lamp","sku":"H-1","price":%s}}}'
MARKUP = {
    "json-ld": (json_ld(sku="H-1", offers=OFFER), ""),
    "several offers": (json_ld(sku="H-1", offers=[OFFER | {"price": 70}, OFFER]), ""),
    "aggregate": (json_ld(sku="H-1", offers={"lowPrice": 59, "highPrice": 80, "priceCurrency": "GBP"}), ""),
    "price specification": (
        json_ld(sku="H-1", offers={"priceSpecification": [{"price": 79, "priceType": "ListPrice"}, OFFER]}),
        "",
    ),
    "group": (
        json_ld(**{"@type": "ProductGroup", "hasVariant": [{"@type": "Product", "offers": OFFER | {"sku": "H-1"}}]}),
        "",
    ),
    "another product first": (
        json_ld(name="Spare Bulb", sku="B", offers={"price": 2}) + json_ld(sku="H-1", offers=OFFER),
        "",
    ),
    "microdata": (
        "",
        '<div itemscope itemtype="http://schema.org/Product"><meta itemprop="sku" content="H-1">'
        '<div itemprop="offers" itemscope itemtype="http://schema.org/Offer"><meta itemprop="price" content="59.000">'
        '<meta itemprop="priceCurrency" content="GBP"></div></div>',
    ),
    "rdfa": (
        "",
        '<div typeof="schema:Product"><meta property="schema:sku" content="H-1"><div typeof="schema:Offer">'
        '<meta property="schema:price" content="59"><meta property="schema:priceCurrency" content="GBP"></div></div>',
    ),
    "open graph": (
        '<meta property="product:price:amount" content="59"><meta property="product:price:currency" content="GBP">'
        '<meta property="product:retailer_item_id" content="H-1">',
        "",
    ),
    "next.js": (
        "",
        '<script id="__NEXT_DATA__" type="application/json">' + STATE % '{"value":59,"currency":"GBP"}' + "</script>",
    ),
    "a script's state": ("", "<script>window.__STATE__ = " + STATE % "59,currency:'GBP'" + ";</script>"),
    "shopify": (
        "",
        '<script type="application/json">{"title":"Halden Desk Lamp","handle":"h","price":5900,"currency":"GBP",'
        '"variants":[{"sku":"H-1"}]}</script>',
    ),
}


@pytest.mark.parametrize(("head", "body"), MARKUP.values(), ids=MARKUP)
def test_markup_alone_is_enough(head, body):
    record = judge_fields(page(body, head))
    assert (record.sku, record.price, record.currency) == ("H-1", 59, "GBP")
    assert record.provenance["price"].origin == "markup"


def test_a_page_that_scripts_have_yet_to_draw():
    html = f"<title>Halden Desk Lamp | Yard</title><div id=app></div><script>var state = {STATE % 59}</script>"
    record = judge_fields(Document.from_html(html))
    assert (record.name, record.price, record.sku) == ("Halden Desk Lamp", 59, "H-1")


@pytest.mark.parametrize("shown", [PRICE, f"<del>£79.00</del>{PRICE}", "<p>Was £79.00</p><p>Now £59.00</p>"])
def test_the_page_overrules_a_stale_price_in_markup(shown):
    record = judge_fields(page(shown + BUY, json_ld(offers=OFFER | {"price": "79.00"})))
    assert record.price == 59
    assert record.provenance["price"].origin == "classifier"


def test_markup_about_another_product_is_ignored():
    record = judge_fields(page(PRICE, json_ld(name="Spare Bulb", sku="B-2", offers=OFFER | {"price": 2})))
    assert (record.name, record.price, record.sku) == ("Halden Desk Lamp", 59, None)


def test_agreement_raises_confidence():
    agreed, alone = judge_fields(page(PRICE, json_ld(offers=OFFER))), judge_fields(page("", json_ld(offers=OFFER)))
    assert agreed.provenance["price"].confidence >= 0.9 > 0.8 > alone.provenance["price"].confidence


@pytest.mark.parametrize(
    ("shown", "stated", "expected"),
    [
        (BUY, None, "InStock"),
        ('<input type="image" src="/addtocart.gif">', None, "InStock"),
        ("", None, None),
        ("<p>+ £4.00 delivery</p>", None, "InStock"),
        ("<button disabled>Add to cart</button>", None, None),
        ("<p>Sold out</p><button disabled>Add to cart</button>", None, "OutOfStock"),
        ("<button disabled>Sold out</button>", "InStock", "OutOfStock"),
        (f"<p>In stock</p>{BUY}", "OutOfStock", "InStock"),
        ("<button disabled>Add to cart</button>", "OutOfStock", "OutOfStock"),
        (f"<p hidden>Out of stock</p>{BUY}", None, "InStock"),
        (f"<select><option>S - sold out<option>M</select>{BUY}", None, "InStock"),
        (f'<ul class="sizes"><li>S <i>Sold out</i></li><li>M</li></ul>{BUY}', None, "InStock"),
        ("<button>Pre-order now</button>", None, "PreOrder"),
        (BUY, "BackOrder", "BackOrder"),
    ],
)
def test_stock(shown, stated, expected):
    head = json_ld(offers=OFFER | {"availability": stated}) if stated else ""
    assert judge_fields(page(PRICE + shown, head, after=teasers())).availability == expected


@pytest.mark.parametrize(
    "picture",
    [
        '<img src="/big.jpg">',
        '<img src="//shop.example/big.jpg">',
        '<img src="data:image/gif;base64,R0lG" data-src="../big.jpg">',
        '<img src="/small.jpg" srcset="/small.jpg 300w, /big.jpg 1200w,/mid.jpg 600w">',
        '<picture><source srcset="/mid.jpg 600w, /big.jpg 1200w"><img src="/small.jpg"></picture>',
        '<img src="/blank.gif"><noscript><img src="/big.jpg"></noscript>',
        '<a href="/big.jpg"><img src="/small.jpg" width="100"></a>',
        '<div class="product-image" style="background-image:url(/big.jpg)"></div>',
    ],
)
def test_the_main_image_is_absolute_and_full_size(picture):
    head = '<meta property="og:image" content="/logo.png">'
    document = page(picture + PRICE, head, before='<img src="/logo.png" alt="Lumen Yard">', after=teasers())
    assert judge_fields(document).images == ["https://shop.example/big.jpg"]


def test_a_gallery_gives_each_picture_once():
    small = "".join(f'<a href="/i/{n}.jpg"><img src="/i/{n}-80x80.jpg" width="80"></a>' for n in "abc")
    gallery = f'<div class="gallery"><img class="main" src="/i/a.jpg" alt="Halden Desk Lamp"><div>{small}</div></div>'
    images = judge_fields(page(gallery + PRICE, after=teasers())).images
    assert images == [f"https://shop.example/i/{n}.jpg" for n in "abc"]


@pytest.mark.parametrize(
    "codes",
    [
        "<p>SKU: H-1</p><p>EAN: 4006381333931</p><p>MPN: X9</p><p>Brand: Acme</p>",
        "<p><b>Art.-Nr.:</b> H-1<br><b>EAN:</b> 4006381333931<br><b>Herstellernummer:</b> X9<br><b>Marke:</b> Acme</p>",
        "<table><tr><th>Артикул<td>H-1<tr><th>Штрихкод<td>4006381333931<tr><th>P/N<td>X9<tr><th>Бренд<td>Acme</table>",
        "<p>SKU: H-1 | EAN: 4006381333931 | MPN: X9 | Brand: Acme</p>",
    ],
)
def test_codes_are_found_by_their_labels(codes):
    record = judge_fields(page(PRICE + codes))
    assert (record.sku, record.gtin, record.mpn, record.brand) == ("H-1", "4006381333931", "X9", "Acme")


def test_codes_that_are_none():
    record = judge_fields(page(PRICE + "<p>SKU: N/A</p>", json_ld(gtin13="4006381333932")))
    assert (record.sku, record.gtin) == (None, None)


@pytest.mark.parametrize(
    "trail",
    [
        '<div><a href="/">Home</a> › <a href="/c">Lamps</a> › <a href="/c/d">Desk / Table</a> › Halden Desk Lamp</div>',
        '<ol class="breadcrumb"><li><a href="/">Yard</a><li><a href="/c">Lamps</a><li>'
        '<a href="/d">Desk / Table</a></ol>',
    ],
)
def test_breadcrumbs_leave_out_the_home_page_and_the_product(trail):
    assert judge_fields(page(PRICE, before=trail)).breadcrumbs == ["Lamps", "Desk / Table"]


def test_the_description_is_clean_text():
    first, second = (
        "A steel arm holds a linen shade over the desk, at any angle.",
        "It takes one bulb & lasts for years.",
    )
    block = f'<div class="description"><h2>Description</h2><p>{first}</p><script>x()</script><p>{second}</p></div>'
    assert judge_fields(page(PRICE + BUY + block)).description == f"{first}\n{second}"
    stated = json_ld(description=f"&lt;p&gt;{first}&lt;/p&gt;&lt;p&gt;{second}&lt;/p&gt;")
    assert judge_fields(page(PRICE, stated)).description == f"{first}\n{second}"


def test_the_name_is_not_the_logo():
    html = (
        '<title>Lumen Yard - Halden Desk Lamp</title><div id="top"><h1><a href="/">Lumen Yard</a></h1></div>'
        f"<div><h2>Halden Desk Lamp</h2>{PRICE}{BUY}</div>"
    )
    assert judge_fields(Document.from_html(html)).name == "Halden Desk Lamp"


@pytest.mark.parametrize("html", ["x", "<p>", "<title>t</title>", "<frameset></frameset>", "<h1>a</h1><img><a>1</a>"])
def test_next_to_nothing_gives_no_price(html):
    assert judge_fields(Document.from_html(html)).price is None


@pytest.mark.parametrize("value", [None, 5, "x", [], [None, []], {}, {"@id": []}, [{"@type": {}}], True])
def test_markup_of_any_shape_leaves_the_shown_price(value):
    keys = ("offers", "image", "brand", "sku", "hasVariant", "description", "url")
    trail = json_ld(**{"@type": "BreadcrumbList", "itemListElement": value})
    assert judge_fields(page(PRICE, json_ld(**dict.fromkeys(keys, value)) + trail)).price == 59
