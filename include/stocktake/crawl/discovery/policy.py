"""Chooses what to fetch next. Clusters are the arms, products the reward, and each fetch the cost."""

from __future__ import annotations

import heapq
import random
import re
import zlib
from collections.abc import Container, Iterable
from typing import Protocol

from stocktake.crawl.discovery.cluster_stats import Arm, Survey
from stocktake.crawl.discovery.frontier import Entry, Series, Visit
from stocktake.crawl.discovery.links import Place
from stocktake.crawl.discovery.memory import Memory

_SAMPLES = {Place.CARD: 3, Place.FEED: 3, Place.SITEMAP: 4, Place.START: 1000, Place.FILTER: 1, Place.TEXT: 1}
_SAMPLED_DEPTH = 5  # Further from the last reward, a new cluster is more likely a trap than a way in.
_PATIENCE = 20  # Fruitless fetches in a row that a rewarded arm is allowed, and two more for each reward.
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

    def choose(self, survey: Survey) -> list[Entry]:
        """The next fetches on which something depends."""

    def wander(self, survey: Survey) -> list[Entry]:
        """Those worth a try when there are none. With none of these either, the crawl ends."""


class Covering:
    """Samples each cluster, exhausts those that earn a reward, and spends a small allowance on the rest."""

    turns_pages = True

    def __init__(self, memory: Memory, *, samples_only: bool) -> None:
        self._memory = memory
        self._samples_only = samples_only  # Product pages are rationed, so a clean cluster is taken on trust.
        self._retried = self._doubted = 0
        self._has_wandered = False

    def choose(self, survey: Survey) -> list[Entry]:
        step = _step(survey)
        arms = [arm for arm in survey.arms if not arm.outside or arm.place >= Place.CARD]
        if self._has_wandered:  # What wandering turns up is paid for from its allowance.
            arms = [arm for arm in arms if arm.place >= Place.CARD or arm.hits or arm.is_needed]
        near = [arm for arm in arms if arm.place >= Place.MENU or arm.place == Place.SITEMAP]
        return (
            self._samples(survey, near, self._memory.idle)
            or self._doubts(survey, 2 * step)
            or _further_pages(survey, [arm for arm in arms if arm.is_needed], step // 4)
            or self._samples(survey, arms, self._memory.idle)
            or self._listings(arms, step)
            or self._product_pages(survey, arms, step)
            or (self._samples(survey, arms, self._idle(survey)) if self._memory.night else [])
            or self._beyond(survey, step)
        )

    def wander(self, survey: Survey) -> list[Entry]:
        self._has_wandered = survey.count > 0
        spent = sum(len(arm.listings) for arm in survey.arms if not (arm.is_needed or arm.holds_products))
        allowance = max(_LEAST_CURIOSITY, int(_CURIOSITY * survey.count)) if survey.count else _SEARCH
        count = min(allowance - spent, _step(survey))
        offers = [offer for arm in survey.arms for offer in self._offers(survey, arm, count)]
        offers.sort(key=lambda offer: -offer[0])
        idle = self._idle(survey)
        if chosen := [entry for _, entry in offers if entry.url not in idle][: max(count, 0)]:
            return chosen
        # A few of the links that were passed over get their turn each night, in case one has come to life.
        turns = max(1, survey.count // 100) - self._retried if self._memory.night else 0
        waiting = [entry for arm in survey.arms if not arm.hits for entry in arm.pending if entry.url in idle]
        chosen = heapq.nsmallest(turns, waiting, key=lambda entry: _shuffled(f"{entry.url} {self._memory.night}"))
        self._retried += len(chosen)
        return chosen

    def _idle(self, survey: Survey) -> Container[str]:
        """What was no use last night. Once products are missing, the shop may have changed, and nothing is."""
        return self._memory.idle if survey.count >= 0.95 * len(self._memory.products) > 0 else ()

    def _samples(self, survey: Survey, arms: list[Arm], idle: Container[str]) -> list[Entry]:
        chosen = []
        for arm in arms:
            wanted = _SAMPLES.get(arm.place, 2)
            # Dead links say nothing about the rest, up to a point.
            missing = min(
                wanted - max(arm.hits, sum(bool(visit.facts) for visit in arm.visits)), 3 * wanted - len(arm.visits)
            )
            if arm.place < Place.CARD and arm.place != Place.SITEMAP:
                missing = min(missing, wanted + 1 - len(arm.visits))
            if missing > 0 or (arm.place == Place.MENU and not arm.hits):
                pending = [e for e in arm.pending if e.url not in idle and _is_near_reward(e, survey)]
                promising = [entry for entry in pending[:200] if _PROMISING.search(entry.url)]
                chosen += _best(pending, max(missing, len(promising) if len(arm.visits) < 6 else 0))
        return chosen

    def _doubts(self, survey: Survey, count: int) -> list[Entry]:
        """Pages that settle whether links are twins or alive. They must not hold up the search for long."""
        if self._doubted > _DOUBTS + len(survey.frontier.entries) // 50:
            return []
        chosen = [entry for entry in survey.doubtful if entry in survey.presumed][:count]
        self._doubted += len(chosen)
        return chosen

    def _listings(self, arms: list[Arm], step: int) -> list[Entry]:
        needed = [arm for arm in arms if arm.is_needed and arm.pending and not arm.holds_products]
        for arm in sorted(needed, key=lambda arm: -arm.owned / len(arm.listings)):
            left = _PATIENCE + 2 * len(arm.rewarded) - _since(arm.visits, arm.rewarded)
            if left > 0:
                return _best(_unseen_paths(arm) or arm.pending, min(left, max(step, len(arm.rewarded) // 2)))
        return []

    def _product_pages(self, survey: Survey, arms: list[Arm], step: int) -> list[Entry]:
        """A run fetches each product anyway. Doing it now finds dead links, duplicates and products that none list."""
        listed: list[Entry] = []
        others: list[Entry] = []  # These wait, since the listed pages may show them to be mere copies.
        for arm in arms:
            if not arm.hits or arm.only_repeats or self._is_trusted(survey, arm):
                continue
            count = max(step, min(arm.hits, 500), arm.hits // 4)
            if arm.place in {Place.CARD, Place.FEED, Place.SITEMAP}:
                listed += _best(arm.pending, count)
            else:
                others += _best(arm.pending, min(count, _PATIENCE + 2 * arm.hits - _since(arm.visits, survey.pages)))
        return listed or others

    def _is_trusted(self, survey: Survey, arm: Arm) -> bool:
        if self._samples_only:
            return arm.hits >= 0.9 * arm.tried
        return len(survey.pages) >= _OPENED and arm.hits >= 0.998 * arm.tried and not survey.unlisted

    def _beyond(self, survey: Survey, step: int) -> list[Entry]:
        """Nothing under the homepage's own path has turned out to be a product, so the rest of the host is the shop."""
        arms = [arm for arm in survey.arms if arm.outside]
        return (
            _further_pages(survey, [arm for arm in arms if arm.is_needed], step // 4)
            or self._samples(survey, arms, self._idle(survey))
            or self._listings(arms, step)
            or self._product_pages(survey, arms, step)
        )

    def _offers(self, survey: Survey, arm: Arm, count: int) -> Iterable[tuple[float, Entry]]:
        """An arm's next fetches, each with the hope in it: much for pages full of products, less after each blank."""
        if arm.holds_products or arm.only_repeats:
            return
        idle = self._idle(survey)
        per_page = arm.shown / len(arm.listings) if arm.listings else _UNTRIED
        hope = (1 + per_page) * (0.05 if arm.place == Place.FILTER else 1)
        blanks = _since(arm.visits, arm.rewarded)
        pending = [entry for entry in arm.pending if entry.url not in idle]
        if idle:  # Each visit to a trap brings links that were never seen, but only those of useful pages are news.
            pending = [entry for entry in pending if _is_near_reward(entry, survey, 1) or _is_shown(entry, survey)]
        for index, entry in enumerate(_best(pending, count)):
            yield hope / (1 + blanks + index), entry
        for series, pending in arm.series.items():
            if survey.goes_on(series):
                yield hope / (2 + blanks) * min(_length(series), 20) / 4, min(pending, key=series.numbers.__getitem__)


class EpsilonGreedy:
    """As published: k samples of each cluster, then the best payer, or one time in ten any. It has no rule to stop."""

    turns_pages = False

    def __init__(self, samples: int = 3, epsilon: float = 0.1, seed: int = 0) -> None:
        self._samples, self._epsilon, self._random = samples, epsilon, random.Random(seed)

    def choose(self, survey: Survey) -> list[Entry]:
        pending: dict[str, list[Entry]] = {}
        for arm in survey.arms:
            for entry in (*arm.pending, *(entry for pages in arm.series.values() for entry in pages)):
                pending.setdefault(entry.pattern, []).append(entry)
        payouts: dict[str, list[int]] = {pattern: [] for pattern in pending}
        for visit in survey.frontier.visits:
            found = sum(entry.found_on is visit and bool(survey.product_at(entry)) for entry in visit.links)
            payouts.get(visit.entry.pattern, []).append(found)
        patterns = [pattern for pattern in pending if len(payouts[pattern]) < self._samples]
        if pending and not patterns:
            best = max(pending, key=lambda pattern: sum(payouts[pattern]) / len(payouts[pattern]))
            explores = (self._random.random() < self._epsilon for _ in range(_step(survey)))
            patterns = [self._random.choice(list(pending)) if explore else best for explore in explores]
        return list(dict.fromkeys(self._random.choice(pending[pattern]) for pattern in patterns))

    def wander(self, survey: Survey) -> list[Entry]:
        return []


def _step(survey: Survey) -> int:
    """Fetches between two surveys. A survey reads the whole frontier, so a large one gets longer rounds."""
    return max(4, len(survey.frontier.entries) // 250)


def _further_pages(survey: Survey, arms: list[Arm], count: int) -> list[Entry]:
    """The longest listings come first: one of them may show everything, and spare us the rest."""
    waiting = [(series, pending) for arm in arms for series, pending in arm.series.items() if survey.goes_on(series)]
    longest = heapq.nlargest(count, waiting, key=lambda item: _length(item[0]))
    return [min(pending, key=series.numbers.__getitem__) for series, pending in longest]


def _unseen_paths(arm: Arm) -> list[Entry]:
    """One URL for each path, so that links stamped with ever new tracking cannot crowd out a listing."""
    seen = {visit.entry.url.partition("?")[0] for visit in arm.visits}
    unseen = {path: entry for entry in reversed(arm.pending) if (path := entry.url.partition("?")[0]) not in seen}
    return list(unseen.values())


def _length(series: Series) -> int:
    return max(2, *series.numbers.values())


def _best(entries: Iterable[Entry], count: int) -> list[Entry]:
    """As good as random, but the same every night, so that the pages can be asked for conditionally."""
    return heapq.nsmallest(count, entries, key=_rank) if count > 0 else []


def _rank(entry: Entry) -> tuple[int, int]:
    path = entry.url[entry.url.find("/", 8) :]
    if entry.place >= Place.CARD or entry.place == Place.SITEMAP:
        return 0, _shuffled(path)
    return bool(_UNPROMISING.search(path)) - bool(_PROMISING.search(path)), _shuffled(path)


def _shuffled(text: str) -> int:
    return zlib.crc32(text.encode()) * 2654435761 % 2**32


def _since(visits: list[Visit], wanted: Container[Visit]) -> int:
    """How many visits have followed the last wanted one."""
    return next((index for index, visit in enumerate(reversed(visits)) if visit in wanted), len(visits))


def _is_shown(entry: Entry, survey: Survey) -> bool:
    """Whether it is a plain link on a listing of products."""
    page = entry.found_on
    return entry.place != Place.FILTER and page is not None and page in survey.arm_of(page.entry).showing


def _is_near_reward(entry: Entry, survey: Survey, links: int = _SAMPLED_DEPTH) -> bool:
    visit = entry.found_on
    for _ in range(links):
        if visit is None or visit in survey.pages or visit in survey.arm_of(visit.entry).rewarded:
            return True
        visit = visit.entry.found_on
    return False
