"""A small shop that tests can change from night to night."""

import hashlib
import random
from datetime import date

from stocktake.archive.store import Archive
from stocktake.crawl.refresh.collect import collect
from stocktake.sites.model import Crawl, Site, Source
from tests.crawl.loopback import Answer, Server


def day(number):
    return date(2026, 3, number)


def product_page(number, price="19.90", name=None, head="", body=""):
    name = name or f"Copper Kettle No. {number}"
    body = body or '<form action="/cart/add"><input name="quantity"><button>Add to cart</button></form>'
    filler = random.Random(number).randbytes(3000).hex()
    return f"""<!doctype html><html lang="en"><head><title>{name}</title>{head}
<script type="application/ld+json">{{"@context": "https://schema.org", "@type": "Product", "name": "{name}",
"sku": "KT-{number:04}", "offers": {{"@type": "Offer", "price": "{price}", "priceCurrency": "EUR"}}}}</script></head>
<body><nav><a href="/">Home</a></nav><main><h1>{name}</h1><img src="/{number}.jpg"><p class="price">€{price}</p>
<p>SKU: KT-{number:04}</p>{body}
<p>A kettle for every day.</p></main><!-- {filler} --></body></html>"""


def listing_page(paths):
    cards = (
        f'<li><a href="{p}"><img src="/i.jpg"><h2>Kettle {p}</h2></a><span class="price">€9.90</span></li>'
        for p in paths
    )
    return f"<html><head><title>Kettles</title></head><body><h1>Kettles</h1><ul>{''.join(cards)}</ul></body></html>"


class Shop(Server):
    """Sends ETags. `products` are in the sitemap; `routes` go before them; `trouble` may spoil any reply."""

    def __init__(self, products=12):
        super().__init__()
        self.products = {f"/p/kettle-{chr(97 + n // 26)}{chr(97 + n % 26)}": product_page(n) for n in range(products)}
        self.unlisted = set()
        self.trouble = None

    def answer(self, request):
        answer = super().answer(request) if request.path in self.routes else self._usual(request.path)
        if answer.status == 200:
            answer = Answer(answer.body, 200, {**answer.headers, "ETag": _etag(answer.body)})
            if request.headers.get("if-none-match") == answer.headers["ETag"]:
                answer = Answer(status=304)
        return self.trouble(request, answer) if self.trouble else answer

    def _usual(self, path):
        listed = [path for path in self.products if path not in self.unlisted]
        if path == "/sitemap.xml":
            entries = "".join(f"<url><loc>{self.url}{path}</loc></url>" for path in listed)
            return Answer(f"<urlset>{entries}</urlset>", headers={"Content-Type": "application/xml"})
        if path in {"/", "/kettles"}:
            return Answer(listing_page(listed))
        return Answer(self.products[path]) if path in self.products else Answer("not here", 404)

    def site(self, kind="urls", **crawl):
        sources = {
            "urls": tuple(self.url + path for path in self.products if path not in self.unlisted),
            "sitemap": self.url + "/sitemap.xml",
            "homepage": self.url + "/",
        }
        return Site(name="shop", source=Source(**{kind: sources[kind]}), crawl=Crawl(**{"render": "never", **crawl}))

    def night(self, store, number, kind="urls", **crawl):
        self.seen.clear()
        return collect(store, self.site(kind, **crawl), day(number))


def entries(store, number):
    """By the URL's path, or for a page with no URL by its id."""
    found = list(Archive(store, "shop").day(day(number)).entries())
    by_path = {"/" + entry.url.split("/", 3)[3] if entry.url else entry.product_id: entry for entry in found}
    assert len(by_path) == len({entry.product_id for entry in found}) == len(found)
    return by_path


def bodies(store, number):
    pages = list(Archive(store, "shop").day(day(number)))
    assert [page.error for page in pages if page.error] == []
    return {"/" + page.url.split("/", 3)[3]: page.body.decode() for page in pages}


def _etag(body):
    return '"' + hashlib.sha1(body.encode() if isinstance(body, str) else body).hexdigest()[:12] + '"'
