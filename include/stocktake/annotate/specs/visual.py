"""What the rendered pages add: the vote on segments, and pairs found by their alignment."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from stocktake.annotate.specs.alignment import Fragment, aligned_pairs
from stocktake.annotate.specs.blocks import Block, SpecPage
from stocktake.annotate.specs.groups import Slots
from stocktake.annotate.specs.vocabulary import fold
from stocktake.annotate.specs.vote import rank_segments
from stocktake.html.pairs.model import Pair, PairList

_SEGMENTS_CARRIED = 5
_FEWEST_PAIRS = 3
_MOST_OF_THE_PAIRS = 0.7

Aligned = list[tuple[Fragment, Fragment]]


class VisualEvidence:
    """It needs a known product: with none the vote is on variability alone, which reviews win too."""

    def __init__(self, pages: Sequence[SpecPage], slots: Slots) -> None:
        self._rendered = [page for page in pages if page.document.rendering]
        is_informed = any(page.product for page in self._rendered)
        self.segments = rank_segments(self._rendered, slots)[:_SEGMENTS_CARRIED] if is_informed else []
        self.aligned = {page: pairs for page in self._rendered if page.product and (pairs := self._aligned(page))}

    def _aligned(self, page: SpecPage) -> Aligned:
        """The known product's pairs, in the best segment that has some. The whole page is the last candidate."""
        cells = [*(segment.cells[page] for segment in self.segments if page in segment.cells), page.root]
        tries = (aligned_pairs(page, cell) for cell in cells)
        return next((pairs for pairs in tries if len(pairs) >= _FEWEST_PAIRS), [])

    def unexplained_blocks(self) -> list[Block]:
        """The aligned pairs as blocks, if the layout reader misses most of them."""
        explained = sum(_agreeing(page.blocks, aligned) for page, aligned in self.aligned.items())
        if 2 * explained >= sum(map(len, self.aligned.values())):
            return []
        return [_as_block(page, aligned) for page, aligned in self.aligned.items()]


def _agreeing(blocks: Sequence[Block], aligned: Aligned) -> int:
    values: dict[str, str] = {}
    for pair in (pair for block in blocks for pair in block.pairs):
        values[fold(pair.name)] = f"{values.get(fold(pair.name), '')} {fold(pair.value)}"
    return sum(fold(name.text) in values and fold(value.text) in values[fold(name.text)] for name, value in aligned)


def _as_block(page: SpecPage, aligned: Aligned) -> Block:
    """In the smallest element that holds most of the pairs."""
    holders = [{name.cell, *name.cell.ancestors()} & {value.cell, *value.cell.ancestors()} for name, value in aligned]
    counts = Counter(cell for cells in holders for cell in cells if cell.tag not in ("tbody", "tr"))
    enough = (cell for cell, count in counts.items() if count >= _MOST_OF_THE_PAIRS * len(aligned))
    container = max(enough, key=page.order.__getitem__)
    pairs = [
        Pair(name.text, value.text, None, None, name.cell, [value.cell])
        for (name, value), cells in zip(aligned, holders, strict=True)
        if container in cells
    ]
    return page.block_of(container, PairList("aligned", pairs), is_irregular=True)
