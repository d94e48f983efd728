"""What extraction gives for one page."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal

import orjson

PageType = Literal["product", "listing", "other"]

SCALAR_FIELDS = ("name", "brand", "sku", "gtin", "mpn", "price", "regular_price", "currency", "availability",
                 "description")  # fmt: skip
LIST_FIELDS = ("images", "breadcrumbs", "specs", "variants")


@dataclass(slots=True)
class Spec:
    """A pair in the page's own words, and beside them what makes it comparable."""

    name: str
    value: str
    section: str | None = None
    canonical_name: str | None = None
    number: float | None = None
    unit: str | None = None
    boolean: bool | None = None


@dataclass(slots=True)
class Variant:
    options: dict[str, str | None]  # None: any value of that option.
    sku: str | None = None
    gtin: str | None = None
    price: Decimal | None = None
    regular_price: Decimal | None = None
    currency: str | None = None
    availability: str | None = None
    image: str | None = None
    url: str | None = None
    unit_price: Decimal | None = None
    unit_price_per: str | None = None


@dataclass(slots=True)
class Offer:
    """Another way to buy the product than at its price."""

    kind: str  # member, coupon, payment, subscription, multibuy, quantity_break, instalment, seller, used or shipping
    price: Decimal | None = None  # Of one unit.
    currency: str | None = None
    min_quantity: int | None = None
    seller: str | None = None
    shipping: Decimal | None = None
    text: str | None = None  # The page's own words.
    sku: str | None = None  # The variant's, where the offer is for one variant alone.


@dataclass(slots=True)
class Provenance:
    origin: str  # rule, override, markup, classifier, clicks, feed or listing
    confidence: float


@dataclass(slots=True)
class Record:
    source: str
    url: str | None = None
    page_type: PageType | None = None
    name: str | None = None
    brand: str | None = None
    sku: str | None = None
    gtin: str | None = None
    mpn: str | None = None
    price: Decimal | None = None
    regular_price: Decimal | None = None
    currency: str | None = None
    availability: str | None = None
    images: list[str] = field(default_factory=list)
    breadcrumbs: list[str] = field(default_factory=list)
    description: str | None = None
    specs: list[Spec] = field(default_factory=list)
    attributes: list[Spec] = field(default_factory=list)  # Found in the description, so less sure than specs.
    variants: list[Variant] = field(default_factory=list)
    custom: dict[str, str] = field(default_factory=dict)
    provenance: dict[str, Provenance] = field(default_factory=dict)
    error: str | None = None
    net_price: Decimal | None = None  # Before tax, where the page shows both.
    unit_price: Decimal | None = None
    unit_price_per: str | None = None  # kg, l, m, m2 or piece
    rating: float | None = None  # Out of 5.
    review_count: int | None = None
    offers: list[Offer] = field(default_factory=list)

    def to_json(self) -> str:
        """One line of JSON, with prices as decimal strings."""
        try:
            return orjson.dumps(self, _plain).decode()
        except TypeError:  # Half of a surrogate pair, which a page's own JSON can hold.
            return json.dumps(self, default=_plain)

    def to_dict(self) -> dict[str, Any]:
        return json.loads(self.to_json())


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):
        return format(value, "f")
    return {name: getattr(value, name) for name in value.__slots__}
