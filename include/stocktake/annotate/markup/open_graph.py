"""Open Graph and its product extension."""

from __future__ import annotations

from stocktake.annotate.markup.claims import MACHINE, Described, Place
from stocktake.html.document import Document
from stocktake.html.tree import xpath_literal
from stocktake.rules.model import xpath

_FIELDS = {
    "title": "name",
    "description": "description",
    **dict.fromkeys(("image", "image:secure_url", "image:url"), "images"),
    "sale_price:amount": "price",
    "price:amount": "price",
    "price:currency": "currency",
    "original_price:amount": "regular_price",
    "price:standard_amount": "regular_price",
    "availability": "availability",
    "brand": "brand",
    "retailer_item_id": "id",
    "sku": "sku",
    "mfr_part_no": "mpn",
    **dict.fromkeys(("ean", "upc", "gtin", "isbn"), "gtin"),
}
_OTHER_PICTURES = ("//meta[@name='twitter:image']/@content", "//link[@rel='image_src']/@href")


def read_open_graph(document: Document) -> Described:
    product = Described("open graph", document)
    for meta in document.root.iter("meta"):
        attribute = "property" if meta.get("property") else "name"
        term = meta.get(attribute) or ""
        prefix, _, name = term.lower().removeprefix("og:product").partition(":")
        if prefix in ("og", "product", "") and (field := _FIELDS.get(name)):
            selector = xpath(f"//meta[@{attribute}={xpath_literal(term)}]/@content")
            options = MACHINE if field.endswith("price") else {}
            product.claim(field, [meta.get("content") or ""], Place(selector=selector, options=options))
    for other in _OTHER_PICTURES if "images" not in product.claims else []:
        product.claim("images", list(map(str, document.root.xpath(other))), Place(selector=xpath(other)))
    return product
