"""Pairs in a table: one or several to a row, under a header row, or spread over spanned rows."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from stocktake.html.pairs import names
from stocktake.html.pairs.alternating import read_alternating, read_columns
from stocktake.html.pairs.cells import Cell
from stocktake.html.pairs.flow import read_flow
from stocktake.html.pairs.model import Pair, PairList
from stocktake.text.lexicon import words

_INDENT = re.compile(r"(margin|padding)-left\s*:\s*\d{3}")
_DIGITS = re.compile(r"\d+")
_WIDEST_SPAN = 50


@dataclass(slots=True)
class _GridCell:
    column: int
    cell: Cell
    inherited: bool = False  # It spans down from an earlier row.


@dataclass(slots=True)
class _Row:
    cell: Cell
    places: list[_GridCell]  # Those with words or an icon.
    count: int  # Of its own cells, blank ones too.
    in_head: bool

    @property
    def cells(self) -> list[Cell]:
        return [place.cell for place in self.places]


def read_table(table: Cell, read: Callable[[Cell], PairList | None]) -> PairList | None:
    """`read` reads what is nested in a cell."""
    rows = _grid(table)
    full = [row for row in rows if len(row.places) > 1]
    titles = [child.text for child in table.children if child.tag == "caption" and child.size]
    if not full:
        return _read_one_column(table, [row.places[0].cell for row in rows], titles, read)
    if pairs := _under_header_rows(full):
        return PairList("table", pairs, titles)
    titled = _has_title_row(full)
    if titled:
        titles += [cell.text for cell in full[0].cells]
        rows.remove(full.pop(0))
    _drop_row_numbers(full)
    width = Counter(len(row.places) for row in full).most_common(1)[0][0]
    several = max(len(row.places) for row in full) >= 4 and _has_several_pairs_a_row(full, titled)
    wide = width > 2 and not several and not _has_section_column(full) and not _has_unit_column(full)
    if wide and (titled or width > 3):
        return None  # A size chart or a comparison.
    pairs = _Rows(full, several, read).pairs(rows)
    return PairList("table", pairs, titles, wide) if pairs else None


def _read_one_column(
    table: Cell, cells: list[Cell], titles: list[str], read: Callable[[Cell], PairList | None]
) -> PairList | None:
    """Names and values take turns, or each row is a line of "Name: value"."""
    if stacked := read_alternating(cells):
        return PairList("table", stacked.pairs, titles)
    lines = read_flow(table, read, cells) if len(cells) > 2 else None
    return lines if lines and lines.layout == "lines" and 2 * len(lines.pairs) > len(cells) else None


def _grid(table: Cell) -> list[_Row]:
    rows = []
    spans: dict[int, tuple[Cell, int]] = {}  # By column: the cell from above, and how many more rows it covers.
    for row, in_head in _table_rows(table, False):
        cells = [child for child in row.children if child.tag in ("td", "th")]
        places = [_GridCell(column, cell, True) for column, (cell, _) in spans.items()]
        covered, column = set(spans), 0
        spans = {at: (cell, left - 1) for at, (cell, left) in spans.items() if left > 1}
        for cell in cells:
            while column in covered:
                column += 1
            places.append(_GridCell(column, cell))
            if (height := _span(cell, "rowspan")) > 1:
                spans[column] = (cell, height - 1)
            column += _span(cell, "colspan")
        if covered:
            places.sort(key=lambda place: place.column)
        filled = _filled(places)
        if any(not place.inherited for place in filled):
            rows.append(_Row(row, filled, len(cells), in_head))
    return rows


def _table_rows(parent: Cell, in_head: bool) -> list[tuple[Cell, bool]]:
    rows = []
    for child in parent.children:
        if child.tag == "tr":
            rows.append((child, in_head))
        elif child.tag != "table":
            rows += _table_rows(child, child.tag == "thead")
    return rows


def _span(cell: Cell, attribute: str) -> int:
    if not (text := cell.tree.attribute(cell.node, attribute)):
        return 1
    text = text.strip()
    return max(1, min(int(text), _WIDEST_SPAN)) if text.isdecimal() and len(text) < 6 else 1


def _filled(places: list[_GridCell]) -> list[_GridCell]:
    filled: list[_GridCell] = []
    for place in places:
        cell = place.cell
        if not cell.size:
            if _awaits_value(filled) and names.value_text(cell):
                filled.append(place)
        elif cell.size > 3 or not names.is_separator(cell) or (filled and cell.text not in ":：" and (
            place is places[-1] or len(places) % 2 == 0
        )):  # fmt: skip
            filled.append(place)
    return filled


def _awaits_value(filled: list[_GridCell]) -> bool:
    """An icon after a name is its value. After a value it is a button, such as one that filters by that value."""
    if not filled or not filled[-1].cell.size:
        return False
    return len(filled) % 2 == 1 or _span(filled[0].cell, "rowspan") > 1


def _all_bold(row: _Row) -> bool:
    return row.in_head or all(cell.bold for cell in row.cells)


def _has_digit(cell: Cell) -> bool:
    return _DIGITS.search(cell.text) is not None


def _are_column_titles(row: _Row) -> bool:
    return all(words("column_title").fullmatch(cell.text.removesuffix(":")) for cell in row.cells[:2])


def _under_header_rows(rows: list[_Row]) -> list[Pair]:
    """Rows of names, each followed by exactly one row of values."""
    if len(rows) % 2:
        return []
    pairs = []
    for above, below in zip(rows[::2], rows[1::2], strict=True):
        marked = _all_bold(above) and not any(cell.bold for cell in below.cells)
        plain = len(rows) == 2 and len(above.places) > 2 and not any(map(_has_digit, above.cells))
        plain = plain and not any(names.ends_in_colon(cell.text) for cell in above.cells)
        plain = plain and len({cell.look for cell in above.cells}) == 1 and any(map(_has_digit, below.cells[::2]))
        if not (marked or plain) or _are_column_titles(above) or above.count != below.count:
            return []
        values = {place.column: place.cell for place in below.places}
        for place in above.places:
            if (value := values.get(place.column)) and names.is_name(name := names.name_text(place.cell)):
                pairs.append(Pair(name, names.value_text(value), None, None, place.cell, [value], marked))
    return pairs


def _has_title_row(rows: list[_Row]) -> bool:
    if len(rows) < 2:
        return False
    first, rest = rows[0], rows[1:]
    if _are_column_titles(first) or (first.in_head and not rest[-1].in_head and first.cells[-1].tag == "th"):
        return True
    if all(cell.tag == "th" for cell in first.cells):
        return rest[0].cells[-1].tag != "th"
    if len(first.places) > 2:
        return _all_bold(first) and not any(map(_all_bold, rest))
    return _all_bold(first) and not any(cell.bold for row in rest for cell in row.cells)


def _drop_row_numbers(rows: list[_Row]) -> None:
    if all(len(row.places) > 2 and row.cells[0].text.rstrip(".") == str(n) for n, row in enumerate(rows, 1)):
        for row in rows:
            del row.places[0]


def _has_several_pairs_a_row(rows: list[_Row], titled: bool) -> bool:
    wide = [row.cells for row in rows if len(row.places) >= 4 and len(row.places) % 2 == 0]
    if not wide:
        return False
    marked = sum(
        names.ends_in_colon(cells[2].text) or cells[0].look == cells[2].look != cells[1].look for cells in wide
    )
    if 2 * marked > len(wide):
        return True
    later_names = [cell for cells in wide for cell in cells[2::2]]
    wordy = sum(names.is_name(cell.text) and not _has_digit(cell) for cell in later_names)
    distinct = len({cell.text for cell in later_names}) == len(later_names)
    alike = sum(cells[1].text == cells[2].text for cells in wide)
    return (
        not alike and distinct and wordy >= (0.9 if titled else 0.7) * len(later_names) and 2 * len(wide) >= len(rows)
    )


def _has_section_column(rows: list[_Row]) -> bool:
    """The first column spans rows or is mostly blank."""
    first = min(row.places[0].column for row in rows)
    below = sum(row.places[0].inherited or row.places[0].column > first for row in rows)
    return max(len(row.places) for row in rows) == 3 and below > 0 and (
        3 * below >= len(rows) or any(row.places[0].inherited for row in rows)
    )  # fmt: skip


def _has_unit_column(rows: list[_Row]) -> bool:
    triples = [row.cells for row in rows if len(row.places) == 3]
    units = sum(unit.size <= 6 and not _has_digit(unit) and _has_digit(number) for _, number, unit in triples)
    return bool(triples) and units >= 0.7 * len(triples)


class _Rows:
    """Reads the rows in order, keeping track of the section and of the pair that a row may continue."""

    def __init__(self, full: list[_Row], several: bool, read: Callable[[Cell], PairList | None]) -> None:
        self._several, self._read = several, read
        self._sectioned = not several and _has_section_column(full)
        self._names_bold = 2 * sum(row.cells[0].bold for row in full) > len(full)
        self._grouped = any(len(self._pairs_inside(row.cells[1:])) > 1 for row in full)
        self._found: list[Pair] = []
        self._open: tuple[Pair, int] | None = None  # The last pair, and the column of its name.
        self._section: str | None = None
        self._spanned = False  # The section is a cell that spans rows, so it ends with them.

    def pairs(self, rows: list[_Row]) -> list[Pair]:
        for row in rows:
            places = row.places
            if self._several and len(places) > 2:
                self._add_several(row)
                continue
            if self._sectioned and len(places) == 3:
                self._section, self._spanned = names.clean_name(places[0].cell.text), True
                places = places[1:]
            elif self._spanned and self._open and places[0].column < self._open[1]:
                self._section, self._spanned = None, False
            if len(places) == 1:
                self._add_single(row)
            elif places[0].inherited:
                self._continue([place.cell for place in places if not place.inherited])
            else:
                self._add(places[0], [place.cell for place in places[1:]], row.cell)
        return [pair for pair in self._found if pair.value]

    def _add_several(self, row: _Row) -> None:
        places = row.places
        while places:
            name, *places = places
            if len(places) % 2 or (places and places[0].column == name.column + _span(name.cell, "colspan")):
                self._add(name, [places.pop(0).cell], None)

    def _add(self, place: _GridCell, values: list[Cell], row: Cell | None) -> None:
        self._open = None
        cell = place.cell
        if cell.size > 4 * names.LONGEST_NAME or sum(value.size for value in values) > names.LONGEST_VALUE:
            return
        if len(values) == 1 and cell.size > 12 and (columns := read_columns(cell, values[0])):
            self._found += columns
            return
        name = names.name_text(cell)
        if not names.is_name(name) or names.line_count(names.name_raw(cell)) > 3 or _holds_a_pair(name, values):
            return
        nested = self._pairs_inside(values)
        if len(nested) > 1 or (nested and self._grouped):
            for pair in nested:
                pair.section = pair.section or names.clean_name(name)
            self._found += nested
            return
        declared = cell.tag == "th" or names.ends_in_colon(name)
        value = " ".join(map(names.value_text, values))
        self._found.append(Pair(name, value, self._section, row, cell, values, declared))
        self._open = (self._found[-1], place.column)

    def _pairs_inside(self, values: list[Cell]) -> list[Pair]:
        if len(values) != 1 or not values[0].blocky:
            return []
        table = next((cell for cell in values[0].chain() if cell.tag in ("table", "dl")), None)
        reading = table and self._read(table)
        return reading.pairs if reading else []

    def _continue(self, cells: list[Cell]) -> None:
        for cell in cells:
            if self._open:
                self._open[0].extend(names.value_text(cell), cell)

    def _add_single(self, row: _Row) -> None:
        place = row.places[0]
        cell = place.cell
        if self._open and (place.column > self._open[1] or _looks_like_value(cell, self._open[0])):
            self._continue([cell])
        elif row.count > 1 and (self._names_bold or not cell.bold) and _span(cell, "colspan") == 1:
            self._add(place, [], row.cell)  # Its value is blank, or starts in the next row.
        else:
            self._open = None
            if cell.size <= names.LONGEST_NAME and names.line_count(cell.raw) == 1:
                self._section, self._spanned = names.clean_name(cell.text), False


def _holds_a_pair(name: str, values: list[Cell]) -> bool:
    """The table only sets "Name: value" texts side by side."""
    return ": " in names.clean_name(name) and any(": " in value.text for value in values)


def _looks_like_value(cell: Cell, pair: Pair) -> bool:
    if cell.bold or not pair.value_cells or pair.name_cell is None:
        return False
    if any(_INDENT.search(inner.get("style")) for inner in cell.chain()):
        return True
    return _role(cell) == _role(pair.value_cells[0]) != _role(pair.name_cell) and any(_role(cell))


def _role(cell: Cell) -> tuple[str, str]:
    return cell.look[1], _DIGITS.sub("", cell.get("id"))
