"""A page that has been decoded, and is parsed when first looked at."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urljoin

from lxml.html import HtmlElement
from w3lib.encoding import html_encoding, to_unicode

from stocktake import limits
from stocktake.errors import PageError
from stocktake.html.boilerplate import Stretch, without
from stocktake.html.compose import composed
from stocktake.html.html5_tree import Html5Tree
from stocktake.html.page import Page
from stocktake.html.tree import LxmlTree, Tree, has_controls, parse_lxml, without_controls
from stocktake.text.decode import decode

if TYPE_CHECKING:
    from stocktake.html.layout import Rendering

T = TypeVar("T")

# An absolute address that `urljoin`, which is slow, would leave as it is.
_PLAIN_URL = re.compile(r"https?://[\w.:-]+(?:/[\w%~,+=@()-][\w%~,+=@().-]*)+(?:\?[\w%&=.,+-]+)?", re.ASCII)


@dataclass(frozen=True)
class FastPath:
    """Makes `Document.tree` come from the faster parser. docs/reading-pages.md says when that is safe."""

    known_slips: Collection[str] = ()  # Malformed markup of the template, on which both parsers give one record.
    unused: Sequence[Stretch] = ()  # Boilerplate that is cut out before parsing.


class Document:
    """Raises PageError, when made or when first parsed, for a page that cannot be read."""

    def __init__(self, page: Page, fast_path: FastPath | None = None) -> None:
        if page.error:
            raise PageError(page.error)
        if len(page.body) > limits.DECOMPRESSED_BYTES:
            raise PageError(f"the page is larger than {limits.DECOMPRESSED_BYTES // limits.MIB} MiB")
        self.page = page
        self.url = page.url
        self._fast_path = fast_path
        self.rendering: Rendering | None = None  # Set by the renderer.
        self.shared_texts: frozenset[str] = frozenset()  # Set by `SharedTexts`.
        self._cache: dict[Hashable, Any] = {}

    @classmethod
    def from_html(cls, html: str, url: str | None = None) -> Document:
        return cls(Page.from_html(html, url))

    @property
    def view(self) -> Hashable:
        """What is known of the page beyond its bytes. Whatever depends on that has this in its key for `cached`."""
        return self.rendering is not None, self.shared_texts

    @cached_property
    def html(self) -> str:
        """The page's text, with its shadow roots and streamed parts in their places."""
        return composed(decode(self.page.body, self.page.content_type, self.url))

    @cached_property
    def root(self) -> HtmlElement:
        """lxml's tree, for code that looks closely at a few pages. Do not change it."""
        return parse_lxml(self.html)

    @cached_property
    def tree(self) -> Tree:
        """The tree on which rules run."""
        fast_path = self._fast_path
        if fast_path is None or not self.page.body:
            return LxmlTree(self.root)
        html = self._html_without(fast_path.unused)
        if not html or html.isspace():
            return LxmlTree(self.root)
        fast = Html5Tree(html)
        # A slip in one product's pasted text shows in no sample, so that page is left to lxml.
        return fast if fast.slips().issubset(fast_path.known_slips) else LxmlTree(self.root)

    def _html_without(self, unused: Sequence[Stretch]) -> str:
        body = without(unused, self.page.body)
        if has_controls(body):
            return without_controls(self.html)
        encoding = html_encoding(self.page.content_type, self.page.body, url=self.url)  # What was cut may tell it.
        return composed(to_unicode(body, encoding).removeprefix("\ufeff"))

    @cached_property
    def base_url(self) -> str | None:
        declared = self.tree.select(self.tree.root, "/html/head/base[@href][1]/@href")
        return (join_url(self.url, declared[0]) if declared else None) or self.url

    def absolute(self, link: str) -> str | None:
        """The link as the browser would resolve it; None if it is malformed."""
        return join_url(self.base_url, link)

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Share work, such as parsing embedded JSON, among those who read this page."""
        if key not in self._cache:
            self._cache[key] = compute()
        return self._cache[key]


def join_url(base: str | None, link: str) -> str | None:
    if _PLAIN_URL.fullmatch(link):
        return link
    try:
        return urljoin(base or "", link.strip())
    except ValueError:
        return None
