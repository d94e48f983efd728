"""What two offers' specifications say for or against their being one product."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from stocktake.values.quantities import guess_locale, parse_value, same_value
from stocktake.values.tables import column_key

_DEFINING_UNITS = frozenset({"GB", "ml"})  # Shops measure weights and lengths differently, but not these.
_MIN_AGREEING = 3
_key = lru_cache(maxsize=1 << 14)(column_key)


class SpecVerdict(NamedTuple):
    confirm: bool
    contradict: bool
    evidence: str


class SpecJudge:
    """Compares the pairs that two offers name alike, each in its shop's locale."""

    def __init__(self, specs_by_site: Iterable[tuple[str, Mapping[str, str]]]) -> None:
        texts: dict[str, list[str]] = defaultdict(list)
        for site, specs in specs_by_site:
            if len(texts[site]) < 1000:
                texts[site] += chain.from_iterable(specs.items())
        self._locales = {site: guess_locale(None, sample) for site, sample in texts.items()}

    def judge(self, site_a: str, a: Mapping[str, str], site_b: str, b: Mapping[str, str]) -> SpecVerdict:
        locale_a, locale_b = self._locales[site_a], self._locales[site_b]
        theirs = {_key(name): value for name, value in b.items()}
        shared = agreeing = measured_apart = 0
        for name, value in a.items():
            if (other := theirs.get(_key(name))) is None:
                continue
            shared += 1
            if same_value(value, other, locale_a, locale_b):
                agreeing += 1
            elif (one := parse_value(value, locale_a)) and (two := parse_value(other, locale_b)):
                if one.unit == two.unit and one.unit in _DEFINING_UNITS:
                    return SpecVerdict(False, True, "")
                measured_apart += one.unit == two.unit
        confirm = agreeing >= _MIN_AGREEING and not measured_apart and agreeing >= 0.8 * shared
        evidence = f"{agreeing} of {shared} specifications agree" if shared else ""
        return SpecVerdict(confirm, measured_apart > agreeing, evidence)
