"""The part of a host that is the shop: a homepage may lie under a path, and have translations beside it."""

from __future__ import annotations

from collections.abc import Iterable

from stocktake.crawl.urls.normal import name_of, page_key, split_url


class Territory:
    def __init__(self, homepage: str | None = None) -> None:
        self._folder = _folder(homepage) if homepage else ""
        self._other_folders: set[str] = set()
        self._other_parameters: set[str] = set()

    @property
    def is_whole_host(self) -> bool:
        return not (self._folder or self._other_folders or self._other_parameters)

    def leave_out(self, homepage: str, translations: Iterable[str]) -> None:
        """Those of the homepage's `hreflang` alternates that are not itself."""
        own = split_url(homepage)
        for url in translations:
            parts = split_url(url)
            if page_key(parts.origin) != page_key(own.origin):
                continue
            if (folder := _folder(url)) and not (own.path + "/").startswith(folder):
                self._other_folders.add(folder)
            self._other_parameters.update(pair for pair in parts.query if pair not in own.query and _is_language(pair))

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


def _is_language(pair: str) -> bool:
    return any(word in name_of(pair).lower() for word in ("lang", "locale", "hl", "store"))
