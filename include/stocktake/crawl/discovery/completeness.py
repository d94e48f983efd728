"""Whether every product was found, judged by the shop's own counts and by the overlap of independent sources."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from stocktake.crawl.discovery.counts import listing_size
from stocktake.crawl.discovery.findings import NEARLY_ALL, AnyProduct, Cluster, Findings
from stocktake.crawl.discovery.frontier import Visit
from stocktake.crawl.discovery.links import Position
from stocktake.crawl.discovery.result import Completeness
from stocktake.crawl.urls.normal import split_url
from stocktake.text.lexicon import words

_CLEARLY_SHORT = 0.9  # A shop's count may include a few products that it hides.
_FEWEST_SHARED = 3  # Products that two sources must have in common before their overlap means anything.
_ENOUGH_SHARED = 20  # Or a tenth of all, if that is fewer.
_CROSS_LINKED = 0.25  # Distinct products linked to, for each product page. Fewer are a fixed list, such as bestsellers.


class Gap(NamedTuple):
    """A sign that the listings do not show every product."""

    page: Visit | None
    text: str


@dataclass(slots=True)
class Listing:
    """The fetched pages of one listing."""

    pages: list[Visit]
    products: set[AnyProduct]
    stated: int | None  # How many products it says that it has.
    counted: list[Visit]  # The pages that show those: its own, and those of its sorted and filtered views.
    links: int  # From those pages to products, dead ones included.
    is_read: bool  # No page of it is left unfetched.

    @property
    def is_short(self) -> bool:
        return self.is_read and self.stated is not None and self.links < NEARLY_ALL * self.stated

    @property
    def is_whole(self) -> bool:
        if self.stated is not None:
            return self.is_read and not self.is_short
        return self.is_read and all((page.facts or page.entry.is_guessed) and not page.is_barred for page in self.pages)


def listings_of(findings: Findings) -> list[Listing]:
    """Each fetched listing that shows a product."""
    pages: dict[Visit, list[Visit]] = {}
    for visit in findings.shown:
        pages.setdefault(visit.first_page, []).append(visit)
    unread = {each.first for cluster in findings.clusters for each in cluster.paginations if findings.goes_on(each)}
    unread |= {e.pagination.first for cluster in findings.clusters for e in cluster.skipped if e.pagination}
    counts, listings = _counts(findings, pages), []
    for first, visits in pages.items():
        if products := set().union(*(findings.shown[visit] for visit in visits)):
            stated, counted = counts.get(first, (None, []))
            links = _product_links(findings, counted)
            listings.append(Listing(visits, products, stated, counted, links, first not in unread))
    return listings


def gaps(findings: Findings) -> Iterator[Gap]:
    broken = [listing for listing in listings_of(findings) if listing.is_read and not listing.is_whole]
    for listing in sorted(broken, key=lambda listing: listing.links - (listing.stated or 0)):
        if listing.is_short:
            first = listing.pages[0]
            yield Gap(first, f"{first.url} counts {listing.stated} products and shows {listing.links}")
    for page in (page for listing in broken for page in listing.pages if page.is_barred):
        yield Gap(page, f"the pages that follow {page.url} may not be fetched")
    dead = [page for listing in broken for page in listing.pages if not page.facts] + _dead_listings(findings)
    for page in dead:
        yield Gap(page, f"links that may be to listings lead nowhere: {len(dead)}, such as {page.url}")
    if findings.has_unlisted:
        yield Gap(None, f"{len(findings.unlisted)} products stand in no listing")


def failed_listings(findings: Findings) -> list[Visit]:
    """Pages that could not be fetched, and may have shown products that no other page does."""
    return [
        visit
        for cluster in findings.clusters
        if not cluster.holds_products
        for visit in cluster.listings
        if visit.error and _may_be_a_listing(visit, cluster, is_like_one=cluster.is_needed or cluster.hits > 0)
    ]


def judge(findings: Findings, *, obstacle: str | None, index_is_whole: bool, feed_total: int | None) -> Completeness:
    """`obstacle` says what kept the search from its end. `feed_total` is the count of a feed that ended early.

    The index is the sitemap and the feed together.
    """
    found = findings.count
    if not found:
        return Completeness(False if obstacle else None, None, obstacle or "no product was found")
    listings = listings_of(findings)
    if feed_total and found < _CLEARLY_SHORT * feed_total:
        return Completeness(False, round(found / feed_total, 4), f"the feed counts {feed_total} products")
    found_gaps = list(gaps(findings))
    # A routine night reads too little to judge afresh, so the last verdict stands unless something new is amiss.
    memory, is_routine = findings.plan.memory, findings.plan.is_routine
    new = [gap for gap in found_gaps if gap.page and not memory.allows_for(gap.page.entry.digest)]
    stands = is_routine and not new and memory.verdict.complete is not False
    if not stands and (short := _stated_beyond(findings, listings)):
        return Completeness(False, None, f"{short.pages[0].url} counts {short.stated} products, and {found} were found")
    if index_is_whole and not _has_unread_index(findings) and (judged := _by_index(findings)):
        return judged
    if obstacle:
        return Completeness(False, None, obstacle)
    if stands:
        return memory.verdict
    if judged := _by_largest_listing(findings, listings):
        return judged
    return Completeness(None, None, (new or found_gaps)[0].text) if found_gaps else _by_listings(findings, listings)


def _stated_beyond(findings: Findings, listings: list[Listing]) -> Listing | None:
    """A listing that counts clearly more products than the whole search found."""
    dead = sum(not visit.facts for cluster in findings.clusters if cluster.hits for visit in cluster.visits)
    beyond = [
        each for each in listings if each.is_short and findings.count + dead < _CLEARLY_SHORT * (each.stated or 0)
    ]
    return max(beyond, key=lambda listing: listing.stated or 0, default=None)


def _has_unread_index(findings: Findings) -> bool:
    """Whether the index names unfetched pages, in clusters of which only some pages are products or none was tried."""
    unsure = (each for each in findings.clusters if not each.holds_products and (each.firsts or not each.tried))
    return any(entry.is_indexed for cluster in unsure for entry in cluster.pending)


def _by_index(findings: Findings) -> Completeness | None:
    if not any(entry.position == Position.START for entry in findings.frontier.entries.values()):
        return Completeness(True, 1.0, "the sitemap was read to its end")
    linked = set(findings.products_on(entry for visit in findings.frontier.visits for entry in visit.links))
    if findings.plan.skips_listings and linked <= findings.indexed:
        return Completeness(True, 1.0, "the feed was read to its end, and no link leads beyond it")
    return _by_overlap(findings, findings.indexed, linked, "the sitemap or feed names", "that links lead to")


def _by_largest_listing(findings: Findings, listings: list[Listing]) -> Completeness | None:
    """A listing of everything does for an index, if the other listings are many enough to check it."""
    largest = max((each for each in listings if each.is_whole), key=lambda each: len(each.products), default=None)
    if largest is None or len(largest.products) < NEARLY_ALL * findings.count:
        return None
    others = [each for each in listings if each is not largest and each.pages[0].entry.position != Position.FILTER]
    shown = set().union(*(each.products for each in others))
    if len(others) < _FEWEST_SHARED or len(shown) < findings.count / 2:
        return None
    return _by_overlap(findings, largest.products, shown, f"{largest.pages[0].url} shows", "in other listings")


def _by_listings(findings: Findings, listings: list[Listing]) -> Completeness:
    """The listings have no gap that shows. Products' links to one another, or the shop's counts, must confirm them."""
    listed = set().union(*(listing.products for listing in listings))
    related = {
        product
        for page in findings.pages
        for product in findings.products_on(page.links)
        if product is not findings.product_at(page.entry)
    }
    is_sample = len(related) > _CROSS_LINKED * len(findings.pages) and len(listed) >= NEARLY_ALL * findings.count
    judged = _by_overlap(findings, listed, related, "the listings show", "that other products link to")
    if judged and is_sample:
        return judged
    counted = set().union(*(findings.shown[page] for each in listings if each.is_whole for page in each.counted))
    if len(counted) >= NEARLY_ALL * findings.count:
        return Completeness(True, 1.0, "the listings show as many products as they count")
    return Completeness(None, None, "no count, sitemap, feed or link between products confirms the listings")


def _by_overlap(
    findings: Findings, whole: set[AnyProduct], sample: set[AnyProduct], subject: str, which: str
) -> Completeness | None:
    """Capture and recapture, believed only where one source holds nearly all of the other.

    Sources are never quite independent. The estimate is too high if they lack the same products, and the more so
    the more they lack.
    """
    shared = len(whole & sample)
    if shared < max(
        min(_FEWEST_SHARED, findings.count), min(_ENOUGH_SHARED, findings.count // 10), NEARLY_ALL * len(sample)
    ):
        return None
    missing = len(whole - sample) * len(sample - whole) / shared
    share = round(findings.count / (findings.count + missing), 4)
    return Completeness(True, share, f"{subject} {shared} of the {len(sample)} products {which}")


def _counts(findings: Findings, pages: dict[Visit, list[Visit]]) -> dict[Visit, tuple[int, list[Visit]]]:
    """By first page: the count that a listing states, and the pages that show what it counts.

    Those include its sorted and filtered views. Such a view is only sampled, so it is held to no count of its own.
    """
    counts: dict[Visit, tuple[int, list[Visit]]] = {}
    counted_with: dict[Visit, list[Visit]] = {}
    for first in filter(pages.__contains__, findings.frontier.visits):
        before = first.entry.found_on if first.entry.position == Position.FILTER else None
        if before and before.first_page in counted_with:
            counted_with[first] = counted_with[before.first_page]
            counted_with[first] += pages[first]
        elif first.facts and (stated := listing_size(first.facts.counts, _product_links(findings, [first]))):
            counted_with[first] = list(pages[first])
            counts[first] = stated, counted_with[first]
    return counts


def _product_links(findings: Findings, pages: list[Visit]) -> int:
    links = {entry for page in pages for entry in page.links}
    dead = sum(e.position == Position.CARD and bool(e.visit) and not findings.product_at(e) for e in links)
    return len(set(findings.products_on(links))) + dead


def _dead_listings(findings: Findings) -> list[Visit]:
    showing = {cluster.pattern for cluster in findings.clusters if cluster.is_needed}
    return [
        visit
        for cluster in findings.clusters
        if cluster.position not in {Position.CARD, Position.FEED, Position.FILTER} and not cluster.holds_products
        for visit in cluster.visits
        if visit.is_gone and _may_be_a_listing(visit, cluster, is_like_one=cluster.pattern in showing)
    ]


def _may_be_a_listing(visit: Visit, cluster: Cluster, *, is_like_one: bool) -> bool:
    """Of a page that could not be read: it is like the listings, or of a prominent kind that never answered."""
    parts = re.split("[/.]", split_url(visit.url).path)
    if any(map(words("service_path").fullmatch, parts)):
        return False
    if is_like_one:
        return True
    is_unknown = cluster.position >= Position.TILE and not any(other.facts for other in cluster.visits)
    is_one_of_several = len(cluster.visits) + len(cluster.pending) >= _FEWEST_SHARED
    return is_unknown and (is_one_of_several or any(map(words("catalog_path").fullmatch, parts)))
