"""Servers that keep each platform's documented paging, caps, units and errors. None is the real software."""

import json
import re
from urllib.parse import parse_qsl, urlsplit

from tests.crawl.loopback import Answer, Server


def as_json(content, status=200, **headers):
    return Answer(json.dumps(content), status, {"Content-Type": "application/json", **headers})


class FeedServer(Server):
    """Product n costs n + 10.50. Every third has two sizes, of which the dearer is sold out; every fifth is reduced."""

    homepage = ""

    def __init__(self, size, routes=None):
        super().__init__(routes)
        self.numbers = list(range(size))

    def answer(self, request):
        parts = urlsplit(request.path)
        if request.path in self.routes:
            return super().answer(request)
        if parts.path.endswith("/") and not parts.query:
            return Answer(f"<html><head>{self.homepage.replace('URL', self.url)}</head></html>")
        return self.feed(parts.path, dict(parse_qsl(parts.query))) or Answer("not here", 404)


def offers(number):
    """Each as its size, cents, former cents and stock."""
    cents = number * 100 + 1050
    former = cents + 500 if number % 5 == 0 else None
    if number % 3:
        return [(None, cents, former, True)]
    return [("S", cents, former, True), ("L", cents + 200, None, False)]


def sku(number, size):
    return f"K{number}{size or ''}"


def shopify_product(handle, title, variants, vendor="Norvik"):
    """Each variant is its SKU, size, cents, former cents and stock."""
    return {
        "handle": handle,
        "title": title,
        "vendor": vendor,
        "product_type": "Kettles",
        "options": [{"name": "Size" if variants[0][1] else "Title", "position": 1}],
        "variants": [
            {
                "id": place + 1,
                "option1": size or "Default Title",
                "sku": code,
                "price": f"{cents / 100:.2f}",
                "compare_at_price": former and f"{former / 100:.2f}",
                "available": available,
                "featured_image": None,
            }
            for place, (code, size, cents, former, available) in enumerate(variants)
        ],
    }


def shopify_page(items, query, make, ceiling=25_000):
    limit, page = min(int(query.get("limit", 30)), 250), int(query.get("page", 1))
    if page * limit > ceiling:
        return as_json({"errors": "Page * Limit exceeds the 25000 limit."}, 400)
    return as_json({"products": [make(item) for item in items[(page - 1) * limit : page * limit]]})


class Shopify(FeedServer):
    market, ceiling = "", 25_000

    @property
    def homepage(self):
        return (
            '<script>Shopify.theme = {}; Shopify.currency = {"active":"EUR","rate":"1.0"};'
            f'Shopify.routes.root = "{self.market}/";</script>'
        )

    def feed(self, path, query):
        def make(n):
            return shopify_product(f"kettle-{n}", f"Kettle & lid {n}", [(sku(n, o[0]), *o) for o in offers(n)])

        return shopify_page(self.numbers, query, make, self.ceiling) if path == f"{self.market}/products.json" else None


