"""What a shop's short phrases mean: the role of an amount, the state in a stock line, the wording of a buy button."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from types import MappingProxyType

from stocktake.text.lexicon import words

ROLES = ("price", "former", "lowest_30_days", "net", "gross", "member", "coupon", "payment_method", "subscription",
         "multibuy", "quantity_break", "instalment", "unit_price", "deposit", "add_on", "shipping", "saving", "range",
         "used", "seller", "total", "none")  # fmt: skip
STATES = ("in_stock", "limited", "store_only", "out_of_stock", "back_soon", "not_orderable", "pre_order", "back_order",
          "discontinued", "notify_me", "none")  # fmt: skip
_ROLE_WORDS = {"former": "old_price", "net": "net", "shipping": "delivery", "instalment": "monthly", "gross": "gross",
               "saving": "side_amount", "unit_price": "rate", "price": "price"}  # fmt: skip
_STATE_WORDS = {"limited": "nearly_gone", "notify_me": "awaited", "discontinued": "discontinued",
                "pre_order": "pre_order", "back_order": "back_order", "out_of_stock": "out_of_stock",
                "in_stock": "in_stock"}  # fmt: skip


@lru_cache(maxsize=8192)
def amount_roles(before: str, after: str = "") -> Mapping[str, float]:
    """The probability of each of `ROLES` for an amount, from its own words before and after it."""
    return _first_match(f"{before} {after}", _ROLE_WORDS, ROLES)


@lru_cache(maxsize=8192)
def stock_states(text: str) -> Mapping[str, float]:
    """The probability of each of `STATES` for a line of text."""
    return _first_match(text, _STATE_WORDS, STATES)


def buy_wording(text: str) -> float:
    """The probability that a control with this text puts the product in the cart or buys it."""
    return float(bool(words("buy").search(text)))


def likeliest(probabilities: Mapping[str, float]) -> str:
    return max(probabilities, key=probabilities.__getitem__)


def _first_match(text: str, concepts: Mapping[str, str], names: tuple[str, ...]) -> Mapping[str, float]:
    found = next((name for name, concept in concepts.items() if words(concept).search(text)), "none")
    return MappingProxyType({name: float(name == found) for name in names})
