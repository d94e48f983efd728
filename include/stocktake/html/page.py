"""A page as it was fetched or saved, and a set of them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Page:
    source: str  # A file's name, or the URL.
    url: str | None
    body: bytes  # With no transfer or content encoding left.
    content_type: str | None = None
    fetched_at: datetime | None = None
    error: str | None = None  # Why the body could not be read. The page is still counted.

    @classmethod
    def from_html(cls, html: str, url: str | None = None, source: str | None = None) -> Page:
        body = html.encode("utf-8", "replace")
        return cls(source or url or "page", url, body, "text/html; charset=utf-8")


class PageSet(ABC):
    """Pages in a fixed order, read one at a time. Subclasses can be pickled, to share them among processes."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __getitem__(self, index: int) -> Page:
        """The page. One that cannot be read comes back with `error` set."""

    def __iter__(self) -> Iterator[Page]:
        return (self[index] for index in range(len(self)))

    def stylesheet(self, url: str) -> bytes | None:
        """What the renderer gets for this URL, if it was stored."""
        return None


class PageList(PageSet):
    """Pages held in memory."""

    def __init__(self, pages: Sequence[Page], stylesheets: dict[str, bytes] | None = None) -> None:
        self._pages = pages
        self._stylesheets = stylesheets or {}

    def __len__(self) -> int:
        return len(self._pages)

    def __getitem__(self, index: int) -> Page:
        return self._pages[index]

    def stylesheet(self, url: str) -> bytes | None:
        return self._stylesheets.get(url)
