"""The products that an export covers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

from stocktake.catalog.engine import whole_parquet
from stocktake.catalog.manifest import Day, published_sites, read_days
from stocktake.catalog.records import Observation, read_observations, variant_ids
from stocktake.errors import InputError
from stocktake.record import Record, Variant
from stocktake.storage.store import Store


class Product(NamedTuple):
    site: str
    day: date
    observation: Observation


@dataclass
class Tally:
    """What an export wrote, and how many it left out for each reason."""

    written: int = 0
    left_out: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class Selection:
    store: Store
    days: dict[str, Day]

    def __iter__(self) -> Iterator[Product]:
        for site, day in self.days.items():
            for key in day.product_keys:
                for observation in read_observations(whole_parquet(self.store, key)):
                    yield Product(site, day.day, observation)


def select(store: Store, sites: Sequence[str] = (), as_of: date | None = None) -> Selection:
    """Each site's newest published day, up to `as_of`."""
    published = published_sites(store)
    if not published:
        raise InputError(f"{store.location} has no catalog yet; `stocktake run SITE` makes one, or give --home")
    if unknown := [site for site in sites if site not in published]:
        raise InputError(f"the catalog has no site {unknown[0]!r}; it has {', '.join(published)}")
    days = {site: read_days(store, site) for site in sites or published}
    chosen = {site: day for site in days for day in days[site] if day.day <= (as_of or date.max)}
    if not chosen:
        first = min(listed[0].day for listed in days.values())
        raise InputError(f"nothing was published by {as_of}; the first day is {first}")
    return Selection(store, chosen)


def buyables(record: Record) -> list[tuple[str | None, Variant]]:
    """Return what can be bought: each variant with its id, or else the product itself.

    Stock that the page gives only for the product as a whole holds for every variant. A price does not, since it may
    be the lowest of several.
    """
    image = record.images[0] if record.images else None
    whole = Variant({}, record.sku, record.gtin, record.price, record.regular_price, record.currency,
                    record.availability, image, record.url, record.unit_price, record.unit_price_per)  # fmt: skip
    if not record.variants:
        return [(None, whole)]
    has_stock = any(variant.availability for variant in record.variants)
    filled = [
        replace(
            variant,
            currency=variant.currency or whole.currency,
            availability=variant.availability if has_stock else whole.availability,
            image=variant.image or whole.image,
            url=variant.url or whole.url,
        )
        for variant in record.variants
    ]
    return list(zip(variant_ids(record.variants), filled, strict=True))
