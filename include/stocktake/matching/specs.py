"""What two offers' specifications say for or against their being one product."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from stocktake.matching.traits import feature_key
from stocktake.text.quantities import parse_value, same_value

_DEFINING_UNITS = frozenset({"GB", "ml"})  # Shops measure weights and lengths differently, but not these.
_MIN_AGREEING = 3


class SpecVerdict(NamedTuple):
    confirm: bool
    doubt: bool  # More measures differ than agree, as they also do where one shop weighs the parcel.
    contradict: bool
    evidence: str


def compare_specs(
    a: Mapping[str, str], b: Mapping[str, str], locale_a: str | None, locale_b: str | None
) -> SpecVerdict:
    """By the pairs that both name alike. Texts that differ count for little, typed values that differ for much."""
    theirs = {feature_key(name): value for name, value in b.items()}
    shared = agreeing = measured_apart = 0
    for name, value in a.items():
        if (other := theirs.get(feature_key(name))) is None:
            continue
        shared += 1
        if same_value(value, other, locale_a, locale_b):
            agreeing += 1
        elif (one := parse_value(value, locale_a)) and (two := parse_value(other, locale_b)) and one.unit == two.unit:
            if one.unit in _DEFINING_UNITS:
                return SpecVerdict(False, True, True, "")
            measured_apart += 1
    confirm = agreeing >= max(_MIN_AGREEING, 0.8 * shared) and not measured_apart
    evidence = f"{agreeing} of {shared} specifications agree" if shared else ""
    return SpecVerdict(confirm, measured_apart > agreeing, False, evidence)
