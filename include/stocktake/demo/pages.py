"""The demo shop's answer to each address."""

from __future__ import annotations

import re
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import parse_qs, urlsplit

import jinja2

from stocktake.demo.departments import DEPARTMENTS
from stocktake.demo.pictures import picture
from stocktake.demo.products import DemoProduct, DemoSpec, slugify

DESIGNS = ("classic", "modern", "broken")
PAGE_SIZE = 6
SITEMAP_SIZE = 10_000

_CATEGORIES = {slugify(name): name for department in DEPARTMENTS for name in department.path}
_ARTICLES = {
    "about": ("About us", "We sell a few things that last, and repair them when they do not. None of them exists."),
    "delivery": ("Delivery and returns", "Orders leave on the next working day. You have thirty days to return them."),
    "cart": ("Your basket", "Your basket is empty. This shop is a demonstration and takes no orders."),
}
_REVIEWS = (
    ("Mara", "Does what it promises, and arrived a day early."),
    ("Tomas", "Well made. The manual could be clearer."),
    ("Ines", "My second one; the first went to my brother."),
)


class Answer(NamedTuple):
    body: bytes
    content_type: str = "text/html; charset=utf-8"
    status: int = 200
    location: str | None = None


def product_path(product: DemoProduct) -> str:
    return f"/product/{product.slug}-{product.id}"


def image_path(product: DemoProduct) -> str:
    return f"/images/{product.id}.png"


