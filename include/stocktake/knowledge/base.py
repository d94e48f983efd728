"""The knowledge base in memory, and finding the product that a page is about."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Literal

from stocktake.text.quantities import guess_locale

if TYPE_CHECKING:
    from stocktake.matching.lookup import Lookup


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
        """The very product. None for a near miss, or if several fit that differ."""
        found = self._lookup.same(name or "", gtin, mpn, brand) if self._products else None
        return found and ProductMatch(self._products[found.number], found.method, found.score)

    def match_family(self, name: str | None, *, brand: str | None = None) -> ProductMatch | None:
        """The same model, perhaps in another colour, capacity or pack. Most of its features hold, but not all."""
        found = self._lookup.family(name or "", brand) if self._products else None
        return found and ProductMatch(self._products[found.number], "family", found.score)

    @cached_property
    def _lookup(self) -> Lookup:
        from stocktake.matching.lookup import Lookup  # It loads numpy and the model.
        from stocktake.matching.offers import Offer

        offers = [Offer("", each.id, each.name, each.brand, each.mpn, None, each.features) for each in self._products]
        return Lookup(offers, [each.gtins for each in self._products])
