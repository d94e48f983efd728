"""Grouping pages by the template that made them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from stocktake.html.document import Document

_NUMBERS = re.compile(r"\d+")
_SAME_TEMPLATE = 0.55
_OPTIONAL = 0.4
_ON_EVERY_PAGE = 0.3  # The weight of what all pages share, such as the header and the footer.


def cluster_by_template(documents: Sequence[Document]) -> list[int]:
    """Each page's template. They are numbered from 0, the commonest first."""
    shapes = [document.cached("template shape", lambda d=document: _shape(d)) for document in documents]  # type: ignore[misc]
    counts = Counter(mark for shape in shapes for mark in shape)
    common = {mark for mark, count in counts.items() if count == len(shapes)}
    shapes = [frozenset(mark for mark in shape - common if counts[mark] > 1 or len(shapes) < 4) for shape in shapes]
    shared = max(10.0, _ON_EVERY_PAGE * len(common))
    leaders: list[frozenset[str]] = []
    labels = []
    for shape in shapes:
        likeness = [_likeness(shape, leader, shared) for leader in leaders]
        if max(likeness, default=0) < _SAME_TEMPLATE:
            leaders.append(shape)
            likeness.append(1.0)
        labels.append(likeness.index(max(likeness)))
    rank = {label: place for place, (label, _) in enumerate(Counter(labels).most_common())}
    return [rank[label] for label in labels]


def _likeness(shape: frozenset[str], other: frozenset[str], shared: float) -> float:
    """What only one of the two has may be optional blocks. Templates differ where each has what the other lacks."""
    both = shared + len(shape & other)
    fewer, more = sorted((len(shape - other), len(other - shape)))
    return both / (both + 2 * fewer + _OPTIONAL * (more - fewer))


def _shape(document: Document) -> frozenset[str]:
    """The kinds of element on a page, each with its parent's tag."""
    kinds = set()
    for element in document.root.iter("*"):
        parent = element.getparent()
        mark = (element.get("class") or element.get("id") or "").split(None, 1)
        kinds.add(f"{'' if parent is None else str(parent.tag)}>{element.tag!s}.{mark[0] if mark else ''}")
    return frozenset(_NUMBERS.sub("", kind) for kind in kinds)
