"""How one group of blocks stands to another, as features for the model."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice

from stocktake.annotate.specs.blocks import Block
from stocktake.annotate.specs.features import Features, share, some
from stocktake.annotate.specs.groups import BlockGroup
from stocktake.annotate.specs.vocabulary import Cue
from stocktake.html.pairs.cells import Cell
from stocktake.html.pairs.model import IN_TEXT

_TWIN_LEVELS = 6
_MOST_COLUMNS = 4
_MOST_COMPARED = 8


def relation(group: BlockGroup, other: BlockGroup) -> Features:
    """Shares of the group's blocks, pages or pairs that stand so to the other group."""
    together = [page for page in group.by_page if page in other.by_page]
    blocks = some([block for page in together for block in group.by_page[page]], _MOST_COMPARED)

    def standing(test: Callable[[Block, Block], bool]) -> float:
        return share(blocks, lambda block: any(test(block, each) for each in some(other.by_page[block.page])))

    names = {page: {name for name, _ in other.keys[page]} for page in some(together, _MOST_COMPARED)}
    beside = len(together) / len(group.by_page)
    is_typed_in = (group.is_prose and not other.is_prose) or (other.is_styled and not group.is_styled and beside == 1)
    return {
        "overlaps": beside * standing(lambda one, two: _is_inside_a_pair(one, two) or _is_inside_a_pair(two, one)),
        "beside": beside,
        "beside_usual": beside * (1 - other.features["absent"]),
        "in_area": standing(_in_area_of),
        "twin": standing(_are_twins),
        "column": standing(_are_columns),
        "neighbour": standing(lambda one, two: style_of(one) == style_of(two) and _are_neighbours(one, two)),
        "same_names": share([name in names[page] for page in names for name, _ in group.keys[page]], bool),
        "smaller": beside * max(0.0, other.features["size"] - group.features["size"]),
        "larger": beside * max(0.0, group.features["size"] - other.features["size"]),
        "same_home": (1 - beside) * (bool(group.home) and group.home == other.home),
        "names_in_place": (1 - beside) * share(group.names, other.names.__contains__),
        "outranks": other.is_prose and not group.is_prose and group.cue == Cue.STRONG,
        "remark": is_typed_in and group.home != other.home,
    }


def style_of(block: Block) -> tuple[object, ...]:
    pair = block.pairs[0]
    if pair.name_cell and pair.name_cell.look[1]:
        return pair.name_cell.look
    return block.reading.layout, block.container.tag, pair.name_cell and pair.name_cell.look


def _in_area_of(block: Block, lead: Block) -> bool:
    return lead.cue == Cue.STRONG and lead.area in (block.container, *block.container.ancestors())


def _are_twins(block: Block, other: Block) -> bool:
    """Made by one loop of the template: the same markup, all the way up to a common parent."""
    layout = block.reading.layout
    if layout in IN_TEXT or layout != other.reading.layout or style_of(block) != style_of(other):
        return False
    lines = zip(*((each.container, *each.container.ancestors()) for each in (block, other)), strict=False)
    for level, (cell, twin) in enumerate(islice(lines, _TWIN_LEVELS)):
        if cell is twin:
            return level > 0
        if cell.tag != twin.tag or cell.look[1].split()[:1] != twin.look[1].split()[:1]:
            return False
    return False


def _are_columns(block: Block, other: Block) -> bool:
    """Like rows in two neighbouring containers, with no heading to part them."""
    if (block.reading.layout, block.container.tag, style_of(block)) != (
        other.reading.layout,
        other.container.tag,
        style_of(other),
    ):
        return False
    parent = _first_fork(block.container)
    return block.headings[:1] == other.headings[:1] and parent is _first_fork(other.container) and _is_part(parent)


def _first_fork(cell: Cell) -> Cell | None:
    return next((parent for parent in cell.ancestors() if len(parent.items) > 1), None)


def _is_part(cell: Cell | None) -> bool:
    return cell is not None and len(cell.items) <= _MOST_COLUMNS and cell.tag not in ("body", "main")


def _are_neighbours(block: Block, other: Block) -> bool:
    return not _nearest(block.container).isdisjoint(_nearest(other.container))


def _nearest(cell: Cell) -> set[Cell]:
    """The two nearest ancestors that are more than wrappers."""
    forks = [parent for parent in cell.ancestors() if len(parent.items) > 1][:2]
    return {parent for parent in forks if parent.size < 20 * cell.size and parent.tag not in ("body", "main")}


def _is_inside_a_pair(inner: Block, outer: Block) -> bool:
    around = {inner.container, *inner.container.ancestors()}
    return (
        inner.container is outer.container
        or (outer.is_irregular and outer.container in around)
        or any(cell in around for pair in outer.pairs for cell in (pair.row, *pair.value_cells))
    )
