"""XPaths from examples of names and values, for a layout that the reader does not know."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from stocktake.annotate.specs.families import Places
from stocktake.annotate.specs.pair_xpaths import part, shared_steps
from stocktake.annotate.specs.runs import Run, SpecPage
from stocktake.annotate.specs.steps import path_between, position
from stocktake.annotate.specs.vocabulary import fold
from stocktake.html.pairs.cells import Cell
from stocktake.html.pairs.model import Reading
from stocktake.rules.model import Rule, xpath

Example = tuple[Cell, Cell]  # The elements that hold a name and its value.
Recipe = tuple[Rule, ...]

_LEAST_REPRODUCED = 0.7
_ROW_GROUPS = ("tbody", "thead", "tfoot")


def runs_like(examples: dict[SpecPage, list[Example]], pages: Sequence[SpecPage], places: Places) -> list[Run]:
    """On every page, the pairs that are written as the examples are."""
    richest = max(examples, key=lambda page: len(examples[page]))
    for container, recipe in _recipes(examples[richest]):
        runs = [
            run for page in pages for cell in places.cells_like(container, page) if (run := _run(page, cell, recipe))
        ]
        if _reproduced(examples, runs) >= _LEAST_REPRODUCED:
            return runs
    return []


def _run(page: SpecPage, container: Cell, recipe: Recipe) -> Run | None:
    pairs = page.read_by(recipe, container)
    if not pairs:
        return None
    run = page.run_of(container, Reading("aligned", pairs))
    run.recipe = recipe
    return run


def _reproduced(examples: dict[SpecPage, list[Example]], runs: list[Run]) -> float:
    found = {(run.page, fold(pair.name)): fold(pair.value) for run in runs for pair in run.pairs}
    right = [
        (got := found.get((page, fold(_own_text(name))))) is not None and fold(_own_text(value)) in got
        for page, pairs in examples.items()
        for name, value in pairs
    ]
    return sum(right) / len(right)


def _own_text(cell: Cell) -> str:
    return next((item for item in cell.items if isinstance(item, str)), cell.text)


def _common_ancestor(cells: Sequence[Cell]) -> Cell:
    lines = [{cell, *cell.ancestors()} for cell in cells[1:]]
    return next(cell for cell in (cells[0], *cells[0].ancestors()) if all(cell in line for line in lines))


def _recipes(examples: list[Example]) -> Iterator[tuple[Cell, Recipe]]:
    rows = [_common_ancestor(example) for example in examples]
    counts = Counter(rows)
    own = [(row, example) for row, example in zip(rows, examples, strict=True) if counts[row] == 1]
    if len(own) > 1 and 2 * len(own) > len(examples):
        yield from _by_rows(own)
    container = counts.most_common(1)[0][0]
    shared = [example for row, example in zip(rows, examples, strict=True) if row is container]
    if len(shared) > 1:
        yield from _side_by_side(_above_row_groups(container), shared)


def _above_row_groups(cell: Cell) -> Cell:
    return cell.parent if cell.tag in _ROW_GROUPS and cell.parent else cell


def _by_rows(examples: list[tuple[Cell, Example]]) -> Iterator[tuple[Cell, Recipe]]:
    container = _above_row_groups(_common_ancestor([row for row, _ in examples]))
    pairs = _path([path_between(container, row) for row, _ in examples], positions=False)
    to_names = [path_between(row, name) for row, (name, _) in examples]
    to_values = [path_between(row, value) for row, (_, value) in examples]
    for depth in (1, None):  # The whole child that holds the value, else just the element of its first words.
        name, value = _path(to_names), _path([path[:depth] for path in to_values])
        yield container, (Rule("pair", (xpath(pairs),), (part("name", name), part("value", value))),)


def _side_by_side(container: Cell, examples: list[Example]) -> Iterator[tuple[Cell, Recipe]]:
    to_names, to_values = (
        [_until_apart(container, side, cell) for cell in side] for side in zip(*examples, strict=True)
    )
    name, value = _path(to_names), _path(to_values)
    if name != value:
        yield container, (part("name", name), part("value", value))
    for axis, turn in (("following", 1), ("preceding", 0)):
        for pairs in (*([name] if name != value else []), f"*[position() mod 2 = {turn}]"):
            parts = (part("name", "."), part("value", f"{axis}-sibling::*[1]"))
            yield container, (Rule("pair", (xpath(pairs),), parts),)


def _until_apart(container: Cell, cells: Sequence[Cell], cell: Cell) -> list[Cell]:
    """The path to the outermost element that holds this cell and none of the others."""
    others = {above for other in cells if other is not cell for above in other.ancestors()}
    path = path_between(container, cell)
    return path[: 1 + next((place for place, step in enumerate(path) if step not in others), len(path))]


def _path(paths: list[list[Cell]], positions: bool = True) -> str:
    """One relative XPath for most of the paths. A step has a position only where all of them agree on it."""
    tags = Counter(tuple(cell.tag for cell in path) for path in paths).most_common(1)[0][0]
    if not tags:
        return "text()[normalize-space()]"
    steps = []
    for cells in zip(*(path for path in paths if tuple(cell.tag for cell in path) == tags), strict=True):
        if cells[0].tag in _ROW_GROUPS:
            continue
        step = next(shared_steps(cells))
        places = {position(cell) for cell in cells}
        if positions and len(places) == 1 and _has_twin(cells[0]):
            step = f"{step.partition('[')[0]}[{places.pop()}]"
        steps.append(f"descendant::{step}" if cells[0].tag == "tr" else step)
    return "/".join(steps)


def _has_twin(cell: Cell) -> bool:
    siblings = cell.parent.children if cell.parent else []
    classes = set(cell.get("class").split())
    return any(
        other is not cell and other.tag == cell.tag and (not classes or classes & set(other.get("class").split()))
        for other in siblings
    )
