"""Titles and headings that all of a shop's pages bear. They name the shop or a section, which no single page shows."""

from __future__ import annotations

import zlib
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from stocktake.html.document import Document
from stocktake.html.tree import folded

_FEWEST_PAGES = 3
_SHARE = 0.8
_MOST_PAGES = 200  # What is shared has shown by then.
_MOST_TEXTS = 40  # Of one page.


class SharedTexts:
    """Counts over one site's pages."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._pages: set[int] = set()
        self.texts: frozenset[str] = frozenset()  # Folded.

    def add(self, document: Document) -> None:
        """Count the page, and give it the texts that are known to be shared by now."""
        if len(self._pages) < _MOST_PAGES and (digest := zlib.crc32(document.page.body)) not in self._pages:
            self._pages.add(digest)
            elements = islice(document.root.iter("title", "h1", "h2", "h3"), _MOST_TEXTS)
            texts = [" ".join(element.itertext()) for element in elements]
            texts += document.root.xpath("/html/head/meta[@property='og:title']/@content")
            self._counts.update(set(map(folded, texts)) - {""})
            enough = max(_FEWEST_PAGES, _SHARE * len(self._pages))
            self.texts = frozenset(text for text, count in self._counts.items() if count >= enough)
        document.shared_texts = self.texts


def share_texts(documents: Sequence[Document]) -> None:
    """Give each of a site's pages the texts that they share."""
    shared = SharedTexts()
    for document in documents:
        shared.add(document)
    for document in documents:
        document.shared_texts = shared.texts
