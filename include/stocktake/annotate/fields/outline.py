"""One pass over a page, which notes for each element what every later step asks about it."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from lxml import etree
from lxml.html import HtmlElement

from stocktake.extract.readers.price import is_struck
from stocktake.html.classes import hints_of
from stocktake.html.document import Document
from stocktake.html.layout import Box
from stocktake.html.tree import UNSHOWN_TAGS, LxmlTree

_SKIPPED = (UNSHOWN_TAGS - {"head"}) | {"select", "textarea", "title", "meta", "link"}
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|left\s*:\s*-\d{4}", re.IGNORECASE)
_HIDING_CLASS = re.compile(
    r"(?:^|\s)(?:(?:\w{1,3}-)?hid(?:e|den)|d-none|invisible|displaynone|is-hidden)(?:\s|$)", re.I
)
_SHOWN_WHEN_WIDE = re.compile(r"(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid|table)")
_WRAPPER_SHARE = 0.6  # The classes of an element with more of the page's text describe the page, not a part.
_NEAR_LEVELS = 2


class Part:
    """An element that can show something. Its text is `outline.text[start:stop]`."""

    __slots__ = ("box", "children", "depth", "element", "hidden", "hints", "images", "index", "inherited", "last",
                 "link_chars", "links", "parent", "start", "stop", "tag")  # fmt: skip

    def __init__(self, element: HtmlElement, parent: Part | None, index: int, start: int) -> None:
        self.element, self.parent, self.tag = element, parent, str(element.tag)
        self.index = self.last = index  # In document order; `last` is that of its last descendant.
        self.start = self.stop = start
        self.depth: int = parent.depth + 1 if parent else 0
        self.hints = hints_of(element)
        self.inherited = self.links = self.link_chars = self.images = 0
        self.hidden = False
        self.box: Box | None = None
        self.children: list[Part] = []

    @property
    def chars(self) -> int:
        return self.stop - self.start

    @property
    def near_hints(self) -> int:
        hints = 0
        for part in self.lineage(_NEAR_LEVELS + 1):
            hints |= part.hints
        return hints & self.inherited

    def lineage(self, levels: int = 10_000) -> Iterator[Part]:
        """This part, then its ancestors."""
        part: Part | None = self
        while part and levels:
            yield part
            part, levels = part.parent, levels - 1

    def holds(self, other: Part) -> bool:
        return self.index <= other.index <= self.last

    def shared_with(self, other: Part) -> Part:
        """The smallest part that holds both."""
        part = self
        while part.parent and not part.index <= other.index <= part.last:
            part = part.parent
        return part


class Piece(NamedTuple):
    """One text node."""

    text: str
    owner: Part
    start: int


class Outline:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.tree = LxmlTree(document.root)
        self.parts: list[Part] = []
        self.pieces: list[Piece] = []
        self._length = 0
        self._walk()
        self.text = "".join(piece.text + " " for piece in self.pieces)
        self._inherit()

    def text_of(self, part: Part) -> str:
        """With a space at every tag: quick, and good enough to judge by."""
        return self.text[part.start : part.stop].rstrip()

    def pieces_in(self, part: Part) -> list[Piece]:
        return self.pieces[bisect_left(self._starts, part.start) : bisect_left(self._starts, part.stop)]

    def piece_before(self, start: int) -> Piece | None:
        place = bisect_left(self._starts, start)
        return self.pieces[place - 1] if place else None

    def inside(self, part: Part) -> list[Part]:
        return self.parts[part.index : part.last + 1]

    def is_struck(self, part: Part) -> bool:
        return any((up.box and up.box.struck) or is_struck(self.tree, up.element) for up in part.lineage(3))

    @cached_property
    def is_styled(self) -> bool:
        """Whether what we know of the page's look is, by and large, how it was meant to look."""
        if rendering := self.document.rendering:
            return rendering.snapshot.stylesheets_loaded >= rendering.snapshot.stylesheets_missing
        return not self.document.root.xpath("//link[@rel='stylesheet']")

    @cached_property
    def part_of(self) -> dict[HtmlElement, Part]:
        return {part.element: part for part in self.parts}

    @cached_property
    def _starts(self) -> list[int]:
        return [piece.start for piece in self.pieces]

    def _walk(self) -> None:
        current: Part | None = None
        walker = etree.iterwalk(self.document.root, events=("start", "end"), tag="*")
        for event, element in walker:
            if event == "start":
                if element.tag in _SKIPPED:
                    walker.skip_subtree()
                    continue
                current = Part(element, current, len(self.parts), self._length)
                self.parts.append(current)
                self._add_text(element.text, current)
            elif current:
                if current.element is element:
                    current = self._close(current)
                if current:
                    self._add_text(element.tail, current)

    def _add_text(self, text: str | None, owner: Part) -> None:
        if text and (text := " ".join(text.split())):
            self.pieces.append(Piece(text, owner, self._length))
            self._length += len(text) + 1

    def _close(self, part: Part) -> Part | None:
        part.stop, part.last = self._length, len(self.parts) - 1
        if part.tag == "a":
            part.links, part.link_chars = 1, part.stop - part.start
        elif part.tag == "img":
            part.images = 1
        if parent := part.parent:
            parent.children.append(part)
            parent.links += part.links
            parent.link_chars += part.link_chars
            parent.images += part.images
        return parent

    def _inherit(self) -> None:
        rendering = self.document.rendering
        for part in self.parts:
            is_wrapper = part.tag in ("html", "body") or part.chars > max(_WRAPPER_SHARE * self._length, 2000)
            part.box = rendering.box(part.element) if rendering else None
            if not part.parent or is_wrapper:  # Nor is a page hidden: scripts show it once they have loaded.
                continue
            part.inherited = part.parent.inherited | part.hints
            part.hidden = part.parent.hidden or _says_hidden(part.element)
            if rendering and part.parent.box and part.parent.box.visible:
                is_drawn = part.box.visible if part.box else any(rendering.box(c.element) for c in part.children)
                part.hidden = part.hidden or not is_drawn


def _says_hidden(element: HtmlElement) -> bool:
    if element.get("hidden") is not None or ((style := element.get("style")) and _HIDING_STYLE.search(style)):
        return True
    classes = element.get("class")
    return bool(classes and _HIDING_CLASS.search(classes) and not _SHOWN_WHEN_WIDE.search(classes))
