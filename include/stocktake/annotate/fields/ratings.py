"""The product's rating and its number of reviews."""

from __future__ import annotations

from collections.abc import Iterator

from stocktake.annotate.fields.evidence import Evidence, Finding
from stocktake.annotate.markup.claims import Place
from stocktake.html.classes import HINT

_REACH = 400  # Characters from the heading. Further down stand the ratings of single reviews.
_LONGEST = 60
_ATTRIBUTES = ("aria-label", "title", "alt")


def find_ratings(evidence: Evidence) -> dict[str, Finding]:
    found = {}
    for field in ("rating", "review_count"):
        if claims := evidence.claims(field):
            found[field] = Finding(
                claims[0].value, "markup", 0.9, [c.place for c in claims if c.value == claims[0].value]
            )
            continue
        for place in _places(evidence):
            if value := evidence.read(field, place):
                found[field] = Finding(value, "classifier", 0.7, [place])
                break
    return found


def _places(evidence: Evidence) -> Iterator[Place]:
    """Short texts beside the heading, the innermost first. Their reader wants a scale or the word for reviews."""
    marks = evidence.marks
    near = [part for part in evidence.outline.parts if part.chars <= _LONGEST and marks.remoteness(part) < _REACH]
    for part in sorted(near, key=lambda part: (marks.remoteness(part) + part.chars, -part.depth)):
        is_foreign = part.inherited & ~marks.anchor.inherited & (HINT["header"] | HINT["footer"] | HINT["related"])
        if part.near_hints & HINT["review"] and not (is_foreign or part.hidden or marks.card_of(part)):
            options = {"worded": True}
            yield Place(part.element, options=dict(options))
            yield from (
                Place(part.element, f"/@{n}", options=dict(options)) for n in _ATTRIBUTES if part.element.get(n)
            )
