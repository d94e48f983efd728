"""Amounts that are not the price."""

from tests.annotate.fields.pages import BUY, json_ld, teasers
from tests.annotate.fields.traps.lamp import NAME, OFFER, PHOTO, PRICE, trap

OTHER_AMOUNTS = {
    "basket total": trap(before='<div><a href="/basket">Basket: 2 items <b class="price">£112.00</b></a></div>'),
    "basket total, plain price": trap("<p>£59.00</p>", before='<div id="minicart"><p class="price">£12.00</p></div>'),
    "threshold in large type": trap('<h2 style="font-size:30px">Free delivery on orders over £100</h2><p>£59.00</p>'),
    "a size before the price": trap("<p>0.18</p><p>60 x 30 cm <b>£59.00</b></p><p>£4.00 sample</p>"),
    "coupon": trap(f'<p class="promo">Get £10 off with code LAMP10</p>{PRICE}'),
    "price with a coupon": trap(f"{PRICE}<p><b class='price'>£53.10</b> with code LAMP10</p>"),
    "members' price": trap(
        "<p>Members' price: <b class='price'>£49.00</b></p><p>Price: <b class='price'>£59.00</b></p>"
    ),
    "finance in large type": trap('<p class="price" style="font-size:30px">From £4.92 a month</p><p>or £59.00</p>'),
    "pay later": trap(f"<p>Pay in 3 interest-free instalments of <b class='price'>£19.67</b></p>{PRICE}"),
    "brazilian instalments": trap(
        "<p>De: R$ 799,00</p><p>10x de <b class='price'>R$ 59,90</b> sem juros</p><p>Por: <b>R$ 599,00</b></p>",
        price="599",
        regular_price="799",
        lang="pt",
    ),
    "spanish instalments": trap("<p>12 cuotas de $ 4.990</p><p>$ 59.880</p>", price="59880", lang="es"),
    "russian instalments": trap("<p>от 490 ₽/мес</p><p>5 900 ₽</p>", price="5900", lang="ru"),
    "german unit price": trap("<p class='price'>(1 kg = 23,60 €)</p><p class='price'>5,90 €</p>", price="5.90"),
    "grundpreis": trap("<p>Grundpreis: <b class='price'>11,80 €</b></p><p class='price'>5,90 €</p>", price="5.90"),
    "unit price in one line": trap("<p class='price'>£2.36 per 100 ml · £5.90</p>", price="5.90"),
    "sold by weight": trap("<p class='price'>£59.00 / kg</p>"),
    "deposit": trap("<p class='price'>5,90 €</p><p>zzgl. 0,25 € Pfand</p>", price="5.90"),
    "eco fee": trap("<p>Dont 0,50 € d'éco-participation</p><p>59,00 €</p>", lang="fr"),
    "tax in one line": trap("<p class='price'>£49.17 ex VAT (£59.00 inc VAT)</p>"),
    "french tax": trap("<p class='price'>49,17 € HT</p><p class='price'>59,00 € TTC</p>", lang="fr"),
    "japanese tax": trap("<p class='price'>5,000円（税込5,500円）</p>", price="5500", lang="ja"),
    "opencart tax": trap("<ul><li><h2>£59.00</h2></li><li>Ex Tax: £49.17</li></ul>"),
    "lowest in 30 days": trap(
        "<p>Najniższa cena z 30 dni: <b class='price'>49,00 zł</b></p><p class='price'>59,00 zł</p>", lang="pl"
    ),
    "used offers": trap(
        "<table><tr><td>List Price:<td><s>$79.00</s><tr><td>Price:<td><b>$59.00</b> &amp; FREE Shipping"
        "<tr><td>You Save:<td>$20.00 (25%)</table><p><a href='/o'>12 used &amp; new</a> from "
        "<b class='price'>$41.00</b></p>",
        regular_price="79",
    ),
    "saving before the price": trap(
        "<div>List Price: <s>£79.00</s></div><div>You Save: <i>(25%)</i> <b>£20.00</b></div>"
        "<div>Price <b>£59.00</b></div>"
        "<div>Shipping : <b>£7.92</b></div><div>Total Price: <b>£66.92</b></div>",
        regular_price="79",
    ),
    "former with no word": trap("<p><span>£79.00</span> <span>£59.00</span></p>", regular_price="79"),
    "now, on the next line": trap("<h5 class='price'>£79.00</h5><h5 class='price'>Now £59.00</h5>", regular_price="79"),
    "a subscription's discount": trap(
        "<p><b>£59.00</b> or 4 payments of £14.75 or get it for <b>£56.05 (5% off)</b></p>", head=json_ld(offers=OFFER)
    ),
    "only measures": trap("<ul><li>Voltage 1.40V<li>7.35 lbs.</ul>", price=None),
    "only a monthly plan": trap("<p>Protection plan: <b>£29/month</b></p>", price=None),
    "warranty": trap(
        f"{PRICE}<div><h3>Protect it</h3><label><input type=radio>3 years <b class='price'>£9.99</b></label></div>"
    ),
    "amount in the name": trap(name="Halden Desk Lamp with £10 Voucher"),
    "number in the name": trap("<p>59,00 €</p>", name="Halden 2.50 Lamp 1200"),
    "rating": trap('<p class="rating-amount">4.75</p><p>£59.00</p>'),
    "a review's price": trap(
        "<p>£59.00</p>", after="<div class='reviews'><p>I paid <b>£35.00</b> last year.</p></div>"
    ),
    "price filter": trap(
        "<p>£59.00</p>", before="<aside><h3>Shop by price</h3><a href='/a' class='price'>£0 - £25</a></aside>"
    ),
    "bundle": trap(
        after=f"<div><h2>Frequently bought together</h2>{PHOTO}<p>Total price: <b class='price'>£71.00</b></p></div>"
    ),
    "one teaser first": trap(
        "<p>£59.00</p>",
        before=f"<aside><h2>Deal of the day</h2><a href='/p/9'><img src='/i/9.jpg'>Brass Wall Light"
        f"</a><p class='price'>£19.00</p>{BUY}</aside>",
    ),
    "a template": trap(f"<template><p class='price'>£1.00</p></template><!-- <p class='price'>£2.00</p> -->{PRICE}"),
    "zero placeholder": trap(f"<p class='price'>£0.00</p>{PRICE}"),
    "former with no mark": trap("<p><span class='a'>£79.00</span> <span class='b'>£59.00</span> <i>-25%</i></p>"),
    "former by a saving": trap(
        "<p><span>£79.00</span> <span>£59.00</span></p><p>You save £20.00</p>", regular_price="79"
    ),
    "german former": trap("<p>statt 79,00 € nur 59,00 €</p>", regular_price="79"),
    "former after": trap("<p class='price'>£59.00 (RRP £79.00)</p>", regular_price="79"),
    "label after the former": trap("<p class='price'>79,00 € UVP</p><p class='price'>59,00 €</p>", regular_price="79"),
    "dawn theme": trap(
        "<div class='price price--on-sale'><div class='price__regular'>"
        "<span class='visually-hidden'>Regular price</span>"
        "<span class='price-item--regular'>£59.00</span></div><div class='price__sale'><span class='visually-hidden'>"
        "Regular price</span><s>£79.00</s><span class='visually-hidden'>Sale price</span>"
        "<span>£59.00</span></div></div>",
        regular_price="79",
    ),
    "woocommerce sale": trap(
        "<p class='price'><del>£79.00</del><span class='screen-reader-text'>Original price was: £79.00.</span>"
        "<ins>£59.00</ins><span class='screen-reader-text'>Current price is: £59.00.</span></p>",
        regular_price="79",
    ),
    "price on the button": trap("", buy="<button>Add to cart – £59.00</button>", availability="InStock"),
    "price in the heading": trap("", heading=f"<h1>{NAME} <span class='price'>£59.00</span></h1>"),
    "prices in a select": trap("<select><option>Small – £59.00<option>Large – £79.00</select>"),
    "tiers first": trap(
        "<table><tr><th>Quantity<th>Each<tr><td>1+<td>£59.00<tr><td>10+<td>£55.00<tr><td>50+<td>£50.00</table>"
    ),
    "on request": trap("<p>Price on request</p><p>Delivery from £4.95</p>", buy="", price=None),
    "only the basket has a price": trap(
        "<p>Log in to see prices</p>",
        before="<div class='cart'>Basket <b class='price'>£12.00</b></div>",
        buy="",
        price=None,
    ),
    "only teasers have prices": trap("<p>Sold out</p>", after=teasers(), buy="", price=None, availability="OutOfStock"),
    "offscreen trap": trap(
        "<p class='price' style='position:absolute;left:-9999px'>£39.00</p><p class='price'>£59.00</p>"
    ),
    "multi-buy": trap("<p class='price'>3 for £150.00</p><p class='price'>£59.00 each</p>"),
    "negative": trap("<p class='price'>-£20.00</p><p class='price'>£59.00</p>"),
    "prev next": trap(
        before="<div><a href='/p/1'>Previous: Brass Lamp <b class='price'>£41.00</b></a>"
        "<a href='/p/3'>Next: Tin Lamp <b class='price'>£22.00</b></a></div>"
    ),
    "comparison": trap(
        "<p>£59.00</p>",
        after="<table><tr><th><th>Mini<th>Maxi<tr><th>Price<td class='price'>£39.00<td class='price'>£89.00</table>",
    ),
    "gift card popup": trap(before="<div class='modal'><h2>Get £10</h2><p class='price'>£10</p></div>"),
}
