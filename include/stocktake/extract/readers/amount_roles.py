"""The role of each amount in an offer, by a fitted model. docs/element-classifier.md describes it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import exp
from pathlib import Path

from stocktake.extract.readers.amount_features import RELATIONS, Features, Wording, own_features, relations, wording_of
from stocktake.extract.readers.amounts import ShownAmount
from stocktake.model import Model, load_models

MODEL_FILE = Path(__file__).with_name("amount_roles.json")
SIDE_ROLES = ("lowest_30_days", "net", "member", "coupon", "payment_method", "subscription", "multibuy",
              "quantity_break", "instalment", "unit_price", "deposit", "add_on", "shipping", "saving", "used", "seller",
              "other")  # fmt: skip
ROLES = ("price", "former", *SIDE_ROLES)

Roles = Mapping[str, float]  # The probability of each of ROLES.


def roles_of(amounts: Sequence[ShownAmount]) -> list[Roles]:
    """For the amounts of one offer, in the page's order."""
    wordings = [wording_of(shown) for shown in amounts]
    related = relations(amounts, [_plainness(wording) for wording in wordings])
    return [_roles(wording, tuple(row.values())) for wording, row in zip(wordings, related, strict=True)]


def predict(models: Mapping[str, Model], row: Features) -> Roles:
    """Asks in turn: is it the price; if not, is it a former price; if not, which of the others?"""
    price, former = models["price"].probability(row), models["former"].probability(row)
    present = [(name, value) for name, value in row.items() if value]
    sides = [models[role] for role in SIDE_ROLES]
    scores = [side.bias + sum(side.weights.get(name, 0) * value for name, value in present) for side in sides]
    odds = [exp(score - max(scores)) for score in scores]
    rest = (1 - price) * (1 - former) / sum(odds)
    return dict(zip(ROLES, (price, (1 - price) * former, *(rest * each for each in odds)), strict=True))


@lru_cache(maxsize=4096)
def _plainness(wording: Wording) -> float:
    return round(load_models(MODEL_FILE)["plain"].probability(own_features(wording)), 1)


@lru_cache(maxsize=4096)
def _roles(wording: Wording, related: tuple[float, ...]) -> Roles:
    return _roles_of_row(tuple(own_features(wording).items()), related)


@lru_cache(maxsize=4096)
def _roles_of_row(own: tuple[tuple[str, float], ...], related: tuple[float, ...]) -> Roles:
    """Wordings that differ only in a product's own words have the same features."""
    return predict(load_models(MODEL_FILE), dict(own) | dict(zip(RELATIONS, related, strict=True)))
