from decimal import Decimal

import pytest

from stocktake.extract.variants.fold import fold_variant_pages
from stocktake.extract.variants.linked import parent_url, variant_links
from stocktake.html.document import Document
from stocktake.record import Record, Spec

SHOP = "https://shop.example"
LINKS = "<a href=/stem-black>Stem - Black</a><br><a href=/stem-alloy#top>Stem - Alloy</a>"


def page(beside, below=""):
    return Document.from_html(f"<div><div><h1>Stem</h1>{beside}</div></div>{below}", f"{SHOP}/stem")


def test_links_that_repeat_the_name_are_variant_pages():
    document = page(f"<a href=/stem/reviews>Write a review</a>{LINKS}<a href=/stem-cap>Stem cap</a>")
    assert variant_links(document) == [f"{SHOP}/stem-black", f"{SHOP}/stem-alloy"]


def test_a_lone_link_needs_a_heading_that_says_so():
    link = "<a href=/stem-black>Stem - Black</a>"
    assert variant_links(page(link)) == []
    assert variant_links(page(f"<h2>Variants:</h2>{link}")) == [f"{SHOP}/stem-black"]


@pytest.mark.parametrize(
    "document",
    [
        page(f"{LINKS}<form action=/basket/add><button>Add</button></form>"),
        page(f"{LINKS}<button>Add to cart</button>"),
        page("", "".join(f"<div><img src=a.jpg><a href=/{c}>Stem - {c}</a> $5</div>" for c in "ab")),
        page("", "<h2>Related</h2><ul>" + "".join(f"<li><a href=/{c}>Stem - {c}</a>" for c in "ab") + "</ul>"),
        page(LINKS.replace("href=/", "href=https://other.example/")),
        Document.from_html("<p>No heading</p>"),
    ],
)
def test_products_of_their_own_are_not_variant_pages(document):
    assert variant_links(document) == []


def test_a_page_may_declare_its_parent():
    def declaring(group):
        return page(f'<script type="application/ld+json">{{"@type": "Product", "isVariantOf": {group}}}</script>')

    assert parent_url(declaring('{"url": "/stems/all"}')) == f"{SHOP}/stems/all"
    assert parent_url(declaring('{"@id": "#group"}')) is None
    assert parent_url(declaring('"GROUP-7"')) is None
    assert parent_url(page("")) is None


def child(colour, price, availability, name=None):
    specs = [Spec("UPC", f"ST-{colour}"), Spec("Price", str(price)), Spec("Colour", colour), Spec("Brand", "Acme")]
    name = name or f"Stem - {colour}"
    return Record(colour, f"{SHOP}/{colour}", name=name, price=Decimal(price), availability=availability, specs=specs)


@pytest.mark.parametrize("name", [None, "Stem"])
def test_variant_pages_fold_into_their_product(name):
    product = Record("stem", name="Stem", price=Decimal(25), specs=[Spec("Brand", "Acme")])
    fold_variant_pages(product, [child("Black", 25, "OutOfStock", name), child("Alloy", 24, "InStock", name)])
    assert [(v.options, v.sku, v.price, v.availability, v.url) for v in product.variants] == [
        ({"Colour": "Black"}, "ST-Black", 25, "OutOfStock", f"{SHOP}/Black"),
        ({"Colour": "Alloy"}, "ST-Alloy", 24, "InStock", f"{SHOP}/Alloy"),
    ]
    assert (product.price, product.availability) == (24, "InStock")


def test_without_specifications_the_name_gives_the_option_and_a_failed_page_is_kept():
    product = Record("stem", name="Stem", price=Decimal(25))
    fold_variant_pages(product, [Record("a", name="Stem (90 mm)"), Record("b", f"{SHOP}/b", error="HTTP 500")])
    assert [(variant.options, variant.url) for variant in product.variants] == [
        ({"Option": "90 mm"}, None),
        ({}, f"{SHOP}/b"),
    ]
    assert product.price == 25
