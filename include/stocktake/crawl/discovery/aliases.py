"""Learns which part of a cluster's URLs identifies the product, so that a second URL for it need not be fetched.

All else in such a URL is inert: tracking, sorting, a chosen colour, the category that led to it.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

from stocktake.crawl.discovery.duplicates import Product
from stocktake.crawl.discovery.frontier import Entry
from stocktake.crawl.urls.identifiers import Identifier, identifiers, lookups
from stocktake.crawl.urls.normal import name_of, split_url

_PROOFS = 3  # Pairs of URLs that must have agreed, with none against.


class Aliases:
    def __init__(self, products: Sequence[Product], listed: set[Entry]) -> None:
        self._owners: dict[Identifier, set[Product]] = defaultdict(set)
        self._proofs: Counter[tuple[Hashable, str]] = Counter()  # By form and kind.
        self._inert: set[tuple[Hashable, str]] = set()  # The same: what was seen to differ within one product.
        self._refuted: set[tuple[str, str]] = set()  # By pattern and kind.
        self._folders: dict[str, Counter[str | None]] = defaultdict(Counter)
        self._shown = {product for product in products if _is_shown(product, listed)}
        for product in products:
            self._note(product)
        for product in products:
            self._weigh(product)

    def sort_out(self, entries: Iterable[Entry]) -> tuple[dict[Entry, Entry | Product], list[Entry]]:
        """Of unfetched entries: what each alias repeats, and those whose fetching would prove or refute aliases."""
        aliases: dict[Entry, Entry | Product] = {}
        doubtful: dict[Entry, None] = {}
        first_with: dict[Identifier, Entry] = {}
        for entry in sorted(filter(self._may_repeat, entries), key=lambda entry: len(entry.url)):
            found = {kind: item for kind, item in lookups(entry.url).items() if self._is_open(entry, kind)}
            like = {kind: same for kind, item in found.items() if (same := self._owner(item) or first_with.get(item))}
            if alias := next((same for kind, same in like.items() if self._repeats(entry, kind, same)), None):
                aliases[entry] = alias
                continue
            for same in like.values():
                doubtful.update(dict.fromkeys([same, entry] if isinstance(same, Entry) else [entry]))
            for kind, item in found.items():
                if kind == item[0]:
                    first_with.setdefault(item, entry)
        return aliases, list(doubtful)

    def canonical_of(self, entry: Entry) -> str | None:
        """The URL that the page would call canonical, where its cluster's pages all keep their slug in one folder."""
        folders = self._folders.get(entry.pattern)
        if not folders or len(folders) > 1 or folders.total() < _PROOFS or not (folder := next(iter(folders))):
            return None
        return folder.replace("\0", split_url(entry.url).segments[-1])

    def _note(self, product: Product) -> None:
        for url in _patterns(product):
            for item in identifiers(url).items():
                self._owners[item].add(product)
            self._inert.update((_form(url), kind) for kind in _differences(url, product.pages[0].url))
        for visit in product.pages:
            if visit.facts and visit.facts.canonical:
                self._folders[visit.entry.pattern][_folder(visit.entry.url, visit.facts.canonical)] += 1

    def _weigh(self, product: Product) -> None:
        patterns = _patterns(product)
        uses = Counter(item for url in patterns for item in identifiers(url).items())
        for url, pattern in patterns.items():
            for kind, item in lookups(url).items():
                if (pattern, kind) in self._refuted:
                    continue
                if any(self._differ(product, other) for other in self._owners.get(item, ())):
                    self._refuted.add((pattern, kind))
                elif uses[item] > (kind == item[0]):
                    self._proofs[_form(url), kind] += 1

    def _differ(self, one: Product, other: Product) -> bool:
        """Pages that no listing shows may be two colours of a product that is still to be fetched."""
        if one is other or (one in self._shown and other in self._shown):
            return one is not other
        half = min(len(one.name), len(other.name)) // 2 + 1
        return one.name[:half] != other.name[:half]

    def _is_open(self, entry: Entry, kind: str) -> bool:
        return (entry.pattern, kind) not in self._refuted

    def _may_repeat(self, entry: Entry) -> bool:
        return any(self._is_open(entry, kind) for kind in entry.shared)

    def _repeats(self, entry: Entry, kind: str, same: Entry | Product) -> bool:
        """They must agree in what has proved to identify, and differ only in what has proved not to."""
        if isinstance(same, Product) and any(self.canonical_of(page.entry) == entry.url for page in same.pages):
            return False  # Its peers are fetched at their canonical URLs, so it should be too.
        other = same.url if isinstance(same, Entry) else same.pages[0].url
        forms = _form(entry.url), _form(other)
        is_inert = (any((form, part) in self._inert for form in forms) for part in _differences(entry.url, other))
        return self._proofs[forms[0], kind] >= _PROOFS and all(is_inert)

    def _owner(self, item: Identifier) -> Product | None:
        owners = self._owners.get(item, ())
        return next(iter(owners)) if len(owners) == 1 else None


def _patterns(product: Product) -> dict[str, str]:
    return {url: visit.entry.pattern for visit in product.pages for url in (visit.url, visit.entry.url)}


def _differences(url: str, other: str) -> set[str]:
    return {kind for kind, _ in identifiers(url).items() ^ identifiers(other).items()}


def _form(url: str) -> Hashable:
    """Coarser than a pattern, so that what one category's URLs prove need not be proved for each other one."""
    parts = split_url(url)
    return len(parts.segments), frozenset(map(name_of, parts.query))


def _is_shown(product: Product, listed: set[Entry]) -> bool:
    return any(page.entry in listed or page.entry.is_indexed for page in product.pages)


def _folder(url: str, canonical: str) -> str | None:
    """The canonical URL with a NUL for the last segment, if that is the URL's own and the rest differs."""
    own, target = split_url(url), split_url(canonical)
    if target.query or not own.segments or own.segments[-1:] != target.segments[-1:] or own[1:] == target[1:]:
        return None
    before, _, after = target.path.rpartition(own.segments[-1])
    return f"{own.origin}{before}\0{after}"
