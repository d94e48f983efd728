"""Learns which part of a cluster's URLs identifies the product, so that a second URL for it need not be fetched.

All else in such a URL is inert: tracking, sorting, a chosen colour, the category that led to it.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from stocktake.crawl.discovery.duplicates import Product
from stocktake.crawl.discovery.frontier import Entry
from stocktake.crawl.urls.identifiers import identifiers, paths_above
from stocktake.crawl.urls.normal import page_key, split_url

_PROOFS = 3  # Pairs of URLs that must have agreed, with none against.

Identifier = tuple[str, str]  # Its kind and its value.


class Twins:
    def __init__(self, products: Sequence[Product]) -> None:
        self._owners: dict[Identifier, set[Product]] = defaultdict(set)
        self._canonicals: dict[str, Product] = {}
        self._proofs: Counter[tuple[str, str]] = Counter()  # By pattern and kind.
        self._refuted: set[tuple[str, str]] = set()
        self._folders: dict[str, Counter[str | None]] = defaultdict(Counter)
        seen = [(product, pattern, found) for product in products for pattern, found in self._learn(product)]
        for product, pattern, found in seen:
            for kind, item in found.items():
                owners = self._owners.get(item, set())
                if len(owners) > 1 or product not in owners:
                    self._refuted.add((pattern, kind))
        self._claims = Counter(key for product in products for key in _canonical_keys(product))

    def _learn(self, product: Product) -> list[tuple[str, dict[str, Identifier]]]:
        patterns = {url: visit.entry.pattern for visit in product.pages for url in (visit.url, visit.entry.url)}
        found = {url: _candidates(url) for url in patterns}
        uses = Counter(item for each in found.values() for kind, item in each.items() if kind == item[0])
        for item in uses:
            self._owners[item].add(product)
        for url, each in found.items():
            self._proofs.update((patterns[url], kind) for kind, item in each.items() if uses[item] > (kind == item[0]))
        for visit in product.pages:
            if visit.facts and visit.facts.canonical:
                self._folders[visit.entry.pattern][_folder(visit.entry.url, visit.facts.canonical)] += 1
        self._canonicals.update(dict.fromkeys(_canonical_keys(product), product))
        return [(patterns[url], each) for url, each in found.items()]

    def sort_out(self, entries: Iterable[Entry]) -> tuple[dict[Entry, Entry | Product], list[Entry]]:
        """Of unfetched entries: what each twin repeats, and the entries whose fetching would prove or refute twins."""
        twins: dict[Entry, Entry | Product] = {}
        doubtful: dict[Entry, None] = {}
        first_with: dict[Identifier, Entry] = {}
        for entry in sorted(entries, key=lambda entry: len(entry.url)):
            if self._claims.get(key := page_key(entry.url)) == 1:
                twins[entry] = self._canonicals[key]
                continue
            own = _candidates(entry.url)
            found = {kind: item for kind, item in own.items() if (entry.pattern, kind) not in self._refuted}
            earlier = {
                kind: same for kind, item in found.items() if (same := self._owner(item) or first_with.get(item))
            }
            proven = [same for kind, same in earlier.items() if self._proofs[entry.pattern, kind] >= _PROOFS]
            if proven:
                twins[entry] = proven[0]
                continue
            for same in earlier.values():
                doubtful.update(dict.fromkeys([same, entry] if isinstance(same, Entry) else [entry]))
            for kind, item in found.items():
                if kind == item[0]:
                    first_with.setdefault(item, entry)
        return twins, list(doubtful)

    def canonical_of(self, entry: Entry) -> str | None:
        """The URL that the page would call canonical, where its cluster's pages all keep their slug in one folder."""
        folders = self._folders.get(entry.pattern)
        if not folders or len(folders) > 1 or folders.total() < _PROOFS or not (folder := next(iter(folders))):
            return None
        return folder.replace("\0", split_url(entry.url).segments[-1])

    def _owner(self, item: Identifier) -> Product | None:
        owners = self._owners.get(item, ())
        return next(iter(owners)) if len(owners) == 1 else None


@lru_cache(maxsize=50_000)
def _candidates(url: str) -> dict[str, Identifier]:
    """By kind. A page such as `/shoe/reviews` is also known by the path of the product above it."""
    found = {kind: (kind, value) for kind, value in identifiers(url).items()}
    return found | {f"{level} up": ("path", path) for level, path in enumerate(paths_above(split_url(url).path), 1)}


def _canonical_keys(product: Product) -> set[str]:
    return {page_key(visit.facts.canonical) for visit in product.pages if visit.facts and visit.facts.canonical}


def _folder(url: str, canonical: str) -> str | None:
    """The canonical URL with a NUL for the last segment, if that is the URL's own and the rest differs."""
    own, target = split_url(url), split_url(canonical)
    if target.query or not own.segments or own.segments[-1:] != target.segments[-1:] or own[1:] == target[1:]:
        return None
    before, _, after = target.path.rpartition(own.segments[-1])
    return f"{own.origin}{before}\0{after}"
