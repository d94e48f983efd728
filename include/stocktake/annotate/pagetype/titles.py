"""Noticing that a shop gives its pages one and the same <title>, which no single page shows."""

from __future__ import annotations

from collections import Counter

from stocktake.annotate.pagetype.heading import title_of
from stocktake.annotate.pagetype.outline import content_of
from stocktake.html.document import Document

_FEWEST_SHARING = 3
_MOST_TITLES = 1000


class Titles:
    """Sees one site's pages in turn, each before it is classified."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._pages = 0

    def note(self, document: Document) -> None:
        """From here on, the page is read without its title if nearly all pages so far have had that title."""
        title = title_of(document.root)
        self._pages += 1
        if title in self._counts or len(self._counts) < _MOST_TITLES:
            self._counts[title] += 1
        if title and self._counts[title] >= max(_FEWEST_SHARING, 0.8 * self._pages):
            content_of(document, title_is_shared=True)
