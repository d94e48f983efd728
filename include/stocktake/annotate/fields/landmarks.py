"""What the other elements are measured against: the page's title, its likely heading, and its buy controls."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from rapidfuzz import fuzz

from stocktake.annotate.fields.outline import Outline, Part
from stocktake.html.classes import HINT, any_of
from stocktake.html.document import Document
from stocktake.html.tree import collapse
from stocktake.text.labels import words

_TITLE_BREAK = re.compile(r"\s+[-–—·•»>/]+\s+|\s*(?:[|｜]|::)\s*|:\s")
_NOT_WORD = re.compile(r"[\W_]+")
_BUY_NAME = re.compile(
    r"(?i)add[-_ ]?(?:to|2)?[-_ ]?(?:cart|bag|basket)"
    r"|buy[-_]?(?:now|button|btn)|(?:btn"
    r"|button)[-_]*(?:buy|cart)|cart[-_/]add|\bbuy\w*\("
)
_SHARED_TITLE = "shared title"
_MAX_NAME = 300
_MAX_BUTTON = 60
_MAX_SECTION_TITLE = 70
_TITLE_HINTS = any_of("h2", "h3", "name", "bold")
ELSEWHERE = any_of("related", "footer", "review")


class Heading(NamedTuple):
    """A short text that might be the name. Elements that hold the same text are merged into the outermost."""

    part: Part
    text: str
    hints: int
    likeness: float  # To the page's title, from 0 to 1.
    inner: Part  # The innermost of the merged elements, which decides how the text looks.
    own_text: bool = False  # Only the element's own text nodes, without its children.


def folded(text: str) -> str:
    return _NOT_WORD.sub(" ", text.casefold()).strip()


def note_shared_title(documents: Sequence[Document]) -> None:
    """A title that all of a shop's pages bear names the shop, wherever they repeat it."""
    titles = {collapse(document.root.findtext(".//title") or "") for document in documents}
    if len(titles) == 1 and len({document.page.body for document in documents}) > 3:
        for document in documents:
            document.cached(_SHARED_TITLE, lambda: min(titles))


def innermost(part: Part) -> tuple[Part, int]:
    """Down through the elements that only wrap another, and all their hints."""
    hints = part.hints
    while inner := next((child for child in part.children if child.chars == part.chars), None):
        part, hints = inner, hints | inner.hints
    return part, hints


