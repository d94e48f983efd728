"""What the catalog says of each product so far, and how its pages are read."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from stocktake.archive.statements import Statement
from stocktake.extract.product import guarded
from stocktake.html.page import Page
from stocktake.record import Record
from stocktake.text.availability import UNAVAILABLE

_AWAITED = frozenset({"PreOrder", "PreSale", "BackOrder"})


class Terms(NamedTuple):
    """A product's price and stock: all that a cheap night must keep fresh."""

    price: Decimal | None
    regular_price: Decimal | None
    currency: str | None
    availability: str | None
    variants: tuple[tuple[Decimal | None, bool | None], ...]  # The price and stock of each.

    @classmethod
    def of(cls, stated: Record | Statement) -> Terms:
        variants = tuple((variant.price, is_buyable(variant.availability)) for variant in stated.variants)
        return cls(stated.price, stated.regular_price, stated.currency, stated.availability, variants)

    @property
    def buyable(self) -> bool | None:
        return is_buyable(self.availability)

    @property
    def is_awaited(self) -> bool:
        """Whether it can be ordered, but is not there yet."""
        return self.availability in _AWAITED

    def differs(self, other: Terms) -> bool:
        """Of two readings of a page. "Few left" is the same as "in stock", since cards and feeds seldom tell."""
        mine, theirs = ((each._replace(availability=None), each.buyable, each.is_awaited) for each in (self, other))
        return mine != theirs

    def contradicts(self, other: Terms) -> bool:
        pairs = (self.price, other.price), (self.currency, other.currency), (self.buyable, other.buyable)
        return any(mine != theirs for mine, theirs in pairs if mine is not None and theirs is not None)


def read_alone(page: Page) -> Record:
    from stocktake.annotate.fields.judge import judge_fields

    return guarded(page, judge_fields)


@dataclass(frozen=True)
class Published:
    """The last published day. `terms` has the products that were seen on it, by id, with none of their values held."""

    day: date | None = None
    terms: Iterable[tuple[str, Terms]] = ()
    read: Callable[[Page], Record] = read_alone  # The site's current rules.


NOTHING_PUBLISHED = Published()


def is_buyable(availability: str | None) -> bool | None:
    return None if availability is None else availability not in UNAVAILABLE
