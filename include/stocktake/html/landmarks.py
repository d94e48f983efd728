"""What the other elements are measured against: the page's heading, its own buy controls, and other products' cards."""

from __future__ import annotations

from functools import cached_property

from stocktake.html.buy_controls import find_buy_controls
from stocktake.html.classes import HINT, any_of
from stocktake.html.document import Document
from stocktake.html.headings import ranked_headings
from stocktake.html.outline import Outline, Part, outline_of
from stocktake.html.page_names import PageNames
from stocktake.html.tree import folded
from stocktake.text.lexicon import words

_MAX_SECTION_TITLE = 70
_TITLE_HINTS = any_of("h2", "h3", "name", "bold")
_MENU = any_of("nav", "header")
ELSEWHERE = any_of("related", "footer", "review")


def landmarks_of(document: Document) -> Landmarks:
    return document.cached((Landmarks, document.view), lambda: Landmarks(outline_of(document)))


class Landmarks:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        names = PageNames(outline)
        self.title, self.address = names.title, names.address
        self.likeness, self.is_shop_name = names.likeness, names.is_shop_name
        self.all_buy_controls = find_buy_controls(outline)
        self.headings = ranked_headings(outline, names, self.all_buy_controls)
        self.heading = max(self.headings, key=lambda heading: heading.log_odds, default=None)
        self.anchor = self.heading.part if self.heading else outline.parts[0]
        self.name = folded(self.heading.text if self.heading else self.title)

    @cached_property
    def buy_controls(self) -> list[Part]:
        """Those of the page's own product, the nearest to the heading first."""
        own = (part for part in self.all_buy_controls if not self.is_elsewhere(part))
        own = (part for part in own if part.tag != "a" or not part.inherited & _MENU & ~self.anchor.inherited)
        return sorted(own, key=lambda part: (part.hidden, self.remoteness(part)))

    def remoteness(self, part: Part) -> int:
        """Characters of text from the heading. What comes before it counts as further away."""
        gap = part.start - self.anchor.start
        return gap if gap >= 0 else -2 * gap

    def in_frame(self, part: Part) -> bool:
        """In a menu, header, footer or dialog. The one that holds the heading is none."""
        return part.frame is not None and not part.frame.holds(self.anchor)

    def is_elsewhere(self, part: Part) -> bool:
        """In a part of the page that is about something else: a footer, reviews, or other products."""
        if part.inherited & ~self.anchor.inherited & ELSEWHERE:
            return True
        return self.card_of(part) is not None or self.under_related_title(part)

    def teaser_of(self, part: Part) -> Part | None:
        """The smallest teaser around the part, unless that holds the heading."""
        teaser = self.outline.teaser_of(part)
        return None if teaser and teaser.holds(self.anchor) else teaser

    def card_of(self, part: Part) -> Part | None:
        """Another product's card: a teaser around the part that stands among its like."""
        box = self.teaser_of(part)
        while box and box.parent:
            kind = _kind(box)
            if sum(bool(other.links) and other.chars > 8 and _kind(other) == kind for other in box.parent.children) > 1:
                return box
            box = self.teaser_of(box.parent)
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


def _kind(part: Part) -> tuple[str, list[str]]:
    return part.tag, (part.element.get("class") or "").split()[:1]
