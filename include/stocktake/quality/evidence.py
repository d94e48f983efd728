"""What pages say, found without the rules that are being checked."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from rapidfuzz import fuzz

from stocktake.errors import PageError
from stocktake.extract.product import guarded
from stocktake.induce.annotate import annotate_specs
from stocktake.induce.fields.judge import judge_fields
from stocktake.knowledge.base import KnowledgeBase, KnownProduct
from stocktake.page.document import Document
from stocktake.page.page import PageSet
from stocktake.page.tree import BLOCK_TAGS, UNSHOWN_TAGS, collapse
from stocktake.record import Record, Spec
from stocktake.values.quantities import same_value

_ALIKE_NAMES = 85
_LONGEST_NAME = 80


@dataclass
class Witness:
    """One page, as seen independently."""

    place: int  # In the page set.
    document: Document
    annotated: list[Spec]  # From structure and repetition.
    known: KnownProduct | None
    facts: list[Spec]  # The known product's features that the page shows as a name followed by its value.
    judged: Record  # From markup and the classifier.


def gather(
    pages: PageSet, chosen: Iterable[tuple[int, KnownProduct | None]], knowledge: KnowledgeBase, locale: str | None
) -> list[Witness]:
    readable = []
    for place, known in chosen:
        try:
            document = Document(pages[place])
            lines = _lines(document)
        except PageError:
            continue  # Counted by the check on errors.
        readable.append((place, document, known, _facts(lines, known, knowledge, locale) if known else []))
    annotations = annotate_specs([document for _, document, _, _ in readable], knowledge or None) if readable else []
    return [
        Witness(place, document, annotated, known, facts, _judged(document))
        for (place, document, known, facts), annotated in zip(readable, annotations, strict=True)
    ]


def alike_names(a: str, b: str) -> bool:
    return fuzz.ratio(a.casefold(), b.casefold()) >= _ALIKE_NAMES


def _judged(document: Document) -> Record:
    return guarded(document.page, lambda _: judge_fields(document))


def _facts(lines: list[str], known: KnownProduct, knowledge: KnowledgeBase, locale: str | None) -> list[Spec]:
    shown = [(name.rstrip(":： "), value) for name, value in pairwise(lines)]
    shown += [(name.strip(), value.strip()) for line in lines for name, _, value in [line.partition(":")] if value]
    shown = [(name, value) for name, value in shown if len(name) <= _LONGEST_NAME]
    facts = []
    for feature, expected in known.features.items():
        for name, value in shown:
            if alike_names(name, feature) and same_value(value, expected, locale, knowledge.locale_of(known)):
                facts.append(Spec(name, value))
                break
    return facts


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
