"""Setting what a witness says beside what the rules read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import Enum
from typing import Any

from rapidfuzz import fuzz, utils

from stocktake.quality.evidence import BUTTON, MARKUP, NO_BUTTON, PAGE
from stocktake.quality.rows import CARD, FEED, VARIANTS, Row
from stocktake.text.availability import UNAVAILABLE

WITNESSED_FIELDS = ("name", "price", "regular_price", "currency", "availability", "sku", "gtin")
OFF_PAGE = frozenset({CARD, FEED})  # They are fetched apart from the page, so either may be the older.
BUTTONS = frozenset({BUTTON, NO_BUTTON})

_CENT = 0.0101
_ALIKE_NAMES = 85
# Shops call these in stock or not as they please.
_NEITHER_STOCK = frozenset({"PreOrder", "PreSale", "BackOrder", "MadeToOrder", "InStoreOnly", "Reserved"})


class Relation(Enum):
    AGREES = "agrees"
    DIFFERS = "differs"
    OTHER_ROLE = "states the former price, or that of another offer"
    SILENT = "says nothing that bears on the value"


Testimony = tuple[str, Any, Relation]  # A witness, what it says, and how that stands to the row's value.


def testimonies(row: Row, field: str) -> Iterator[Testimony]:
    """Of each witness that speaks of the field, and that the value was not itself read from."""
    if (ours := getattr(row.now, field)) is None:
        return
    route = row.evidence.routes.get(field)
    for witness, said in row.evidence.said.items():
        theirs = said.get(field) or (said.get("amounts") if field == "price" else None)
        if theirs is None or (route and route_of(witness, row) == route):
            continue
        relation = _price_relation(row, witness, said) if field == "price" else _relation(field, ours, theirs)
        if field == "currency" and relation is Relation.DIFFERS and not among(row.now.price, said.get("price", ())):
            continue  # Another amount in another currency is another market's offer.
        if relation is not Relation.SILENT:
            yield witness, theirs, relation


def route_of(witness: str, row: Row) -> str:
    """Witnesses with one route share their source, so they are not independent of each other."""
    if witness == VARIANTS:
        return row.evidence.routes.get("variants", MARKUP)
    return BUTTON if witness in BUTTONS else witness if witness in {CARD, FEED, PAGE} else MARKUP


def among(price: float | None, prices: Iterable[float]) -> bool:
    return price is not None and any(abs(price - other) < _CENT for other in prices)


def same_value(field: str, one: Any, other: Any) -> bool:
    if one is None or other is None:
        return one is other
    if field in {"price", "regular_price"}:
        return among(float(one), [float(other)])
    return _relation(field, one, other) is not Relation.DIFFERS


def _relation(field: str, ours: Any, theirs: Any) -> Relation:
    if ours == theirs:
        return Relation.AGREES
    if field == "availability":
        if {ours, theirs} & _NEITHER_STOCK:
            return Relation.SILENT
        agrees = (ours in UNAVAILABLE) == (theirs in UNAVAILABLE)
    elif field == "name":  # Cards cut names short, and markup adds the brand or the variant.
        agrees = fuzz.token_set_ratio(ours, theirs, processor=utils.default_process) >= _ALIKE_NAMES
    elif field == "regular_price":
        agrees = among(ours, [theirs])
    else:
        agrees = str(ours).casefold().lstrip("0") == str(theirs).casefold().lstrip("0")
    return Relation.AGREES if agrees else Relation.DIFFERS


def _price_relation(row: Row, witness: str, said: dict[str, Any]) -> Relation:
    now, prices = row.now, said.get("price")
    assert now.price is not None
    if not prices:  # A card with several amounts, and no telling which is the price.
        return Relation.SILENT if among(now.price, said["amounts"]) else Relation.DIFFERS
    if among(now.price, prices):
        is_lowest = witness in OFF_PAGE or among(now.price, prices[:1])
        return Relation.AGREES if is_lowest else Relation.SILENT
    is_other_market = now.currency and said.get("currency", now.currency) != now.currency
    is_rounded = now.price.is_integer() and any(abs(now.price - p) <= 0.5 and round(p, 2) != p for p in prices)
    is_in_range = witness not in OFF_PAGE and prices[0] < now.price < prices[-1]
    if is_other_market or is_rounded or is_in_range or among(row.net_price, prices):
        return Relation.SILENT
    own = [variant.price for variant in row.variants if variant.price]
    if witness != VARIANTS and among(now.price, own) and any(among(price, own) for price in prices):
        return Relation.SILENT  # Each gives the price of another variant.
    if any(among(other, prices) for other in (now.regular_price, *row.offer_prices)):
        return Relation.OTHER_ROLE
    return Relation.DIFFERS
