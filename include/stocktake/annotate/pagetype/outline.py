"""A page's content as one text, with where each element lies in it. Menus and footers are left out."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import lru_cache

from lxml import etree
from lxml.html import HtmlElement

from stocktake.annotate.pagetype.heading import Heading, find_heading
from stocktake.html.document import Document
from stocktake.html.tree import BLOCK_TAGS, UNSHOWN_TAGS

_FRAME_TAGS = frozenset({"nav", "footer", "header", "dialog"})
_FRAME_NAME = re.compile(
    r"(?<!with-)(?<!has-)(?<!no-)(?:footer|navbar|mega-?menu|(?:main|top|mobile|sub|site)[-_]?(?:menu|nav)|"
    r"cookie|consent|mini-?cart|cart-?drawer)"
)
_NEVER_FRAME = frozenset({"html", "body", "main", "form"})
_NOT_A_PAGE = re.compile(r"\s*(?:#|javascript:|mailto:|tel:|$)", re.IGNORECASE)
_PICTURE = re.compile(r"\.(?:jpe?g|png|webp|avif|gif)(?:\?|$)", re.IGNORECASE)
_MOST_ELEMENTS = 12_000  # What kind of page it is shows long before this.


@dataclass(slots=True, eq=False)
class Part:
    element: HtmlElement
    tag: str
    parent: Part | None
    path: int  # Equal for elements with the same tags above them, as the items of a list have.
    names: str  # Class and id, in lower case.
    link: Part | None  # The link to another page in which it lies.
    start: int
    end: int = 0
    is_teaser: bool = False  # It holds a link that shows a picture or a title.
    holds_heading: bool = False


@dataclass(slots=True)
class Outline:
    text: str = ""
    parts: list[Part] = field(default_factory=list)
    links: list[Part] = field(default_factory=list)
    images: list[Part] = field(default_factory=list)
    picture_links: int = 0
    heading: Part | None = None
    run_starts: list[int] = field(default_factory=list)
    run_owners: list[Part] = field(default_factory=list)

    def owner(self, offset: int) -> Part:
        return self.run_owners[max(bisect_right(self.run_starts, offset) - 1, 0)]


def content_of(document: Document, title_is_shared: bool = False) -> tuple[Heading, Outline]:
    """Worked out once for a page, so only the first caller can say that its title is the whole shop's."""

    def read() -> tuple[Heading, Outline]:
        heading = find_heading(document.root, title_is_shared)
        return heading, outline_of(document.root, heading.element)

    return document.cached(Outline, read)


def outline_of(root: HtmlElement, heading: HtmlElement | None) -> Outline:
    outline = Outline()
    spine = set() if heading is None else {heading, *heading.iterancestors()}
    pieces: list[str] = []
    length = 0
    part = Part(root, "", None, 0, "", None, 0)
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if event == "start":
            part = _enter(outline, element, part, length)
            part.holds_heading = element in spine
            if element is heading:
                outline.heading = part
            if part.tag in UNSHOWN_TAGS or (not part.holds_heading and _is_left_out(part, outline)):
                walk.skip_subtree()
                continue
            outline.parts.append(part)
            text = element.text if part.tag != "option" else None
        else:
            part.end = length
            part = part.parent or part
            text = element.tail
        if text and not text.isspace():
            text = " ".join(text.split()) + " "
            outline.run_starts.append(length)
            outline.run_owners.append(part)
            pieces.append(text)
            length += len(text)
        if event == "end" and pieces and element.tag in BLOCK_TAGS:
            pieces[-1] = pieces[-1][:-1] + "\n"
    outline.text = "".join(pieces)
    return outline


def _enter(outline: Outline, element: HtmlElement, parent: Part, offset: int) -> Part:
    tag = str(element.tag)
    names, identifier = element.get("class") or "", element.get("id")
    names = (f"{names} {identifier}" if identifier else names).lower()
    part = Part(element, tag, parent, hash((parent.path, tag)), names, parent.link, offset)
    if tag == "a" and not _NOT_A_PAGE.match(href := element.get("href") or ""):
        if _PICTURE.search(href):
            outline.picture_links += 1
        else:
            part.link = part
            outline.links.append(part)
    elif tag == "img":
        outline.images.append(part)
    return part


def _is_left_out(part: Part, outline: Outline) -> bool:
    if len(outline.parts) >= _MOST_ELEMENTS:
        return True
    if part.tag in _FRAME_TAGS:
        return part.tag != "header" or next(part.element.iterancestors("article", "main", "li"), None) is None
    return bool(part.names) and part.tag not in _NEVER_FRAME and _names_a_frame(part.names)


@lru_cache(maxsize=8192)
def _names_a_frame(names: str) -> bool:
    return bool(_FRAME_NAME.search(names)) and "card" not in names and "product" not in names
