"""The conventions of shop platforms, old and new, give every product once and nothing else."""

import pytest

from tests.crawl.discovery.simulated import ENGLISH
from tests.crawl.discovery.skinned import DETAIL, FRAME, SkinnedShop

GERMAN = ENGLISH | {"buy": "In den Warenkorb", "price": "{},90 €*", "lang": "de"}
JAPANESE = ENGLISH | {"buy": "カートに入れる", "price": "{},900円(税込)", "lang": "ja"}
TABLES = """<html><head><title>{title}</title>{head}</head><body><table><tr><td><a href="{origin}/index.php">
<img src="/logo.gif"></a>{tools}</td></tr></table><table><tr><td width="125"><ul>{menu}</ul><ul>{footer}</ul></td>
<td>{content}</td><td width="125"><b>New</b><ul>{bestseller}</ul></td></tr></table></body></html>"""
LOGO_HEADING = FRAME.replace(
    '<a class="logo" href="/">Larch and Co</a>', '<h1><a href="{origin}/index.php">Larch and Co</a></h1>'
).replace("<nav>", "<p>Call us</p>" * 9 + "<nav>")
REVIEWS = "<h1>{name}</h1><p>{price}</p><img src=/i/{id}.jpg><p>There are no reviews.</p><a href='{url}'>Back</a>"
QUERY = {
    "product": "/index.php?route=product/product&product_id={id}",
    "category": "/index.php?route=product/category&path={id}",
    "department": "/index.php?route=product/category&path={id}",
}
PLATFORMS = {
    "shopify": {
        "product": "/products/{slug}", "listed_as": "/collections/{category}/products/{slug}", "canonical": "own",
        "category": "/collections/{slug}", "department": "/collections/{slug}", "brand": "/vendors?q={slug}",
        "card": """<li class="grid__item"><div class="card-wrapper"><div class="card"><div class="card__inner">
            <div class="media"><img src="/i/{id}.jpg"></div></div><div class="card__content"><div><h3>
            <a href="{url}?variant=4{id}1">{name}</a></h3><span class="price-item">{price}</span>
            <a class="swatch" href="{url}?variant=4{id}2"></a></div></div></div></div></li>""",
        "page_link": '<li><a href="{url}" aria-label="Page {n}">{n}</a></li>',
    },
    "magento": {
        "product": "/{slug}.html", "listed_as": "/{category}/{slug}.html", "category": "/{slug}.html",
        "department": "/{slug}.html", "page": "?p={n}", "departments_list": True,
        "tools": '<a href="{here}___store=default">Store</a><a href="/customer/account/login/referer/aHR0/">In</a>',
        "toolbar": '<a href="{here}product_list_mode=list">List</a><a href="{here}price=10-20">$10.00 - $19.99</a>'
                   '<a href="{here}price=20-30">$20.00 - $29.99</a>',
        "pager_frame": '<div class="pages"><ul class="items pages-items">{links}</ul></div>',
        "page_link": '<li class="item"><a class="page" href="{url}"><span>Page</span> <span>{n}</span></a></li>',
        "sides": {"/review/product/list/id/{id}/": DETAIL + "<h2>Customer reviews</h2>"},
        "card": """<li class="item"><a href="{url}"><img src="/i/{id}.jpg"></a><h2><a href="{url}">{name}</a></h2>
            <a href="/review/product/list/id/{id}/">2 reviews</a><span class="price">{price}</span></li>""",
    },
    "opencart": QUERY | {
        "listed_as": QUERY["product"] + "&from={category}", "canonical": "own",
        "brand": "/index.php?route=product/manufacturer/info&manufacturer_id={id}",
        "heading": "<h2>{title}</h2>", "next_link": '<a href="{url}">&gt;</a>',
    },
    "a logo as the only h1": QUERY | {"frame": LOGO_HEADING, "heading": "<h2>{title}</h2>",
                                      "detail": DETAIL.replace("h1>", "h2>")},
    "the same h1 on every product": QUERY | {
        "detail": "<h1>Product details</h1>" + "<p>Free delivery</p>" * 9 + DETAIL.replace("h1>", "h2>"),
    },
    "oscommerce": {
        "product": "/product_info.php?products_id={id}", "category": "/index.php?cPath={id}", "frame": TABLES,
        "listed_as": "/product_info.php?cPath={category}&products_id={id}", "department": "/index.php?cPath={id}",
        "brand": "/index.php?manufacturers_id={id}", "grid": "<table>{cards}</table>",
        "tools": '<a href="{here}language=en"><img src=/en.gif></a><a href="{here}language=de"><img src=/de.gif></a>',
        "toolbar": '<a href="{here}sort=2d">Name</a> <a href="{here}sort=3a">Price</a>',
        "card": '<tr><td><a href="{url}"><img src="/i/{id}.jpg"></a><td><a href="{url}">{name}</a><td>{price}</tr>',
        "pager_frame": "<table><tr><td>Result Pages: {links}</td></tr></table>",
        "next_link": '<a href="{url}">[Next&nbsp;&gt;&gt;]</a>',
        "detail": DETAIL + '<a href="/product_reviews.php?products_id={id}"><img src=/reviews.gif></a>',
        "sides": {"/product_reviews.php?products_id={id}": REVIEWS + "<a href='/cart'>{buy}</a>"},
    },
    "prestashop": {
        "product": "/{category}/{id}-{slug}.html", "category": "/{id}-{slug}", "department": "/{id}-{slug}",
        "brand": "/brand/{id}-{slug}", "canonical": "own", "departments_list": True,
        "listed_as": "/{category}/{id}-7-{slug}.html",
        "toolbar": '<a href="{here}order=product.price.asc">Prix</a><a href="{here}q=Taille-S">S</a>',
        "words": ENGLISH | {"buy": "Ajouter au panier", "price": "{},90\xa0€", "lang": "fr"},
    },
    "bigcommerce": {
        "product": "/{slug}/", "category": "/{slug}/", "department": "/{slug}/", "brand": "/brands/{slug}/",
        "card": """<li class="product"><article class="card"><figure><a href="{url}"><img src="/i/{id}.jpg"></a>
            <a href="/quickview.php?id={id}">Quick view</a></figure><h4><a href="{url}">{name}</a></h4>
            <span class="price">{price}</span></article></li>""",
        "sides": {"/quickview.php?id={id}": "<html><body>" + DETAIL + "<a href='{url}'>Full details</a>"},
    },
    "shopware": {
        "product": "/{slug}/SW{id}", "category": "/{slug}/", "department": "/{slug}/", "page": "?p={n}",
        "words": GERMAN, "pager_frame": '<nav aria-label="pagination"><ul class="pagination">{links}</ul></nav>',
        "page_link": '<li class="page-item"><input type="radio" name="p" id="p{n}" value="{n}">'
                     '<label class="page-link" for="p{n}">{n}</label></li>',
    },
    "ec-cube": {
        "product": "/products/detail/{id}", "category": "/products/list?category_id={id}", "words": JAPANESE,
        "department": "/products/list?category_id={id}", "page": "?pageno={n}", "heading": "",
        "frame": LOGO_HEADING, "detail": DETAIL.replace("h1>", "h2>"), "page_link": "",
        "next_link": '<a href="{url}">次へ</a>', "pager_frame": "<div>{links}</div>",
    },
    "cursors": {
        "page": "?cursor={n}", "page_value": lambda n: f"eyJsYXN0X2lk{n * 7919:x}Q", "page_link": "",
        "pager_frame": "<div>{links}</div>", "next_link": '<a href="{url}">Load more ↓</a>',
    },
    "a next link in an unknown language": {
        "page": "?lk={n}", "page_link": "", "pager_frame": "{links}", "next_link": '<a href="{url}">Järgmine</a>',
    },
    "a form that chooses the page": {
        "page": "?pg={n}", "page_link": '<option value="{n}">{n}</option>',
        "pager_frame": '<form method="get"><select name="pg" onchange="this.form.submit()">{links}</select></form>',
    },
    "printable copies": {
        "detail": DETAIL + '<a href="/print/{id}">Print</a><a href="{here}currency=EUR">EUR</a>',
        "sides": {"/print/{id}": "<html><body>" + DETAIL},
    },
    "prices only after logging in": {
        "card": '<li><a href="{url}"><img src="/i/{id}.jpg">{name}</a></li>',
        "detail": """<h1>{name}</h1><img src="/i/{id}.jpg" alt="{name}"><p>Item no. {id}</p><p>{prose}</p>
            <table><tr><th>Weight<td>2 kg<tr><th>Width<td>30 cm<tr><th>Finish<td>Oiled</table>""",
        "product": "/{slug}", "category": "/{slug}", "department": "/{slug}",
    },
    "cards with no picture link": {
        "card": """<div class="tile"><div style="background:url(/i/{id}.jpg)"></div><h3>{name}</h3><b>{price}</b>
            <a href="{url}">Details</a></div>""",
        "grid": "<div>{cards}</div>", "product": "/{id}.htm", "category": "/{id}.htm", "department": "/{id}.htm",
    },
}  # fmt: skip


@pytest.mark.parametrize("platform", PLATFORMS)
def test_every_product_is_found_once(platform):
    shop = SkinnedShop(**{"size": 48, "categories": 4, "per_page": 4} | PLATFORMS[platform])
    found = shop.discover()
    assert shop.found(found) == shop.expected()
    assert found.complete
    assert shop.overhead() <= 130
