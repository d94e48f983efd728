"""Chooses what to fetch next: every cluster while it brings products, and some of the rest in case it does."""

from __future__ import annotations

import heapq
import zlib
from collections.abc import Iterable, Iterator
from typing import Protocol

from stocktake.crawl.discovery.completeness import gaps
from stocktake.crawl.discovery.findings import Cluster, Findings
from stocktake.crawl.discovery.frontier import Entry, Pagination
from stocktake.crawl.discovery.links import Position
from stocktake.text.lexicon import words

_SAMPLES = 3  # Pages that show what a cluster holds.
_SAMPLED_DEPTH = 5  # Further from the last reward, a new cluster is more likely a trap than a way in.
_PATIENCE = 20  # Misses in a row that a cluster is allowed, and two more for each success.
_LONG_PATIENCE = 500  # Further misses, where the cluster's URLs look like products' and the listings have gaps.
_EXPLORED = 0.25  # Fetches for each product that go to clusters which have brought nothing.
_LEAST_EXPLORED = 50
_LEAST_EXPLORED_WITH_GAPS = 200  # Also while no product has been found.
_TURNS = 0.005  # Fetches for each product that a routine night spends on what it would skip.
_LEAST_TURNS = 12
_OPENED = 2000  # Product pages that are fetched even though their cluster has proved clean.


class Policy(Protocol):
    turns_pages: bool  # Whether choosing a listing's page means going on through the listing.

    def choose(self, findings: Findings) -> list[Entry]:
        """The next fetches on which something depends."""

    def explore(self, findings: Findings) -> list[Entry]:
        """Those worth a try when there are none. With none of these either, the search ends."""


