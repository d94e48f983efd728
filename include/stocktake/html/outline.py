"""One pass over a page, which notes for each element what every later step asks about it."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from lxml import etree
from lxml.html import HtmlElement

from stocktake.html.classes import hints_of_attributes, hints_of_tag, says_hidden
from stocktake.html.document import Document
from stocktake.html.layout import Box
from stocktake.html.tree import BLOCK_TAGS, UNSHOWN_TAGS, LxmlTree
from stocktake.text.prices import Amount, find_amounts

HOME = re.compile(r"(?:(?:https?:)?//[^/]+/?|/|\./)(?:index\.\w+)?|index\.\w+")

_SKIPPED = (UNSHOWN_TAGS - {"head"}) | {"title", "meta", "link"}
_FIELDS = frozenset({"select", "textarea"})  # Parts whose content is not the page's text.
_NOT_A_PAGE = re.compile(r"^\s*(?:#|javascript:|mailto:|tel:|$)|\.(?:jpe?g|png|webp|avif|gif)\b", re.IGNORECASE)
_FRAME_NAME = re.compile(
    r"(?<!with-)(?<!has-)(?<!no-)(?:footer|navbar|mega-?menu|(?:main|top|mobile|sub|site)[-_]?(?:menu|nav)|"
    r"cookie|consent|mini-?cart|cart-?drawer)"
)
_MENU_NAME = re.compile("nav|menu")
_DIGIT = re.compile(r"\d")
_BARE_PRICE = re.compile(r"[\d.,' ]+[.,]\d\d|[\d.]+[,.:]-")
_WRAPPER_SHARE = 0.6  # The classes of an element with more of the page's text describe the page, not a part.
_NEAR_LEVELS = 2
_LONGEST_TEASER = 450  # Characters, as are the two below.
_LONGEST_PRICE_LINE = 400
_SHELL_TEXT = 250
_SCRIPTS = "//script[not(@type) or @type='module' or contains(@type, 'javascript')]"
_MOUNT_POINTS = frozenset({"root", "app", "__next", "__nuxt", "___gatsby", "app-root", "main"})


class Part:
    """An element that can show something. Its text is `outline.text[start:stop]`."""

    __slots__ = ("box", "chars", "children", "depth", "element", "frame", "hidden", "hints", "images", "index",
                 "inherited", "last", "leads_away", "link", "link_chars", "links", "names", "parent", "path", "start",
                 "stop", "tag")  # fmt: skip

    def __init__(self, element: HtmlElement, parent: Part | None, index: int, start: int) -> None:
        tag, attributes = str(element.tag), dict(element.items())
        self.element, self.parent, self.tag = element, parent, tag
        self.index = self.last = index  # In document order; `last` is that of its last descendant.
        self.start = self.stop = start
        self.depth: int = parent.depth + 1 if parent else 0
        self.path: int = hash((parent and parent.path, tag))  # Equal for the items of a list.
        self.link: Part | None = parent and parent.link  # The link to another page in which it lies.
        self.frame: Part | None = None  # The nearest menu, header, footer or dialog in which it lies.
        self.chars = self.inherited = self.links = self.link_chars = self.images = 0
        self.hints, self.names, self.hidden = hints_of_tag(tag), "", False
        if attributes:
            self.hints |= hints_of_attributes(attributes)
            self.names = f"{attributes.get('class', '')} {attributes.get('id', '')}".strip().lower()
            self.hidden = says_hidden(attributes)
            if tag == "a" and not _NOT_A_PAGE.search(attributes.get("href", "")):
                self.link = self
        self.leads_away = False  # It holds a link to another page that shows a picture or a title.
        self.box: Box | None = None
        self.children: list[Part] = []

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


class Price(NamedTuple):
    amount: Amount
    owner: Part  # Of its digits.
    start: int


def innermost(part: Part) -> tuple[Part, int]:
    """Down through the elements that only wrap another, and all their hints."""
    hints = part.hints
    while inner := next((child for child in part.children if child.chars == part.chars), None):
        part, hints = inner, hints | inner.hints
    return part, hints


def outline_of(document: Document) -> Outline:
    return document.cached((Outline, document.rendering is not None), lambda: Outline(document))


def has_scripts(document: Document) -> bool:
    return bool(document.root.xpath(_SCRIPTS))


def is_shell(document: Document) -> bool:
    """Whether scripts have yet to write the page."""
    outline = outline_of(document)
    own = sum(len(piece.text) for piece in outline.pieces if not piece.owner.link and not piece.owner.frame)
    if own >= _SHELL_TEXT or not has_scripts(document):
        return False
    if any(part.tag == "h1" and part.chars and not part.frame for part in outline.parts):
        return False
    empty = (part for part in outline.parts if not part.chars and not part.images)
    return len(outline.links) < 3 or any({part.tag, part.element.get("id")} & _MOUNT_POINTS for part in empty)


class Outline:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.tree = LxmlTree(document.root)
        self.parts: list[Part] = []
        self.pieces: list[Piece] = []
        self._length = 0
        self._breaks = {0}  # Where a block begins or ends.
        self._walk()
        self.text = "".join(piece.text + " " for piece in self.pieces)
        self._inherit()
        self.links = [part for part in self.parts if part.link is part]
        self.images = [part for part in self.parts if part.tag == "img"]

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

    def owner(self, offset: int) -> Part:
        return self.pieces[max(bisect_right(self._starts, offset) - 1, 0)].owner

    def teaser_of(self, part: Part) -> Part | None:
        """The smallest box around the part that presents another page: a link with a picture, or a row with one."""
        for box in part.lineage(8):
            if box.chars > _LONGEST_TEASER or box.depth < 2:
                break
            if box.leads_away and (box.images or box.tag in ("li", "article")):
                return box
        return None

    @cached_property
    def lines(self) -> list[Piece]:
        """The text as blocks break it, each line with the owner of its beginning."""
        starts = sorted(self._breaks | {self._length})
        return [Piece(self.text[start : stop - 1], self.owner(start), start) for start, stop in pairwise(starts)]

    @cached_property
    def prices(self) -> list[Price]:
        """Amounts that have a currency beside them, or cents and a line to themselves. Zero is no price."""
        found = []
        for text, _, start in self.lines:
            for amount in find_amounts(text) if len(text) < _LONGEST_PRICE_LINE and _DIGIT.search(text) else ():
                if amount.value and (amount.sign or _BARE_PRICE.fullmatch(text)):
                    offset = start + max(text.find(amount.digits[0], amount.start), 0)
                    found.append(Price(amount, self.owner(offset), offset))
        return found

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
                if current.tag in BLOCK_TAGS:
                    self._breaks.add(self._length)
                if current.tag in _FIELDS:
                    walker.skip_subtree()
                else:
                    self._add_text(element.text, current)
            elif current:
                if current.element is element:
                    current = self._close(current)
                if current:
                    self._add_text(element.tail, current)

    def _add_text(self, text: str | None, owner: Part) -> None:
        if text and not text.isspace():
            text = " ".join(text.split())
            self.pieces.append(Piece(text, owner, self._length))
            self._length += len(text) + 1

    def _close(self, part: Part) -> Part | None:
        part.stop, part.last = self._length, len(self.parts) - 1
        part.chars = part.stop - part.start
        if part.tag in BLOCK_TAGS:
            self._breaks.add(self._length)
        if part.tag == "a":
            part.links, part.link_chars = 1, part.chars
            part.leads_away = part.link is part and (part.chars > 8 or part.images > 0)
        elif part.tag == "img":
            part.images = 1
        if parent := part.parent:
            parent.children.append(part)
            parent.links += part.links
            parent.link_chars += part.link_chars
            parent.images += part.images
            parent.leads_away |= part.leads_away
        return parent

    def _inherit(self) -> None:
        rendering, largest = self.document.rendering, max(_WRAPPER_SHARE * self._length, 2000)
        for part in self.parts:
            is_wrapper = part.chars > largest or part.tag in ("html", "body")
            part.box = rendering.box(part.element) if rendering else None
            if not part.parent or is_wrapper:  # Nor is a page hidden: scripts show it once they have loaded.
                part.frame = part if part.tag == "nav" else part.parent and part.parent.frame
                part.hidden = False
                continue
            part.inherited = part.parent.inherited | part.hints
            part.hidden = part.hidden or part.parent.hidden
            part.frame = part if _is_frame(part) else part.parent.frame
            if rendering and part.parent.box and part.parent.box.visible:
                is_drawn = part.box.visible if part.box else any(rendering.box(c.element) for c in part.children)
                part.hidden = part.hidden or not is_drawn


def _is_frame(part: Part) -> bool:
    if part.tag in ("nav", "footer", "dialog"):
        return True
    if part.tag == "header":
        return not any(up.tag in ("article", "main", "li") for up in part.lineage())
    if not part.names or part.tag in ("main", "form"):
        return False
    is_link_list = part.links > 4 and part.link_chars > 0.9 * part.chars and not part.images
    return _names_a_frame(part.names) or (is_link_list and bool(_MENU_NAME.search(part.names)))


@lru_cache(maxsize=8192)
def _names_a_frame(names: str) -> bool:
    return bool(_FRAME_NAME.search(names)) and "card" not in names and "product" not in names
