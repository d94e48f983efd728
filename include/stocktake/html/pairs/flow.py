"""Pairs among a container's children: rows, lines of text, and headings between them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

from stocktake.html.pairs import names
from stocktake.html.pairs.cells import BREAK, Cell
from stocktake.html.pairs.lines import Line, pairs_in_line, split_at_colon, split_lines
from stocktake.html.pairs.model import Pair, PairList
from stocktake.html.pairs.rows import Read, core_of, split_row

_LONGEST_CONTINUATION = 200
_FEWEST_WITH_OWN_CLASSES = 6
_GROUP_ELEMENTS = 8  # Searched for a group's first rows.


@dataclass(slots=True)
class _Other:
    """A child that is no pair."""

    kind: Literal["heading", "text", "structure"]
    source: Line | Cell

    @property
    def text(self) -> str:
        return self.source.text


def read_flow(container: Cell, read: Read, rows: Sequence[Cell] = ()) -> PairList | None:
    """`rows` stand in for the container's children."""
    segments = rows or _segments(container)
    entries: list[Pair | _Other] = []
    for segment in segments:
        if isinstance(segment, Line):
            entries += _of_line(segment, len(segments) <= 2)
        else:
            entries += _of_child(segment, read)
    if not any(isinstance(entry, Pair) for entry in entries):
        return None
    entries = _without_short_groups(container, _with_like_rows(entries, read), read)
    pairs = _assemble(_without_odd_ones(entries))
    if not pairs:
        return None
    layouts = Counter(map(_layout_of, pairs))
    return PairList(layouts.most_common(1)[0][0], pairs)


def _layout_of(pair: Pair) -> str:
    if not (pair.row and pair.value_cells):
        return "lines" if pair.declared else "phrases"
    return "lines" if pair.declared and not pair.row.blocky else "rows"


def _segments(container: Cell) -> list[Line | Cell]:
    """Inline children that hold a whole pair each are rows, as a stylesheet would show them."""
    cells = [item for item in container.items if isinstance(item, Cell)]
    whole_rows = len(cells) == len(container.items) and all(len(list(cell.chain())[-1].items) > 1 for cell in cells)
    if whole_rows and not any(BREAK in cell.raw for cell in cells if not cell.blocky):
        return list(cells)
    return split_lines(container.parts)


def _of_line(line: Line, alone: bool) -> list[Pair | _Other]:
    return [*pairs_in_line(line, alone)] or [_Other("heading" if line.marked else "text", line)]


def _of_child(child: Cell, read: Read) -> list[Pair | _Other]:
    if child.is_menu:
        return [_Other("text", child)]
    core = core_of(child) if child.size <= names.LONGEST_VALUE else None
    if core is None:
        plain_list = child.tag in ("ul", "ol") and child.size <= names.LONGEST_VALUE and not read(child)
        return [_Other("text" if plain_list else "structure", child)]
    has_colon = ":" in core.raw or "：" in core.raw
    inner = read(core) if has_colon or len(core.items) > 2 else None
    if inner and len(inner.pairs) > 1 and (not core.blocky or len(core.items) > 2):
        return [_Other("structure", child)]
    pair = split_row(core, read)
    if pair and (pair.declared or core.blocky or not inner or _names_a_cell(pair)):
        return [pair]
    if core.blocky:
        return [_Other("structure" if inner or len(core.items) > 2 else "text", child)]
    lines = [line for line in split_lines(core.parts) if isinstance(line, Line)]
    pairs = pairs_in_line(lines[0], False) if lines else []
    if len(pairs) == 1:
        pairs[0].row = core
        pairs[0].extend(" ".join(line.text for line in lines[1:]))
        return [pairs[0]]
    return [_Other("structure" if inner else "heading" if names.is_heading(child) else "text", child)]


def _names_a_cell(pair: Pair) -> bool:
    """The markup, not an editor's stray span, sets the name apart."""
    return pair.name_cell is not None and any(pair.name_cell.look[1:])


def _shape(pair: Pair) -> tuple[str, ...]:
    name = pair.name_cell
    return (
        pair.row.tag if pair.row else "",
        name.tag if name else "",
        "".join(name.look[1].split()[:1]) if name else "",
    )


def _with_like_rows(entries: list[Pair | _Other], read: Read) -> list[Pair | _Other]:
    """A row in the very markup of most others is a pair too, even if its value has colons of its own."""
    doubtful = {place: row for place, entry in enumerate(entries) if (row := _doubtful_row(entry))}
    if not doubtful:
        return entries
    sure = [entry for entry in entries if isinstance(entry, Pair) and entry.row]
    split = Counter(_markup(pair.row) for pair in sure if pair.row and pair.value_cells)
    plain = Counter(pair.row.look for pair in sure if pair.row and pair.declared and not pair.name_cell)
    settled = list(entries)
    for place, row in doubtful.items():
        if (markup := _markup(row)) and split[markup] > len(doubtful):
            settled[place] = split_row(row, read) or entries[place]
        elif isinstance(entries[place], _Other) and plain[row.look] > 1 and _is_one_entry(row):
            settled[place] = _as_one_pair(row) or entries[place]
    return settled


def _is_one_entry(row: Cell) -> bool:
    return not row.blocky and (row.tag == "li" or names.line_count(row.raw) == 1)


