"""Finding one product at a time in a fixed list, such as a knowledge base, by the models that match shops."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from math import nan
from typing import Literal, NamedTuple

import numpy as np

from stocktake.matching.candidates import nearest, searched_text
from stocktake.matching.codes import code_key, gtin_key
from stocktake.matching.differences import CONFLICTS, MODEL_DIFFERENCES
from stocktake.matching.features import Features, Profile, pair_features
from stocktake.matching.index import TitleIndex
from stocktake.matching.offers import Offer
from stocktake.matching.scoring import FLOOR, MATCH_BAR, Rival, cues, link_probabilities, shipped_models

_MOST_PER_CODE = 20
_FAMILY_BAR = 0.2  # Low, since a family only lends features that are then checked against the page.


class Found(NamedTuple):
    number: int
    method: Literal["gtin", "mpn", "name"]
    score: float


class Lookup:
    def __init__(self, offers: Sequence[Offer], gtins: Iterable[Iterable[str]]) -> None:
        self._offers = offers
        self._gtins = [frozenset(filter(None, map(gtin_key, codes))) for codes in gtins]
        self._by_gtin = _numbers_by_key(self._gtins)
        self._by_mpn = _numbers_by_key([code_key(offer.mpn)] for offer in offers)
        self._profile = lru_cache(maxsize=4096)(lambda number: Profile(offers[number], range(len(offers))))
        self._compared = lru_cache(maxsize=16)(self._compare)  # A page asks for its family and for itself.

    def same(self, name: str, gtin: str | None, mpn: str | None, brand: str | None) -> Found | None:
        code = gtin_key(gtin)
        if numbers := self._by_gtin.get(code or ""):
            cosines = self._index.cosines(self._index.keys(name), np.array(numbers)) if len(numbers) > 1 else [1]
            return Found(numbers[int(np.argmax(cosines))], "gtin", 1.0)
        rows = {n: row for n, row in self._compared(name, brand, mpn).items() if not (code and self._gtins[n])}
        models = shipped_models()
        log_odds = dict(zip(rows, models["pair"].log_odds(list(rows.values())), strict=True))
        coded = [number for number in rows if rows[number]["same_mpn"] and log_odds[number] > 0]
        numbers = self._distinct(coded or [number for number in rows if log_odds[number] > FLOOR], log_odds)
        rivals = [Rival(name, n, log_odds[n], *cues(rows[n]), nan) for n in numbers]
        scores = dict(zip(numbers, link_probabilities(rivals, models), strict=True))
        best = max(scores, key=scores.__getitem__, default=None)
        if best is None or scores[best] < MATCH_BAR:
            return None
        return Found(best, "mpn" if rows[best]["same_mpn"] else "name", scores[best])

    def family(self, name: str, brand: str | None) -> Found | None:
        """Of the family's members, the one that is likeliest to be the very product."""
        rows, models = self._compared(name, brand, None), shipped_models()
        scores = dict(zip(rows, models["family"].probabilities(list(rows.values())), strict=True))
        members = [number for number in rows if scores[number] >= _FAMILY_BAR and not _is_other_model(rows[number])]
        if not members:
            return None
        best = members[int(np.argmax(models["pair"].log_odds([rows[number] for number in members])))]
        return Found(best, "name", scores[best])

    def _compare(self, name: str, brand: str | None, mpn: str | None) -> dict[int, Features]:
        index, page = self._index, Profile(Offer("", "", name, brand, mpn), range(0))
        keys = index.keys(searched_text(name, brand, mpn))
        coded = self._by_mpn.get(page.mpn or "", [])[:_MOST_PER_CODE]
        cosines = dict(zip(coded, index.cosines(keys, np.array(coded, int)).tolist(), strict=True))
        cosines |= nearest(index, keys, *index.sharing_rare_keys(keys))
        return {n: pair_features(page, self._profile(n), cosines[n], index)[0] for n in sorted(cosines)}

    def _distinct(self, numbers: list[int], log_odds: dict[int, float]) -> list[int]:
        """Several sources may describe one product. They are no rivals, and the earliest that fits as well is kept."""
        kept: list[int] = []
        for number in sorted(numbers, key=lambda number: (-round(log_odds[number]), number)):
            if not any(self._is_same(number, other) for other in kept):
                kept.append(number)
        return kept

    def _is_same(self, one: int, other: int) -> bool:
        if self._gtins[one] and self._gtins[other]:
            return not self._gtins[one].isdisjoint(self._gtins[other])
        cosine = float(self._index.cosines(self._index.keys_of(one), np.array([other]))[0])
        features, _ = pair_features(self._profile(one), self._profile(other), cosine, self._index)
        return shipped_models()["pair"].probability(features) >= MATCH_BAR

    @cached_property
    def _index(self) -> TitleIndex:
        texts = (searched_text(offer.name or "", offer.brand, offer.mpn) for offer in self._offers)
        return TitleIndex(texts, len(self._offers))


def _is_other_model(features: Features) -> bool:
    return any(features[name] for name in MODEL_DIFFERENCES if name in CONFLICTS or name == "rival_parts")


def _numbers_by_key(keys_of_each: Iterable[Iterable[str | None]]) -> dict[str, list[int]]:
    numbers: dict[str, list[int]] = {}
    for number, keys in enumerate(keys_of_each):
        for key in filter(None, keys):
            numbers.setdefault(key, []).append(number)
    return numbers
