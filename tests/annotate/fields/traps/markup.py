"""Markup that is broken, unusual or untrue."""

from tests.annotate.fields.pages import json_ld
from tests.annotate.fields.traps.lamp import DOLLARS, NAME, OFFER, OFFERED, PRICE, PRODUCT, script, trap

LD = f'"@context":"https://schema.org","@type":"Product","name":"{NAME}","sku":"H-1"'
LD_OFFER = '"offers":{"@type":"Offer","price":"59.00","priceCurrency":"CAD"}'
FROM_MARKUP = {"sku": "H-1", "currency": "CAD"}

MARKUP = {
    "trailing commas": trap(DOLLARS, head=script(f"{{{LD},{LD_OFFER},}}"), **FROM_MARKUP),
    "single quotes": trap(DOLLARS, head=script(f"{{{LD},{LD_OFFER}}}".replace('"', "'")), **FROM_MARKUP),
    "inch mark": trap(
        DOLLARS, head=script(f'{{{LD},"description":"A 12" arm, "bright" too",{LD_OFFER}}}'), **FROM_MARKUP
    ),
    "html comment": trap(DOLLARS, head=script(f"<!-- {{{LD},{LD_OFFER}}} -->"), **FROM_MARKUP),
    "two objects": trap(DOLLARS, head=script(f'{{"@type":"WebSite"}}\n{{{LD},{LD_OFFER}}}'), **FROM_MARKUP),
    "an empty value": trap(DOLLARS, head=script(f'{{{LD},"mpn": ,{LD_OFFER}}}'), **FROM_MARKUP),
    "a missing comma": trap(DOLLARS, head=script(f"{{{LD}\n{LD_OFFER}}}"), **FROM_MARKUP),
    "a bad escape": trap(DOLLARS, head=script(f'{{{LD},"description":"It\\\'s 5\\ cm",{LD_OFFER}}}'), **FROM_MARKUP),
    "encoded twice": trap(DOLLARS, head=script('"' + f"{{{LD},{LD_OFFER}}}".replace('"', '\\"') + '"'), **FROM_MARKUP),
    "curly quotes": trap(DOLLARS, head=script(f"{{{LD},{LD_OFFER}}}".replace('"', "”")), **FROM_MARKUP),
    "a broken block first": trap(
        DOLLARS, head=script("{{ product | json }}") + script(f"{{{LD},{LD_OFFER}}}"), **FROM_MARKUP
    ),
    "main entity": trap(DOLLARS, head=script(f'{{"@type":"WebPage","mainEntity":{{{LD},{LD_OFFER}}}}}'), **FROM_MARKUP),
    "offer around the product": trap(
        DOLLARS,
        head=script(f'{{"@type":"Offer","price":59,"priceCurrency":"CAD","itemOffered":{{{LD}}}}}'),
        **FROM_MARKUP,
    ),
    "split in two blocks": trap(
        DOLLARS, head=script(f'{{"@id":"#p",{LD}}}') + script(f'{{"@id":"#p",{LD_OFFER}}}'), **FROM_MARKUP
    ),
    "a numeric sku": trap(head=json_ld(sku=10423, offers=OFFER), sku="10423"),
    "comma in markup": trap("<p>1.299,00 €</p>", head=json_ld(offers={"price": "1.299,00"}), price="1299"),
    "thousands in markup": trap("<p>1.299 €</p>", head=json_ld(offers={"price": "1.299"}), price="1299"),
    "cents in markup": trap("<p>£59.00</p>", head=json_ld(offers=OFFER | {"price": 5900})),
    "zero in markup": trap(head=json_ld(offers=OFFER | {"price": "0.00"})),
    "stale, and not shown": trap("<p>£59.00</p>", head=json_ld(offers=OFFER | {"price": "64.00"})),
    "before tax in markup": trap(f"{PRICE}<p>£49.17 ex. VAT</p>", head=json_ld(offers=OFFER | {"price": "49.17"})),
    "base currency in markup": trap("<p>€69.00</p>", head=json_ld(offers=OFFER), price="69", currency="EUR"),
    "an offer for each currency": trap(
        DOLLARS,
        head=json_ld(offers=[OFFER | {"price": 39, "priceCurrency": "EUR"}, OFFER | {"priceCurrency": "CAD"}]),
        currency="CAD",
    ),
    "a used offer": trap(
        "", head=json_ld(offers=[OFFER | {"price": 30, "itemCondition": "https://schema.org/UsedCondition"}, OFFER])
    ),
    "the shown variant's offer": trap(
        head=json_ld(offers=[OFFER | {"price": 79, "sku": "H-L"}, OFFER | {"sku": "H-S"}]), sku="H-S"
    ),
    "stale open graph": trap(head='<meta property="product:price:amount" content="79.00">'),
    "a template's variable": trap(head=json_ld(sku="{{sku}}", offers=OFFER | {"price": "{{price}}"}), sku=None),
    "entities in the name": trap(
        name="Salt & Pepper Lamp",
        heading="<h1>Salt &amp; Pepper Lamp</h1>",
        head=json_ld(name="Salt &amp;amp; Pepper Lamp"),
    ),
    "the shop as a product": trap(head=json_ld(name="Lumen Yard", sku="shop", image="/i/shop.jpg"), sku=None),
    "a list of others": trap(
        head=script(
            '{"@type":"ItemList","itemListElement":[{"@type":"Product","name":"Halden Floor Lamp","sku":"F-2",'
            '"offers":{"price":99}}]}'
        ),
        sku=None,
    ),
    "a sibling's markup": trap(
        head=json_ld(name="Halden Desk Lamp XL", sku="X", offers={"price": 99}) + json_ld(sku="H-1", offers=OFFER),
        sku="H-1",
    ),
    "brand's name first": trap(
        f"<p {OFFERED}><b itemprop='price'>£59.00</b></p>",
        heading="<p itemprop='brand' itemscope itemtype='https://schema.org/Brand'><b itemprop='name'>Acme</b></p>"
        f"<h1 itemprop='name'>{NAME}</h1>",
        scope=PRODUCT,
        brand="Acme",
    ),
    "itemref": trap(
        DOLLARS,
        scope=f'{PRODUCT} itemref="more"',
        heading=f"<h1 itemprop='name'>{NAME}</h1>",
        after=f"<div id='more'><meta itemprop='sku' content='H-1'><p {OFFERED}>"
        f"<meta itemprop='priceCurrency' content='CAD'></p></div>",
        **FROM_MARKUP,
    ),
    "accessory inside the scope": trap(
        f"<div itemprop='isRelatedTo' {PRODUCT}><a href='/b' itemprop='name'>Spare bulb</a>"
        f"<meta itemprop='sku' content='B-2'>"
        f"<p {OFFERED}><b itemprop='price' class='price'>£4.50</b></p></div><p {OFFERED}>"
        f"<b itemprop='price'>£59.00</b></p>",
        scope=PRODUCT,
        heading=f"<h1 itemprop='name'>{NAME}</h1>",
        sku=None,
    ),
    "microdata on the former price": trap("<p><del itemprop='price'>£79.00</del> <b>£59.00</b></p>", scope=PRODUCT),
    "data-vocabulary": trap(
        "<meta itemprop='price' content='59.00'><meta itemprop='currency' content='CAD'>"
        "<meta itemprop='identifier' content='sku:H-1'>",
        scope="itemscope itemtype='http://data-vocabulary.org/Product'",
        **FROM_MARKUP,
    ),
    "state in an attribute": trap(
        f'<div data-product=\'{{"name":"{NAME}","sku":"H-1","price":59,"currency":"CAD"}}\'></div>', **FROM_MARKUP
    ),
    "shopify's currency": trap(
        DOLLARS, head='<script>Shopify.currency = {"active":"CAD","rate":"1.0"};</script>', currency="CAD"
    ),
    "line break tags": trap(DOLLARS, head=script(f"{{<br />\n{LD},<br />\n{LD_OFFER}}}"), **FROM_MARKUP),
    "missing brace": trap(DOLLARS, head=script(f"{{{LD},{LD_OFFER}"), **FROM_MARKUP),
    "sign in markup": trap("", head=json_ld(offers={"price": "£1,059.00"}), price="1059", currency="GBP"),
    "member's price": trap(
        "",
        head=json_ld(
            offers={
                "priceSpecification": [
                    {"price": 49, "validForMemberTier": {"@id": "g"}, "priceCurrency": "GBP"},
                    {"price": 59, "priceCurrency": "GBP"},
                ]
            }
        ),
    ),
    "delivery's price": trap(
        "",
        head=json_ld(
            offers={
                "priceSpecification": [
                    {"@type": "DeliveryChargeSpecification", "price": 4},
                    {"@type": "UnitPriceSpecification", "price": 59},
                ]
            }
        ),
    ),
    "attributes in React's spelling": trap(
        DOLLARS + "<meta itemProp='sku' content='H-1'><meta itemProp='priceCurrency' content='CAD'>",
        scope='itemScope itemType="http://schema.org/Product"',
        **FROM_MARKUP,
    ),
    "offers nested list": trap(
        DOLLARS,
        head=json_ld(sku="H-1", offers=[[{"@type": "Offer", "price": 59, "priceCurrency": "CAD"}]]),
        **FROM_MARKUP,
    ),
    "range high in markup": trap(
        "<p><span>£59.00</span> to <span>£99.00</span></p>", head=json_ld(offers={"price": 99})
    ),
}
