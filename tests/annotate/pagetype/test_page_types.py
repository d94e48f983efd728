import pytest

from stocktake.annotate.pagetype.classify import classify_page
from stocktake.html.document import Document

TABLE = "<table><tr><th>Weight</th><td>5 g</td></tr><tr><th>Colour</th><td>Red</td></tr></table>"


def cards(count, price="$19.00"):
    card = "<li><a href='/p/{0}'><img src=a.jpg></a><h3><a href='/p/{0}'>Compact camera {0}</a></h3><b>{1}</b></li>"
    return "<ul>" + "".join(card.format(number, price) for number in range(count)) + "</ul>"


def page(html, path="/page"):
    return Document.from_html(html, f"https://shop.example{path}")


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (f"<h1>Acme Z5</h1><p>$19.99</p>{TABLE}", "product"),
        ("<h1>Acme Z5</h1><span>19,99 €</span>", "product"),
        (f"<h1>Acme Z5</h1><p>$19.99</p>{TABLE}<h2>More</h2>{cards(8)}", "product"),
        (
            "<h1>急須 山吹</h1><img src=a.jpg><p>3,300円</p><form><input value=1><button>入れる</button></form>",
            "product",
        ),
        (f"<title>Чайник Уют</title><div>Чайник Уют</div><div>1 290 руб.</div>{TABLE}", "product"),
        ('<script type=\'application/ld+json\'>{"@type": "Product"}</script><div id=app></div>', "product"),
        (f"<body class='single single-product'><h1>Camera</h1>{cards(12)}</body>", "product"),
        (f"<h1>Cameras</h1>{cards(12)}", "listing"),
        (f"<h1>Cameras</h1>{cards(1)}", "listing"),
        (f"<h1>كاميرات</h1>{cards(6, '١٢٠ ر.س')}", "listing"),
        (f"<meta property=og:type content=product><h1>Cameras</h1>{cards(12)}", "listing"),
        ("<h1>Cameras</h1>" + "".join(f"<a href=/p/{n}>Z{n}</a> $1{n}.00<br>" for n in range(9)), "listing"),
        ("".join(f"<a href=/p/{n}>{n}</a>" for n in range(6)), "listing"),
        ("<h1>About us</h1><p>We have sold cameras since 1990, and we ship free over $50.</p>", "other"),
        ("<h1>Sign in</h1><form><input type=email><input type=password><button>Go</button></form>", "other"),
        ("<h1>Your cart</h1><p>Total: $0.00</p>", "other"),
        ("<div id=app></div>", "other"),
        ("<h1>Warenkorb</h1><p>Ihr Warenkorb ist leer.</p><p>Summe: 0,00 €</p><p>Versand: 4,90 €</p>", "other"),
        (f"<h1>Contact us</h1><img src=map.jpg>{TABLE}<form><input type=email><textarea></textarea></form>", "other"),
        ("<h1>Acme Z5</h1><img src=a.jpg><p>A light camera.</p><p>This product is sold out.</p>", "product"),
        ("<h1>Acme Z5</h1><img src=a.jpg><p>Eine leichte Kamera.</p><p>Derzeit nicht verfügbar</p>", "product"),
    ],
)
def test_small_pages(html, expected):
    verdict = classify_page(page(html))
    assert verdict.page_type == expected
    assert (verdict.product_probability >= 0.5) == (expected == "product")


def test_a_review_form_that_repeats_the_product_is_not_a_second_product():
    html = f"<h1>Acme Z5</h1><p>$19.99</p>{TABLE}<form><textarea></textarea></form>"
    assert classify_page(page(html, "/z5/")).page_type == "product"
    assert classify_page(page(html, "/z5/reviews/add/")).page_type == "other"


def test_scripts_are_no_evidence():
    html = f"<h1>Acme Z5</h1><p>$19.99</p>{TABLE}"
    assert classify_page(page(html + "<script src=a.js></script><script>buy('$5')</script>")) == classify_page(
        page(html)
    )
