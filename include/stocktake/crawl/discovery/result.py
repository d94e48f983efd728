"""What discovery gives, and how it is drawn from the last survey."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from stocktake.crawl.discovery.cluster_stats import Arm, Survey
from stocktake.crawl.discovery.frontier import Visit
from stocktake.crawl.discovery.links import Place
from stocktake.crawl.discovery.memory import Memory, UrlSet
from stocktake.crawl.urls.identifiers import product_ids
from stocktake.sites.model import Crawl

_MOST_LISTINGS = 500  # Remembered.


@dataclass(frozen=True, slots=True)
class ProductUrl:
    url: str
    product_id: str
    variant_urls: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Discovery:
    products: list[ProductUrl]
    complete: bool  # It stopped by itself, and no page that mattered failed.
    estimated_share: float | None  # Of the shop's products.
    reason: str  # Why it stopped.
    fetches: int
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


def found_products(survey: Survey) -> dict[str, tuple[str, ...]]:
    """Each product's URL, with those of its variants. A page that failed counts where its cluster holds products."""
    kept = set(survey.arms)
    found = {
        pages[0].url: tuple(product.variant_urls)
        for product in survey.products
        if (pages := [page for page in product.pages if survey.arm_of(page.entry) in kept])
    }
    failed = [visit.entry for arm in survey.arms if arm.holds_products for visit in arm.visits if visit.error]
    twins, _ = survey.twins.sort_out(failed)
    unfetched = (*survey.presumed, *survey.remembered, *(entry for entry in failed if entry not in twins))
    return dict(sorted((dict.fromkeys((entry.url for entry in unfetched), ()) | found).items()))


def lost_listings(survey: Survey) -> list[Visit]:
    """Pages that failed, and may have shown products that no other page does."""
    arms = [arm for arm in survey.arms if not arm.holds_products and (arm.is_needed or arm.hits or _is_unknown(arm))]
    return [visit for arm in arms for visit in arm.listings if visit.error]


def estimate_share(survey: Survey, found: int) -> float | None:
    """Good-Turing: a cluster's unfetched pages hide about as many products each as its last fetched ones added."""
    if not found:
        return None
    missing, read, unread = 0.0, 0, 0
    for arm in survey.arms:
        if arm.holds_products or not arm.listings:
            continue
        unfetched = len(arm.pending) + sum(bool(visit.error) for visit in arm.listings)
        for series, pending in arm.series.items():
            if survey.goes_on(series):
                fetched = len(series.numbers) - len(pending) + 1
                unfetched += max(len(pending), max(series.numbers.values()) - fetched)
        recent = arm.listings[-max(20, len(arm.listings) // 2) :]
        rewarded = sum(visit in arm.rewarded for visit in recent) / len(recent)
        missing += unfetched * rewarded * arm.owned / max(len(arm.rewarded), 1)
        missing += len(arm.pending) * arm.hits / max(arm.tried, 1)
        if arm.shown and arm.place != Place.FILTER:
            read, unread = read + len(arm.listings), unread + unfetched
    missing += 0.5 * unread / max(read, 1)  # Listings that added nothing are no proof: allow them half a product.
    return round(found / (found + missing), 4)


def remember(survey: Survey, products: Iterable[str], before: Memory, *, scripts_tried: bool) -> Memory:
    wanted = set(products)
    useful = {visit for arm in survey.arms for visit in arm.listings if visit.error or visit in arm.rewarded}
    useful |= {visit for arm in survey.arms if arm.place != Place.FILTER for visit in arm.showing}
    idle = (
        entry.url
        for entry in survey.frontier.entries.values()
        if entry.url not in wanted and entry.visit not in useful and not _may_return(survey, entry.visit)
    )
    # One page of each needed cluster is enough to have it found needed again.
    firsts = (next(visit for visit in arm.listings if visit in arm.rewarded) for arm in survey.arms if arm.owned)
    listings = [visit.entry.url for visit in firsts if visit.entry.place != Place.START][:_MOST_LISTINGS]
    return Memory(before.night + 1, UrlSet.of(wanted), UrlSet.of(idle), tuple(listings), scripts_tried)


def _may_return(survey: Survey, visit: Visit | None) -> bool:
    """A product's link that is dead tonight may work tomorrow."""
    return visit is not None and visit.facts is None and not visit.moved and bool(survey.arm_of(visit.entry).hits)


def _is_unknown(arm: Arm) -> bool:
    return not arm.tried and arm.place >= Place.TILE
