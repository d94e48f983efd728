"""What discovery gives."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from stocktake.crawl.urls.identifiers import product_ids
from stocktake.sites.model import Crawl


class Completeness(NamedTuple):
    complete: bool | None  # False if products are known to be missing, and None if it cannot be told.
    share: float | None  # Of the shop's products.
    evidence: str


@dataclass(frozen=True, slots=True)
class ProductUrl:
    url: str
    product_id: str
    variant_urls: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Discovery:
    products: list[ProductUrl]
    complete: bool | None  # These three are a `Completeness`.
    estimated_share: float | None
    evidence: str
    reason: str  # Why it stopped.
    fetches: int
    listings: list[str] = field(default_factory=list)  # The pages that together show every listed product.
    memory: dict[str, Any] = field(default_factory=dict)  # To be passed back next night.
    notes: list[str] = field(default_factory=list)
    needs_rendering: bool = False  # Product pages are empty until their scripts have run.


def name_products(variants_by_url: dict[str, tuple[str, ...]], settings: Crawl) -> list[ProductUrl]:
    """Those that `include` and `exclude` let through, each with its id."""
    include, exclude = ([re.compile(each) for each in patterns] for patterns in (settings.include, settings.exclude))
    return [
        ProductUrl(url, product_id, variants_by_url[url])
        for url, product_id in product_ids(variants_by_url).items()
        if (not include or any(pattern.search(url) for pattern in include))
        and not any(pattern.search(url) for pattern in exclude)
    ]
