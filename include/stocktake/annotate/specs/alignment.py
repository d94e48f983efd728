"""Names and values from how a block looks, by section 3.3 of Ferrez, de Groc and Couto (2012)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median

from rapidfuzz import fuzz, process

from stocktake.annotate.specs.blocks import SpecPage
from stocktake.annotate.specs.vocabulary import fold
from stocktake.html.layout import Box
from stocktake.html.pairs.cells import Cell
from stocktake.html.tree import collapse
from stocktake.text.quantities import same_value

_LEAST_SIMILARITY = 80
_TOLERANCE = 2.0  # Pixels.
_FEWEST_SEEDS = 2
_MOST_FRAGMENTS = 1500
_ROW_WEIGHT = 5  # A value a line further down is less likely than one a few words further right.

Axis = Callable[[Box], float]
_AXES: tuple[Axis, ...] = (
    lambda box: box.x,
    lambda box: box.centre[0],
    lambda box: box.x + box.width,
    lambda box: box.y,
)


@dataclass(eq=False)
class Fragment:
    """One text node, where the browser drew it."""

    cell: Cell
    text: str
    box: Box

    @property
    def style(self) -> tuple[object, ...]:
        return self.box.font_size, self.box.font_weight, self.box.color, self.cell.tag


def aligned_pairs(page: SpecPage, block: Cell) -> list[tuple[Fragment, Fragment]]:
    """The block's pairs, from those that the page's known product has. Empty if too few of them are there."""
    fragments = _fragments(page, block)
    if page.product is None or len(fragments) > _MOST_FRAGMENTS:
        return []
    seeds = _seeds(fragments, page.product.features)
    if len(seeds) < _FEWEST_SEEDS:
        return []
    names, values = _generalise(fragments, seeds)
    return _associate(names, values, seeds)


def _fragments(page: SpecPage, block: Cell) -> list[Fragment]:
    rendering = page.document.rendering
    assert rendering
    inside = {cell.node: cell for cell in (block, *block.descendants())}
    return [
        Fragment(cell, text, run.box)
        for run in rendering.layout(revealed=True).runs
        if (cell := inside.get(rendering.elements[run.parent])) and (text := collapse(run.text).strip(":： "))
    ]


def _seeds(fragments: list[Fragment], features: dict[str, str]) -> list[tuple[Fragment, Fragment]]:
    """Partial matching: each fragment goes to the known name or value at the least edit distance, if it is near."""
    names, values = list(features), list(features.values())
    known = [fold(text) for text in (*names, *values)]
    as_name: dict[int, list[Fragment]] = {}
    as_value: dict[int, list[Fragment]] = {}
    for fragment in fragments:
        best = process.extractOne(fold(fragment.text), known, scorer=fuzz.ratio, score_cutoff=_LEAST_SIMILARITY)
        if best and best[2] < len(names):
            as_name.setdefault(best[2], []).append(fragment)
        elif best or (fragment.text[0].isdigit() and len(fragment.text) < 30):
            for number, value in enumerate(values):
                if (best and known[len(names) + number] == best[0]) or (not best and same_value(fragment.text, value)):
                    as_value.setdefault(number, []).append(fragment)
    seeds = [
        min(((name, value) for name in as_name[number] for value in as_value[number]), key=lambda s: _distance(*s))
        for number in as_name.keys() & as_value.keys()
    ]
    if len(seeds) < _FEWEST_SEEDS:  # Another shop's names rarely match, but a value has its name on its left.
        lone = [found[0] for found in as_value.values() if len(found) == 1]
        seeds = [(name, value) for value in dict.fromkeys(lone) if (name := _left_of(value, fragments))]
    style = Counter(name.style for name, _ in seeds).most_common(1)
    return [seed for seed in seeds if seed[0].style == style[0][0]]


def _left_of(value: Fragment, fragments: list[Fragment]) -> Fragment | None:
    line = [f for f in fragments if abs(f.box.y - value.box.y) < value.box.font_size / 2 and f.box.x < value.box.x]
    return max(line, key=lambda fragment: fragment.box.x, default=None)


def _distance(name: Fragment, value: Fragment, offset: tuple[float, float] = (0, 0)) -> float:
    across, down = _offset(name, value)
    return ((across - offset[0]) ** 2 + (_ROW_WEIGHT * (down - offset[1])) ** 2) ** 0.5


def _offset(name: Fragment, value: Fragment) -> tuple[float, float]:
    """Between the first lines' starts: the paper's centres drift with the length of a value."""
    return value.box.x - name.box.x, value.box.y - name.box.y


def _in_line(fragment: Fragment, others: Sequence[Fragment], axis: Axis) -> bool:
    return any(other is not fragment and abs(axis(other.box) - axis(fragment.box)) <= _TOLERANCE for other in others)


def _generalise(
    fragments: list[Fragment], seeds: list[tuple[Fragment, Fragment]]
) -> tuple[list[Fragment], list[Fragment]]:
    """Whatever lines up with the matched names, and looks like them, is a name too. So for values."""
    names, values = [name for name, _ in seeds], [value for _, value in seeds]
    alike = [fragment for fragment in fragments if fragment.style == names[0].style]

    def separation(axis: Axis) -> int:
        confused = sum(value in alike and _in_line(value, names, axis) for value in values)
        return sum(_in_line(name, names, axis) for name in names) - confused

    axis = max(_AXES, key=separation)
    found = [fragment for fragment in alike if fragment in names or _in_line(fragment, names, axis)]
    if separation(axis) <= 0:  # Names and values share one column and one style, so they take turns.
        found = found[found.index(names[0]) % 2 :: 2]
    taken = set(found)
    return found, [
        fragment
        for fragment in fragments
        if fragment not in taken
        and (
            fragment in values
            or any(_in_line(fragment, values, a) for a in _AXES)
            or _in_line(fragment, found, _AXES[3])
        )
    ]


def _associate(
    names: list[Fragment], values: list[Fragment], seeds: list[tuple[Fragment, Fragment]]
) -> list[tuple[Fragment, Fragment]]:
    """Each name takes the nearest value, measured from where the matched pairs have theirs."""
    offsets = [_offset(name, value) for name, value in seeds]
    usual = (median(across for across, _ in offsets), median(down for _, down in offsets))
    best: dict[Fragment, tuple[float, Fragment]] = {}
    for name in names if values else ():
        value = min(values, key=lambda value: _distance(name, value, usual))
        distance = _distance(name, value, usual)
        if abs(_offset(name, value)[1] - usual[1]) < 2 * name.box.font_size and distance < best.get(value, (1e9,))[0]:
            best[value] = (distance, name)
    return [(name, value) for value, (_, name) in best.items()]
