"""Every block of pairs on a page, whether it is a specification or not, with what its surroundings say of it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from stocktake.annotate.specs.vocabulary import Cue, cue_of, fold
from stocktake.html.document import Document
from stocktake.html.pairs.cells import Cell
from stocktake.html.pairs.model import Pair, PairList
from stocktake.html.pairs.reader import containers, headings_before, read
from stocktake.html.tree import LxmlTree, Node

if TYPE_CHECKING:
    from stocktake.knowledge.base import KnownProduct

Key = tuple[str, str]

_FURNITURE = frozenset({"footer", "nav", "header"})
_NAMING_ATTRIBUTES = re.compile(r"id|class|aria-label|itemprop|data-(test|qa|tab|role|section|block|comp|auto|cy|id).*")
_RANKED_HEADING = re.compile(r"h[1-6]")
_MOST_OF_THE_PAGE = 0.7


@dataclass(eq=False)
class Block:
    """The pairs of one container."""

    page: SpecPage
    container: Cell
    reading: PairList
    cue: Cue = Cue.NONE
    area: Cell | None = None  # The element that the cue speaks of.
    headings: list[tuple[str, Cell]] = field(default_factory=list)
    is_irregular: bool = False  # The layout reader does not give these pairs, so a rule needs XPaths for them.

    @property
    def pairs(self) -> list[Pair]:
        return self.reading.pairs

    @cached_property
    def keys(self) -> frozenset[Key]:
        return frozenset(map(key_of, self.pairs))


def key_of(pair: Pair) -> Key:
    return fold(pair.name), pair.value


class SpecPage:
    """A page with all its blocks of pairs. Raises PageError if it cannot be parsed."""

    def __init__(self, document: Document, product: KnownProduct | None = None) -> None:
        self.document = document
        self.product = product
        self.root = Cell(LxmlTree(document.root), document.root)
        self.cells: dict[Node, Cell] = {cell.node: cell for cell in self.root.descendants()}
        self.order = {self.root: -1} | {cell: place for place, cell in enumerate(self.cells.values())}
        titles = [cell for cell in self.cells.values() if cell.tag == "h1"]
        self._around_title = set(titles[0].ancestors()) if len(titles) == 1 else set()
        self._mark_cues: dict[Cell, Cue] = {}
        self.blocks = [
            self.block_of(cell, reading) for cell in containers(self.root, in_values=True) if (reading := read(cell))
        ]

    def block_of(self, container: Cell, reading: PairList, is_irregular: bool = False) -> Block:
        block = Block(
            self, container, reading, headings=list(_governing_headings(container)), is_irregular=is_irregular
        )
        block.cue, block.area = _settle(self._cues(block))
        return block

    def _cues(self, block: Block) -> Iterator[tuple[Cue, Cell]]:
        """From the container outwards."""
        container = block.container
        for text, heading in block.headings[:1]:  # A theme's class for tables is also on that of delivery times.
            is_its_own = container.parent and container.parent.items == [heading, container]
            if is_its_own and _RANKED_HEADING.fullmatch(heading.tag) and cue_of(text) == Cue.AGAINST:
                yield Cue.AGAINST, container
        for title in block.reading.titles:
            if cue_of(title) != Cue.AGAINST or len(block.reading.titles) <= 3:
                yield cue_of(title), container
        if (first := block.pairs[0].section) and (cue_of(first) > 0 or block.pairs[-1].section == first):
            yield cue_of(first), container
        lead = block.pairs[0]
        for cell in (lead.row, lead.name_cell):
            if cell is not None and self.mark_cue(cell) == Cue.STRONG:
                yield Cue.STRONG, container
        headings: dict[Cell | None, list[tuple[str, Cell]]] = {}
        for text, heading in block.headings:
            headings.setdefault(heading.parent, []).append((text, heading))
        inner, titled = container, False
        for cell in (container, *container.ancestors()):
            whole_page = cell is not container and (
                cell in self._around_title or (cell.size > _MOST_OF_THE_PAGE * self.root.size and cell.size > 3000)
            )
            for text, heading in headings.get(cell, ()):
                # Further out, words that only look like a heading do not outweigh the block's own.
                if cue_of(text) != Cue.AGAINST or not titled or _RANKED_HEADING.fullmatch(heading.tag):
                    yield cue_of(text), inner if whole_page or _has_other_headings(cell, block) else cell
                titled |= cue_of(text) > 0
            if cell.tag in _FURNITURE and cell not in self._around_title:
                yield Cue.AGAINST, cell
            if not whole_page and cell.tag not in ("body", "html"):
                yield self.mark_cue(cell), cell
            inner = cell

    def mark_cue(self, cell: Cell) -> Cue:
        """What the element's id, classes and tab say."""
        if cell not in self._mark_cues:
            words = [value for name, value in cell.node.items() if _NAMING_ATTRIBUTES.fullmatch(name)]
            cues = {cue_of(word) for value in words for word in value.split()[:8] if not _is_state(word)}
            label = cue_of(self._tab_label(cell))
            strongest = Cue.AGAINST if Cue.AGAINST in cues else max(cues, default=Cue.NONE)
            self._mark_cues[cell] = label if label in (Cue.STRONG, Cue.AGAINST) else strongest or label
        return self._mark_cues[cell]

    def _tab_label(self, panel: Cell) -> str:
        return self._tab_labels.get(panel.get("id")) or self._tab_labels.get("#" + panel.get("aria-labelledby"), "")

    @cached_property
    def _tab_labels(self) -> dict[str, str]:
        """By a panel's id, the words of the tab that opens it; by "#" and its own id, those of any short element."""
        labels: dict[str, str] = {}
        for cell in self.cells.values():
            if cell.size <= 50 and cell.tag in ("a", "button", "li", "label", "h2", "h3", "span"):
                target = cell.get("href") or cell.get("data-target") or cell.get("data-bs-target")
                if panel := cell.get("aria-controls") or (target[1:] if target.startswith("#") else ""):
                    labels.setdefault(panel, cell.text)
                if cell.get("id"):
                    labels["#" + cell.get("id")] = cell.text
        return labels