class Covering:
    turns_pages = True

    def __init__(self) -> None:
        self._doubted = 0
        self._has_explored = self._took_turns = False

    def choose(self, findings: Findings) -> list[Entry]:
        # What lies outside the homepage's folder or language is kept only while no product has been found inside.
        inside = [each for each in findings.clusters if not each.outside or each.position >= Position.CARD]
        return self._choose(findings, inside) or self._choose(findings, [c for c in findings.clusters if c.outside])

    def explore(self, findings: Findings) -> list[Entry]:
        self._has_explored = findings.count > 0
        if findings.plan.is_routine:
            return self._take_turns(findings)
        least = _LEAST_EXPLORED_WITH_GAPS if any(gaps(findings)) or not findings.count else _LEAST_EXPLORED
        allowance = max(least, 0 if findings.plan.is_rationed else int(_EXPLORED * findings.count))
        spent = sum(len(each.listings) for each in findings.clusters if not (each.is_needed or each.holds_products))
        count = min(allowance - spent, round_size(findings))
        offers = [offer for cluster in findings.clusters for offer in _offers(findings, cluster, count)]
        return [entry for _, entry in heapq.nlargest(max(count, 0), offers, key=lambda offer: offer[0])]

    def _choose(self, findings: Findings, clusters: list[Cluster]) -> list[Entry]:
        """Listings come before product pages, so that a limit on fetches costs the fewest products."""
        size = round_size(findings)
        # What exploring turns up is paid for from its allowance.
        new = [each for each in clusters if not self._has_explored or each.position >= Position.CARD]
        near = [each for each in new if each.position >= Position.MENU or each.position == Position.SITEMAP]
        needed = [each for each in clusters if each.is_needed]
        return (
            _samples(findings, near)
            or self._doubts(findings, size)
            or _further_pages(findings, needed, size // 4)
            or _listings(needed, size)
            or _samples(findings, new)
            or _product_pages(findings, clusters, size)
            or _lookalikes(findings, clusters, size)
        )

    def _doubts(self, findings: Findings, count: int) -> list[Entry]:
        """Pages that settle whether links are aliases or alive. They must not hold up the search for long."""
        if self._doubted > 2 * _PATIENCE + len(findings.frontier.entries) // 50:
            return []
        chosen = [entry for entry in findings.doubtful if entry in findings.presumed and not entry.visit][:count]
        self._doubted += len(chosen)
        return chosen

    def _take_turns(self, findings: Findings) -> list[Entry]:
        """Once a night, a few of the skipped links in rotation, in case one has come to life."""
        memory = findings.plan.memory
        count = max(_LEAST_TURNS, int(_TURNS * findings.count)) // (2 if findings.plan.wants_cards else 6)
        skipped = [] if self._took_turns else [entry for each in findings.clusters for entry in each.skipped]
        self._took_turns = True
        chosen = []
        for kind in (memory.spare, memory.idle):
            waiting = sorted((entry for entry in skipped if entry.digest in kind), key=lambda entry: entry.digest)
            start = memory.night * count % max(len(waiting), 1)
            chosen += [*waiting[start:], *waiting[:start]][:count]
        return chosen


def round_size(findings: Findings) -> int:
    """Fetches before the findings are worked out again. That reads the whole frontier, so rounds grow with it."""
    return max(4, len(findings.frontier.visits) // 8, len(findings.frontier.entries) // 250)


def _samples(findings: Findings, clusters: list[Cluster]) -> list[Entry]:
    chosen = []
    for cluster in clusters:
        wanted = 1 if cluster.position in {Position.FILTER, Position.TEXT} else _SAMPLES
        alive = max(cluster.hits, sum(bool(visit.facts) for visit in cluster.visits))
        missing = min(wanted - alive, 2 * wanted - len(cluster.visits))  # Dead links say little about the rest.
        is_new_menu = cluster.position == Position.MENU and not cluster.hits and len(cluster.visits) < 2 * _SAMPLES
        if missing > 0 or is_new_menu:
            pending = [entry for entry in cluster.pending if _is_near_reward(entry, findings)]
            promising = sum(_promise(entry) > 0 for entry in pending[:200]) if is_new_menu else 0
            chosen += _best(pending, max(missing, promising))
    return chosen


def _further_pages(findings: Findings, clusters: list[Cluster], count: int) -> list[Entry]:
    """The longest listings come first: one of them may show everything, and spare us the rest."""
    waiting = [item for cluster in clusters for item in cluster.paginations.items() if findings.goes_on(item[0])]
    longest = heapq.nlargest(count, waiting, key=lambda item: _length(item[0]))
    return [min(pending, key=pagination.numbers.__getitem__) for pagination, pending in longest]


def _listings(needed: list[Cluster], size: int) -> list[Entry]:
    waiting = [cluster for cluster in needed if cluster.pending and not cluster.holds_products]
    for cluster in sorted(waiting, key=lambda cluster: -cluster.owned / len(cluster.listings)):
        if (left := _patience(cluster)) > 0:
            return _best(_unseen_paths(cluster) or cluster.pending, min(left, size))
    return []


def _product_pages(findings: Findings, clusters: list[Cluster], size: int) -> list[Entry]:
    """A run fetches each product anyway. Doing it now finds dead links, duplicates and products that none list."""
    listed: list[Entry] = []
    others: list[Entry] = []  # These wait, since the listed pages may show them to be mere copies.
    for cluster in clusters:
        if not cluster.hits or cluster.only_repeats or _is_trusted(findings, cluster):
            continue
        count = max(size, min(cluster.hits, _OPENED // 4))
        if cluster.position in {Position.CARD, Position.FEED, Position.SITEMAP}:
            listed += _best(cluster.pending, count)
        else:
            others += _best(cluster.pending, min(count, _patience(cluster)))
    return listed or others


def _lookalikes(findings: Findings, clusters: list[Cluster], size: int) -> list[Entry]:
    """Links that have a product's form of URL, or stand beside a price, though their cluster has shown few or none."""
    patterns = {cluster.pattern for cluster in findings.clusters if cluster.hits and not cluster.only_repeats}
    alike = [
        cluster
        for cluster in clusters
        if cluster.pending and not (cluster.only_repeats or cluster.position == Position.FILTER)
        if (cluster.pattern in patterns or cluster.position >= Position.CARD) and not _is_trusted(findings, cluster)
    ]
    has_gaps = bool(alike) and any(gaps(findings))
    chosen = []
    for cluster in alike:
        is_named = cluster.position in {Position.SITEMAP, Position.FEED} and not findings.plan.is_rationed
        left = _patience(cluster) + (_LONG_PATIENCE if has_gaps or is_named else 0)
        chosen += _best(cluster.pending, min(left, size))
    return chosen


def _patience(cluster: Cluster) -> int:
    """The further misses that the cluster is allowed."""
    return _PATIENCE + 2 * (len(cluster.rewarded) + len(cluster.firsts)) - cluster.misses


def _is_trusted(findings: Findings, cluster: Cluster) -> bool:
    """Whether its unfetched pages are taken for products."""
    if findings.plan.is_rationed:
        return cluster.hits >= max(1, 0.9 * cluster.tried)
    return len(findings.pages) >= _OPENED and cluster.hits >= max(1, 0.998 * cluster.tried) and not findings.unlisted


def _offers(findings: Findings, cluster: Cluster, count: int) -> Iterator[tuple[float, Entry]]:
    """A cluster's next fetches, each with the hope in it: much for pages full of products, less after each miss."""
    if cluster.holds_products or cluster.only_repeats:
        return
    per_page = cluster.shown / len(cluster.listings) if cluster.listings else _SAMPLES
    hope, misses = (1 + per_page) * (0.05 if cluster.position == Position.FILTER else 1), cluster.misses
    for index, entry in enumerate(_best(cluster.pending, count)):
        yield hope / (1 + misses + index), entry
    for pagination, pending in cluster.paginations.items():
        if findings.goes_on(pagination):
            yield (
                hope / (2 + misses) * min(_length(pagination), 20) / 4,
                min(pending, key=pagination.numbers.__getitem__),
            )


def _unseen_paths(cluster: Cluster) -> list[Entry]:
    """One URL for each path, so that links stamped with ever new tracking cannot crowd out a listing."""
    seen = {visit.entry.url.partition("?")[0] for visit in cluster.visits}
    unseen = {path: entry for entry in reversed(cluster.pending) if (path := entry.url.partition("?")[0]) not in seen}
    return list(unseen.values())


def _length(pagination: Pagination) -> int:
    return max(2, *pagination.numbers.values())


def _best(entries: Iterable[Entry], count: int) -> list[Entry]:
    """As good as random, but the same every night, so that the pages can be asked for conditionally."""
    return heapq.nsmallest(count, entries, key=lambda entry: (-_promise(entry), _shuffled(entry))) if count > 0 else []


def _promise(entry: Entry) -> int:
    """Words only order a cluster's links. They never rule one in or out."""
    if entry.position >= Position.CARD or entry.position == Position.SITEMAP:
        return 0
    stem = entry.url.partition("?")[0].rstrip("/").rpartition("/")[2].partition(".")[0]
    return bool(words("catalog_path").fullmatch(stem)) - bool(words("service_path").fullmatch(stem))


def _shuffled(entry: Entry) -> int:
    return zlib.crc32(entry.url[entry.url.find("/", 8) :].encode()) * 2654435761 % 2**32


def _is_near_reward(entry: Entry, findings: Findings) -> bool:
    visit = entry.found_on
    for _ in range(_SAMPLED_DEPTH):
        if visit is None or visit in findings.pages or visit in findings.cluster_of(visit.entry).rewarded:
            return True
        visit = visit.entry.found_on
    return False
