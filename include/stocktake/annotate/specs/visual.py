"""What the rendered pages add: the vote on blocks, and pairs found by their alignment."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from stocktake.annotate.specs.alignment import Fragment, aligned_pairs
from stocktake.annotate.specs.blocks import Block, rank_blocks
from stocktake.annotate.specs.example_xpaths import runs_like
from stocktake.annotate.specs.families import Family, Places
from stocktake.annotate.specs.runs import Run, SpecPage
from stocktake.annotate.specs.vocabulary import fold
from stocktake.html.pairs.model import Pair

_BLOCKS_CARRIED = 5
_FEWEST_PAIRS = 3
_WORTH_OF_THE_VOTE = 1.5
_WORTH_OF_AGREEMENT = 1.5
_WORTH_OF_A_COLUMN = 0.5
_COST_OF_CONTRADICTION = 5.0

Aligned = list[tuple[Fragment, Fragment]]


class VisualStudy:
    def __init__(self, pages: Sequence[SpecPage], places: Places) -> None:
        self._pages, self._places = pages, places
        self._rendered = [page for page in pages if page.document.rendering]
        self.blocks: list[Block] = rank_blocks(self._rendered, places)[:_BLOCKS_CARRIED]

    @cached_property
    def aligned(self) -> dict[SpecPage, Aligned]:
        """Each known product's pairs, in the best block that has some. The whole page is the last candidate."""
        found = {}
        for page in self._rendered:
            blocks = [*(block.cells[page] for block in self.blocks if page in block.cells), page.root]
            tries = (aligned_pairs(page, block) for block in blocks)
            if pairs := next((pairs for pairs in tries if len(pairs) >= _FEWEST_PAIRS), None):
                found[page] = pairs
        return found

    def runs(self) -> list[Run]:
        """The runs, on all pages, that are written as the aligned pairs are."""
        examples = {page: [(name.cell, value.cell) for name, value in pairs] for page, pairs in self.aligned.items()}
        return runs_like(examples, self._pages, self._places) if examples else []

    def is_explained(self) -> bool:
        """The layout reader finds the aligned pairs too."""
        right = total = 0
        for page, aligned in self.aligned.items():
            right += _agreeing([pair for run in page.runs for pair in run.pairs], aligned)
            total += len(aligned)
        return 2 * right >= total

    def weigh(self, family: Family) -> None:
        pages = [page for page in self._rendered if page in family.by_page]
        family.evidence["vote"] = self._vote(family, pages)
        family.evidence["alignment"] = self._agreement(family, pages) + self._appearance(family, pages)

    def _vote(self, family: Family, pages: list[SpecPage]) -> float:
        """A family gains if it fills much of a block that did well."""
        gains = [0.0]
        for rank, block in enumerate(self.blocks):
            filled = 0.0
            for page in pages:
                if cell := block.cells.get(page):
                    inside = [run.container for run in family.by_page[page]]
                    filled += min(1.0, sum(c.size for c in inside if cell in (c, *c.ancestors())) / cell.size)
            if pages and 2 * len(block.cells) >= len(self._rendered):
                gains.append(filled / len(pages) * (1 - rank / _BLOCKS_CARRIED))
        # With no known product the vote is on variability alone, which reviews and descriptions win too.
        informed = any(page.product for page in self._rendered)
        return max(gains) * _WORTH_OF_THE_VOTE * (1 if informed else 0.3)

    def _agreement(self, family: Family, pages: list[SpecPage]) -> float:
        agreeing = swapped = total = 0
        for page in pages:
            if aligned := self.aligned.get(page):
                pairs = [pair for run in family.by_page[page] for pair in run.pairs]
                agreeing += _agreeing(pairs, aligned)
                swapped += _agreeing(pairs, [(value, name) for name, value in aligned])
                total += len(aligned)
        return (_WORTH_OF_AGREEMENT * agreeing - _COST_OF_CONTRADICTION * swapped) / total if total else 0.0

    def _appearance(self, family: Family, pages: list[SpecPage]) -> float:
        """Names stand in a column with their values beside them."""
        shares = []
        for page in pages:
            rendering = page.document.rendering
            assert rendering
            boxes = [
                (rendering.box(pair.name_cell.node, True), rendering.box(pair.value_cells[0].node, True))
                for run in family.by_page[page]
                for pair in run.pairs
                if pair.name_cell and pair.value_cells
            ]
            beside = [name.x for name, value in boxes if name and value and abs(name.y - value.y) < name.height]
            if len(boxes) >= _FEWEST_PAIRS:
                shares.append((len(beside) - len(set(map(round, beside)))) / (len(boxes) - 1))
        return _WORTH_OF_A_COLUMN * sum(shares) / len(shares) if shares else 0.0


def _agreeing(pairs: Sequence[Pair], aligned: Aligned) -> int:
    values: dict[str, str] = {}
    for pair in pairs:
        values[fold(pair.name)] = f"{values.get(fold(pair.name), '')} {fold(pair.value)}"
    return sum(fold(name.text) in values and fold(value.text) in values[fold(name.text)] for name, value in aligned)
