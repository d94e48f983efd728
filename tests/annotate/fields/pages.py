"""Small product pages to try one thing at a time on."""

import json

from stocktake.html.document import Document

URL = "https://shop.example/lamps/halden"
BUY = "<button>Add to cart</button>"


def page(body, head="", name="Halden Desk Lamp", before="", after="", url=URL, lang="en"):
    return Document.from_html(
        f'<!DOCTYPE html><html lang="{lang}"><head><title>{name} | Lumen Yard</title>{head}</head><body>'
        f'<header><a href="/">Lumen Yard</a><nav><a href="/c/1">Desk</a> <a href="/c/2">Floor</a></nav></header>'
        f"{before}<main><h1>{name}</h1>{body}</main>{after}<footer>Two-year guarantee.</footer></body></html>",
        url,
    )


def json_ld(**properties):
    product = {"@context": "https://schema.org", "@type": "Product", "name": "Halden Desk Lamp", **properties}
    return f'<script type="application/ld+json">{json.dumps(product)}</script>'


def teasers(prices=("£4.50", "£31.00", "£94.00")):
    cards = (
        f'<li><a href="/p/{n}"><img src="/i/other{n}.jpg" alt="">Spare part {n}</a><span class="price">{price}</span>'
        f"<p>In stock</p>{BUY}</li>"
        for n, price in enumerate(prices)
    )
    return f"<section><h2>You may also like</h2><ul>{''.join(cards)}</ul></section>"
