"""The part of a host that is the shop: a homepage may lie under a path, and have translations beside it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from stocktake.crawl.urls.languages import is_language_folder, is_switch
from stocktake.crawl.urls.normal import name_of, page_key, split_url

_FEWEST_OWN_LINKS = 3
_ALSO_DEPARTMENTS = frozenset({"it", "hr"})  # Taken for languages only beside another.


class ShopScope:
    def __init__(self, homepage: str | None = None) -> None:
        self._folder = _folder(homepage) if homepage else ""
        self._other_folders: set[str] = set()
        self._other_parameters: set[str] = set()

    @property
    def is_whole_host(self) -> bool:
        return not (self._folder or self._other_folders or self._other_parameters)

    def leave_out(self, homepage: str, translations: Iterable[str], links: Sequence[str]) -> None:
        """The homepage's other languages: its `hreflang` alternates, and its links to the likes of `/de/`."""
        own, linked = split_url(homepage), [split_url(link) for link in links]
        alternates = [parts for parts in map(split_url, translations) if page_key(parts.origin) == page_key(own.origin)]
        switches = [parts for parts in linked if is_language_folder(parts.path)]
        if all(parts.path.strip("/") in _ALSO_DEPARTMENTS for parts in switches):
            switches = []
        # The language that the homepage is in is the one that its other links keep to.
        for folder in {_folder(parts.url) for parts in (*alternates, *switches)} - {""}:
            inside = sum((parts.path + "/").startswith(folder) for parts in linked)
            if inside < _FEWEST_OWN_LINKS and not (own.path + "/").startswith(folder):
                self._other_folders.add(folder)
        uses = Counter(pair for parts in linked for pair in parts.query if is_switch(pair))
        named = {pair for parts in alternates for pair in parts.query if is_switch(pair) or "store" in name_of(pair)}
        self._other_parameters = {pair for pair in {*uses, *named} - {*own.query} if uses[pair] < _FEWEST_OWN_LINKS}

    def holds(self, url: str) -> bool:
        _, path, query = split_url(url)
        path += "/"
        elsewhere = path.startswith(tuple(self._other_folders)) or not self._other_parameters.isdisjoint(query)
        return path.startswith(self._folder) and not elsewhere


def _folder(url: str) -> str:
    segments = split_url(url).segments
    if segments and "." in segments[-1]:
        segments.pop()
    return "/" + "/".join(segments) + "/" if segments else ""
