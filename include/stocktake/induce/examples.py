"""Finding where a page holds a value that a person has named."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from stocktake.annotate.fields.evidence import Evidence, evidence_of
from stocktake.annotate.fields.money import places_of
from stocktake.annotate.markup.claims import Place
from stocktake.errors import InputError
from stocktake.extract.fields import FieldReader
from stocktake.html.document import Document
from stocktake.html.outline import Part
from stocktake.induce.cover import Candidate, Cover, Label
from stocktake.record import LIST_FIELDS, SCALAR_FIELDS
from stocktake.rules.selectors.text import between

_PLACES = 5


class CustomCover(Cover):
    """A custom field may be absent from most pages, where a rule by position would read its neighbour."""

    def candidates(self, labels: Sequence[Label]) -> list[Candidate]:
        found = super().candidates(labels)
        return [candidate for candidate in found if self._keeps_to_its_kind(candidate)] or found

    def _keeps_to_its_kind(self, candidate: Candidate) -> bool:
        """Whether what it selects on each page has a class in common with an example, or like that has none."""
        firsts = [(label, each) for label in self.labels for each in candidate.elements(label.document)[:1]]
        classes = [(label, set(element.classes) or {""}) for label, element in firsts]
        shown = set().union(*(own for label, own in classes if label.places))
        return all(own & shown for _, own in classes)


def is_custom(field: str) -> bool:
    return field not in (*SCALAR_FIELDS, *LIST_FIELDS)


def example_label(field: str, document: Document, text: str) -> Label:
    evidence, name = evidence_of(document), field
    if is_custom(field):
        field = "custom"  # Plain text, even if it is called `rating` or `offers`.
    value = FieldReader(document, evidence.outline.tree, {}).read(field, [text])
    if value is None:
        raise InputError(f"{text!r} is not a possible {name}")
    shown = [place for place in _shown(evidence, field, value) if evidence.read(field, place) == value]
    claims = [*evidence.claims(field), *evidence.state_claims(field), *evidence.trail_claims()]
    places = shown[: _PLACES - 1] + [claim.place for claim in claims if claim.value == value]
    places = places or [place for place in _in_attributes(evidence, text) if evidence.read(field, place) == value]
    if not places:
        raise InputError(f"the {name} {text!r} is not on the page {document.page.source}")
    return Label(document, value, 1.0, places)


def _shown(evidence: Evidence, field: str, value: Any) -> Iterator[Place]:
    """Elements that may hold the value, those about this product and near its heading first."""
    marks = evidence.marks

    def rank(part: Part) -> tuple[bool, bool, int]:
        return marks.is_elsewhere(part), part.hidden, marks.remoteness(part)

    if field in ("price", "regular_price", "currency"):
        for tag in sorted(evidence.elements.prices, key=lambda tag: rank(tag.part)):
            yield from places_of(tag.part, tag.shown, field)
    elif field == "images":
        yield from (
            Place(found.part.element) for found in sorted(evidence.elements.pictures, key=lambda p: rank(p.part))
        )
    elif field == "breadcrumbs":
        yield from (Place(part.element) for part in evidence.elements.trails)
    else:
        wanted = "" if field == "availability" else "".join(value.split())
        parts = [part for part in evidence.outline.parts if part.chars and _could_hold(evidence, part, wanted)]
        for part in sorted(parts, key=lambda part: (*rank(part), -part.depth)):
            yield from _readings(evidence, part, value if wanted else "")


def _could_hold(evidence: Evidence, part: Part, wanted: str) -> bool:
    is_tight = part.chars < 2 * len(wanted) + 80 or any(
        len(p.text) < 200 and p.owner is part for p in evidence.outline.pieces_in(part)
    )
    return is_tight and wanted in evidence.outline.text_of(part).replace(" ", "")


def _readings(evidence: Evidence, part: Part, value: str) -> Iterator[Place]:
    """The whole element, or one of its text nodes, or that without the words around the value."""
    yield Place(part.element)
    for number, node in enumerate(part.element.xpath("text()"), 1):
        before, found, after = " ".join(node.split()).partition(value or "\0")
        if found:
            yield Place(part.element, f"/text()[{number}]", pattern=between(before, after) if before or after else "")


def _in_attributes(evidence: Evidence, text: str) -> Iterator[Place]:
    for element in evidence.document.root.iter("*"):
        for name, value in element.items():
            if value.strip() == text.strip() and name.replace("-", "").replace("_", "").isalnum():
                yield Place(element, f"/@{name}")
