"""Which of a known product's features its page really shows, as a name followed by its value."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from rapidfuzz import fuzz

from stocktake.html.document import Document
from stocktake.html.tree import BLOCK_TAGS, UNSHOWN_TAGS, collapse
from stocktake.knowledge.base import KnowledgeBase, KnownProduct
from stocktake.record import Spec
from stocktake.text.quantities import parse_value

_ALIKE_NAMES = 85
_NEAR_LINES = 7
_LONGEST_NAME = 80
_LONGEST_VALUE = 300


@dataclass(slots=True)
class Fact(Spec):
    near: frozenset[str] = frozenset()  # How the lines around it start, which tells whether it is among other pairs.


def shown_facts(
    pages: Sequence[tuple[Document, KnownProduct | None]], knowledge: KnowledgeBase, locale: str | None
) -> list[list[Fact]]:
    """A page may call a feature otherwise. Its word counts once it has stood before two different values of it."""
    candidates = [
        list(_candidates(document, known, locale, knowledge.locale_of(known))) if known else []
        for document, known in pages
    ]
    values = defaultdict(set)
    for page in candidates:
        for feature, spec in page:
            values[feature, spec.name].add(spec.value)
    facts = []
    for page in candidates:
        named = [(f, spec) for f, spec in page if len(values[f, spec.name]) > 1 or alike_names(f, spec.name)]
        facts.append(list(dict(named).values()))
    return facts


def alike_names(a: str, b: str) -> bool:
    return fuzz.ratio(a.casefold(), b.casefold()) >= _ALIKE_NAMES


def _candidates(
    document: Document, known: KnownProduct, locale: str | None, known_locale: str | None
) -> Iterator[tuple[str, Fact]]:
    features = defaultdict(list)
    for feature, value in known.features.items():
        features[_meaning(value, known_locale)].append(feature)
    lines = _lines(document)
    for place, (line, following) in enumerate(pairwise([*lines, ""])):
        for name, value in ((line.rstrip(":： "), following), map(str.strip, line.partition(":")[::2])):
            if len(name) <= _LONGEST_NAME and 0 < len(value) <= _LONGEST_VALUE and any(map(str.isalpha, name)):
                for feature in features.get(_meaning(value, locale), ()):
                    near = lines[max(place - _NEAR_LINES, 0) : place + _NEAR_LINES]
                    yield feature, Fact(name, value, near=frozenset(text.partition(":")[0].strip() for text in near))


def _meaning(value: str, locale: str | None) -> Hashable:
    if typed := parse_value(value, locale):
        return f"{typed.number or 0:.4g}", typed.unit, typed.boolean
    return "".join(value.casefold().split())


def _lines(document: Document) -> list[str]:
    """The page's text, cut wherever a block starts or ends."""
    tree = document.tree
    lines: list[list[str]] = [[]]
    pending = [tree.root]
    while pending:
        part = pending.pop()
        if isinstance(part, str):
            lines[-1].append(part)
        elif part is None:
            lines.append([])
        elif tree.tag(part) not in UNSHOWN_TAGS:
            children = tree.contents(part)
            # Sibling spans with no words between them are the cells of a grid.
            cells = not any(isinstance(child, str) and child.strip() for child in children) and len(children) > 1
            if tree.tag(part) in BLOCK_TAGS:
                children = [None, *children, None]
            pending += reversed([item for child in children for item in (child, None)] if cells else children)
    return [text for line in lines if (text := collapse("".join(line)))]
