"""A shop of any shape, made up on demand and served through the `Fetch` protocol with no network."""

import asyncio
import json
import random
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from stocktake.crawl.discovery.discover import discover
from stocktake.crawl.http.reply import Reply
from stocktake.sites.model import Crawl, Source

ENGLISH = {
    "things": ["kettle", "lamp", "chair", "rug", "vase", "clock", "mirror", "stool", "shelf", "basket", "towel"],
    "kinds": ["oak", "steel", "linen", "copper", "marble", "glass", "wool", "bamboo", "slate", "brass"],
    "rooms": ["kitchen", "garden", "office", "hall", "attic", "porch", "studio", "cellar"],
    "pages": ["about", "contact", "delivery", "returns", "privacy", "terms"],
    "buy": "Add to cart", "next": "Next", "price": "${}.90", "lang": "en", "all": "everything",
}  # fmt: skip
RUSSIAN = {
    "things": ["чайник", "лампа", "стул", "ковёр", "ваза", "часы", "зеркало", "табурет", "полка", "корзина", "плед"],
    "kinds": ["дуб", "сталь", "лён", "медь", "мрамор", "стекло", "шерсть", "бамбук", "сланец", "латунь"],
    "rooms": ["кухня", "сад", "офис", "холл", "чердак", "веранда", "студия", "подвал"],
    "pages": ["о-нас", "контакты", "доставка", "возврат", "оплата", "условия"],
    "buy": "В корзину", "next": "Далее", "price": "{}90 руб.", "lang": "ru", "all": "всё",
}  # fmt: skip


@dataclass(frozen=True)
class Item:
    id: int
    slug: str
    category: int


