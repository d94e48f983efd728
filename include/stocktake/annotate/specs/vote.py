"""Which segment of the rendered pages holds the specification, by section 3.2 of Ferrez, de Groc and Couto (2012)."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from stocktake.annotate.specs.blocks import SpecPage
from stocktake.annotate.specs.groups import Slots
from stocktake.html.pairs.cells import Cell

T = TypeVar("T", bound=Hashable)

# The paper's two, and those that CSS has gained since.
_BLOCK_DISPLAYS = frozenset({"block", "table", "flex", "grid", "flow-root"})
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_]+")
_SMALLEST, _LARGEST = 20, 30_000  # In characters.
_BALLOT_LENGTH = 25


@dataclass(eq=False)
class Segment:
    identifier: str
    cells: dict[SpecPage, Cell]


def rank_segments(pages: Sequence[SpecPage], slots: Slots) -> list[Segment]:
    """The segments of rendered pages, the likeliest first."""
    found: dict[str, dict[SpecPage, Cell]] = defaultdict(dict)
    for page in pages:
        for identifier, cell in _segments_of(page, slots):
            found[identifier][page] = cell
    segments = [Segment(identifier, cells) for identifier, cells in found.items()]
    bags = {segment: {page: words_of(cell.text) for page, cell in segment.cells.items()} for segment in segments}
    information = {segment: variability(list(bags[segment].values())) for segment in segments}
    most = max(information.values(), default=0) or 1.0
    voters = [page for page in pages if page.product] or pages
    ballots = []
    for page in voters:
        reference = set(words_of(" ".join(page.product.features.values()))) if page.product else set()
        weight = coverage_weight(feature_coverage(words_of(page.root.text), reference)) if reference else 0.0
        scores = {
            segment: (1 - weight) * information[segment] / most
            + weight * feature_coverage(bags[segment][page], reference)
            for segment in segments
            if page in segment.cells
        }
        ballots.append(sorted(scores, key=lambda b: (-scores[b], -len(b.identifier)))[:_BALLOT_LENGTH])
    return nanson(ballots)


def _segments_of(page: SpecPage, slots: Slots) -> list[tuple[str, Cell]]:
    """Segments by computed display. An identifier is a lazy path, with ids, classes and only the positions needed."""
    rendering = page.document.rendering
    assert rendering
    segments = []
    pending = [("", page.root)]
    while pending:
        path, cell = pending.pop()
        box = rendering.box(cell.node, revealed=True)
        if box and box.display in _BLOCK_DISPLAYS and cell.size <= _LARGEST:
            segments.append((path, cell))
        seen: Counter[str] = Counter()
        for child in cell.items:
            if isinstance(child, Cell) and child.size >= _SMALLEST and not child.is_menu:
                mark = slots.mark(child)
                step = child.tag + (mark if mark[:1] in ("", "#") else f".{mark}")
                seen[step] += 1
                pending.append((f"{path}/{step}" + (f"[{seen[step]}]" if seen[step] > 1 else ""), child))
    return segments


def words_of(text: str) -> Counter[str]:
    return Counter(_WORD.findall(text.casefold()))


def entropy(words: Counter[str]) -> float:
    total = words.total()
    return math.log(total) - sum(count * math.log(count) for count in words.values()) / total if total else 0.0


def variability(bags: Sequence[Counter[str]]) -> float:
    """The mean difference between a segment's entropy on one page and on all others together; 0 if constant."""
    if len(bags) < 2 or all(bag == bags[0] for bag in bags):
        return 0.0
    everything: Counter[str] = Counter()
    for bag in bags:
        everything.update(bag)
    return sum(abs(entropy(bag) - entropy(everything - bag)) for bag in bags) / len(bags)


def feature_coverage(words: Counter[str], reference: set[str]) -> float:
    return len(words.keys() & reference) / len(reference) if reference else 0.0


def coverage_weight(page_coverage: float) -> float:
    """The paper's λ: the fewer known words the whole page has, the more each counts; with all of them, it is a half."""
    return 1 - page_coverage / 2


def nanson(ballots: Sequence[Sequence[T]]) -> list[T]:
    """All candidates, the winner first. Each round drops those whose Borda count is below the mean."""
    standing = list(dict.fromkeys(candidate for ballot in ballots for candidate in ballot))
    dropped: list[T] = []
    while standing:
        points = dict.fromkeys(standing, 0.0)
        for ballot in ballots:
            ranked = [candidate for candidate in ballot if candidate in points]
            unranked = (len(standing) - len(ranked) - 1) / 2  # They share the last places.
            for place, candidate in enumerate(ranked):
                points[candidate] += len(standing) - 1 - place - unranked
            for candidate in standing:
                points[candidate] += unranked
        mean = sum(points.values()) / len(standing)
        losers = [candidate for candidate in standing if points[candidate] < mean - 1e-9] or standing
        dropped = sorted(losers, key=lambda candidate: -points[candidate]) + dropped
        standing = [candidate for candidate in standing if candidate not in losers]
    return dropped
