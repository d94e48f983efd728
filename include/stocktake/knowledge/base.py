"""The knowledge base in memory, and finding the product that a page is about."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Literal, NamedTuple

from stocktake.matching.differences import other_brand, other_contents, same_brand
from stocktake.matching.identity import Comparison, compare, gtin_key, is_sibling_mpn, mpn_key
from stocktake.matching.traits import Traits
from stocktake.text.quantities import guess_locale

if TYPE_CHECKING:
    from stocktake.matching.index import TitleIndex

MIN_NAME_SCORE = 0.8
_CANDIDATES = 20
_CLEAR_LEAD = 0.01
_LONG_MPN = 6  # Shorter ones, and plain numbers, recur among makers.


@dataclass(slots=True)
class KnownProduct:
    id: str
    name: str
    brand: str | None = None
    mpn: str | None = None
    gtins: tuple[str, ...] = ()
    category: str | None = None
    features: dict[str, str] = field(default_factory=dict)
    origin: str | None = None  # "file:NAME", "icecat" or "site:NAME"


@dataclass(frozen=True, slots=True)
class ProductMatch:
    product: KnownProduct
    by: Literal["gtin", "mpn", "name", "family"]
    score: float


class _Candidate(NamedTuple):
    number: int
    traits: Traits
    gtins: tuple[str, ...]
    comparison: Comparison


class KnowledgeBase:
    """Where several products match equally and do not contradict each other, the earliest is taken."""

    def __init__(self, products: Iterable[KnownProduct] = ()) -> None:
        self._products = list(products)

    def __len__(self) -> int:
        return len(self._products)

    def __iter__(self) -> Iterator[KnownProduct]:
        return iter(self._products)

    @cached_property
    def feature_names(self) -> Counter[str]:
        """Each feature's name, and how many products have it."""
        return Counter(name for product in self._products for name in product.features)

    @cached_property
    def _locales(self) -> dict[str | None, str | None]:
        texts: dict[str | None, list[str]] = {}
        for product in self._products:
            if len(sample := texts.setdefault(product.origin, [])) < 3000:
                sample += (text for pair in islice(product.features.items(), 50) for text in pair)
        return {origin: guess_locale(None, sample) for origin, sample in texts.items()}

    def locale_of(self, product: KnownProduct) -> str | None:
        """The locale in which the product's source writes its values."""
        return self._locales.get(product.origin)

    def match(
        self, name: str | None, *, gtin: str | None = None, mpn: str | None = None, brand: str | None = None
    ) -> ProductMatch | None:
        """The very product, by GTIN, then MPN, then name. None for a near miss, or if several fit that differ."""
        page, code, part = Traits(name or "", brand), gtin_key(gtin), mpn_key(mpn)
        if code in self._by_gtin:
            best = max(self._compared(page, self._by_gtin[code]), key=lambda each: each.comparison.score)
            return ProductMatch(self._products[best.number], "gtin", 1.0)
        if part in self._by_mpn:
            numbers = [number for number in self._by_mpn[part] if not self._has_other_gtin(number, code)]
            fitting = [each for each in self._compared(page, numbers) if _fits_by_mpn(page, each, part)]
            if chosen := _only(fitting):
                return ProductMatch(self._products[chosen.number], "mpn", 0.99)
        alike = [
            each
            for each in self._alike(page)
            if not each.comparison.difference
            and not self._has_other_gtin(each.number, code)
            and not is_sibling_mpn(part, mpn_key(self._products[each.number].mpn))
        ]
        chosen = _only(alike)
        return ProductMatch(self._products[chosen.number], "name", chosen.comparison.score) if chosen else None

    def match_family(self, name: str | None, *, brand: str | None = None) -> ProductMatch | None:
        """The same model, perhaps in another colour, capacity or pack. Most of its features hold, but not all."""
        alike = self._alike(Traits(name or "", brand))
        best = max(alike, key=lambda each: (not each.comparison.difference, each.comparison.score), default=None)
        return ProductMatch(self._products[best.number], "family", best.comparison.score) if best else None

    def _alike(self, page: Traits) -> list[_Candidate]:
        compared = self._compared(page, sorted(self._titles.nearest(page.name, _CANDIDATES)), weighted=True)
        return [each for each in compared if each.comparison.score >= MIN_NAME_SCORE]

    def _compared(self, page: Traits, numbers: list[int], *, weighted: bool = False) -> Iterator[_Candidate]:
        for number in numbers:
            product = self._products[number]
            traits = Traits(product.name, product.brand, product.features)
            comparison = compare(page, traits, self._titles.weight) if weighted else compare(page, traits)
            yield _Candidate(number, traits, product.gtins, comparison)

    def _has_other_gtin(self, number: int, code: str | None) -> bool:
        return code is not None and any(map(gtin_key, self._products[number].gtins))

    @cached_property
    def _titles(self) -> TitleIndex:
        from stocktake.matching.index import TitleIndex  # It loads numpy.

        return TitleIndex(product.name for product in self._products)

    @cached_property
    def _by_gtin(self) -> dict[str | None, list[int]]:
        return _numbers_by_key(map(gtin_key, product.gtins) for product in self._products)

    @cached_property
    def _by_mpn(self) -> dict[str | None, list[int]]:
        return _numbers_by_key([mpn_key(product.mpn)] for product in self._products)


def _numbers_by_key(keys_of_each: Iterable[Iterable[str | None]]) -> dict[str | None, list[int]]:
    numbers: dict[str | None, list[int]] = {}
    for number, keys in enumerate(keys_of_each):
        for key in filter(None, keys):
            numbers.setdefault(key, []).append(number)
    return numbers


def _fits_by_mpn(page: Traits, candidate: _Candidate, part: str | None) -> bool:
    """Some makers give one number to every colour, and sellers of accessories quote the device's."""
    known = candidate.traits
    is_accessory = (candidate.comparison.model_difference or "").startswith("accessory")
    if is_accessory or other_brand(page, known) or (page.words and other_contents(page, known)):
        return False
    is_telling = part is not None and len(part) >= _LONG_MPN and not part.isdigit()
    return same_brand(page, known) or is_telling or not page.words or candidate.comparison.score >= 0.5


def _only(candidates: list[_Candidate]) -> _Candidate | None:
    """The best, unless a different product fits as well, as the 32 GB and the 64 GB do a title that names neither."""
    if not candidates:
        return None
    best = max(candidates, key=lambda each: each.comparison.score)
    close = [each for each in candidates if each.comparison.score > best.comparison.score - _CLEAR_LEAD]
    rivals = (each for each in candidates if each is not best and _is_rival(best, each))
    return None if any(rivals) else close[0]


def _is_rival(best: _Candidate, other: _Candidate) -> bool:
    lead, apart = best.comparison.score - other.comparison.score, compare(best.traits, other.traits)
    if apart.variant_difference:  # The title cannot have named the variant, or only one would fit.
        return lead < 5 * _CLEAR_LEAD
    codes_differ = best.gtins and other.gtins and set(map(gtin_key, best.gtins)).isdisjoint(map(gtin_key, other.gtins))
    return lead < _CLEAR_LEAD and (bool(codes_differ) or apart.score < MIN_NAME_SCORE)
