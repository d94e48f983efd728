"""Every URL that is known, and what each fetch brought. All judgement is derived from this record afresh."""

from __future__ import annotations

import sys
from dataclasses import dataclass, field
from functools import lru_cache

from stocktake.crawl.discovery.links import Position
from stocktake.crawl.discovery.memory import Memory
from stocktake.crawl.discovery.page_summary import PageFacts
from stocktake.crawl.urls.clusters import UrlClusters
from stocktake.crawl.urls.identifiers import lookups
from stocktake.crawl.urls.normal import page_key

_RECLUSTER = 1.25  # Patterns are worked out again once there are this many times the URLs.


@dataclass(slots=True, eq=False)
class Entry:
    url: str
    position: Position
    found_on: Visit | None = None
    container: int = 0
    pattern: str = ""
    pagination: Pagination | None = None  # Of a page that a pager led to.
    visit: Visit | None = None
    shared: frozenset[str] = frozenset()  # The kinds of identifier that another known URL has the same value of.
    is_indexed: bool = False  # A sitemap or a feed names it.
    is_guessed: bool = False  # Nothing names it tonight: it was made up, or is remembered.
    was_guessed: bool = False  # It began so, and may stand among the links of a page that does not have it.
    digest: str = ""  # By which the memory knows it.


@dataclass(slots=True, eq=False)
class Visit:
    entry: Entry
    url: str  # After redirects.
    error: str | None = None  # Set if the page may well exist, but could not be had.
    facts: PageFacts | None = None  # None for what is no page.
    links: list[Entry] = field(default_factory=list)
    pager: list[Entry] = field(default_factory=list)  # The other pages of its listing that it links to.
    scripted: bool = False  # It has a control that pages it by script.
    is_gone: bool = False  # 404 or 410.
    is_barred: bool = False  # It has further pages, which robots.txt or the site file forbids.

    @property
    def first_page(self) -> Visit:
        """Of its listing."""
        return self.entry.pagination.first if self.entry.pagination else self


@dataclass(slots=True, eq=False)
class Pagination:
    """The pages of one listing."""

    first: Visit
    began_midway: bool
    numbers: dict[Entry, int] = field(default_factory=dict)
    shown: set[Entry] = field(default_factory=set)
    fresh: list[list[Entry]] = field(default_factory=list)  # What each of its last pages was the first to show.

    def record(self, links: list[Entry]) -> None:
        fresh = [entry for entry in links if entry.position > Position.FILTER and entry.pagination is None]
        self.fresh = [*self.fresh[-1:], [entry for entry in fresh if entry not in self.shown]]
        self.shown.update(fresh)


class Frontier:
    def __init__(self, memory: Memory | None = None) -> None:
        self._memory = memory if memory and memory.night else None
        self.entries: dict[str, Entry] = {}  # By page key.
        self.visits: list[Visit] = []
        self._clusters = UrlClusters()
        self._unclustered: list[Entry] = []
        self._clustered_at = 0
        self._first_with: dict[int, Entry] = {}  # By the hash of an identifier, which takes less room than it.

    def get(self, url: str) -> Entry | None:
        return self.entries.get(page_key(url))

    def add(self, url: str, position: Position, found_on: Visit | None = None, container: int = 0) -> Entry:
        """`url` is normalised."""
        key = page_key(url)
        entry = self.entries.get(key)
        if entry is None:
            entry = self.entries[key] = Entry(url, position, found_on, container)
            entry.digest = self._memory.digest_of(url) if self._memory else ""
            self._clusters.add(url)
            self._unclustered.append(entry)
            self._note_identifiers(entry)
        # A fetched page stays in the cluster that it was a sample of, unless it turns out to stand beside a price.
        elif position > entry.position and (
            entry.visit is None or (position >= Position.CARD and entry.pagination is None)
        ):
            entry.position, entry.container, entry.pagination = position, container, None
        entry.is_guessed = False
        return entry

    def guess(self, url: str, position: Position, found_on: Visit | None = None, container: int = 0) -> Entry:
        """Like `add`, for a URL that nothing has named."""
        entry = self.get(url)
        if entry is None:
            entry = self.add(url, position, found_on, container)
            entry.is_guessed = entry.was_guessed = True
        return entry

    def _note_identifiers(self, entry: Entry) -> None:
        for kind, item in lookups(entry.url).items():
            if kind == "path":  # The same path has the same slug.
                continue
            other = (
                self._first_with.setdefault(hash(item), entry) if kind == item[0] else self._first_with.get(hash(item))
            )
            if other and other is not entry:
                entry.shared, other.shared = _with(entry.shared, kind), _with(other.shared, item[0])

    def assign_patterns(self) -> None:
        due = self._unclustered
        if len(self.entries) > _RECLUSTER * self._clustered_at:
            due, self._clustered_at = list(self.entries.values()), len(self.entries)
        for entry in due:
            # Filters combine without end, so all those of one kind of page are one cluster.
            url = entry.url.partition("?")[0] if entry.position == Position.FILTER else entry.url
            entry.pattern = sys.intern(self._clusters.pattern(url))
        self._unclustered = []


@lru_cache(maxsize=1024)
def _with(kinds: frozenset[str], kind: str) -> frozenset[str]:
    """Cached so that entries share their sets."""
    return kinds | {kind, "path"} if kind == "slug" else kinds | {kind}
