"""An old shop in a table layout, with one <title> on every page."""

import pytest

from stocktake.annotate.pagetype.classify import classify_page
from stocktake.html.document import Document
from stocktake.html.page import Page, PageList
from stocktake.induce.sampling import Sampler
from stocktake.progress import LOGGED
from tests.crawl.discovery.simulated import Shop

NAME = "Janex Cycle Shop"
LINKED, PLAIN = f'<h1><a href="/">{NAME}</a></h1>', f"<h1>{NAME}</h1>"
PRODUCTS = {f"/index.php?k={n % 3}&t={n}": f"Romet Trail TM{400 + 7 * n}" for n in range(18)}


class OldShop(Shop):
    logo = LINKED

    def _html(self, url):
        path = url.removeprefix(self.origin)
        menu = {f"/index.php?k={k}": k for k in range(3)}
        if path in PRODUCTS:
            body = (
                f'<h2>{PRODUCTS[path]}</h2><img src="/f.jpg"><p>Price: <b>$219.00</b></p><p>Frame: steel<br>'
                'Weight: 9 kg</p><form method="post"><input type="submit" value="Add to cart"></form>'
            )
        elif path in menu:
            row = '<tr><td><img src="/f.jpg"></td><td><a href="{}">{}</a></td><td>$219.00</td></tr>'
            rows = (row.format(*product) for product in list(PRODUCTS.items())[menu[path] :: 3])
            body = f"<h2>Department {menu[path]}</h2><table>{''.join(rows)}</table>"
        elif path == "/":
            body = "<p>Welcome</p>"
        else:
            return None
        links = "".join(f'<a href="{link}">Department {k}</a><br>' for link, k in menu.items())
        return f"""<html><head><title>{NAME}</title></head><body><table><tr><td colspan="3">{self.logo}</td></tr>
        <tr><td>{links}</td><td>{body}</td><td><a href="/index.php?k=0&t=0">Our pick</a><br>$219.00</td></tr></table>"""


def test_a_title_that_repeats_the_logo_does_not_hide_the_product():
    url = Shop.origin + next(iter(PRODUCTS))
    assert classify_page(Document.from_html(OldShop()._html(url), url)).page_type == "product"


@pytest.mark.parametrize("logo", [LINKED, PLAIN, '<a href="/"><img src="/logo.gif"></a>'])
def test_its_products_are_found_and_studied(logo):
    shop = OldShop()
    shop.logo = logo
    urls = [product.url for product in shop.discover().products]
    assert sorted(urls) == sorted(shop.origin + path for path in PRODUCTS)
    sampler = Sampler(PageList([Page(url, url, shop._html(url).encode()) for url in urls]), LOGGED)
    sampler.fill(None, ())
    assert sampler.looks_like_a_shop and len(sampler.products) == len(PRODUCTS)
