"""The landmarks under their former name, until their callers have moved."""

from __future__ import annotations

from stocktake.annotate.fields.outline import Outline
from stocktake.html import landmarks
from stocktake.html.headings import Heading
from stocktake.html.outline import innermost
from stocktake.html.shared_texts import share_texts as note_shared_title
from stocktake.html.tree import folded

__all__ = ["Heading", "Landmarks", "folded", "innermost", "note_shared_title"]


class Landmarks(landmarks.Landmarks):
    outline: Outline

    def __init__(self, outline: Outline, stated_names: list[str]) -> None:
        super().__init__(outline)
