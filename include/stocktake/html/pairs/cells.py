"""A light copy of a block's tree, which knows where its words are."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from stocktake.html.tree import BLOCK_TAGS, UNSHOWN_TAGS, Node, Tree, collapse

BREAK = "\0"  # Stands for a line break in `Cell.raw`.
HEADING_TAGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "caption", "legend", "summary"})
_BOLD_TAGS = HEADING_TAGS | {"b", "strong", "th", "dt"}
_CONTROL_TAGS = frozenset({"select", "textarea", "input"})
_BOLD_STYLE = re.compile(r"font-weight\s*:\s*(bold|[6-9]00)", re.I)
_BOLD_CLASS = re.compile(r"bold|strong|font-medium")
_STRIPE = re.compile(r"\d+|\b\S*?(odd|even|first|last|alt|active|hidden)\b")
_MENU = re.compile("menu|nav", re.I)
_LARGE_MENU = 1000  # In characters.
_DEEPEST = 200  # Deeper markup is read as plain text, which keeps recursion within Python's limit.


class Cell:
    """An element. `parts` are its children and text; `items` are those among them that hold words."""

    __slots__ = ("_look", "_raw", "_text", "blocky", "control", "items", "linked", "node", "parent", "parts", "reading",
                 "size", "tag", "tree")  # fmt: skip

    def __init__(self, tree: Tree, node: Node, parent: Cell | None = None, depth: int = 0) -> None:
        self.tree, self.node, self.parent = tree, node, parent
        self.tag = tag = tree.tag(node)
        self.parts: list[Cell | str] = []
        self.items: list[Cell | str] = []
        self.size = self.linked = 0  # How many characters it has, and how many of them are in links.
        self.blocky = False  # Holds a block with words.
        self.control = False  # Holds something that a visitor fills in or picks from.
        self.reading: Any = None  # Kept by `reader.read`.
        self._raw: str | None = None
        self._text: str | None = None
        self._look: tuple[str, str, bool] | None = None
        if tag in _CONTROL_TAGS:
            self.control = self.get("type") != "hidden" and tree.attribute(node, "disabled") is None
        elif tag not in UNSHOWN_TAGS:
            self._fill(depth)
            if tag == "a" and self.get("href"):
                self.linked = self.size

    def _fill(self, depth: int) -> None:
        for part in self.tree.contents(self.node) if depth < _DEEPEST else [self.tree.text(self.node)]:
            if isinstance(part, str):
                self.parts.append(part)
                if not part.isspace() and (size := len(part.strip().strip("\u200b\u200e\u200f\ufeff"))):
                    self.items.append(part)
                    self.size += size
                continue
            child = Cell(self.tree, part, self, depth + 1)
            self.parts.append(child)
            self.control |= child.control
            if child.size:
                self.items.append(child)
                self.size += child.size
                self.linked += child.linked
                self.blocky |= child.blocky or child.tag in BLOCK_TAGS

    def release(self) -> None:
        """Undo the cycles among the cells. They would keep the page's whole tree in memory until a collection."""
        pending = [self]
        for cell in pending:
            cell.parent = cell.reading = None
            pending += [part for part in cell.parts if type(part) is Cell]

    def get(self, attribute: str) -> str:
        return self.tree.attribute(self.node, attribute) or ""

    @property
    def is_menu(self) -> bool:
        """All of its words are links; or nearly all, and it says that it is a menu."""
        if self.linked == self.size:
            return self.tag not in ("table", "dl")
        return self.linked > max(_LARGE_MENU, 0.9 * self.size) and self._says_menu()

    def _says_menu(self) -> bool:
        if self.size - self.linked > _LARGE_MENU or self.tag in ("html", "body"):
            return False
        return self.tag in ("nav", "header", "footer") or bool(_MENU.search(f"{self.get('id')} {self.get('class')}"))

    @property
    def children(self) -> list[Cell]:
        return [part for part in self.parts if not isinstance(part, str)]

    @property
    def raw(self) -> str:
        if self._raw is None:
            self._raw = raw_of(self.parts)
        return self._raw

    @property
    def text(self) -> str:
        if self._text is None:
            self._text = flatten(self.raw)
        return self._text

    @property
    def lines(self) -> list[str]:
        return [line for piece in self.raw.split(BREAK) if (line := collapse(piece))]

    @property
    def look(self) -> tuple[str, str, bool]:
        """What cells that play the same part have in common: tag, class without stripes or numbers, and boldness."""
        if self._look is None:
            classes = _STRIPE.sub("", self.get("class")).split()
            self._look = (self.tag, " ".join(classes[:4]), any(cell.own_bold for cell in self.chain()))
        return self._look

    @property
    def own_bold(self) -> bool:
        return bool(
            self.tag in _BOLD_TAGS or _BOLD_CLASS.search(self.get("class")) or _BOLD_STYLE.search(self.get("style"))
        )

    @property
    def bold(self) -> bool:
        return self.look[2]

    def chain(self) -> Iterator[Cell]:
        """This cell and the wrappers inside it that hold all of its words."""
        cell: Cell | str = self
        while isinstance(cell, Cell):
            yield cell
            cell = cell.items[0] if len(cell.items) == 1 else ""

    def ancestors(self) -> Iterator[Cell]:
        cell = self.parent
        while cell is not None:
            yield cell
            cell = cell.parent

    def descendants(self) -> Iterator[Cell]:
        """Those that hold words, in the page's order."""
        pending = self.items[::-1]
        while pending:
            if isinstance(cell := pending.pop(), Cell):
                yield cell
                pending += cell.items[::-1]


Part = Cell | str


def raw_of(parts: list[Part]) -> str:
    pieces: list[str] = []
    previous: Cell | None = None
    for part in parts:
        if isinstance(part, str):
            pieces.append(part)
            previous = None
        elif part.tag in BLOCK_TAGS:
            pieces += (BREAK, part.raw, BREAK)
        else:
            if previous is not None and _are_list_entries(previous, part):
                pieces.append(" ")
            pieces.append(part.raw)
            previous = part
    return "".join(pieces)


def _are_list_entries(first: Cell, second: Cell) -> bool:
    """Chips and links that only the stylesheet keeps apart."""
    return first.tag == second.tag and (first.tag == "a" or first.get("class") == second.get("class") != "")


def flatten(raw: str) -> str:
    return collapse(raw.replace(BREAK, " "))


def text_of_part(part: Part) -> str:
    return collapse(part) if isinstance(part, str) else part.text
