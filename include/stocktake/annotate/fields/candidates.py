"""The merged elements that the classifier chooses among."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from stocktake.extract.readers.image import image_address, shows_picture
from stocktake.html.classes import HINT, any_of
from stocktake.html.landmarks import Landmarks
from stocktake.html.outline import Outline, Part

_MAX_EACH = 300  # Of each kind, the nearest to the heading.


class Picture(NamedTuple):
    part: Part
    address: str


def pictures(marks: Landmarks) -> list[Picture]:
    outline = marks.outline
    parts = (part for part in outline.parts if shows_picture(outline.tree, part.element))
    nearest = sorted(parts, key=lambda part: abs(part.index - marks.anchor.index))[:_MAX_EACH]
    addressed = ((part, image_address(outline.tree, part.element)) for part in nearest if not _is_decoy(part))
    return sorted((Picture(part, link) for part, link in addressed if link), key=lambda found: found.part.index)


def _is_decoy(part: Part) -> bool:
    """A tracking pixel, or the copy of its last slide that a looping carousel puts before the first."""
    sides = {part.element.get("width"), part.element.get("height")}
    if sides <= {"0", "1"} and not any("src" in name and name != "src" for name in part.element.attrib):
        return True
    return any(re.search("clone|duplicate", up.element.get("class") or "") for up in part.lineage(5))


def trails(marks: Landmarks) -> list[Part]:
    """Short rows of links."""
    rows = (part for part in _merged(marks.outline) if 0 < part.links <= 10 and 2 < part.chars < 450)
    before = (part for part in rows if part.index < marks.anchor.index + 40 or part.near_hints & HINT["crumb"])
    plausible = (part for part in before if part.tag != "a" and (part.links > 1 or part.near_hints & HINT["crumb"]))
    return sorted(plausible, key=lambda part: (not part.near_hints & HINT["crumb"], marks.remoteness(part)))[:60]


def blocks(marks: Landmarks) -> list[Part]:
    """Stretches of text that could be a description or a specification."""
    sized = (part for part in _merged(marks.outline) if 20 < part.chars < 30_000 and part.link_chars < 0.5 * part.chars)
    apart = (part for part in sized if not part.holds(marks.anchor) and not part.inherited & HINT["h1"])
    apart = (part for part in apart if part.tag not in ("tr", "li", "dd", "tbody"))
    named = any_of("description", "spec")
    plausible = (part for part in apart if part.chars > 80 or part.near_hints & named or part.tag in ("p", "table"))
    return sorted(plausible, key=lambda part: (not part.hints & named, marks.remoteness(part)))[:120]


def _merged(outline: Outline) -> Iterator[Part]:
    """Of elements that hold the same text, the outermost."""
    return (
        part
        for part in outline.parts
        if part.depth > 1 and part.parent and (part.parent.chars > part.chars or part.depth == 2)
    )
