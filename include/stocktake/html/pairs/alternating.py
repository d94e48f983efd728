"""Names and values that no row holds together: definition lists, flat grids and parallel columns."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

from stocktake.html.pairs import names
from stocktake.html.pairs.cells import BREAK, Cell
from stocktake.html.pairs.model import Pair, PairList

_DIGIT = re.compile(r"\d")
_TERM_TAGS = ("dt", "dd")


def read_terms(container: Cell, read: Callable[[Cell], PairList | None]) -> PairList | None:
    """A definition list, or a container of lists that hold one term each."""
    pairs: list[Pair] = []
    current: Pair | None = None
    section = None
    for cell, row in _terms(container):
        if cell.tag == "dd":
            nested = next((read(inner) for inner in cell.chain() if inner.tag in ("table", "dl")), None)
            if current and not nested and cell.size <= names.LONGEST_VALUE:
                current.extend(names.value_text(cell), cell)
            continue
        if cell.tag != "dt":
            current = None
            section = names.clean_name(cell.text) if names.is_heading(cell) else section
        elif cell.size:
            name = names.name_text(cell)
            if current and not current.value_cells and current.name_cell and current.name_cell.look != cell.look:
                section = names.clean_name(current.name)  # A term with no definition, styled apart.
            current = Pair(name, "", section, row, cell, [], True) if names.is_name(name) else None
            pairs += [current] if current else []
    pairs = [pair for pair in pairs if pair.value]
    return PairList("terms", pairs) if pairs else None


def has_terms(container: Cell) -> bool:
    return any(isinstance(item, Cell) and (item.tag == "dt" or _wrapped_term(item)) for item in container.items)


def _terms(container: Cell) -> list[tuple[Cell, Cell | None]]:
    found: list[tuple[Cell, Cell | None]] = []
    for child in container.children:
        if child.tag in _TERM_TAGS:
            found.append((child, None))
        elif wrapper := _wrapped_term(child):
            found += [(cell, wrapper) for cell in wrapper.children if cell.tag in _TERM_TAGS]
        elif child.size:
            found.append((child, None))
    return found


def _wrapped_term(cell: Cell) -> Cell | None:
    for inner in cell.chain():
        if inner.items and isinstance(first := inner.items[0], Cell) and first.tag in _TERM_TAGS:
            return inner if sum(child.tag == "dt" for child in inner.children) <= 1 else None
    return None


def read_alternating(cells: list[Cell]) -> PairList | None:
    """Siblings of which every other one is a name. `cells` may include blank ones."""
    filled = [cell for cell in cells if cell.size]
    if len(filled) < 4:
        return None
    pairs = _by_look(cells, filled)
    if 2 * len(pairs) < len(filled):
        pairs = max(pairs, _by_stripes(filled), key=len) or _by_content(filled)
    return PairList("alternating", pairs) if len(pairs) > 1 else None


def read_columns(left: Cell, right: Cell) -> list[Pair]:
    """All the names in one element, line by line, and as many values in the next."""
    if left.size > 2000 or right.size > names.LONGEST_VALUE or left.linked or BREAK not in left.raw:
        return []
    labels, values = left.lines, right.lines
    if len(labels) < 3 or len(labels) != len(values) or not all(map(names.is_name, labels)):
        return []
    colons = all(map(names.ends_in_colon, labels))
    if not colons and (not _numbers_favour(labels, values) or any(": " in label for label in labels)):
        return []
    return [Pair(label, value, None, None, left, [right], colons) for label, value in zip(labels, values, strict=True)]


def _numbers_favour(labels: list[str], values: list[str]) -> bool:
    """Values have digits far more often than names."""
    in_labels, in_values = (sum(bool(_DIGIT.search(text)) for text in side) for side in (labels, values))
    return 3 * in_values >= len(values) > 2 and 4 * in_labels < in_values and max(map(len, labels)) <= 40


def _can_name(cell: Cell) -> bool:
    if cell.size > 3 * names.LONGEST_NAME or names.line_count(raw := names.name_raw(cell)) > 1:
        return False
    return names.is_name(names.name_text(cell)) and ": " not in names.clean_name(raw.strip())


def _by_look(cells: list[Cell], filled: list[Cell]) -> list[Pair]:
    turns = Counter((a.look, b.look) for a, b in pairwise(filled) if a.look != b.look and _can_name(a))
    if not turns:
        return []
    (name_look, value_look), count = turns.most_common(1)[0]
    if count < 2:
        return []
    pairs: list[Pair] = []
    current: Pair | None = None
    section = None
    for cell in cells:
        if cell.size and cell.look == name_look:
            name = names.name_text(cell)
            current = Pair(name, "", section, None, cell, [], names.ends_in_colon(name)) if _can_name(cell) else None
            pairs += [current] if current else []
        elif current and (cell.look[:2] == value_look[:2] or (cell.size and not current.value_cells)):
            current.extend(names.value_text(cell), cell)
        elif cell.size:
            current = None
            section = names.clean_name(cell.text) if names.is_heading(cell) else section
    return [pair for pair in pairs if 0 < len(pair.value) <= names.LONGEST_VALUE]


def _by_stripes(cells: list[Cell]) -> list[Pair]:
    """Every other pair is shaded, so names have two looks and values another two."""
    looks = [cell.look for cell in cells]
    if len(cells) % 2 or len(cells) < 6 or looks[4:] != looks[:-4] or not set(looks[::2]).isdisjoint(looks[1::2]):
        return []
    return _in_turns(cells) if looks[0][0] == looks[2][0] and all(map(_can_name, cells[::2])) else []


def _by_content(cells: list[Cell]) -> list[Pair]:
    """All cells look alike, so only their words tell the names."""
    labels, values = cells[::2], cells[1::2]
    if len(labels) != len(values) or len({cell.look for cell in labels}) > 1 or not all(map(_can_name, labels)):
        return []
    colons = all(names.ends_in_colon(cell.text) for cell in labels)
    if not colons and not _numbers_favour([cell.text for cell in labels], [cell.text for cell in values]):
        return []
    return _in_turns(cells)


def read_in_turns(cells: list[Cell]) -> PairList | None:
    """For siblings that are known to take turns, however alike they look."""
    filled = [cell for cell in cells if cell.size]
    if not filled or len(filled) % 2 or not all(map(_can_name, filled[::2])):
        return None
    pairs = [replace(pair, name=names.clean_name(pair.name)) for pair in _in_turns(filled)]
    return PairList("alternating", pairs) if pairs else None


def _in_turns(cells: list[Cell]) -> list[Pair]:
    return [
        Pair(
            names.name_text(label), names.value_text(value), None, None, label, [value], names.ends_in_colon(label.text)
        )
        for label, value in zip(cells[::2], cells[1::2], strict=True)
        if value.size <= names.LONGEST_VALUE
    ]
