"""A small product page, and what a shopper would read on it."""

from typing import NamedTuple

from tests.annotate.fields.pages import BUY

NAME = "Halden Desk Lamp"
PHOTO = f'<img src="/i/lamp.jpg" alt="{NAME}">'
PRICE = '<p class="price">£59.00</p>'
OFFER = {"@type": "Offer", "price": "59.00", "priceCurrency": "GBP", "availability": "https://schema.org/InStock"}
PRODUCT = 'itemscope itemtype="https://schema.org/Product"'
OFFERED = 'itemprop="offers" itemscope itemtype="https://schema.org/Offer"'
STYLE = (
    "<style>body{font:16px sans-serif;max-width:960px;margin:auto}"
    "img{width:360px;height:360px}li img{width:90px;height:90px}</style>"
)

DOLLARS = '<p class="price">$59.00</p>'


class Trap(NamedTuple):
    html: str
    url: str
    expected: dict


def trap(offer=PRICE, *, head="", before="", after="", photo=PHOTO, heading=None, title=None, buy=BUY, scope="",
         lang="en", host="shop.example", **expected):  # fmt: skip
    """The lamp at 59.00 with its photo and a buy button, but for what is given."""
    name = expected.setdefault("name", NAME)
    heading = f"<h1>{name}</h1>" if heading is None else heading
    html = (
        f'<!DOCTYPE html><html lang="{lang}"><head><title>{title or name + " | Lumen Yard"}</title>{head}{STYLE}</head>'
        '<body><header><a href="/">Lumen Yard</a><nav><a href="/c/1">Desk</a> <a href="/c/2">Floor</a></nav></header>'
        f"{before}<main {scope}>{heading}{photo}{offer}{buy}<p>Steel arm, linen shade.</p></main>{after}"
        "<footer>Two-year guarantee.</footer></body></html>"
    )
    return Trap(html, f"https://{host}/lamps/halden", {"price": "59", "image": f"https://{host}/i/lamp.jpg"} | expected)


def script(text):
    return f'<script type="application/ld+json">{text}</script>'
