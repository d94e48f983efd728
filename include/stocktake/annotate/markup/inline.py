"""Microdata and RDFa, which differ only in the names of their attributes."""

from __future__ import annotations

from typing import NamedTuple

from lxml.html import HtmlElement

from stocktake.annotate.markup.claims import (
    MACHINE,
    OFFER_FIELDS,
    PRODUCT_TYPES,
    PROPERTIES,
    Described,
    Place,
    local_name,
)
from stocktake.html.document import Document


class _Syntax(NamedTuple):
    name: str
    type: str
    property: str


_SYNTAXES = (_Syntax("microdata", "itemtype", "itemprop"), _Syntax("rdfa", "typeof", "property"))
_OFFER_TYPES = frozenset({"offer", "aggregateoffer", "offer-aggregate", "offering", "pricespecification",
                          "unitpricespecification"})  # fmt: skip
_PAGE_TYPES = frozenset({"webpage", "itempage"})
_GOOD_RELATIONS = {"hascurrencyvalue": "price", "hascurrency": "currency", "hasstockkeepingunit": "sku"}


def read_inline(document: Document) -> list[Described]:
    return [product for syntax in _SYNTAXES for product in _read(document, syntax)]


def _read(document: Document, syntax: _Syntax) -> list[Described]:
    products: dict[HtmlElement | None, Described] = {}
    for element in document.root.xpath(f"//@{syntax.property}/.."):
        for term in element.get(syntax.property).split():
            field = PROPERTIES.get(name := local_name(term)) or _GOOD_RELATIONS.get(name)
            if not field or term.lower().startswith(("og:", "product:", "twitter:", "al:", "fb:")):
                continue
            belongs, scope = _owner(element, field, syntax)
            if belongs:
                if scope not in products:
                    listed = scope is not None and (scope.get(syntax.property) or "").lower().startswith(
                        ("is", "itemlist")
                    )
                    products[scope] = Described(syntax.name, document, scope, listed)
                _claim(products[scope], field, element, syntax)
    return list(products.values())


def _owner(element: HtmlElement, field: str, syntax: _Syntax) -> tuple[bool, HtmlElement | None]:
    """Whether the property is a product's, and which one's. Many pages leave an offer outside any product."""
    for ancestor in element.iterancestors():
        declared = ancestor.get(syntax.type)
        if declared is None:
            continue
        types = {local_name(kind) for kind in declared.split()}
        if types & PRODUCT_TYPES:
            return True, ancestor
        if not types & _PAGE_TYPES and not (types & _OFFER_TYPES and field in OFFER_FIELDS):
            return False, None
    return field in OFFER_FIELDS, None


def _claim(product: Described, field: str, element: HtmlElement, syntax: _Syntax) -> None:
    if element.get(syntax.type) is not None and field in ("brand", "images"):
        wanted = ("name",) if field == "brand" else ("contenturl", "url")
        inner = (
            found for found in element.iterdescendants("*") if local_name(found.get(syntax.property, "")) in wanted
        )
        element = next(inner, element)
    names = ("content", "href", "resource") if field in ("availability", "url") else ("content",)
    if attribute := next((name for name in names if element.get(name)), None):
        options = MACHINE if field == "price" else {}
        product.claim(field, [element.get(attribute)], Place(element, f"/@{attribute}", options=options))
    else:
        product.claim(field, [element], Place(element))