def _as_one_pair(row: Cell) -> Pair | None:
    pair = split_at_colon(row.text)
    return pair and replace(pair, row=row)


def _doubtful_row(entry: Pair | _Other) -> Cell | None:
    """One that was read by the colons in its text."""
    if isinstance(entry, Pair):
        return None if entry.name_cell else entry.row
    return core_of(entry.source) if entry.kind == "structure" and isinstance(entry.source, Cell) else None


def _markup(row: Cell) -> tuple[object, ...]:
    """Empty unless the row is two elements."""
    looks = [item.look for item in row.items[:3] if isinstance(item, Cell)]
    return (row.tag, *looks) if len(looks) == len(row.items) == 2 else ()


def _without_short_groups(container: Cell, entries: list[Pair | _Other], read: Read) -> list[Pair | _Other]:
    """A heading over a single row passes for a pair, until the longer groups beside it show what it is."""
    groups = {
        entry.source.look: entry.source
        for entry in entries
        if isinstance(entry, _Other) and entry.kind == "structure" and isinstance(entry.source, Cell)
    }
    if not groups:
        return entries
    shapes = {look: _shapes_in(group, read) for look, group in groups.items()}

    def is_group(pair: Pair) -> bool:
        if pair.row is None or not pair.value_cells:
            return False
        child = next((cell for cell in pair.row.ancestors() if cell.parent is container), pair.row)
        return not shapes.get(child.look, set()).isdisjoint(_shapes_in(pair.row, read))

    return [_Other("structure", e.row) if isinstance(e, Pair) and e.row and is_group(e) else e for e in entries]


def _shapes_in(group: Cell, read: Read) -> set[tuple[str, ...]]:
    readings = (read(cell) for cell in (group, *islice(group.descendants(), _GROUP_ELEMENTS)) if cell.blocky)
    return {_shape(pair) for reading in readings if reading for pair in reading.pairs[:2] if pair.name_cell}


def _without_odd_ones(entries: list[Pair | _Other]) -> list[Pair | _Other]:
    """With no colon to vouch for it, a pair must look like its neighbours."""
    pairs = [entry for entry in entries if isinstance(entry, Pair)]
    shape_of = {pair: _shape(pair) for pair in pairs}
    if 2 * len(set(shape_of.values())) > len(pairs) >= _FEWEST_WITH_OWN_CLASSES:
        shape_of = {pair: shape[:2] for pair, shape in shape_of.items()}  # Each name has a class of its own.
    shapes = Counter(shape_of[pair] for pair in pairs if pair.value)
    commonest = max(shapes.values(), default=0)
    dashed = [pair for pair in pairs if not pair.declared and not pair.name_cell and not pair.value_cells]
    odd = {pair for pair in pairs if not pair.declared and 2 * shapes[shape_of[pair]] < min(commonest, 4)}
    odd |= {pair for pair in pairs if not pair.declared and shapes[shape_of[pair]] == 1 < commonest}
    if len(dashed) < 3 or 3 * len(dashed) < 2 * len(entries):
        odd.update(dashed)
    return [_as_text(entry) if isinstance(entry, Pair) and entry in odd else entry for entry in entries]


def _as_text(pair: Pair) -> _Other:
    return _Other("text", pair.row or Line([(f"{pair.name} {pair.value}", None)]))


def _assemble(entries: list[Pair | _Other]) -> list[Pair]:
    pairs: list[Pair] = []
    current: Pair | None = None
    pending = False  # The current pair's value started on a later line, and may go on.
    section = None
    last_pair = max((place for place, entry in enumerate(entries) if isinstance(entry, Pair)), default=0)
    for place, entry in enumerate(entries):
        if isinstance(entry, Pair):
            if current and not current.value and _shape(current) != _shape(entry):
                section = names.clean_name(current.name)
            entry.section, current, pending = section, entry, not entry.value
            pairs.append(entry)
        elif current and _continues(current, entry, pending, place < last_pair):
            current.extend(entry.text, entry.source if isinstance(entry.source, Cell) else None)
            pending = pending and isinstance(entry.source, Line)
        else:
            if entry.kind == "heading" and not _is_blank_row(entry, current):
                section = names.clean_name(entry.text)
            current = None
    return [pair for pair in pairs if pair.value]


def _continues(pair: Pair, entry: _Other, pending: bool, more_follow: bool) -> bool:
    if entry.kind == "structure" or (entry.kind == "heading" and pair.value):
        return False
    if pending:
        return len(entry.text) <= names.LONGEST_VALUE
    if isinstance(entry.source, Line):
        return more_follow and pair.row is None and pair.name_cell is not None and (
            len(entry.text) <= _LONGEST_CONTINUATION
        )  # fmt: skip
    if not pair.value_cells or pair.name_cell is None or pair.value_cells[0].look == pair.name_cell.look:
        return False
    value_look = pair.value_cells[0].look  # A row whose name is blank.
    return bool(value_look[1]) and any(inner.look == value_look for inner in entry.source.chain())


def _is_blank_row(entry: _Other, previous: Pair | None) -> bool:
    if not isinstance(entry.source, Cell) or previous is None or previous.name_cell is None:
        return False
    return any(inner.look == previous.name_cell.look for inner in entry.source.chain())
