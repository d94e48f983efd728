"""Two overlapping shops, five nights: the history and change views against the shops' own records."""

import copy
from datetime import timedelta

from stocktake.demo.shop import DemoShop
from tests.pipeline.shops import Nights, query


class Books:
    """What a shop really offered on each night on which it could be reached."""

    def __init__(self, nights):
        self.nights, self.days = nights, {}

    def night(self):
        shop = self.nights.shop
        assert self.nights.next() == (1 if shop.outage else 0)
        if not shop.outage:
            self.days[self.nights.day] = {shop.product_url(p): copy.deepcopy(p) for p in shop.products}

    def history(self):
        return {
            (day, url, getattr(offer, "options", None) and offer.sku, offer.price, offer.availability)
            for day, products in self.days.items()
            for url, product in products.items()
            for offer in (product, *product.variants)
        }

    def changes(self):
        found = set()
        for (_, before), (day, after) in zip(self.days.items(), list(self.days.items())[1:], strict=False):
            found |= {(day, url, "new") for url in after.keys() - before.keys()}
            found |= {(day, url, "withdrawn") for url in before.keys() - after.keys()}
            for change, field in (("price", "price"), ("availability", "availability"), ("specification", "specs")):
                both = before.keys() & after.keys()
                found |= {
                    (day, url, change) for url in both if getattr(before[url], field) != getattr(after[url], field)
                }
        return found

    def assert_equal_to_the_catalog(self):
        urls = "(SELECT DISTINCT site, product_id, url FROM products_by_day)"
        history = (
            f"SELECT day, url, variant_id, price, availability FROM price_history JOIN {urls} USING (site, product_id)"
        )
        changes = f"SELECT day, u.url, change FROM changes JOIN {urls} u USING (site, product_id)"
        home, name = self.nights.home, self.nights.name
        assert set(query(home, f"{history} WHERE site = ?", name)) == self.history()
        assert set(query(home, f"{changes} WHERE site = ? AND variant_id IS NULL", name)) == self.changes()
        self.nights.assert_right()


def test_history_and_changes_equal_the_shops_own_records(tmp_path):
    with DemoShop(24) as lark, DemoShop(24, seed=1, name="Wren & Co") as wren:
        books = [Books(Nights(lark, tmp_path, "lark")), Books(Nights(wren, tmp_path, "wren"))]
        newcomer = lark.products.pop()
        plain = [product for product in lark.products if product.specs and not product.variants]

        def night():
            for shop in books:
                shop.night()

        night()
        plain[0].reprice("11.10")
        next(product for product in wren.products if product.variants).reprice("222.20")
        del wren.products[3]
        night()
        wren.outage = True
        lark.products.append(newcomer)
        plain[1].specs[0] = plain[1].specs[0]._replace(value="3 units")
        night()
        wren.outage = False
        wren.products[0].reprice("33.30")
        lark.design = "modern"
        night()
        lark.products.remove(plain[2])
        plain[3].availability = "OutOfStock" if plain[3].availability == "InStock" else "InStock"
        night()

        assert {change for _, _, change in books[0].changes()} >= {"new", "withdrawn", "price", "specification"}
        for shop in books:
            shop.assert_equal_to_the_catalog()
        nights = books[1].nights
        outage = query(
            nights.home, "SELECT status FROM runs WHERE site = 'wren' AND day = ?", nights.day - timedelta(days=2)
        )
        assert outage == [("failed",)]
        matched = query(nights.home, "SELECT count(*) FROM matches WHERE site = 'lark'")[0][0]
        assert matched == len({p.model for p in lark.products} & {p.model for p in wren.products}) > 0
