"""What markup claims, and where a rule would find the same."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from lxml.html import HtmlElement

from stocktake.extract.fields import FieldReader
from stocktake.html.document import Document
from stocktake.html.tree import LxmlTree
from stocktake.rules.items import Item
from stocktake.rules.model import Option, Selector

MACHINE: dict[str, Option] = {"machine": True}


@dataclass(frozen=True)
class Place:
    """Either an element, for which an XPath must still be found, or a finished selector."""

    element: HtmlElement | None = None
    suffix: str = ""  # Leads on from the element, as "/@content" or "/text()" does.
    selector: Selector | None = None
    options: dict[str, Option] = field(default_factory=dict)
    pattern: str = ""  # Picks the value out of a longer text.


@dataclass(frozen=True)
class Claim:
    value: Any
    place: Place


@dataclass
class Described:
    """One product as one kind of markup describes it. A page may describe many."""

    syntax: str
    document: Document
    scope: HtmlElement | None = None
    listed: bool = False  # One of a list, or another product's accessory.
    claims: dict[str, list[Claim]] = field(default_factory=dict)  # Record's fields, and "url" and "id".
    offers: list[dict[str, Claim]] = field(default_factory=list)  # The claims that were made together.

    def claim(self, name: str, items: list[Item], place: Place) -> None:
        reader = FieldReader(self.document, LxmlTree(self.document.root), place.options)
        if items and (value := reader.read(name, items)):
            self.claims.setdefault(name, []).append(Claim(value, place))

    def first(self, name: str) -> Any | None:
        return self.claims[name][0].value if name in self.claims else None


def local_name(term: str) -> str:
    """`Product` from `https://schema.org/Product` or `schema:Product`, in lower case."""
    return term.strip().rstrip("/").rpartition("/")[2].rpartition("#")[2].rpartition(":")[2].lower()


PRODUCT_TYPES = frozenset({"product", "productgroup", "productmodel", "individualproduct", "someproducts", "book",
                           "vehicle", "car", "softwareapplication", "videogame"})  # fmt: skip
FORMER_PRICE_TYPES = frozenset({"listprice", "strikethroughprice", "msrp", "srp", "regularprice"})
# schema.org's properties, in lower case, and the fields that they fill.
PROPERTIES = {
    "name": "name",
    "brand": "brand",
    "manufacturer": "brand",
    "sku": "sku",
    "productid": "id",
    "identifier": "id",
    "mpn": "mpn",
    **dict.fromkeys(("gtin", "gtin13", "gtin12", "gtin14", "gtin8", "isbn", "ean"), "gtin"),
    "description": "description",
    "image": "images",
    "url": "url",
    "lowprice": "price",
    "price": "price",
    "pricecurrency": "currency",
    "currency": "currency",
    "availability": "availability",
}
OFFER_FIELDS = frozenset({"price", "currency", "availability", "sku", "gtin", "mpn"})
