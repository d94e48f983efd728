"""Which pairs, among very many offers, are worth comparing: those that share a code, and the nearest by name."""

from __future__ import annotations

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, chain, islice

import numpy as np

from stocktake.matching.codes import code_key, gtin_key
from stocktake.matching.index import Keys, Numbers, Scores, TitleIndex
from stocktake.matching.offers import Offer, Offers
from stocktake.matching.traits import Traits

_ROUGH = 40  # In each shop, so many have their cosine computed,
_NEAREST = 8  # and so many of those are compared,
_SHARE_OF_BEST = 0.3  # unless they are far less alike than the nearest.
_LEAST_COSINE = 0.05
_MOST_PER_CODE = 20  # A code that a shop gives to more products identifies none.
_SEPARATOR = re.compile(r"( [-–—|•·»:]+ )")
_SAMPLED_TITLES = 1000
_MIN_TITLES = 5


class Candidates:
    def __init__(self, offers: Offers) -> None:
        sizes = offers.sizes()
        edges = [0, *accumulate(sizes.values())]
        self.shops = {site: range(edges[place], edges[place + 1]) for place, site in enumerate(sizes)}
        self._edges = np.array(edges)
        self._endings: dict[str, str | None] = {}
        self._codes, self._owners = array("q"), array("q")
        self._variants: dict[int, int] = {}  # Another shop may sell each as a product of its own.
        self.index = TitleIndex(self._read(offers.skim()), edges[-1])
        self._placeholders: set[tuple[int, int]] = set()
        self._sharing: dict[int, list[int]] = {}  # By offer, the others that have one of its codes.
        self._group_by_code()

    def of(self, number: int) -> Iterator[tuple[int, float]]:
        """Offers of other shops, each with the cosine of the two titles."""
        keys, shop = self.index.keys_of(number), self._shop(number)
        numbers, rough = self.index.sharing_rare_keys(keys)
        coded = self._sharing.get(number, [])
        if coded:
            yield from zip(coded, self.index.cosines(keys, np.array(coded)).tolist(), strict=True)
        cuts = numbers.searchsorted(self._edges)
        for other in np.flatnonzero(np.diff(cuts)).tolist():
            if other != shop:
                part = slice(cuts[other], cuts[other + 1])
                found = nearest(self.index, keys, numbers[part], rough[part], self._variants.get(number, 0))
                yield from (each for each in found if each[0] not in coded)

    def cleaned(self, offer: Offer) -> Offer:
        """Without the shop's name in its title, and without codes that are placeholders."""
        offer = replace(offer, name=self._title(offer))
        if self._placeholders:
            shop = self._shop(self.shops[offer.site].start)

            def kept(code: str | None, key: object) -> str | None:
                return None if (shop, hash(key)) in self._placeholders else code

            offer.gtin = kept(offer.gtin, (gtin_key(offer.gtin),))
            offer.mpn, offer.sku = (kept(code, code_key(code)) for code in (offer.mpn, offer.sku))
            offer.variants = [
                each._replace(gtin=kept(each.gtin, (gtin_key(each.gtin),)), sku=kept(each.sku, code_key(each.sku)))
                for each in offer.variants
            ]
        return offer

    def _shop(self, number: int) -> int:
        return int(self._edges.searchsorted(number, "right")) - 1

    def _read(self, offers: Iterator[Offer]) -> Iterator[str]:
        """Each offer's text for the index. Its codes are noted on the way."""
        for site, numbers in self.shops.items():
            sample = list(islice(offers, min(len(numbers), _SAMPLED_TITLES)))
            self._endings[site] = _habitual_ending([offer.name or "" for offer in sample])
            for number, offer in zip(numbers, chain(sample, offers), strict=False):
                codes = _code_hashes(offer)
                self._codes.extend(codes)
                self._owners.extend([number] * len(codes))
                if offer.variants:
                    self._variants[number] = len(offer.variants)
                yield searched_text(self._title(offer), offer.brand, offer.mpn)

    def _group_by_code(self) -> None:
        codes, owners = (np.frombuffer(each, np.int64) for each in (self._codes, self._owners))
        order = np.argsort(codes, kind="stable")
        codes, owners = codes[order], owners[order]
        shops = self._edges.searchsorted(owners, "right") - 1
        _, starts, sizes = np.unique(codes, return_index=True, return_counts=True)
        is_wanted = (shops[starts] != shops[starts + sizes - 1]) | (sizes > _MOST_PER_CODE)
        for start, size in zip(starts[is_wanted].tolist(), sizes[is_wanted].tolist(), strict=True):
            members = list(
                zip(owners[start : start + size].tolist(), shops[start : start + size].tolist(), strict=True)
            )
            overused = {shop for shop, uses in Counter(shop for _, shop in members).items() if uses > _MOST_PER_CODE}
            self._placeholders.update((shop, int(codes[start])) for shop in overused)
            members = [member for member in members if member[1] not in overused]
            for number, shop in members:
                known = self._sharing.setdefault(number, [])
                known += [other for other, theirs in members if theirs != shop and other not in known]

    def _title(self, offer: Offer) -> str:
        """A first or last part goes if it is the shop's name, or ends nearly all of its titles."""
        parts = _SEPARATOR.split(offer.name or "")
        if len(parts) > 1 and (parts[-1] == self._endings[offer.site] or _is_name(parts[-1], offer.site)):
            return "".join(parts[:-2])
        return "".join(parts[2:] if len(parts) > 1 and _is_name(parts[0], offer.site) else parts)


def searched_text(name: str, brand: str | None, mpn: str | None) -> str:
    return f"{brand if brand and brand.casefold() not in name.casefold() else ''} {mpn or ''} {name}"


def nearest(
    index: TitleIndex, keys: Keys, numbers: Numbers, rough: Scores, more: int = 0
) -> Iterable[tuple[int, float]]:
    """Of the texts that share rare keys, the few with the highest cosine, and `more` beyond those."""
    count = _NEAREST + more
    if len(numbers) > _ROUGH + count:
        numbers = np.sort(numbers[np.argpartition(-rough, _ROUGH + count)[: _ROUGH + count]])
    cosines = index.cosines(keys, numbers)
    best = np.argsort(-cosines, kind="stable")[:count]
    best = best[cosines[best] >= max(_SHARE_OF_BEST * cosines.max(initial=0), _LEAST_COSINE)]
    return zip(numbers[best].tolist(), cosines[best].tolist(), strict=True)


def _code_hashes(offer: Offer) -> set[int]:
    """One shop's SKU is often another's part number, so the two share their keys. A GTIN's key is a tuple."""
    gtins = filter(None, map(gtin_key, [offer.gtin, *(variant.gtin for variant in offer.variants)]))
    others = filter(None, map(code_key, [offer.mpn, offer.sku, *(variant.sku for variant in offer.variants)]))
    return {*(hash((gtin,)) for gtin in gtins), *map(hash, others)}


def _habitual_ending(titles: Sequence[str]) -> str | None:
    endings = Counter(parts[-1] for title in titles if len(parts := _SEPARATOR.split(title)) > 1)
    for ending, count in endings.most_common(1):
        traits = Traits(ending)
        if count >= max(_MIN_TITLES, 0.9 * len(titles)) and not (traits.colours or traits.quantities or traits.pack):
            return ending
    return None


@lru_cache(maxsize=1 << 14)
def _is_name(part: str, site: str) -> bool:
    if len(part) > len(site) + 24:
        return False
    name, said = (re.sub(r"^www|[\W_]", "", text.casefold()) for text in (site, part))
    return min(len(name), len(said)) > 3 and (name.startswith(said) or name in said) and len(said) < len(name) + 12