def _is_state(word: str) -> bool:
    return word.startswith(("has-", "no-", "with-", "is-", "product_cat", "product_tag", "category-", "tag-"))


def _settle(cues: Iterator[tuple[Cue, Cell]]) -> tuple[Cue, Cell | None]:
    """The nearest decisive cue. A strong one's area reaches to the outermost block that says the same."""
    best: tuple[Cue, Cell | None] = (Cue.NONE, None)
    for cue, cell in cues:
        if cue == Cue.AGAINST:
            return best if best[0] == Cue.STRONG and best[1] and not _disowns(cell, best[1]) else (cue, cell)
        if cue > best[0] or cue == Cue.STRONG:
            best = (cue, cell)
    return best


def _disowns(cell: Cell, area: Cell) -> bool:
    """Specifications in here are those of other products, or are filters."""
    if cell.tag in ("footer", "nav"):
        return True
    if not _OF_OTHER_PRODUCTS.search(fold(f"{cell.get('id')} {cell.get('class')}")):
        return False
    is_one_tab = bool(area.get("id")) and not any(map(str.isdigit, area.get("id")))
    return not is_one_tab or area.control or 2 * area.linked > area.size


_OF_OTHER_PRODUCTS = re.compile(r"\b(related|similar|compar|recommend|up ?sell|cross ?sell|facet|filter|recently)")


def _has_other_headings(parent: Cell, block: Block) -> bool:
    """The parent is shared with blocks under other headings of the same rank."""
    own = [heading for _, heading in block.headings if heading.parent is parent][-1]
    return any(item is not own and isinstance(item, Cell) and item.look == own.look for item in parent.items)


def _governing_headings(container: Cell) -> Iterator[tuple[str, Cell]]:
    """The nearest heading at each level, and before it those of a higher rank."""
    nearest = {heading.parent: (text, heading) for text, heading in headings_before(container)}
    if container in nearest:
        yield nearest[container]
    rank = "h7"
    cell = container
    for level, parent in enumerate(container.ancestors()):
        heading = None
        if parent in nearest:
            yield nearest[parent]
            heading = nearest[parent][1]
            rank = min(rank, _rank(heading))
        if level < 4 and len(parent.items) < 200:
            for item in reversed(parent.items[: parent.items.index(heading or cell)]):
                if isinstance(item, Cell) and item.size < 120 and "h1" < _rank(item) < rank:
                    rank = _rank(item)
                    yield item.text, item
        cell = parent


def _rank(cell: Cell) -> str:
    return next((inner.tag for inner in cell.chain() if _RANKED_HEADING.fullmatch(inner.tag)), "h7")
