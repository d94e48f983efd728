"""What a shop's listings and feed say of a product, apart from the product's own page."""

from __future__ import annotations

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal

from stocktake.record import Variant

_AMOUNTS = ("price", "regular_price", "unit_price")


@dataclass(slots=True)
class Statement:
    """One card or feed entry. None and empty lists mean that it does not say."""

    witness: Literal["card", "feed"]
    source: str  # The URL of the listing, or of the feed's page.
    name: str | None = None
    price: Decimal | None = None  # The lowest, if the product has variants.
    regular_price: Decimal | None = None
    currency: str | None = None
    availability: str | None = None
    sku: str | None = None
    gtin: str | None = None
    brand: str | None = None
    categories: list[str] = field(default_factory=list)  # From the widest to the narrowest.
    variants: list[Variant] = field(default_factory=list)
    amounts: list[Decimal] = field(default_factory=list)  # Every amount on a card, whatever it stands for.
    parts: list[tuple[str, str]] = field(default_factory=list)  # A card's texts, each after its slot.

    def to_json(self) -> dict[str, Any]:
        values = _stated(self)
        if self.variants:
            values["variants"] = [_stated(variant) | {"options": variant.options} for variant in self.variants]
        if self.amounts:
            values["amounts"] = [format(amount, "f") for amount in self.amounts]
        return values

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Statement:
        statement = cls(**_with_decimals(values))
        statement.variants = [Variant(**_with_decimals(variant)) for variant in values.get("variants", ())]
        statement.amounts = [Decimal(amount) for amount in values.get("amounts", ())]
        statement.parts = [(slot, text) for slot, text in statement.parts]
        return statement


def _stated(holder: Statement | Variant) -> dict[str, Any]:
    values = ((name, getattr(holder, name)) for name in holder.__slots__)
    stated = ((name, value) for name, value in values if value is not None and value != [])
    return {name: format(value, "f") if name in _AMOUNTS else value for name, value in stated}


def _with_decimals(values: dict[str, Any]) -> dict[str, Any]:
    return values | {name: Decimal(values[name]) for name in _AMOUNTS if name in values}
