"""Numbers that describe any element: its HTML, look, text and position. What needs a browser is NaN without one."""

from __future__ import annotations

import colorsys
import re
from collections import Counter
from functools import cached_property, lru_cache
from math import copysign, log1p, nan
from statistics import median

from stocktake.html.classes import HINT
from stocktake.html.landmarks import Landmarks
from stocktake.html.layout import VIEWPORT_WIDTH, Box
from stocktake.html.outline import Part, innermost

Features = dict[str, float]

_LOOKS = ("styled", "font", "weight", "saturation", "lightness", "width", "height", "x", "y", "dx", "dy")
_NO_LOOK = {f"look_{name}": nan for name in _LOOKS}


def signed_log(number: float) -> float:
    return copysign(log1p(abs(number)), number)


def signature(part: Part) -> tuple[str, ...]:
    """The same for the parts that one loop of a template wrote."""
    return tuple(up.tag + (up.element.get("class") or "").strip().partition(" ")[0] for up in part.lineage(4))


class Describer:
    def __init__(self, marks: Landmarks) -> None:
        self.marks, self.outline = marks, marks.outline

    def describe(self, part: Part, alike: Counter[tuple[str, ...]]) -> Features:
        inner, hints = innermost(part) if part.chars else (part, part.hints)
        return {
            **self._html(part, hints),
            **self._text(part),
            **self._position(part),
            **self._look(part, inner),
            "alike": log1p(alike[signature(part)]),
        }

    def _html(self, part: Part, own: int) -> Features:
        """A hint counts 3 on the element, 2 just above it, and 1 further up unless the heading is under it too."""
        far = part.inherited & (~self.marks.anchor.inherited if part is not self.marks.anchor else -1)
        return {**_hint_levels(own, part.near_hints, far), "hidden": part.hidden, "children": log1p(len(part.children))}

    def _text(self, part: Part) -> Features:
        sample = self.outline.text[part.start : min(part.stop, part.start + 200)]
        return {
            "chars": log1p(part.chars),
            "digit_share": sum(map(str.isdigit, sample)) / (len(sample) + 1),
            "link_share": part.link_chars / (part.chars + 1),
            "links": log1p(part.links),
            "images": log1p(part.images),
        }

    def _position(self, part: Part) -> Features:
        anchor, length = self.marks.anchor, len(self.outline.text) + 1
        shared = part.shared_with(anchor)
        features = {
            "page_share_before": part.start / length,
            "heading_chars": signed_log(
                part.start - anchor.stop if part.start >= anchor.stop else part.stop - anchor.start
            ),
            "heading_elements": signed_log(part.index - anchor.index),
            "heading_levels_up": anchor.depth - shared.depth,
            "heading_levels_down": part.depth - shared.depth,
            "heading_shared_share": shared.chars / length,
            "in_card": self.marks.card_of(part) is not None,
            "word_related": self.marks.under_related_title(part),
            "word_buy_elements": nan,
            "word_buy_shared": nan,
        }
        if controls := self.marks.buy_controls:
            features["word_buy_elements"] = signed_log(controls[0].index - part.index)
            features["word_buy_shared"] = log1p(part.shared_with(controls[0]).chars)
        return features

    def _look(self, part: Part, inner: Part) -> Features:
        box, rendering = inner.box or part.box, self.outline.document.rendering
        if not box or not rendering:
            return _NO_LOOK
        sheets = rendering.snapshot.stylesheets_loaded, rendering.snapshot.stylesheets_missing
        saturation, lightness = _colour(box.color)
        anchor = self.marks.anchor.box
        return {
            "look_styled": (sheets[0] + 0.01) / (sum(sheets) + 0.01),
            "look_font": self.font_size(part) / self._usual_font,
            "look_weight": box.font_weight / 100,
            "look_saturation": saturation,
            "look_lightness": lightness,
            "look_width": log1p(box.width),
            "look_height": log1p(box.height),
            "look_x": _reading_start(box) / VIEWPORT_WIDTH,
            "look_y": signed_log(box.y),
            "look_dx": signed_log(_reading_start(box) - _reading_start(anchor)) if anchor else nan,
            "look_dy": signed_log(box.y - anchor.y) if anchor else nan,
        }

    def font_size(self, part: Part) -> float:
        boxes = [piece.owner.box for piece in self.outline.pieces_in(part)[:4]] or [part.box]
        return max((box.font_size for box in boxes if box), default=0.0)

    @cached_property
    def _usual_font(self) -> float:
        return median([piece.owner.box.font_size for piece in self.outline.pieces if piece.owner.box] or [16]) or 16


def _reading_start(box: Box) -> float:
    """From the side at which lines begin, so that a right-to-left page looks like its mirror image."""
    return VIEWPORT_WIDTH - box.x - box.width if box.direction == "rtl" else box.x


@lru_cache(maxsize=4096)
def _hint_levels(own: int, near: int, far: int) -> Features:
    return {
        f"hint_{name}": 3 if own & bit else 2 if near & bit else 1 if far & bit else 0 for name, bit in HINT.items()
    }


@lru_cache(maxsize=1024)
def _colour(css: str) -> tuple[float, float]:
    channels = [min(float(number) / 255, 1) for number in re.findall(r"\d+(?:\.\d+)?", css)[:3]]
    if len(channels) < 3 or not css.startswith("rgb"):
        return nan, nan
    return max(channels) - min(channels), colorsys.rgb_to_hls(*channels)[1]
