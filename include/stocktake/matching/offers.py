"""Shops' offers, kept on disk while they are matched."""

from __future__ import annotations

import os
import pickle
import re
from array import array
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from typing import IO

from stocktake.matching import vocabulary
from stocktake.matching.identity import gtin_key, mpn_key
from stocktake.matching.title_styles import Habits
from stocktake.matching.traits import Traits, colour_value, plain_word
from stocktake.text.quantities import guess_locale

_SEPARATOR = re.compile(r"( [-–—|•·»:]+ )")
_MOST_PER_CODE = 20
_MIN_TITLES = 5
_LOCALE_TEXTS = 400
_CACHED = 10_000


@dataclass(slots=True)
class Offer:
    site: str
    product_id: str
    name: str | None
    brand: str | None = None
    mpn: str | None = None
    gtin: str | None = None
    specs: dict[str, str] = field(default_factory=dict)


class OfferTable:
    """Offers by number. Memory holds only what finding candidates needs."""

    def __init__(self, offers: Iterable[Offer], scratch: IO[bytes]) -> None:
        self.shops = array("I")  # For each offer, the number of its shop.
        self.names: list[str] = []
        self.gtins: list[str | None] = []
        self.mpns: list[str | None] = []
        self._scratch, self._offsets = scratch, array("Q", [0])
        self._colours: set[str] = set()  # What any shop gives as a colour is one in titles too.
        numbers: dict[str, int] = {}
        texts: dict[str, list[str]] = {}
        for offer in offers:
            self.shops.append(numbers.setdefault(offer.site, len(numbers)))
            self.names.append(offer.name or "")
            self.gtins.append(gtin_key(offer.gtin))
            self.mpns.append(mpn_key(offer.mpn))
            self._offsets.append(self._offsets[-1] + scratch.write(pickle.dumps(offer)))
            if (colour := colour_value(offer.specs or {}).casefold()).isalpha() and colour not in vocabulary.NO_COLOUR:
                self._colours.add(plain_word(colour))
            if len(sample := texts.setdefault(offer.site, [])) < _LOCALE_TEXTS and offer.specs:
                sample += chain.from_iterable(offer.specs.items())
        scratch.flush()
        self.sites = list(numbers)
        self.locales = {site: guess_locale(None, sample) for site, sample in texts.items()}
        self._drop_shop_names()
        self._drop_placeholders(self.gtins)
        self._drop_placeholders(self.mpns)
        self.habits = Habits(self.shops, self.names)
        self.offer = lru_cache(_CACHED)(self._offer)
        self.traits = lru_cache(_CACHED)(self._traits)

    def _offer(self, number: int) -> Offer:
        start, end = self._offsets[number : number + 2]
        return pickle.loads(os.pread(self._scratch.fileno(), end - start, start))

    def _traits(self, number: int) -> Traits:
        return Traits(self.names[number], self.offer(number).brand, self.offer(number).specs, self._colours)

    def _drop_placeholders(self, codes: list[str | None]) -> None:
        """A code that a shop gives to many products identifies none."""
        common = {code for code, count in Counter(codes).items() if code and count > _MOST_PER_CODE}
        uses = Counter(use for use in zip(self.shops, codes, strict=True) if use[1] in common)
        for number, shop in enumerate(self.shops if common else ()):
            if uses[shop, codes[number]] > _MOST_PER_CODE:
                codes[number] = None

    def _drop_shop_names(self) -> None:
        """A first or last part of a title goes if it is the shop's name, or ends nearly all of its titles."""
        totals = Counter(self.shops)
        endings = Counter(
            (shop, parts[-1])
            for shop, name in zip(self.shops, self.names, strict=True)
            if len(parts := _SEPARATOR.split(name)) > 1
        )
        for number, shop in enumerate(self.shops):
            parts = _SEPARATOR.split(self.names[number])
            if len(parts) == 1:
                continue
            is_habit = endings[shop, parts[-1]] >= max(_MIN_TITLES, 0.9 * totals[shop])
            if (is_habit and not _tells_variant(parts[-1])) or _is_name(parts[-1], self.sites[shop]):
                self.names[number] = "".join(parts[:-2])
            elif _is_name(parts[0], self.sites[shop]):
                self.names[number] = "".join(parts[2:])


@lru_cache(maxsize=1024)
def _tells_variant(part: str) -> bool:
    traits = Traits(part)
    return bool(traits.colours or traits.quantities or traits.pack > 1)


@lru_cache(maxsize=1 << 14)
def _is_name(part: str, site: str) -> bool:
    name, said = (re.sub(r"^www|[\W_]", "", text.casefold()) for text in (site, part))
    return min(len(name), len(said)) > 3 and (name.startswith(said) or name in said) and len(said) < len(name) + 12
