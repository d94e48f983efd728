"""Finding the containers of pairs in a block, and reading each in its own layout."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from stocktake.html.pairs import names
from stocktake.html.pairs.alternating import has_terms, read_alternating, read_columns, read_terms
from stocktake.html.pairs.cells import HEADING_TAGS, Cell, text_of_part
from stocktake.html.pairs.flow import read_flow
from stocktake.html.pairs.model import IN_TEXT, LAYOUTS, PairList
from stocktake.html.pairs.tables import read_table
from stocktake.html.tree import BLOCK_TAGS

_TABLE_PARTS = frozenset({"thead", "tbody", "tfoot", "tr"})
_TAB_TAGS = frozenset({"a", "li", "button", "label", "td", "div"})
_NOTHING = PairList("lines", [])
_HEADING_LEVELS = 5
_HEADING_SIBLINGS = 3


def read(container: Cell) -> PairList | None:
    """The pairs directly inside a container."""
    if container.reading is None:
        container.reading = _tidied(_read(container)) or _NOTHING
    return container.reading if container.reading.pairs else None


def _read(container: Cell) -> PairList | None:
    if not container.size or container.tag in _TABLE_PARTS:
        return None
    if container.is_menu or _is_plain_text(container):
        return None
    if container.tag == "table":
        return read_table(container, read)
    terms = read_terms(container, read) if has_terms(container) else None
    if terms and (container.tag == "dl" or len(terms.pairs) > 1):
        return terms
    sides = [item for item in container.items if isinstance(item, Cell)] if len(container.items) == 2 else []
    if len(sides) == 2 and (columns := read_columns(*sides)) and not any(map(read, sides)):
        return PairList("columns", columns)
    flow = read_flow(container, read)
    if len(container.items) >= 4 and all(
        isinstance(item, Cell) or names.is_separator(item) for item in container.items
    ):
        turns = read_alternating(container.children)
        if turns and (flow is None or len(turns.pairs) > len(flow.pairs)) and not _values_hold_pairs(turns):
            return turns
    return flow or terms


def _is_plain_text(container: Cell) -> bool:
    """One piece of text with no colon and no icon beside it, as most elements are."""
    cell: Cell | str = container
    while isinstance(cell, Cell):
        if len(cell.items) > 1:
            return False
        if len(cell.parts) > 1 and any(isinstance(part, Cell) and not part.size for part in cell.parts):
            return False
        cell = cell.items[0]
    return ":" not in cell and "：" not in cell


def _values_hold_pairs(reading: PairList) -> bool:
    """Headings that take turns with blocks of pairs."""
    holding = 0
    for pair in reading.pairs:
        inside = [
            inner for value in pair.value_cells for cell in (value, *value.descendants()) if (inner := read(cell))
        ]
        if any(inner.layout not in IN_TEXT and len(inner.pairs) > 1 for inner in inside):
            return True
        holding += any(inner.layout not in IN_TEXT or len(inner.pairs) > 2 for inner in inside)
    return 3 * holding >= len(reading.pairs)  # Among many plain values, one with colons or two lines is a value too.


def _tidied(reading: PairList | None) -> PairList | None:
    if reading:
        for pair in reading.pairs:
            pair.name, pair.value = names.clean_name(pair.name), names.clean_value(pair.value)
        reading.pairs = [pair for pair in reading.pairs if pair.name and pair.value]
    return reading


def containers(block: Cell, layouts: Collection[str] = LAYOUTS, *, in_values: bool = False) -> Iterator[Cell]:
    """The cells of a block that `read` finds pairs in. With `in_values`, also those inside another pair's value."""
    taken: set[Cell] = set()
    pending = [block]
    while pending:
        cell = pending.pop()
        if cell.is_menu:
            continue
        reading = None if cell in taken else read(cell)
        skipped: set[Cell | None] = set()
        if reading and reading.layout in layouts and not _belongs_deeper(cell, reading):
            yield cell
            skipped = _claim(cell, reading, taken, in_values)
        pending += [item for item in reversed(cell.items) if isinstance(item, Cell) and item not in skipped]
        taken.discard(cell)
        if skipped:
            for inner in skipped:
                if inner is not None and inner.parent is not cell:
                    taken.update((inner, *inner.descendants()))


def _belongs_deeper(container: Cell, reading: PairList) -> bool:
    """A lone pair is left to the container that would hold more of its kind."""
    row = reading.pairs[0].row
    return len(reading.pairs) == 1 and row is not None and container.tag != "table" and row.parent is not container


def _claim(container: Cell, reading: PairList, taken: set[Cell], in_values: bool) -> set[Cell | None]:
    """Note the wrappers of the pairs as read, and give the cells that need no visit."""
    done: set[Cell | None] = set()
    for pair in reading.pairs:
        done.add(pair.name_cell)
        if not in_values:
            done.update(pair.value_cells)
        if pair.row is None and not pair.value_cells:
            continue
        if pair.row is not None and not pair.value_cells:
            done.add(pair.row)
        cell = pair.row or pair.value_cells[0].parent
        while cell is not None and cell is not container:
            taken.add(cell)
            cell = cell.parent
    if any(pair.row is None and not pair.value_cells for pair in reading.pairs):
        done.update(child for child in container.children if child.tag not in BLOCK_TAGS and not child.blocky)
    return done


def headings_before(container: Cell, within: Cell | None = None) -> Iterator[tuple[str, Cell]]:
    """The headings that a container stands under, nearest first."""
    if container.items and isinstance(first := container.items[0], Cell) and first.tag == "caption":
        yield names.clean_name(first.text), first
    cell, levels = container, 0
    while cell.parent is not None and cell is not within and levels < _HEADING_LEVELS:
        siblings = cell.parent.items
        if len(siblings) > 1:
            levels += 1
            place = siblings.index(cell)
            for distance, sibling in enumerate(reversed(siblings[max(0, place - _HEADING_SIBLINGS) : place])):
                if isinstance(sibling, Cell) and _can_head(sibling, distance == 0 and place == 1):
                    yield names.clean_name(text_of_part(sibling)), sibling
                    break
                if isinstance(sibling, Cell) and sibling.look == cell.look and _starts_with_heading(cell):
                    break
        cell = cell.parent


def _can_head(cell: Cell, first_and_adjacent: bool) -> bool:
    if cell.size > names.LONGEST_NAME or ": " in cell.text or not names.is_name(cell.text):
        return False
    if _is_tab_bar(cell):
        return False
    plain = first_and_adjacent and names.line_count(cell.raw) == 1 and len(list(cell.chain())[-1].items) == 1
    return plain or names.is_heading(cell) or names.ends_in_colon(cell.text)


def _is_tab_bar(cell: Cell) -> bool:
    """The titles of several blocks, of which none need be the next one's."""
    *outer, core = cell.chain()
    tabs = [item for item in core.items if isinstance(item, Cell)]
    if len(tabs) < 2 or len(tabs) < len(core.items) or any(each.tag in HEADING_TAGS for each in (*outer, core)):
        return False
    return len({tab.tag for tab in tabs}) == 1 and (tabs[0].tag in _TAB_TAGS or bool(tabs[0].get("class")))


def _starts_with_heading(cell: Cell) -> bool:
    first = cell.items[0]
    return isinstance(first, Cell) and names.is_heading(first)
