"""What a shop's short phrases mean: the role of an amount, the state in a stock line, the wording of a buy button."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from types import MappingProxyType

ROLES = ("price", "former", "lowest_30_days", "net", "gross", "member", "coupon", "payment_method", "subscription",
         "multibuy", "quantity_break", "instalment", "unit_price", "deposit", "add_on", "shipping", "saving", "range",
         "used", "seller", "total", "none")  # fmt: skip
STATES = ("in_stock", "limited", "store_only", "out_of_stock", "back_soon", "not_orderable", "pre_order", "back_order",
          "discontinued", "notify_me", "none")  # fmt: skip


@lru_cache(maxsize=8192)
def amount_roles(before: str, after: str = "") -> Mapping[str, float]:
    """The probability of each of `ROLES` for an amount, from its own words before and after it."""
    return MappingProxyType(_probabilities("role", before, after))


@lru_cache(maxsize=8192)
def stock_states(text: str) -> Mapping[str, float]:
    """The probability of each of `STATES` for a line of text."""
    states = _probabilities("line", text)
    states["none"] += states.pop("buy")
    return MappingProxyType(states)


@lru_cache(maxsize=8192)
def buy_wording(text: str) -> float:
    """The probability that a control with this text buys or pre-orders the product, or puts it in the cart."""
    meanings = _probabilities("line", text)
    return meanings["buy"] + meanings["pre_order"]


def likeliest(probabilities: Mapping[str, float]) -> str:
    return max(probabilities, key=probabilities.__getitem__)


def _probabilities(head: str, before: str, after: str | None = None) -> dict[str, float]:
    from stocktake.text.phrase_model import shipped_model  # With numpy, which most commands do without.

    return shipped_model().probabilities(head, before, after)
