"""A shop of any size whose truth is known, with listings, an optional feed, and ways to go wrong."""

import copy
import hashlib
import random
import re
import secrets
from dataclasses import dataclass
from decimal import Decimal
from urllib.parse import parse_qsl, urlsplit

from stocktake.archive.store import Archive
from stocktake.crawl.refresh.collect import collect
from stocktake.crawl.refresh.published import Published, Terms
from stocktake.record import Record
from stocktake.sites.model import Crawl, Site, Source
from tests.crawl.feeds.servers import shopify_page, shopify_product
from tests.crawl.loopback import Answer, Server

KINDS = ("Teapot", "Skillet", "Grinder", "Colander")
MAKERS = ("Alder", "Brisa", "Corvo", "Dunmore", "Eske")
PER_LISTING = 24


@dataclass
class Item:
    number: int
    name: str
    sku: str
    cents: int
    in_stock: bool
    path: str

    @property
    def kind(self):
        return self.name.split()[1].lower()

    @property
    def price(self):
        return Decimal(self.cents).scaleb(-2)


class ChangingShop(Server):
    def __init__(self, size, feed=False, badges=True, seed=0):
        super().__init__()
        self.random, self.has_feed, self.badges = random.Random(seed), feed, badges
        self.items, self.count = {}, 0
        self.frozen = None  # What listings and the feed show, once they have stopped following the shop.
        self.etags = {}  # Those that no longer follow the content.
        self.has_tokens = False
        for _ in range(size):
            self.add()

    def add(self):
        self.count += 1
        number, pick = self.count, self.random
        name = f"{pick.choice(MAKERS)} {KINDS[number % len(KINDS)]} T{1000 + number}"
        path = f"/products/{name.lower().replace(' ', '-')}"
        item = Item(number, name, f"CW-{70000 + number}", pick.randrange(900, 30000), number % 5 > 0, path)
        self.items[item.path] = item
        return item

    def change(self, share):
        """A night's changes: so many prices, as many stock lines, and one product for another."""
        items = list(self.items.values())
        for item in self.random.sample(items, round(share * len(items))):
            item.cents += self.random.randrange(1, 200)
        for item in self.random.sample(items, round(share * len(items))):
            item.in_stock = not item.in_stock
        del self.items[self.random.choice(items).path]
        self.add()

    def freeze_listings(self):
        self.frozen = copy.deepcopy(self.items)

    def truth(self):
        return {path: (item.price, item.in_stock) for path, item in self.items.items()}

    def answer(self, request):
        parts = urlsplit(request.path)
        answer = super().answer(request) if request.path in self.routes else self._usual(parts.path, parts.query)
        if answer.status == 200:
            etag = self.etags.get(request.path) or etag_of(answer.body)
            if request.headers.get("if-none-match") == etag:
                return Answer(status=304)
            return Answer(answer.body, 200, {**answer.headers, "ETag": etag})
        return answer

    def _usual(self, path, query):
        if path in self.items:
            return Answer(self.page(self.items[path]))
        query, listed = dict(parse_qsl(query)), list((self.frozen or self.items).values())
        if path == "/":
            return Answer(self.frame("Cookware", f"<h1>Good things for cooks</h1>{self.cards(listed[:6])}"))
        if path == "/sitemap.xml":
            urls = "".join(f"<url><loc>{self.url}{path}</loc></url>" for path in self.items)
            return Answer(f"<urlset>{urls}</urlset>", headers={"Content-Type": "application/xml"})
        if path == "/products.json" and self.has_feed:
            return shopify_page(listed, query, _feed_entry)
        if (kind := path.removeprefix("/collections/")).title() in KINDS:
            page, of_kind = int(query.get("page", 1)), [item for item in listed if item.kind == kind]
            more = f'<a rel="next" href="{path}?page={page + 1}">Next</a>' * (page * PER_LISTING < len(of_kind))
            cards = self.cards(of_kind[(page - 1) * PER_LISTING : page * PER_LISTING])
            return Answer(self.frame(kind.title(), f"<h1>{kind.title()}</h1>{cards}{more}"))
        return Answer("not here", 404)

    def frame(self, title, content, head=""):
        menu = "".join(f'<a href="/collections/{kind.lower()}">{kind}</a>' for kind in KINDS)
        if self.has_feed:
            head += '<script>Shopify.theme = {}; Shopify.currency = {"active":"EUR"};</script>'
        if self.has_tokens:
            head += f'<script>var session = {{"key": "{secrets.token_urlsafe(24)}"}};</script>'
            content += f"<!-- made in {secrets.randbelow(10**6)} microseconds -->"
        return f"""<!doctype html><html lang="en"><head><title>{title} - Cookware</title>{head}</head><body>
<header><a href="/">Cookware</a><nav>{menu}</nav></header><main>{content}</main>
<footer><p>Returns within 30 days</p><p>Cookware Ltd</p></footer></body></html>"""

    def cards(self, items):
        cards = "".join(
            f'<li class="tile"><a href="{item.path}"><img src="/s/{item.number}.jpg" alt=""><h3>{item.name}</h3></a>'
            f'<span class="cost">€{item.price}</span>{"<i>Sold out</i>" * (self.badges and not item.in_stock)}</li>'
            for item in items
        )
        return f'<ul class="tiles">{cards}</ul>'

    def page(self, item):
        n = item.number
        specs = {"Weight": f"{200 + n * 37 % 900} g", "Height": f"{8 + n % 23} cm", "Width": f"{9 + n % 17} cm",
                 "Material": ("Steel", "Iron", "Clay")[n % 3], "Colour": ("Black", "Cream")[n % 2]}  # fmt: skip
        rows = "".join(f"<tr><th>{name}</th><td>{value}</td></tr>" for name, value in specs.items())
        content = f"""<div class="product"><img src="/l/{n}.jpg" alt="{item.name}" width="500" height="500">
<div class="summary"><h1>{item.name}</h1><p class="sku">SKU: <span>{item.sku}</span></p>
<p class="price">€{item.price}</p><p class="stock">{"In stock" if item.in_stock else "Out of stock"}</p>
<form method="post" action="/cart/add"><button{" disabled" * (not item.in_stock)}>Add to cart</button></form>
</div></div>
<div class="description"><p>The {item.name} is made to be used every day, and to last for many years.</p></div>
<h2>Specifications</h2><table class="specs">{rows}</table>"""
        return self.frame(item.name, content, f'<link rel="canonical" href="{self.url}{item.path}">')

    def site(self, **crawl):
        return Site(name="shop", source=Source(homepage=self.url + "/"), crawl=Crawl(**{"render": "never", **crawl}))

    def night(self, store, day, reader=None, **crawl):
        """Collect the day as if the day before had been published, and return its summary."""
        self.seen.clear()
        archive = Archive(store, "shop")
        last = archive.day(archive.days()[-1]) if archive.days() else None
        pairs = zip(last.entries(), last, strict=True) if last else ()
        terms = [(entry.product_id, Terms.of((reader or read)(page))) for entry, page in pairs if entry.seen]
        return collect(store, self.site(**crawl), day, published=Published(last and last.day, terms, read))

    @property
    def opened(self):
        return {path for path in self.paths if path.startswith("/products/")}


def read(page):
    """Stands for the shop's rules."""
    found = re.search(r'(/l/[^"]+).*"price">€([\d.]+)</p><p class="stock">(\w+)', page.body.decode(), re.DOTALL)
    stock = "InStock" if found[3] == "In" else "OutOfStock"
    return Record(page.source, price=Decimal(found[2]), currency="EUR", availability=stock, images=[found[1]])


def archived_truth(store, day):
    """What the day's pages say, as `ChangingShop.truth` gives it."""
    records = {urlsplit(page.url).path: read(page) for page in Archive(store, "shop").day(day)}
    return {path: (record.price, record.availability == "InStock") for path, record in records.items()}


def etag_of(body):
    return f'"{hashlib.sha1(body.encode()).hexdigest()[:12]}"'


def _feed_entry(item):
    variants = [(item.sku, None, item.cents, None, item.in_stock)]
    return shopify_product(item.path.rpartition("/")[2], item.name, variants, item.name.split()[0])