class WooCommerce(FeedServer):
    homepage = '<link rel="https://api.w.org/" href="URL/wp-json/"><style>.woocommerce{}</style>'
    decimals, hidden = 2, frozenset()

    def feed(self, path, query):
        if "/wc/store/v1/products" not in {path.removeprefix("/wp-json"), query.get("rest_route")}:
            return None
        size, page = int(query.get("per_page", 10)), int(query.get("page", 1))
        if size > 100:
            return as_json({"code": "rest_invalid_param"}, 400)
        if query.get("type") == "variation":
            items = [self._item(n, offer, n * 10 + k) for n in self.numbers[::3] for k, offer in enumerate(offers(n))]
        else:
            items = [
                self._product(n) for n in self.numbers if n not in self.hidden or "catalog_visibility" not in query
            ]
        totals = {"X-WP-Total": len(items), "X-WP-TotalPages": -(-len(items) // size)}
        return as_json(items[(page - 1) * size : page * size], **totals)

    def _item(self, number, offer, identifier):
        size, cents, former, available = offer
        price, regular = (str(amount * 10**self.decimals // 100) for amount in (cents, former or cents))
        prices = {"price": price, "regular_price": regular, "sale_price": price, "currency_code": "EUR"}
        return {
            "id": identifier,
            "sku": sku(number, size),
            "permalink": f"{self.url}/product/kettle-{number}/",
            "on_sale": bool(former),
            "is_in_stock": available,
            "prices": prices | {"currency_minor_unit": self.decimals},
        }

    def _product(self, n):
        sizes = [offer[0] for offer in offers(n) if offer[0]]
        return self._item(n, (None, *offers(n)[0][1:]), -n) | {
            "name": f"Kettle &#038; <b>lid</b> {n}",
            "brands": [{"name": "Norvik"}],
            "categories": [{"name": "Kettles"}],
            "attributes": [{"name": "Size", "terms": [{"name": size, "slug": size.lower()} for size in sizes]}],
            "variations": [
                {"id": n * 10 + k, "attributes": [{"name": "Size", "value": size.lower()}]}
                for k, size in enumerate(sizes)
            ],
        }


class Magento(FeedServer):
    homepage = '<script>var BASE_URL = "URL\\u002F";</script><script type="text/x-magento-init">{}</script>'
    window, store_view = 10_000, ""

    def feed(self, path, query):
        if path != "/graphql":
            return None
        text = query["query"]
        size, page = (int(re.search(rf"{name}:(\d+)", text)[1]) for name in ("pageSize", "currentPage"))
        pages = -(-len(self.numbers) // size)
        is_malformed = text.count("{") != text.count("}") or not re.search("filter:|search:", text)
        if is_malformed or size > 300 or page > pages or page * size > self.window:
            return as_json({"errors": [{"message": "The page is not available."}], "data": {"products": None}})
        items = [self._product(n) for n in self.numbers[(page - 1) * size : page * size]]
        products = {"total_count": len(self.numbers), "page_info": {"total_pages": pages}, "items": items}
        return as_json(
            {"data": {"storeConfig": {"base_link_url": f"{self.url}/{self.store_view}"}, "products": products}}
        )

    def _item(self, number, size, cents, former, available):
        prices = {
            "regular_price": {"value": (former or cents) / 100},
            "final_price": {"value": cents / 100, "currency": "EUR"},
        }
        status = "IN_STOCK" if available else "OUT_OF_STOCK"
        return {"sku": sku(number, size), "stock_status": status, "price_range": {"minimum_price": prices}}

    def _product(self, n):
        product = self._item(n, None, *offers(n)[0][1:]) | {
            "name": f"Kettle &amp; lid {n}",
            "url_key": f"kettle-{n}",
            "url_suffix": ".html",
            "categories": [{"name": "Kettles", "level": 2, "breadcrumbs": None}],
        }
        if n % 3 == 0:
            product["configurable_options"] = [{"attribute_code": "size", "label": "Size"}]
            product["variants"] = [
                {"attributes": [{"code": "size", "label": offer[0]}], "product": self._item(n, *offer)}
                for offer in offers(n)
            ]
        return product


class Vtex(FeedServer):
    homepage = '<link href="https://shop.vtexassets.com/site.css">'
    departments = 2

    def feed(self, path, query):
        if path.startswith("/api/catalog_system/pub/category/tree/"):
            return as_json([{"id": number, "children": []} for number in range(self.departments)])
        if path != "/api/catalog_system/pub/products/search":
            return None
        first, last = int(query["_from"]), int(query["_to"])
        if first > 2500 or last - first >= 50:
            return as_json("The range is not allowed.", 400)
        found = [n for n in self.numbers if query.get("fq") in {None, f"C:/{n % self.departments}/"}]
        products = [self._product(n) for n in found[first : last + 1]]
        return as_json(products, 206 if last + 1 < len(found) else 200, resources=f"{first}-{last}/{len(found)}")

    def _product(self, n):
        def item(size, cents, former, available):
            offer = {"Price": cents / 100, "ListPrice": (former or cents) / 100, "IsAvailable": available}
            sellers = [
                {"sellerDefault": False, "commertialOffer": {"Price": 1.0, "IsAvailable": True}},
                {"sellerDefault": True, "commertialOffer": offer | {"AvailableQuantity": 99999}},
            ]
            options = {"variations": ["Size"], "Size": [size]} if size else {}
            return {"itemId": sku(n, size), "ean": "4006381333931", "sellers": sellers, **options}

        return {
            "productName": f"Kettle & lid {n}",
            "brand": "Norvik",
            "linkText": f"kettle-{n}",
            "categories": ["/Kettles/"],
            "items": [item(*offer) for offer in offers(n)],
        }
