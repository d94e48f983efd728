"""A page without its menus and footer, and distances in it from the heading."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from math import log1p

from stocktake.html.landmarks import Landmarks
from stocktake.html.outline import Part

FAR = 20_000  # The distance, in characters, of what is not there.
NEAR = 1200


class Content:
    def __init__(self, marks: Landmarks) -> None:
        self.marks, self.outline = marks, marks.outline
        self.parts = [part for part in self.outline.parts if not marks.in_frame(part)]
        self.pieces = [piece for piece in self.outline.pieces if not marks.in_frame(piece.owner)]
        self._starts = [piece.start for piece in self.pieces]
        self._offsets = [0, *accumulate(len(piece.text) + 1 for piece in self.pieces)]
        self._origin = self._offsets[bisect_left(self._starts, marks.anchor.start)]
        self.chars = self._offsets[-1]
        self.length = max(self.chars - self._origin, 1)  # From the heading on.
        self._tags: dict[str, list[Part]] = defaultdict(list)
        for part in self.parts:
            self._tags[part.tag].append(part)
        self.links = [part for part in self._tags["a"] if part.link is part]

    def tagged(self, *tags: str) -> list[Part]:
        return [part for tag in tags for part in self._tags[tag]]

    def own(self, parts: Iterable[Part]) -> list[Part]:
        """Those that belong with the heading rather than with a link to another page."""
        return [part for part in parts if not part.link and not self.marks.teaser_of(part)]

    def gap(self, part: Part) -> int:
        """Characters from the heading to the part; negative before it."""
        return self._offsets[bisect_left(self._starts, part.start)] - self._origin

    def near(self, parts: Iterable[Part]) -> list[Part]:
        return [part for part in parts if 0 <= self.gap(part) < NEAR]

    def distance(self, parts: Iterable[Part]) -> float:
        """To the nearest part. What stands before the heading counts as further away."""
        gaps = (gap if gap >= 0 else -3 * gap for gap in map(self.gap, parts))
        return log1p(min(min(gaps, default=FAR), FAR) / 50)

    def span(self, parts: Sequence[Part]) -> float:
        gaps = [max(self.gap(part), 0) for part in parts]
        return (max(gaps) - min(gaps)) / self.length if gaps else 0

    def block_share(self, parts: Iterable[Part]) -> float:
        """The share of the text in the smallest element that holds both the heading and one of the parts."""
        blocks = (part.shared_with(self.marks.anchor) for part in parts)
        return min((min(block.chars / (self.chars + 1), 1) for block in blocks), default=1.5)
