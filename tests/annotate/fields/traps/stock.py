"""Words about stock that mislead."""

from tests.annotate.fields.pages import BUY, json_ld, teasers
from tests.annotate.fields.traps.lamp import OFFER, PRICE, trap


def stock(shown, availability, buy=BUY, **more):
    return trap(PRICE + shown, buy=buy, availability=availability, **more)


STOCK = {
    "a scripted picture as the control": stock(
        "", "InStock", buy="<a href='javascript:addToCart(5)'><img src='/b.gif' width='90' height='20'></a>"
    ),
    "a question": stock("<p><a href='/faq'>Out of stock? Ask us</a></p>", "InStock"),
    "a store has none": stock("<p>In stock online</p><p>Out of stock in your store</p>", "InStock"),
    "store first": stock("<p>Not available in stores</p>", "InStock"),
    "collection unavailable": stock("<p>Click &amp; collect unavailable</p>", "InStock"),
    "nearly gone": stock("<p>Almost sold out!</p>", "InStock"),
    "few left": stock("<p>Only 3 left in stock (more on the way).</p>", "InStock", buy=""),
    "back again": stock("<p>Back in stock!</p>", "InStock"),
    "back soon": stock("<p>Back in stock soon</p>", "OutOfStock", buy=""),
    "notify me": stock("", "OutOfStock", buy="<button>Notify me</button>"),
    "coming soon": stock("<p>Coming soon</p>", "OutOfStock", buy=""),
    "zero in a table": stock("<table><tr><th>In stock:<td>0</table>", "OutOfStock", buy=""),
    "no after a label": stock("<p><b>In stock:</b> No</p>", "OutOfStock", buy=""),
    "count after a label": stock("<p>Stock: 14</p>", "InStock", buy=""),
    "negation in its own element": stock("<p><b>Not</b> in stock</p>", "OutOfStock", buy=""),
    "a picture says it": stock(
        "<img src='/i/soldout.gif' alt='Sold out' style='width:60px;height:20px'>", "OutOfStock", buy=""
    ),
    "an input says it": stock("", "OutOfStock", buy="<input type='submit' value='Sold out' disabled>"),
    "a long sentence": stock(
        "<p>Sorry, this item is currently out of stock and cannot be ordered.</p>", "OutOfStock", buy=""
    ),
    "amazon's sentence": stock(
        "<p>Currently unavailable.</p><p>We don't know when or if this item will be back in stock.</p>",
        "OutOfStock",
        buy="",
    ),
    "german negation": stock("<p>Derzeit leider nicht mehr auf Lager</p>", "OutOfStock", buy=""),
    "a teaser is sold out": stock("", "InStock", after=teasers().replace("In stock", "Sold out")),
    "a size is sold out": stock(
        "<div><button disabled>S – sold out</button><button>M</button><button>L</button></div>", "InStock"
    ),
    "in the name": stock("", "InStock", name="Sold Out Tour Lamp"),
    "a badge kept in reserve": stock(
        "<span class='badge price__badge-sold-out'>Sold out</span>",
        "InStock",
        head='<link rel="stylesheet" href="/theme.css">',
    ),
    "a disabled fieldset": stock("", None, buy=f"<fieldset disabled>{BUY}</fieldset>"),
    "pre-order with a date": stock("<p>Available for pre-order. Ships 3 May.</p>", "PreOrder"),
    "markup in lower case": stock(
        "", "OutOfStock", buy="", head=json_ld(offers=OFFER | {"availability": "out_of_stock"})
    ),
    "markup as an object": stock(
        "", "OutOfStock", buy="", head=json_ld(offers=OFFER | {"availability": {"@id": "schema:OutOfStock"}})
    ),
    "stale in, notify": stock(
        "", "OutOfStock", buy="<button>Email me when available</button>", head=json_ld(offers=OFFER)
    ),
    "description says": stock("", "InStock", after="<p>Last year's edition sold out in days.</p>"),
    "ended": stock("<p>This listing has ended.</p>", "Discontinued", buy=""),
    "temporarily": stock(
        "<p>Temporarily out of stock. Order now and we'll deliver when available.</p>", "OutOfStock", buy=""
    ),
    "both labels": stock("", "InStock", buy="<button><span>Add to cart</span><span hidden>Sold out</span></button>"),
}
