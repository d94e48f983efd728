"""What discovery gives, and how it is drawn from the last findings."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from stocktake.crawl.discovery.findings import Cluster, Findings
from stocktake.crawl.discovery.frontier import Visit
from stocktake.crawl.discovery.links import Position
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


def found_products(findings: Findings) -> dict[str, tuple[str, ...]]:
    """Each product's URL, with those of its variants. A page that failed counts where its cluster holds products."""
    kept = set(findings.clusters)
    found = {
        pages[0].url: tuple(product.variant_urls)
        for product in findings.products
        if (pages := [page for page in product.pages if findings.cluster_of(page.entry) in kept])
    }
    failed = [
        visit.entry
        for cluster in findings.clusters
        if cluster.holds_products
        for visit in cluster.visits
        if visit.error
    ]
    aliases, _ = findings.aliases.sort_out(failed)
    unfetched = (*findings.presumed, *findings.remembered, *(entry for entry in failed if entry not in aliases))
    return dict(sorted((dict.fromkeys((entry.url for entry in unfetched), ()) | found).items()))


def lost_listings(findings: Findings) -> list[Visit]:
    """Pages that failed, and may have shown products that no other page does."""
    clusters = [
        cluster
        for cluster in findings.clusters
        if not cluster.holds_products and (cluster.is_needed or cluster.hits or _is_unknown(cluster))
    ]
    return [visit for cluster in clusters for visit in cluster.listings if visit.error]


def estimate_share(findings: Findings, found: int) -> float | None:
    """Good-Turing: a cluster's unfetched pages hide about as many products each as its last fetched ones added."""
    if not found:
        return None
    missing, read, unread = 0.0, 0, 0
    for cluster in findings.clusters:
        if cluster.holds_products or not cluster.listings:
            continue
        unfetched = len(cluster.pending) + sum(bool(visit.error) for visit in cluster.listings)
        for pagination, pending in cluster.pagination.items():
            if findings.goes_on(pagination):
                fetched = len(pagination.numbers) - len(pending) + 1
                unfetched += max(len(pending), max(pagination.numbers.values()) - fetched)
        recent = cluster.listings[-max(20, len(cluster.listings) // 2) :]
        rewarded = sum(visit in cluster.rewarded for visit in recent) / len(recent)
        missing += unfetched * rewarded * cluster.owned / max(len(cluster.rewarded), 1)
        missing += len(cluster.pending) * cluster.hits / max(cluster.tried, 1)
        if cluster.shown and cluster.position != Position.FILTER:
            read, unread = read + len(cluster.listings), unread + unfetched
    missing += 0.5 * unread / max(read, 1)  # Listings that added nothing are no proof: allow them half a product.
    return round(found / (found + missing), 4)


def remember(findings: Findings, products: Iterable[str], before: Memory, *, scripts_tried: bool) -> Memory:
    wanted = set(products)
    useful = {
        visit for cluster in findings.clusters for visit in cluster.listings if visit.error or visit in cluster.rewarded
    }
    useful |= {
        visit for cluster in findings.clusters if cluster.position != Position.FILTER for visit in cluster.showing
    }
    idle = (
        entry.url
        for entry in findings.frontier.entries.values()
        if entry.url not in wanted and entry.visit not in useful and not _may_return(findings, entry.visit)
    )
    # One page of each needed cluster is enough to have it found needed again.
    firsts = (
        next(visit for visit in cluster.listings if visit in cluster.rewarded)
        for cluster in findings.clusters
        if cluster.owned
    )
    listings = [visit.entry.url for visit in firsts if visit.entry.position != Position.START][:_MOST_LISTINGS]
    return Memory(before.night + 1, UrlSet.of(wanted), UrlSet.of(idle), tuple(listings), scripts_tried)


def _may_return(findings: Findings, visit: Visit | None) -> bool:
    """A product's link that is dead tonight may work tomorrow."""
    return visit is not None and visit.facts is None and not visit.moved and bool(findings.cluster_of(visit.entry).hits)


def _is_unknown(cluster: Cluster) -> bool:
    return not cluster.tried and cluster.position >= Position.TILE
