"""Blocks that fill the same slot of a template, gathered across pages."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from stocktake.annotate.specs.blocks import Block, Key, SpecPage
from stocktake.annotate.specs.vocabulary import Cue, kind_of_name
from stocktake.html.classes import HINT, hints_of
from stocktake.html.pairs.cells import Cell
from stocktake.html.pairs.model import IN_TEXT
from stocktake.rules.model import Rule
from stocktake.text.prices import holds_price

_NUMBERS = re.compile(r"\d+")
_TEMPLATE_CLASS = re.compile(r"(?!Mso|a-|ql-|has-)[A-Za-z_-]{4}")  # As against those that editors paste in.
_MARKS_IN_A_SLOT = 3
_LONGEST_PRICE = 60


@dataclass(eq=False)
class BlockGroup:
    blocks: list[Block]
    is_constant: bool = False  # The same words stand on nearly every page.
    home: str = ""  # The id or class of the element that it stands in.
    rule: Rule | None = None  # The rule that found the blocks, if they are in JSON.
    features: dict[str, float] = field(default_factory=dict)
    probability: float = 0.0  # Of being part of the specification.

    @property
    def cue(self) -> Cue:
        return self.blocks[0].cue

    @cached_property
    def by_page(self) -> dict[SpecPage, list[Block]]:
        pages: dict[SpecPage, list[Block]] = defaultdict(list)
        for block in self.blocks:
            pages[block.page].append(block)
        return dict(pages)

    @cached_property
    def keys(self) -> dict[SpecPage, frozenset[Key]]:
        return {page: frozenset().union(*(block.keys for block in blocks)) for page, blocks in self.by_page.items()}

    @cached_property
    def names(self) -> Counter[str]:
        """On how many pages each name stands."""
        return Counter(name for keys in self.keys.values() for name in {name for name, _ in keys})

    @cached_property
    def is_prose(self) -> bool:
        """Lines that someone typed into the description, not a block that the template fills."""
        block = self.blocks[0]
        around = islice((block.container, *block.container.ancestors()), 5)
        in_description = any(hints_of(cell.node) & HINT["description"] for cell in around)
        return block.reading.layout in IN_TEXT and not self.is_styled and in_description

    @property
    def is_styled(self) -> bool:
        """Its rows or names have a class of the template's."""
        pair = self.blocks[0].pairs[0]
        return any(_TEMPLATE_CLASS.match(cell.get("class")) for cell in (pair.row, pair.name_cell) if cell)

    @property
    def pairs_a_page(self) -> float:
        return self.names.total() / len(self.by_page)


def is_price(text: str) -> bool:
    return len(text) < _LONGEST_PRICE and holds_price(text)


def group_blocks(blocks: Sequence[Block], page_count: int, slots: Slots) -> list[BlockGroup]:
    """By slot. Blocks of one slot stay apart if their headings, constancy or kind of pairs tell them apart."""
    copies = Counter(keys for keys, _ in {(block.keys, block.page) for block in blocks})
    slot_of = {block: (block.reading.layout, slots.of(block.container)) for block in blocks}
    pages_at = Counter(slot for slot, _ in {(slot_of[block], block.page) for block in blocks})
    groups: dict[Hashable, BlockGroup] = {}
    for block in blocks:
        slot = slot_of[block]
        is_constant = copies[block.keys] >= max(min(3, page_count), 2, 0.8 * pages_at[slot], 0.3 * page_count)
        unrelated = sum(kind_of_name(pair.name) == "unrelated" or is_price(pair.value) for pair in block.pairs)
        key = (slot, block.cue, is_constant, 3 * unrelated > 2 * len(block.pairs))
        if key not in groups:
            groups[key] = BlockGroup([], is_constant, slots.home(block.container))
        groups[key].blocks.append(block)
    return list(groups.values())


class Slots:
    """Names a container by the nearest ids and classes around it that the template, not the product, put there."""

    def __init__(self, pages: Sequence[SpecPage]) -> None:
        self._marks: dict[Cell, list[str]] = {}
        counts: Counter[str] = Counter()
        for page in pages:
            around = {cell for block in page.blocks for cell in (block.container, *block.container.ancestors())}
            counts.update({mark for cell in around for mark in self._marks_of(cell)})
        least = 1 if len(pages) < 3 else max(2, len(pages) // 20)
        self._stable = {mark for mark, count in counts.items() if count >= least}

    def _marks_of(self, cell: Cell) -> list[str]:
        if cell not in self._marks:
            marks = ["#" + cell.get("id")] * bool(cell.get("id")) + cell.get("class").split()[:3]
            self._marks[cell] = [_NUMBERS.sub("", mark) for mark in marks]
        return self._marks[cell]

    def mark(self, cell: Cell) -> str:
        return next((mark for mark in self._marks_of(cell) if mark in self._stable), "")

    def home(self, container: Cell) -> str:
        around = (container, *container.ancestors()) if container.tag == "div" else container.ancestors()
        return next(filter(None, (self.mark(cell) for cell in around if cell.tag not in ("body", "html"))), "")

    def cells_like(self, container: Cell, page: SpecPage) -> Iterator[Cell]:
        """The elements of a page that stand in the container's slot."""
        mark, slot = self.mark(container), self.of(container)
        for cell in page.cells.values():
            if cell.tag == container.tag and self.mark(cell) == mark and self.of(cell) == slot:
                yield cell

    def of(self, container: Cell) -> tuple[str, ...]:
        steps = [f"{container.tag} {self.mark(container)}"]
        marks = 0
        for cell in container.ancestors():
            if mark := self.mark(cell) if cell.tag not in ("body", "html") else "":
                steps.append(mark)
                marks += 1
                if marks == _MARKS_IN_A_SLOT:
                    break
            elif not marks and cell.tag != "tbody":
                steps.append(cell.tag)
        return tuple(steps)