@dataclass
class Shop:
    """URL templates may use {id}, {slug} and {category}; that of a category {id} and {slug}."""

    size: int = 90
    categories: int = 6
    per_page: int = 8
    origin: str = "https://shop.example"
    root: str = ""
    product: str = "/product/{slug}"
    listed_as: str | None = None  # How listings link to a product, if not by its own URL.
    category: str = "/category/{slug}"
    page: str = "?page={n}"
    pager: str = "numbers"  # Or "next", or "buttons" that link nowhere.
    words: dict = field(default_factory=lambda: ENGLISH)
    canonical: str | None = None  # "own", "echo" or "home".
    sku: bool = True
    cards: bool = True  # Otherwise listings are bare lists of links.
    everything: float = 0  # The share of products that one further listing shows.
    hubs: int = 0  # Levels of pages with no products above the categories.
    unlisted: int = 0  # Products that only the product before them links to.
    session: str | None = None
    tracking: str | None = None
    facets: str | None = None  # "query" or "path".
    calendar: bool = False
    endless: bool = False  # Every page has a next one.
    posts: int = 5
    variants: int = 0  # Pages through which alone the product can be bought.
    swatches: int = 0  # Links that only choose a colour.
    reviews: bool = False
    same_names: bool = False
    translated: bool = False
    hreflang: bool = True
    sitemap: Callable | None = None  # From the shop to {path: body}.
    platform: str = ""
    missing: set = field(default_factory=set)  # Products that are linked, but give 404.
    soft_missing: set = field(default_factory=set)  # The same, but 200.
    failing: Callable = lambda url: False
    blocking: Callable = lambda url: False

    def __post_init__(self):
        things, kinds, rooms = (self.words[key] for key in ("things", "kinds", "rooms"))
        letters = "abcdefghijklmnopqrstuvwxyz"
        self.items = [
            Item(
                1000 + n,
                f"{kinds[n % 10]}-{things[n % 11]}-" + "".join(letters[n // 26**k % 26] for k in range(4)),
                n % self.categories,
            )
            for n in range(self.size)
        ]
        self.slugs = [f"{rooms[n % 8]}-{things[n // 8 % 11]}{letters[n // 88]}" for n in range(self.categories)]
        self.listed = self.items[: self.size - self.unlisted]
        self.home = f"{self.origin}{self.root}/"
        self.requests = []
        self._random = random.Random(1)
        self._routes = {}
        for item in self.items:
            for template in filter(None, (self.product, self.listed_as)):
                for category in (item.category, (item.category + 1) % self.categories):
                    self._route(self.path(item, template, category), "product", item)
        for number in range(self.categories):
            self._route(self._category_path(number), "category", number)
        self._names = {name for _, pairs in self._routes for name, _ in pairs}
        self._files = self.sitemap(self) if self.sitemap else {}

    # What tests ask

    def discover(self, source=None, memory=None, policy=None, cards=True, **settings):
        self.requests.clear()
        settings.setdefault("sitemaps", bool(self.sitemap or self.platform))
        source = source or Source(homepage=self.home)
        return asyncio.run(discover(self, source, Crawl(**settings), memory=memory, cards=cards, policy=policy))

    def url(self, item):
        return self.origin + quote(self.root + self.path(item), safe="/?=&")

    def item_at(self, url):
        kind, value, _ = self._resolve(url)
        return value if kind == "product" else None

    def expected(self):
        return [item.id for item in self.items if item.id not in self.missing | self.soft_missing]

    def found(self, discovery):
        """The id of each product that was found, and the URL of anything else."""
        items = [(self.item_at(product.url), product.url) for product in discovery.products]
        return sorted((item.id if item else url for item, url in items), key=str)

    def overhead(self):
        """Requests beyond one for each product."""
        return len(self.requests) - len({self.item_at(url) for url in self.requests} - {None})

    # The Fetch protocol

    def allows(self, url):
        return url.startswith(self.origin + "/")

    async def sitemaps(self):
        return [self.origin + path for path in list(self._files)[:1]]

    async def get(self, url, **_):
        self.requests.append(url)
        assert len(self.requests) < 4 * self.size + 600, "caught in a trap"
        if self.failing(url):
            return Reply(url, url, 503, outcome="failed", error="HTTP 503")
        if self.blocking(url):
            return Reply(url, url, 403, outcome="blocked", error="HTTP 403")
        body = self._files.get(url.removeprefix(self.origin)) or self._feed(url) or self._html(url)
        if body is None:
            return Reply(url, url, 404, outcome="gone", error="HTTP 404")
        return Reply(url, url, 200, {"content-type": "text/html"}, body.encode() if isinstance(body, str) else body)

    # Routing

    def path(self, item, template=None, category=None):
        slug = self.slugs[item.category if category is None else category]
        return (template or self.product).format(id=item.id, slug=item.slug, category=slug)

    def _category_path(self, number):
        return self.category.format(id=number + 1, slug=self.slugs[number])

    def _route(self, address, kind, value):
        parts = urlsplit(address)
        self._routes[parts.path.rstrip("/"), frozenset(parse_qsl(parts.query))] = kind, value

    def _resolve(self, url):
        parts = urlsplit(url)
        path, query = unquote(parts.path), dict(parse_qsl(parts.query))
        if not (path + "/").startswith(self.root + "/"):
            return "outside", path, query
        path = path.removeprefix(self.root)
        if self.translated:
            path = path.removeprefix("/fr")
        if found := re.search(r"/page/(\d+)|_p(\d+)(?=\.html)", path):
            path, query["page"] = path.replace(found[0], ""), found[1] or found[2]
        query |= dict(re.findall(r"/(\w+)-is-(\w+)", path))
        path = re.sub(r"/\w+-is-\w+", "", path).rstrip("/")
        key = path, frozenset((name, value) for name, value in query.items() if name in self._names)
        return *self._routes.get(key, ("other", path)), query

    def _feed(self, url):
        path, page = urlsplit(url).path, int(dict(parse_qsl(urlsplit(url).query)).get("page", "1"))
        items = self.items[(page - 1) * 50 : page * 50]
        if self.platform == "shopify" and path == "/products.json":
            return json.dumps({"products": [{"handle": item.slug} for item in items]})
        if self.platform == "woocommerce" and path == "/wp-json/wc/store/v1/products":
            return json.dumps([{"permalink": self.url(item)} for item in items])
        return None

    # Pages

    def _html(self, url):
        self._token = f"{self._random.getrandbits(64):016x}"
        self._prefix = self.root + ("/fr" if self.translated and "/fr/" in url else "")
        kind, value, query = self._resolve(url)
        if kind == "product":
            return self._product_page(value, url)
        if kind == "category":
            items = [item for item in self.listed if item.category == value]
            return self._listing(self.slugs[value], self._category_path(value), items, query)
        if kind == "outside":
            links = "".join(f'<p><a href="{value.rstrip("/")}/part{letter}">More</a></p>' for letter in "abc")
            return f"<html><body><h1>The company</h1>{links}</body></html>"
        return self._other_page(value, query)

    def _other_page(self, path, query):
        if path == "":
            return self._frame("Welcome", self._hub("") + self._grid(self.listed[:4]), path="/")
        if path == "/" + self.words["all"] and self.everything:
            return self._listing("All", path, self.listed[: round(self.everything * len(self.listed))], query)
        if path.startswith("/aisle/"):
            return self._frame("Aisle", self._hub(path.removeprefix("/aisle/")))
        if path.startswith("/events/") and self.calendar:
            month = int(path.split("/")[2])
            days = " ".join(self._link(f"/events/{month}/{day}", day) for day in range(1, 29))
            turn = self._link(f"/events/{month - 1}", "«") + self._link(f"/events/{month + 1}", self.words["next"])
            return self._frame("Events", f"<div>{days}</div><div>{turn}</div>{self._grid(self.listed[:2])}")
        if path == "/journal":
            posts = "".join(f"<p>{self._link(f'/story-of-{n}-ways', 'A story')}</p>" for n in range(self.posts))
            return self._frame("Journal", posts)
        if path[1:] in self.words["pages"] or path.startswith("/story-"):
            return self._frame(path[1:], "<p>We have made things for the home for many years, and ship them.</p>" * 8)
        return self._part_of_product(*path.rpartition("/")[::2])

    def _part_of_product(self, above, last):
        item = self.item_at(self.origin + self.root + above)
        if item and last == "reviews" and self.reviews:
            return self._product_page(item, self.url(item))
        return None

    def _link(self, path, label, extra=""):
        stamps = [f"{self.session}={self._token}"] if self.session else []
        href = quote(self._prefix + path, safe="/?=&%+")
        for stamp in filter(None, [extra, *stamps]):
            href += ("&" if "?" in href else "?") + stamp
        return f'<a href="{escape(href)}">{label}</a>'

    def _frame(self, title, content, head="", path=None):
        menu = [(self._category_path(n), self.slugs[n]) for n in range(0 if self.hubs else self.categories)]
        menu += [("/" + self.words["all"], "All")] * bool(self.everything) + [("/events/600", "Events")] * self.calendar
        foot = [(f"/{page}", page) for page in (*self.words["pages"], "journal")]
        nav, footer = ("".join(f"<li>{self._link(*link)}</li>" for link in links) for links in (menu, foot))
        if self.translated and path:
            for language, prefix in (("en", ""), ("fr", "/fr")):
                head += (
                    f'<link rel="alternate" hreflang="{language}" href="{self.origin}{prefix}{path}">' * self.hreflang
                )
                nav += f'<li><a href="{prefix}{path}">{language}</a></li>'
        head += {"shopify": '<link href="//cdn.shopify.com/s.css">'}.get(self.platform, "")
        return (
            f'<html lang="{self.words["lang"]}"><head><title>{title}</title>{head}</head><body class="{self.platform}">'
            f'<header><a href="/">Company</a><nav><ul>{nav}</ul></nav></header><main><h1>{title}</h1>{content}</main>'
            f"<footer><ul>{footer}</ul></footer></body></html>"
        )

    def _hub(self, trail):
        """Three ways on at each level, of which the last lead to categories."""
        if len(trail) < self.hubs:
            links = [f"/aisle/{trail}{way}" for way in "abc"]
        else:
            place = sum("abc".index(way) * 3**level for level, way in enumerate(trail))
            links = [self._category_path(n) for n in range(place, self.categories if self.hubs else 0, 3**self.hubs)]
        return "".join(f'<div class="way">{self._link(link, "<img src=w.jpg>This way")}</div>' for link in links)

    def _name(self, item):
        return (item.slug.partition("-")[0] if self.same_names else item.slug).replace("-", " ").title()

    def _price(self, item):
        return self.words["price"].format(item.id % 89 + 10)

    def _grid(self, items, shift=0):
        cells = []
        for position, item in enumerate(items):
            path = self.path(item, self.listed_as, (item.category + shift) % self.categories)
            extra = f"{self.tracking}={self._token[:4]}{position}" if self.tracking else ""
            picture = f'<img src="/i/{item.id}.jpg" alt="">' * self.cards
            price = f'<span class="price">{self._price(item)}</span>' * self.cards
            cells.append(f'<li class="cell">{self._link(path, picture + self._name(item), extra)}{price}</li>')
        return f'<ul class="grid">{"".join(cells)}</ul>'

    def _listing(self, title, path, items, query):
        chosen = {name: query[name] for name in ("colour", "size", "make", "sort") if name in query}
        for name, value in chosen.items():
            items = items[::-1] if name == "sort" else [item for item in items if item.id % 7 != int(value)]
        number = int(query["offset"]) // self.per_page + 1 if "offset" in query else int(query.get("page", 1))
        last = number + 1 if self.endless else -(-len(items) // self.per_page)
        filters = "".join(
            f"<li>{self._link(self._filtered(path, chosen | {name: value}), f'{name} {value}')}</li>"
            for name in ("colour", "size", "make", "sort") * bool(self.facets)
            for value in range(5)
        )
        grid = self._grid(items[(number - 1) * self.per_page : number * self.per_page])
        pager = self._pager(self._filtered(path, chosen), number, last)
        return self._frame(title, f"<ul>{filters}</ul>{grid}<div>{pager}</div>")

    def _filtered(self, path, chosen):
        if self.facets == "path":
            return path + "".join(f"/{name}-is-{value}" for name, value in chosen.items())
        return path + ("&" if "?" in path else "?") + urlencode(chosen) if chosen else path

    def _pager(self, path, number, last):
        def link(n, label):
            page = self.page.format(n=n, offset=(n - 1) * self.per_page)
            if page.startswith("_p"):
                return self._link(path.replace(".html", page + ".html"), label)
            return self._link(path + (page.replace("?", "&") if "?" in path else page), label)

        near = [n for n in range(max(1, number - 2), min(last, number + 2) + 1) if n != number]
        if self.pager == "buttons":
            return f'<nav class="pagination">{"".join(f"<button>{n}</button>" for n in near)}</nav>'
        if self.pager == "next":
            return link(number + 1, self.words["next"]) if number < last else ""
        return " ".join(link(n, n) if n != number else f"<b>{n}</b>" for n in sorted([*near, number]))

    def _product_page(self, item, url):
        if item.id in self.missing:
            return None
        if item.id in self.soft_missing:
            return self._frame("Not found", "<p>We are sorry, but this page is no longer here.</p>")
        canonical = {"own": self.url(item), "echo": url, "home": self.home}.get(self.canonical)
        head = f'<link rel="canonical" href="{escape(canonical)}">' if canonical else ""
        buy = (
            '<form action="/cart/add" method="post"><input name="quantity" type="number" value="1">'
            f'<button type="submit" class="add-to-cart">{self.words["buy"]}</button></form>'
        )
        name, chosen = self._name(item), dict(parse_qsl(urlsplit(url).query)).get("option")
        variants = ""
        if self.variants and not chosen:
            options = (self._link(self.path(item), f"{name} - {n}", f"option={n}") for n in range(self.variants))
            buy, variants = "", f"<h2>Variants</h2>{''.join(options)}"
        buy += "".join(self._link(self.path(item), "◼", f"option={n}") for n in range(self.swatches))
        number = item.id - 1000
        related = [self.listed[(number * 7 + step) % len(self.listed)] for step in (1, 2)]
        related += self.items[number + 1 : number + 2] if number + 1 >= len(self.listed) else []
        sku = f'<p>SKU: <span itemprop="sku">S{item.id}</span></p>' * self.sku
        content = (
            f'{variants}<div class="product-detail"><img class="gallery" src="/i/{item.id}.jpg" width="600">'
            f'<p class="product-price">{self._price(item)}</p>{sku}<p class="stock">In stock</p>{buy}'
            f'<div class="description"><p>Model {item.id}, made to last, and finished by hand.</p></div>'
            '<table class="specs"><tr><th>Weight</th><td>2 kg</td></tr><tr><th>Width</th><td>30 cm</td></tr></table>'
            f"{self._link(self.path(item) + '/reviews', 'Reviews') * self.reviews}</div>"
            f"<section><h2>You may also like</h2>{self._grid(related, shift=1)}</section>"
        )
        return self._frame(f"{name} - {chosen}" if chosen else name, content, head, self.path(item))


def urlset(urls):
    entries = "".join(f"<url><loc>{escape(url)}</loc></url>" for url in urls)
    return f'<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'


def sitemap_index(urls):
    return "<sitemapindex>" + "".join(f"<sitemap><loc>{url}</loc></sitemap>" for url in urls) + "</sitemapindex>"
