"""Chooses what to fetch next. Clusters are the clusters, products the reward, and each fetch the cost."""

from __future__ import annotations

import heapq
import random
import re
import zlib
from collections.abc import Container, Iterable
from typing import Protocol

from stocktake.crawl.discovery.findings import Cluster, Findings
from stocktake.crawl.discovery.frontier import Entry, Pagination, Visit
from stocktake.crawl.discovery.links import Position
from stocktake.crawl.discovery.memory import Memory

_SAMPLES = {
    Position.CARD: 3,
    Position.FEED: 3,
    Position.SITEMAP: 4,
    Position.START: 1000,
    Position.FILTER: 1,
    Position.TEXT: 1,
}
_SAMPLED_DEPTH = 5  # Further from the last reward, a new cluster is more likely a trap than a way in.
_PATIENCE = 20  # Fruitless fetches in a row that a rewarded cluster is allowed, and two more for each reward.
_DOUBTS = 40
_OPENED = 2000  # Product pages that are fetched even though their cluster has proved clean.
_CURIOSITY = 0.09  # Fetches for each product that may go on clusters that have earned nothing.
_LEAST_CURIOSITY = 50
_UNTRIED = 5  # Products that a page of a cluster with no sample is hoped to show.
_SEARCH = 300  # The same, while no product has been found.
# Words only order the sample of a cluster. They never rule a URL in or out.
_PROMISING = re.compile(
    r"/(?:shop|store|all|all-products|products?|catalog(?:ue|o)?|collections(?:/all)?|katalog|produ[ck]t(?:e|en|os|y)"
    r"|produits|prodotti|boutique|tienda|loja|negozio|winkel|sklep|sortiment|site-?map)(?:\.\w+)?/?$",
    re.IGNORECASE,
)
_UNPROMISING = re.compile(
    r"\b(?:cart|basket|checkout|account|log-?in|register|wishlist|compare|privacy|terms|contact|about|faq|blog|news"
    r"|reviews?|impressum|feed)\b",
    re.IGNORECASE,
)


class Policy(Protocol):
    turns_pages: bool  # Whether choosing a listing's page means going on through the listing.

    def choose(self, findings: Findings) -> list[Entry]:
        """The next fetches on which something depends."""

    def wander(self, findings: Findings) -> list[Entry]:
        """Those worth a try when there are none. With none of these either, the crawl ends."""


