"""F1 of whole records against a set's labels, as in Zyte's benchmark: a wrong value is also a miss."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from stocktake.record import Record
from stocktake.text.availability import UNAVAILABLE
from training.elements.labels import image_key

_KEYS: dict[str, Callable[[Any], object]] = {
    "name": lambda name: "".join(name.casefold().split()),
    "price": Decimal,
    "regular_price": Decimal,
    "currency": str,
    "sku": lambda code: "".join(code.casefold().split()),
    "availability": lambda name: name in UNAVAILABLE,
    "image": image_key,
}


class Scores:
    def __init__(self) -> None:
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.faults: list[str] = []

    def add(self, record: Record, gold: dict[str, Any]) -> None:
        for field in (field for field in _KEYS if field in gold):
            value = next(iter(record.images), None) if field == "image" else getattr(record, field)
            if value is not None and _KEYS[field](value) in map(_KEYS[field], gold[field]):
                self._counts[field]["right"] += 1
            elif value is not None or gold[field]:
                self._counts[field]["faults"] += (value is not None) + bool(gold[field])
                self.faults.append(f"{gold['id']} {field}: {value} is not in {gold[field]}")

    def f1(self) -> dict[str, float]:
        return {
            name: round(2 * n["right"] / (2 * n["right"] + n["faults"]), 3) for name, n in sorted(self._counts.items())
        }
