"""Where the browser put a page's elements and text, and how they look."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from lxml.html import HtmlElement

VIEWPORT_WIDTH = 1280
VIEWPORT_HEIGHT = 900


class Box(NamedTuple):
    """In CSS pixels from the page's top left corner. Colours are computed CSS values."""

    x: float
    y: float
    width: float
    height: float
    display: str
    visible: bool
    font_size: float
    font_weight: int
    font_family: str
    color: str
    background: str
    struck: bool  # Has its own line-through. Descendants are drawn struck too, but do not say so.
    direction: str
    position: str
    cursor: str

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2


class TextRun(NamedTuple):
    """One text node that is not blank."""

    parent: int  # The index of its element.
    text: str
    box: Box


@dataclass(frozen=True)
class Layout:
    """Plain data. Elements are named by their place in `root.iter()`; one that is not displayed has no box."""

    boxes: dict[int, Box]
    runs: list[TextRun]
    width: float
    height: float


@dataclass(frozen=True)
class Snapshot:
    shown: Layout  # As a visitor first sees the page.
    revealed: Layout  # With hidden tabs, accordions and pop-ups opened.
    stylesheets_missing: int
    stylesheets_loaded: int
    screenshot: bytes | None = None  # PNG of `shown`.


class Rendering:
    """A snapshot joined to the lxml tree from which it was made."""

    def __init__(self, root: HtmlElement, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.elements: list[HtmlElement] = list(root.iter("*"))
        self.index: dict[HtmlElement, int] = {element: number for number, element in enumerate(self.elements)}

    def layout(self, revealed: bool = False) -> Layout:
        return self.snapshot.revealed if revealed else self.snapshot.shown

    def box(self, element: HtmlElement, revealed: bool = False) -> Box | None:
        return self.layout(revealed).boxes.get(self.index.get(element, -1))
