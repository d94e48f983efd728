"""What the layout readers give."""

from __future__ import annotations

from dataclasses import dataclass, field

from stocktake.html.pairs.cells import Cell

LAYOUTS = ("table", "terms", "rows", "lines", "phrases", "alternating", "columns")
IN_TEXT = ("lines", "phrases")  # "Name: value"; and the same with a dash, or a bold name and no colon.


@dataclass(slots=True, eq=False)
class Pair:
    name: str
    value: str
    section: str | None = None
    row: Cell | None = None  # The element that holds this pair and no other, if there is one.
    name_cell: Cell | None = None
    value_cells: list[Cell] = field(default_factory=list)
    declared: bool = False  # The markup or a colon says that the name is a name.

    def extend(self, text: str, cell: Cell | None = None) -> None:
        self.value = f"{self.value} {text}".strip()
        if cell is not None:
            self.value_cells.append(cell)


@dataclass(slots=True, eq=False)
class PairList:
    """The pairs directly inside one container."""

    layout: str
    pairs: list[Pair]
    titles: list[str] = field(default_factory=list)  # A table's caption and column titles.
    wide: bool = False  # Most rows have several values, as in a chart or a comparison.
