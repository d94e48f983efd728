"""What the matcher knows of a product in a shop, and where it gets it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from stocktake.matching.traits import colour_value


class OfferVariant(NamedTuple):
    id: str
    options: Mapping[str, str | None]
    sku: str | None = None
    gtin: str | None = None


@dataclass(slots=True)
class Offer:
    site: str
    product_id: str
    name: str | None
    brand: str | None = None
    mpn: str | None = None
    gtin: str | None = None
    specs: dict[str, str] = field(default_factory=dict)
    sku: str | None = None
    description: str | None = None
    variants: list[OfferVariant] = field(default_factory=list)


class Offers(Protocol):
    """All shops' offers, numbered from 0, shop after shop. They need not fit in memory."""

    def sizes(self) -> Mapping[str, int]:
        """How many each shop has, in the order of their numbers."""

    def skim(self) -> Iterator[Offer]:
        """All in order. Specifications, descriptions and options may be left out."""

    def load(self, numbers: Sequence[int]) -> Mapping[int, Offer]: ...

    def colours(self) -> Iterable[str]:
        """The values that specifications give as colours."""


class OfferList:
    """Offers in memory."""

    def __init__(self, offers: Iterable[Offer]) -> None:
        self.offers = sorted(offers, key=lambda offer: offer.site)

    def sizes(self) -> Mapping[str, int]:
        return Counter(offer.site for offer in self.offers)

    def skim(self) -> Iterator[Offer]:
        return iter(self.offers)

    def load(self, numbers: Sequence[int]) -> Mapping[int, Offer]:
        return {number: self.offers[number] for number in numbers}

    def colours(self) -> Iterable[str]:
        return {colour_value(offer.specs) for offer in self.offers}
