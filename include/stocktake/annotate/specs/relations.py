"""How two runs of one page stand to each other."""

from __future__ import annotations

from itertools import islice

from stocktake.annotate.specs.runs import Run
from stocktake.annotate.specs.vocabulary import Cue
from stocktake.html.pairs.cells import Cell

_TWIN_LEVELS = 6
_MOST_COLUMNS = 4


def style_of(run: Run) -> tuple[object, ...]:
    pair = run.pairs[0]
    if pair.name_cell and pair.name_cell.look[1]:
        return pair.name_cell.look
    return run.reading.layout, run.container.tag, pair.name_cell and pair.name_cell.look


def in_area_of(run: Run, lead: Run) -> bool:
    return lead.cue == Cue.STRONG and lead.area in (run.container, *run.container.ancestors())


def are_twins(run: Run, other: Run) -> bool:
    """Made by one loop of the template: the same markup, all the way up to a common parent."""
    if run.reading.layout != other.reading.layout or style_of(run) != style_of(other):
        return False
    lines = zip(*((each.container, *each.container.ancestors()) for each in (run, other)), strict=False)
    for level, (cell, twin) in enumerate(islice(lines, _TWIN_LEVELS)):
        if cell is twin:
            return level > 0
        if cell.tag != twin.tag or cell.look[1].split()[:1] != twin.look[1].split()[:1]:
            return False
    return False


def are_columns(run: Run, other: Run) -> bool:
    """Like rows in two neighbouring containers, with no heading to part them."""
    if (run.reading.layout, run.container.tag, style_of(run)) != (
        other.reading.layout,
        other.container.tag,
        style_of(other),
    ):
        return False
    parent = _first_fork(run.container)
    return run.headings[:1] == other.headings[:1] and parent is _first_fork(other.container) and _is_part(parent)


def _first_fork(cell: Cell) -> Cell | None:
    return next((parent for parent in cell.ancestors() if len(parent.items) > 1), None)


def _is_part(cell: Cell | None) -> bool:
    return cell is not None and len(cell.items) <= _MOST_COLUMNS and cell.tag not in ("body", "main")


def are_neighbours(run: Run, other: Run) -> bool:
    return not _nearest(run.container).isdisjoint(_nearest(other.container))


def _nearest(cell: Cell) -> set[Cell]:
    """The two nearest ancestors that are more than wrappers."""
    forks = [parent for parent in cell.ancestors() if len(parent.items) > 1][:2]
    return {parent for parent in forks if parent.size < 20 * cell.size and parent.tag not in ("body", "main")}


def is_inside_a_pair(inner: Run, outer: Run) -> bool:
    around = {inner.container, *inner.container.ancestors()}
    return (
        inner.container is outer.container
        or (bool(outer.recipe) and outer.container in around)
        or any(cell in around for pair in outer.pairs for cell in (pair.row, *pair.value_cells))
    )
