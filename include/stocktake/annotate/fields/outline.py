"""The outline under its former name, until its callers have moved."""

from __future__ import annotations

from stocktake.extract.readers.price import is_struck
from stocktake.html import outline
from stocktake.html.outline import Part, Piece

__all__ = ["Outline", "Part", "Piece"]


class Outline(outline.Outline):
    def is_struck(self, part: Part) -> bool:
        return any((up.box and up.box.struck) or is_struck(self.tree, up.element) for up in part.lineage(3))
