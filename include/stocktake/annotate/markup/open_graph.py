"""Open Graph and its product extension."""

from __future__ import annotations

from stocktake.annotate.markup.claims import MACHINE, Described, Selected
from stocktake.html.document import Document
from stocktake.html.schema import meta_tags
from stocktake.html.tree import Tree, xpath_literal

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


def read_open_graph(document: Document, tree: Tree) -> Described:
    product = Described("open graph", document, tree)
    tags = meta_tags(document, tree)
    names = {term: term.removeprefix("og:product").partition(":") for term in tags}
    terms = [term for term, (prefix, _, name) in names.items() if prefix in ("og", "product", "") and name in _FIELDS]
    for term in sorted(terms, key=lambda term: "sale_price" not in term):
        field = _FIELDS[names[term][2]]
        for meta in tags[term]:
            attribute = "property" if tree.attribute(meta, "property") else "name"
            path = f"//meta[@{attribute}={xpath_literal(tree.attribute(meta, attribute) or '')}]/@content"
            options = MACHINE if field.endswith("price") else None
            product.note(field, Selected([tree.attribute(meta, "content") or ""], path), options)
    for path in _OTHER_PICTURES if "images" not in product.mentions else ():
        product.note("images", Selected(tree.select(tree.root, path), path))
    return product
