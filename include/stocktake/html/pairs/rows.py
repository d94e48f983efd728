"""One element that holds a name and its value: a list item, or a row of a grid."""

from __future__ import annotations

from collections.abc import Callable

from stocktake.html.pairs import names
from stocktake.html.pairs.cells import Cell, Part, flatten, raw_of, text_of_part
from stocktake.html.pairs.model import IN_TEXT, Pair, PairList
from stocktake.html.tree import BLOCK_TAGS

Read = Callable[[Cell], PairList | None]
_NEVER_ROWS = frozenset({"table", "dl", "select", "h1", "nav", "button"})
_IN_A_SENTENCE = frozenset({"a", "sup", "sub", "abbr", "small"})


def core_of(cell: Cell) -> Cell | None:
    """The innermost wrapper of a row; None if the cell is a container of another kind."""
    for inner in cell.chain():
        if inner.tag in _NEVER_ROWS or (inner.tag in ("ul", "ol") and len(inner.items) > 2):
            return None
        if len(inner.items) == 1 and _icon_after(inner):
            return inner
    return inner


def _icon_after(cell: Cell) -> tuple[Cell, str] | None:
    if cell.parts[-1] is cell.items[-1] or cell.size > names.LONGEST_NAME:
        return None
    for part in cell.parts[cell.parts.index(cell.items[-1]) + 1 :]:
        if isinstance(part, Cell) and part.tag != "br" and (text := names.value_text(part)):
            return part, text
    return None


def split_row(core: Cell, read: Read) -> Pair | None:
    """The pair of a row whose first child is the name."""
    items = core.items
    if len(items) > 1 and names.is_separator(items[0]):
        items = items[1:]
    label, values = items[0], items[1:]
    if (len(label) if isinstance(label, str) else label.size) > 4 * names.LONGEST_NAME:
        return None
    name = names.name_text(label)
    if not names.is_name(name) or ": " in names.clean_name(name) or "：" in names.clean_name(name):
        return None
    name_cell = label if isinstance(label, Cell) else None
    declared = names.ends_in_colon(name) or (bool(values) and text_of_part(values[0])[:1] in (":", "："))
    while values and names.is_separator(values[0]) and (len(values) > 1 or text_of_part(values[0]) in (":", "：")):
        values = values[1:]
    if not values:
        icon = _icon_after(core)
        return icon and Pair(name, icon[1], None, core, name_cell, [icon[0]], declared)
    if not _can_lead(label, values, declared) or any(_is_structure(value, label, read) for value in values):
        return None
    value_cells = [value for value in values if isinstance(value, Cell)]
    if len(values) == 1 and value_cells:
        value = names.value_text(value_cells[0])
    else:
        start = next(place for place, part in enumerate(core.parts) if part is values[0])
        value = flatten(raw_of(core.parts[start:]))
    return Pair(name, names.clean_value(value), None, core, name_cell, value_cells, declared)


def _can_lead(label: Part, values: list[Part], declared: bool) -> bool:
    first = values[0]
    if isinstance(label, str):
        return declared or (len(values) == 1 and isinstance(first, Cell) and first.tag not in _IN_A_SENTENCE)
    if names.line_count(names.name_raw(label)) > 1:
        return False
    if declared:
        return True
    if isinstance(first, str):
        return label.bold or label.tag in BLOCK_TAGS or (len(values) == 1 and label.tag != "a")
    if first.look != label.look:
        return True
    if len(values) > 1 or len(label.items) == len(first.items) == 2:
        return False  # A list of like things, or two pairs side by side.
    return label.tag in BLOCK_TAGS or ": " not in first.text


def _is_structure(value: Part, label: Part, read: Read) -> bool:
    """The would-be value holds more names, so the would-be name is a heading or one name of several."""
    if isinstance(value, str):
        return False
    if isinstance(label, Cell) and value.look == label.look and names.ends_in_colon(value.text):
        return True
    if not value.blocky and len(value.items) < 2:
        return False
    for inner in (value, *value.descendants()):
        if inner.tag in ("table", "dl") or len(inner.items) > 1:
            reading = read(inner)
            if reading and reading.layout not in IN_TEXT and (len(reading.pairs) > 1 or inner.tag in ("table", "dl")):
                return True
    return False