class Covering:
    """Samples each cluster, exhausts those that earn a reward, and spends a small allowance on the rest."""

    turns_pages = True

    def __init__(self, memory: Memory, *, samples_only: bool) -> None:
        self._memory = memory
        self._samples_only = samples_only  # Product pages are rationed, so a clean cluster is taken on trust.
        self._retried = self._doubted = 0
        self._has_wandered = False

    def choose(self, findings: Findings) -> list[Entry]:
        step = _step(findings)
        clusters = [
            cluster for cluster in findings.clusters if not cluster.outside or cluster.position >= Position.CARD
        ]
        if self._has_wandered:  # What wandering turns up is paid for from its allowance.
            clusters = [
                cluster
                for cluster in clusters
                if cluster.position >= Position.CARD or cluster.hits or cluster.is_needed
            ]
        near = [
            cluster for cluster in clusters if cluster.position >= Position.MENU or cluster.position == Position.SITEMAP
        ]
        return (
            self._samples(findings, near, self._memory.idle)
            or self._doubts(findings, 2 * step)
            or _further_pages(findings, [cluster for cluster in clusters if cluster.is_needed], step // 4)
            or self._samples(findings, clusters, self._memory.idle)
            or self._listings(clusters, step)
            or self._product_pages(findings, clusters, step)
            or (self._samples(findings, clusters, self._idle(findings)) if self._memory.night else [])
            or self._beyond(findings, step)
        )

    def wander(self, findings: Findings) -> list[Entry]:
        self._has_wandered = findings.count > 0
        spent = sum(
            len(cluster.listings) for cluster in findings.clusters if not (cluster.is_needed or cluster.holds_products)
        )
        allowance = max(_LEAST_CURIOSITY, int(_CURIOSITY * findings.count)) if findings.count else _SEARCH
        count = min(allowance - spent, _step(findings))
        offers = [offer for cluster in findings.clusters for offer in self._offers(findings, cluster, count)]
        offers.sort(key=lambda offer: -offer[0])
        idle = self._idle(findings)
        if chosen := [entry for _, entry in offers if entry.url not in idle][: max(count, 0)]:
            return chosen
        # A few of the links that were passed over get their turn each night, in case one has come to life.
        turns = max(1, findings.count // 100) - self._retried if self._memory.night else 0
        waiting = [
            entry for cluster in findings.clusters if not cluster.hits for entry in cluster.pending if entry.url in idle
        ]
        chosen = heapq.nsmallest(turns, waiting, key=lambda entry: _shuffled(f"{entry.url} {self._memory.night}"))
        self._retried += len(chosen)
        return chosen

    def _idle(self, findings: Findings) -> Container[str]:
        """What was no use last night. Once products are missing, the shop may have changed, and nothing is."""
        return self._memory.idle if findings.count >= 0.95 * len(self._memory.products) > 0 else ()

    def _samples(self, findings: Findings, clusters: list[Cluster], idle: Container[str]) -> list[Entry]:
        chosen = []
        for cluster in clusters:
            wanted = _SAMPLES.get(cluster.position, 2)
            # Dead links say nothing about the rest, up to a point.
            missing = min(
                wanted - max(cluster.hits, sum(bool(visit.facts) for visit in cluster.visits)),
                3 * wanted - len(cluster.visits),
            )
            if cluster.position < Position.CARD and cluster.position != Position.SITEMAP:
                missing = min(missing, wanted + 1 - len(cluster.visits))
            if missing > 0 or (cluster.position == Position.MENU and not cluster.hits):
                pending = [e for e in cluster.pending if e.url not in idle and _is_near_reward(e, findings)]
                promising = [entry for entry in pending[:200] if _PROMISING.search(entry.url)]
                chosen += _best(pending, max(missing, len(promising) if len(cluster.visits) < 6 else 0))
        return chosen

    def _doubts(self, findings: Findings, count: int) -> list[Entry]:
        """Pages that settle whether links are aliases or alive. They must not hold up the search for long."""
        if self._doubted > _DOUBTS + len(findings.frontier.entries) // 50:
            return []
        chosen = [entry for entry in findings.doubtful if entry in findings.presumed][:count]
        self._doubted += len(chosen)
        return chosen

    def _listings(self, clusters: list[Cluster], step: int) -> list[Entry]:
        needed = [
            cluster for cluster in clusters if cluster.is_needed and cluster.pending and not cluster.holds_products
        ]
        for cluster in sorted(needed, key=lambda cluster: -cluster.owned / len(cluster.listings)):
            left = _PATIENCE + 2 * len(cluster.rewarded) - _since(cluster.visits, cluster.rewarded)
            if left > 0:
                return _best(
                    _unseen_paths(cluster) or cluster.pending, min(left, max(step, len(cluster.rewarded) // 2))
                )
        return []

    def _product_pages(self, findings: Findings, clusters: list[Cluster], step: int) -> list[Entry]:
        """A run fetches each product anyway. Doing it now finds dead links, duplicates and products that none list."""
        listed: list[Entry] = []
        others: list[Entry] = []  # These wait, since the listed pages may show them to be mere copies.
        for cluster in clusters:
            if not cluster.hits or cluster.only_repeats or self._is_trusted(findings, cluster):
                continue
            count = max(step, min(cluster.hits, 500), cluster.hits // 4)
            if cluster.position in {Position.CARD, Position.FEED, Position.SITEMAP}:
                listed += _best(cluster.pending, count)
            else:
                others += _best(
                    cluster.pending, min(count, _PATIENCE + 2 * cluster.hits - _since(cluster.visits, findings.pages))
                )
        return listed or others

    def _is_trusted(self, findings: Findings, cluster: Cluster) -> bool:
        if self._samples_only:
            return cluster.hits >= 0.9 * cluster.tried
        return len(findings.pages) >= _OPENED and cluster.hits >= 0.998 * cluster.tried and not findings.unlisted

    def _beyond(self, findings: Findings, step: int) -> list[Entry]:
        """Nothing under the homepage's own path has turned out to be a product, so the rest of the host is the shop."""
        clusters = [cluster for cluster in findings.clusters if cluster.outside]
        return (
            _further_pages(findings, [cluster for cluster in clusters if cluster.is_needed], step // 4)
            or self._samples(findings, clusters, self._idle(findings))
            or self._listings(clusters, step)
            or self._product_pages(findings, clusters, step)
        )

    def _offers(self, findings: Findings, cluster: Cluster, count: int) -> Iterable[tuple[float, Entry]]:
        """A cluster's next fetches, each with the hope in it."""
        if cluster.holds_products or cluster.only_repeats:
            return
        idle = self._idle(findings)
        per_page = cluster.shown / len(cluster.listings) if cluster.listings else _UNTRIED
        hope = (1 + per_page) * (0.05 if cluster.position == Position.FILTER else 1)
        blanks = _since(cluster.visits, cluster.rewarded)
        pending = [entry for entry in cluster.pending if entry.url not in idle]
        if idle:  # Each visit to a trap brings links that were never seen, but only those of useful pages are news.
            pending = [entry for entry in pending if _is_near_reward(entry, findings, 1) or _is_shown(entry, findings)]
        for index, entry in enumerate(_best(pending, count)):
            yield hope / (1 + blanks + index), entry
        for pagination, pending in cluster.pagination.items():
            if findings.goes_on(pagination):
                yield (
                    hope / (2 + blanks) * min(_length(pagination), 20) / 4,
                    min(pending, key=pagination.numbers.__getitem__),
                )


class EpsilonGreedy:
    """As published: k samples of each cluster, then the best payer, or one time in ten any. It has no rule to stop."""

    turns_pages = False

    def __init__(self, samples: int = 3, epsilon: float = 0.1, seed: int = 0) -> None:
        self._samples, self._epsilon, self._random = samples, epsilon, random.Random(seed)

    def choose(self, findings: Findings) -> list[Entry]:
        pending: dict[str, list[Entry]] = {}
        for cluster in findings.clusters:
            for entry in (*cluster.pending, *(entry for pages in cluster.pagination.values() for entry in pages)):
                pending.setdefault(entry.pattern, []).append(entry)
        payouts: dict[str, list[int]] = {pattern: [] for pattern in pending}
        for visit in findings.frontier.visits:
            found = sum(entry.found_on is visit and bool(findings.product_at(entry)) for entry in visit.links)
            payouts.get(visit.entry.pattern, []).append(found)
        patterns = [pattern for pattern in pending if len(payouts[pattern]) < self._samples]
        if pending and not patterns:
            best = max(pending, key=lambda pattern: sum(payouts[pattern]) / len(payouts[pattern]))
            explores = (self._random.random() < self._epsilon for _ in range(_step(findings)))
            patterns = [self._random.choice(list(pending)) if explore else best for explore in explores]
        return list(dict.fromkeys(self._random.choice(pending[pattern]) for pattern in patterns))

    def wander(self, findings: Findings) -> list[Entry]:
        return []


def _step(findings: Findings) -> int:
    """Fetches between two surveys. A findings reads the whole frontier, so a large one gets longer rounds."""
    return max(4, len(findings.frontier.entries) // 250)


def _further_pages(findings: Findings, clusters: list[Cluster], count: int) -> list[Entry]:
    """The longest listings come first: one of them may show everything, and spare us the rest."""
    waiting = [
        (pagination, pending)
        for cluster in clusters
        for pagination, pending in cluster.pagination.items()
        if findings.goes_on(pagination)
    ]
    longest = heapq.nlargest(count, waiting, key=lambda item: _length(item[0]))
    return [min(pending, key=pagination.numbers.__getitem__) for pagination, pending in longest]


def _unseen_paths(cluster: Cluster) -> list[Entry]:
    """One URL for each path, so that links stamped with ever new tracking cannot crowd out a listing."""
    seen = {visit.entry.url.partition("?")[0] for visit in cluster.visits}
    unseen = {path: entry for entry in reversed(cluster.pending) if (path := entry.url.partition("?")[0]) not in seen}
    return list(unseen.values())


def _length(pagination: Pagination) -> int:
    return max(2, *pagination.numbers.values())


def _best(entries: Iterable[Entry], count: int) -> list[Entry]:
    """As good as random, but the same every night, so that the pages can be asked for conditionally."""
    return heapq.nsmallest(count, entries, key=_rank) if count > 0 else []


def _rank(entry: Entry) -> tuple[int, int]:
    path = entry.url[entry.url.find("/", 8) :]
    if entry.position >= Position.CARD or entry.position == Position.SITEMAP:
        return 0, _shuffled(path)
    return bool(_UNPROMISING.search(path)) - bool(_PROMISING.search(path)), _shuffled(path)


def _shuffled(text: str) -> int:
    return zlib.crc32(text.encode()) * 2654435761 % 2**32


def _since(visits: list[Visit], wanted: Container[Visit]) -> int:
    """How many visits have followed the last wanted one."""
    return next((index for index, visit in enumerate(reversed(visits)) if visit in wanted), len(visits))


def _is_shown(entry: Entry, findings: Findings) -> bool:
    """Whether it is a plain link on a listing of products."""
    page = entry.found_on
    return entry.position != Position.FILTER and page is not None and page in findings.cluster_of(page.entry).showing


def _is_near_reward(entry: Entry, findings: Findings, links: int = _SAMPLED_DEPTH) -> bool:
    visit = entry.found_on
    for _ in range(links):
        if visit is None or visit in findings.pages or visit in findings.cluster_of(visit.entry).rewarded:
            return True
        visit = visit.entry.found_on
    return False
