"""What each kind of markup states about the page's own product. It is quick enough for every page of every night."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from stocktake.annotate.markup.claims import Described
from stocktake.annotate.markup.open_graph import read_open_graph
from stocktake.annotate.markup.schema_org import read_products
from stocktake.annotate.markup.state import read_state
from stocktake.html.document import Document
from stocktake.html.schema import SYNTAXES
from stocktake.html.subject import SAME_NAME, Subject, subject_of
from stocktake.text.availability import best_availability

SOURCES = (*SYNTAXES, "open graph", "state")


@dataclass(frozen=True, slots=True)
class Statement:
    """A value is None where it is not stated, or where the product's offers differ in it."""

    name: str | None = None
    sku: str | None = None
    gtin: str | None = None
    mpn: str | None = None
    price: Decimal | None = None  # The lowest.
    regular_price: Decimal | None = None
    currency: str | None = None
    availability: str | None = None  # The best.
    prices: frozenset[Decimal] = frozenset()  # Of all its offers.
    skus: frozenset[str] = frozenset()


def statements(document: Document, name: str | None = None, sources: Iterable[str] = SOURCES) -> dict[str, Statement]:
    """By source. `name` helps to tell the page's product from others that the markup describes."""
    subject = subject_of(document).also_named(name)
    found = {source: _own_products(document, source, subject) for source in sources}
    return {source: _statement(products) for source, products in found.items() if products}


def _own_products(document: Document, source: str, subject: Subject) -> list[Described]:
    tree = document.tree
    if source == "open graph":
        product = read_open_graph(document, tree)
        return [product] if product.mentions.keys() - {"description", "images"} else []
    if source == "state":
        named = read_state(document, tree, lambda text: subject.likeness(text) >= SAME_NAME)
        return [found] if (found := next((product for product in named if product.first("price")), None)) else []
    products = read_products(document, tree, [source])
    scores = {id(product): subject.evidence(product.first("name"), product.first("url")) for product in products}
    unlisted = [product for product in products if not product.listed]
    if (best := max((scores[id(product)] for product in unlisted), default=0)) > 0:
        own = [product for product in unlisted if scores[id(product)] == best]
        loose = [product for product in unlisted if product.scope is None and "name" not in product.mentions]
        return own if any("price" in product.mentions for product in own) else own + loose
    if listed := [product for product in products if scores[id(product)] > 0]:
        return listed if len(listed) == 1 else []
    return unlisted if len(unlisted) == 1 and best == 0 else []


def _statement(products: list[Described]) -> Statement:
    def values(field: str) -> list[Any]:
        return [value for product in products for value in product.values(field)]

    def only(field: str) -> Any | None:
        return found.pop() if len(found := set(values(field))) == 1 else None

    is_ranked = products[0].syntax not in SYNTAXES  # There, further prices are other roles, not other offers.
    currencies = set(values("currency"))
    prices = frozenset(values("price")[: 1 if is_ranked else None])
    price = min(prices, default=None) if len(currencies) < 2 else None
    former = only("regular_price") if len(prices) == 1 else None
    return Statement(
        name=next(filter(None, (product.first("name") for product in products)), None),
        sku=only("sku"),
        gtin=only("gtin"),
        mpn=only("mpn"),
        price=price,
        regular_price=former if price and former and former > price else None,
        currency=currencies.pop() if len(currencies) == 1 else None,
        availability=best_availability(values("availability")),
        prices=prices,
        skus=frozenset(values("sku")),
    )