class Landmarks:
    def __init__(self, outline: Outline, stated_names: list[str]) -> None:
        self.outline = outline
        root = outline.document.root
        self.title = collapse(root.findtext(".//title") or "")[:_MAX_NAME]
        social = root.xpath("//meta[@property='og:title' or @name='og:title' or @name='twitter:title']/@content")
        titles = [title[:_MAX_NAME] for title in (self.title, *social[:2]) if not self.is_shop_name(title)]
        self._titles = {folded(title) for title in titles} - {""}
        self._title_parts = {folded(self._longest_part(title)) for title in titles}
        self._stated = {folded(name) for name in stated_names}
        self.headings = list(self._headings())
        self.heading = max(self.headings, key=self._prior, default=None)
        self.anchor = self.heading.part if self.heading else outline.parts[0]
        self.name = folded(self.heading.text if self.heading else self.title)

    def _longest_part(self, title: str) -> str:
        return max(_TITLE_BREAK.split(title), key=lambda part: (not self.is_shop_name(part), len(part)))

    def likeness(self, text: str) -> float:
        """How much of the page's title the text is."""
        key = folded(text)
        if not key:
            return 0.0
        best = max((fuzz.ratio(key, title) for title in self._titles | self._title_parts), default=0) / 100
        starts = any(f"{title} ".startswith(f"{key} ") for title in self._titles)
        contained = any(key in title for title in self._titles)
        return max(best, min(0.9 if starts else 0.75, 0.45 + len(key) / 60) if contained else 0)

    def is_shop_name(self, text: str) -> bool:
        return folded(text).replace(" ", "") in self._shop_names

    @cached_property
    def _shop_names(self) -> set[str]:
        """What the links to the home page, Open Graph and the domain call the shop."""
        root = self.outline.document.root
        names = root.xpath("//meta[@property='og:site_name']/@content | //a[@href='/']//img/@alt")
        names += [link.text_content() for link in root.xpath("//a[@href='/']")[:3]]
        names.append(self.outline.document.cached(_SHARED_TITLE, str))
        if host := re.search(r"//(?:www\.)?(([^./]+)[^/ ]*)", self.address):
            names += host.groups()
        return {folded(name).replace(" ", "") for name in names} - {""}

    @cached_property
    def address(self) -> str:
        """The page's own addresses as one text, in which to look for its words and codes."""
        stated = self.outline.document.root.xpath(
            "//link[@rel='canonical']/@href | //meta[@property='og:url']/@content"
        )
        return unquote(" ".join([self.outline.document.url or "", *stated[:2]]))

    @cached_property
    def buy_controls(self) -> list[Part]:
        """The nearest to the heading first."""
        found = [part for part in self.outline.parts if part.chars <= _MAX_BUTTON and self._is_buy_control(part)]
        inner = [
            part for part, after in zip(found, [*found[1:], None], strict=False) if not (after and part.holds(after))
        ]
        own = [part for part in inner if not self.is_elsewhere(part)]
        return sorted(own, key=lambda part: (part.hidden, self.remoteness(part)))

    def remoteness(self, part: Part) -> int:
        """Characters of text from the heading. What comes before it counts as further away."""
        gap = part.start - self.anchor.start
        return gap if gap >= 0 else -2 * gap

    def is_elsewhere(self, part: Part) -> bool:
        """In a part of the page that is about something else: a footer, reviews, or other products."""
        if part.inherited & ~self.anchor.inherited & ELSEWHERE:
            return True
        return self.card_of(part) is not None or self.under_related_title(part)

    def card_of(self, part: Part) -> Part | None:
        """The teaser that holds the part: a small box with a picture and a link to another page, among its like."""
        for box in part.lineage(8):
            if box.chars > 450 or box.holds(self.anchor) or not box.parent:
                break
            if box.links and (box.images or box.tag in ("li", "article")) and self._leads_away(box):
                kind = _kind(box)
                if (
                    sum(bool(other.links) and other.chars > 8 and _kind(other) == kind for other in box.parent.children)
                    > 1
                ):
                    return box
        return None

    def under_related_title(self, part: Part) -> bool:
        return any(section.holds(part) for section in self._related_sections)

    @cached_property
    def _related_sections(self) -> list[Part]:
        """Boxes of links that begin with a title such as 'You may also like'."""
        sections = []
        for piece in self.outline.pieces:
            is_title = len(piece.text) < _MAX_SECTION_TITLE and not piece.owner.inherited & HINT["link"]
            if is_title and piece.owner.near_hints & _TITLE_HINTS and words("related").search(piece.text):
                box = next((up for up in piece.owner.lineage(6) if up.chars > len(piece.text) + 40), None)
                if box and box.links and piece.start - box.start < 30 and not box.holds(self.anchor):
                    sections += [box] if box.link_chars > 0.15 * box.chars else []
        return sections

    def _leads_away(self, box: Part) -> bool:
        links = (part for part in self.outline.inside(box) if part.tag == "a" and (part.chars > 8 or part.images))
        addresses = (link.element.get("href") or "#" for link in links)
        return any(not re.search(r"^#|^javascript|\.(?:jpe?g|png|webp|gif)\b", address, re.I) for address in addresses)

    def _is_buy_control(self, part: Part) -> bool:
        element = part.element
        if part.tag == "input":
            if (element.get("type") or "").lower() not in ("submit", "image", "button"):
                return False
        elif part.tag not in ("button", "a") and not (
            self._says_only_buy(part)
            or element.get("role") == "button"
            or element.get("onclick")
            or re.search("b(?:tn|utton)", element.get("class") or "")
        ):
            return False
        if part.tag == "a" and part.inherited & any_of("nav", "header") & ~self.anchor.inherited:
            return False
        pictures = [inner.element for inner in self.outline.inside(part) if inner.tag == "img"]
        said = [source.get(name) for source in (element, *pictures) for name in ("value", "alt", "title", "aria-label")]
        if any(
            text and len(text) < 2 * _MAX_BUTTON and words("buy").search(text)
            for text in (self.outline.text_of(part), *said)
        ):
            return True
        names = " ".join(
            source.get(name) or "" for source in (element, *pictures) for name in ("id", "class", "name", "src")
        )
        link = element.get("href") or ""
        names += f" {element.get('onclick', '')[:_MAX_BUTTON]} {link[:_MAX_BUTTON] * link.startswith('javascript')}"
        if part.tag != "a" and element.get("type") == "submit":
            names += "".join(up.element.get("action") or "" for up in part.lineage(6) if up.tag == "form")
        return bool(_BUY_NAME.search(names)) and not re.search("(?i)wish|compare|favou?rit", names)

    def _says_only_buy(self, part: Part) -> bool:
        """Scripts make a control of any element."""
        return not part.children and 1 < part.chars < 30 and bool(words("buy").fullmatch(self.outline.text_of(part)))

    def _headings(self) -> list[Heading]:
        found = []
        for part in self.outline.parts:
            if not 1 + (part.tag != "h1") < part.chars <= _MAX_NAME or (
                part.parent and part.parent.chars == part.chars and part.depth > 2
            ):
                continue
            inner, hints = innermost(part)
            own = " ".join(piece.text for piece in self.outline.pieces_in(inner) if piece.owner is inner)
            is_title = hints & any_of("h1", "h2", "h3") or (hints & HINT["name"] and len(inner.children) < 4)
            if not own and not is_title:
                continue
            text = self.outline.text_of(part)
            likeness = self.likeness(text)
            is_large = inner.box.font_size >= 20 if inner.box else _has_large_font(inner)
            is_link = (hints | part.inherited) & HINT["link"] and not (hints | part.inherited) & HINT["h1"]
            if likeness > 0.55 or ((is_title or is_large or part.inherited & HINT["h1"]) and not is_link):
                found.append(Heading(part, text, hints, likeness, inner))
            if own and own != text and (self.likeness(own) > max(0.55, likeness) or hints & HINT["h1"]):
                found.append(Heading(inner, own, hints, self.likeness(own), inner, own_text=True))
        return found

    def _prior(self, heading: Heading) -> float:
        hints, around = heading.hints, heading.part.inherited | heading.hints
        score = 3 * heading.likeness + 0.4 * (heading.likeness > 0.98) + 1.2 * (folded(heading.text) in self._stated)
        score += 1.5 if around & HINT["h1"] else 0.6 if hints & any_of("h2", "h3") else 0.2 * bool(hints & HINT["bold"])
        score += 0.4 * bool(hints & HINT["name"]) + 0.3 * bool(heading.part.near_hints & HINT["product"])
        score -= 0.9 * bool(around & HINT["link"]) + 1.2 * heading.part.hidden + 1.5 * bool(around & HINT["crumb"])
        score -= 0.8 * bool(around & (ELSEWHERE | any_of("popup", "logo"))) + 0.3 * bool(around & any_of("nav", "li"))
        score -= 3 * self.is_shop_name(heading.text)
        return score - 0.4 * heading.part.start / (len(self.outline.text) + 1)


def _has_large_font(part: Part) -> bool:
    return any(up.tag == "font" and up.element.get("size") in ("4", "5", "6", "+1", "+2") for up in part.lineage(3))


def _kind(part: Part) -> tuple[str, list[str]]:
    return part.tag, (part.element.get("class") or "").split()[:1]