class Storefront:
    """Pages are made from the attributes at each request, so a change to one shows at once."""

    url: str

    def __init__(self, name: str, products: list[DemoProduct], design: str) -> None:
        self.name = name
        self.products = products
        self.design = design
        self.markup = True  # Whether product pages embed schema.org data.
        self._positions: dict[int, int] = {}

    def answer(self, target: str) -> Answer:
        address = urlsplit(target)
        path = address.path
        if found := re.fullmatch(r"/product/[\w-]+-(\d{1,9})", path):
            return self._product(path, int(found[1]))
        if found := re.fullmatch(r"/category/([\w-]+)", path):
            return self._category(found[1], parse_qs(address.query).get("page", ["1"])[0])
        if (found := re.fullmatch(r"/images/(\d{1,9})\.png", path)) and (at := self._find(int(found[1]))) is not None:
            product = self.products[at]
            return Answer(picture(product.breadcrumbs[-1], product.model * 5 % 12), "image/png")
        if found := re.fullmatch(r"/sitemap(?:-([1-9]\d{0,5}))?\.xml", path):
            return self._sitemap(int(found[1] or 0))
        if path in {"/static/classic.css", "/static/modern.css"}:
            return Answer(self._render(path.removeprefix("/static/")), "text/css")
        if path == "/robots.txt":
            return Answer(f"User-agent: *\nDisallow: /cart\n\nSitemap: {self.url}sitemap.xml\n".encode(), "text/plain")
        if path == "/":
            return Answer(self._render("listing.html", title="Good things that last", shown=self.products[:PAGE_SIZE]))
        if article := _ARTICLES.get(path[1:].removesuffix("/add")):
            return Answer(self._render("article.html", title=article[0], text=article[1]))
        return self._not_found()

    def _find(self, product_id: int) -> int | None:
        at = self._positions.get(product_id)
        if at is None or at >= len(self.products) or self.products[at].id != product_id:
            self._positions = {product.id: position for position, product in enumerate(self.products)}
            return self._positions.get(product_id)
        return at

    def _product(self, path: str, product_id: int) -> Answer:
        at = self._find(product_id)
        if at is None:
            return self._not_found()
        product = self.products[at]
        if path != product_path(product):
            return Answer(b"", status=301, location=product_path(product))
        sections: dict[str, list[DemoSpec]] = {}
        for spec in product.specs if self.design != "broken" else ():
            sections.setdefault(spec.section, []).append(spec)
        page = self._render(
            "classic-product.html" if self.design == "classic" else "modern-product.html",
            title=product.name,
            product=product,
            canonical=self.url + path[1:],
            sections=sections,
            related=self.products[at + 1 : at + 4] or self.products[: min(at, 3)],
            reviews=_REVIEWS[product.id % 3 :],
            markup=self._schema_org(product) if self.markup else None,
        )
        return Answer(page)

    def _category(self, slug: str, page: str) -> Answer:
        name = _CATEGORIES.get(slug)
        members = [product for product in self.products if name in product.breadcrumbs]
        pages = max(1, -(-len(members) // PAGE_SIZE))
        if name is None or not re.fullmatch(r"[1-9]\d{0,8}", page) or int(page) > pages:
            return self._not_found()
        shown = members[(int(page) - 1) * PAGE_SIZE :][:PAGE_SIZE]
        return Answer(self._render("listing.html", title=name, shown=shown, slug=slug, page=int(page), pages=pages))

    def _sitemap(self, part: int) -> Answer:
        others = ["/", "/about", "/delivery", *(f"/category/{slug}" for slug in _CATEGORIES)]
        paths = others + [product_path(product) for product in self.products]
        parts = -(-len(paths) // SITEMAP_SIZE)
        if part > parts:
            return self._not_found()
        if part == 0 and parts > 1:
            root, entry, paths = "sitemapindex", "sitemap", [f"/sitemap-{n + 1}.xml" for n in range(parts)]
        else:
            root, entry, paths = "urlset", "url", paths[max(part - 1, 0) * SITEMAP_SIZE :][:SITEMAP_SIZE]
        return Answer(self._render("sitemap.xml", root=root, entry=entry, paths=paths), "application/xml")

    def _not_found(self) -> Answer:
        page = self._render("article.html", title="Page not found", text="We no longer have what you are looking for.")
        return Answer(page, status=404)

    def _schema_org(self, product: DemoProduct) -> dict[str, Any]:
        def offer(price: Decimal, availability: str) -> dict[str, str]:
            cost = {} if self.design == "broken" else {"price": str(price), "priceCurrency": product.currency}
            return {"@type": "Offer", **cost, "availability": f"https://schema.org/{availability}"}

        codes = {"sku": product.sku, "gtin13": product.gtin, "mpn": product.mpn}
        data = {
            "@context": "https://schema.org",
            "@type": "ProductGroup" if product.variants else "Product",
            "name": product.name,
            "brand": {"@type": "Brand", "name": product.brand},
            "image": self.url + image_path(product)[1:],
            "description": product.description,
            **{key: code for key, code in codes.items() if code},
        }
        if not product.variants:
            return {**data, "offers": offer(product.price, product.availability)}
        variants = [
            {
                "@type": "Product",
                "name": ", ".join([product.name, *variant.options.values()]),
                "sku": variant.sku,
                **{name.lower().replace("colour", "color"): value for name, value in variant.options.items()},
                "offers": offer(variant.price, variant.availability),
            }
            for variant in product.variants
        ]
        varies_by = [f"https://schema.org/{key}" for key in ("color", "size") if key in variants[0]]
        return {**data, "productGroupID": product.sku, "variesBy": varies_by, "hasVariant": variants}

    def _render(self, template: str, **values: Any) -> bytes:
        look = "classic" if self.design == "classic" else "modern"
        page = _templates().get_template(template)
        return page.render(values, shop=self, look=look, prices=self.design != "broken").encode()


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__), autoescape=True, auto_reload=False, trim_blocks=True
    )
    templates.globals.update(departments=DEPARTMENTS)
    templates.filters.update(slug=slugify, link=product_path, image=image_path, money=_money, stock=_stock)
    return templates


def _money(amount: Decimal, currency: str) -> str:
    return f"{({'EUR': '€', 'GBP': '£', 'USD': '$'}).get(currency, currency + ' ')}{amount:,.2f}"


def _stock(availability: str) -> str:
    return re.sub(r"(?<=.)([A-Z])", r" \1", availability).capitalize()
