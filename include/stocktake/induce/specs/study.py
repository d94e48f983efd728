"""From pages to the choice of their specification."""

from __future__ import annotations

from collections.abc import Sequence

from stocktake.induce.specs.choice import Choice
from stocktake.induce.specs.evidence import weigh
from stocktake.induce.specs.families import Family, gather_families
from stocktake.induce.specs.runs import SpecPage
from stocktake.induce.specs.vocabulary import fold
from stocktake.knowledge.base import KnowledgeBase
from stocktake.record import Spec

_MOST_KNOWN_NAMES = 5000


def known_names(knowledge: KnowledgeBase | None) -> set[str]:
    return {fold(name) for name, _ in knowledge.feature_names.most_common(_MOST_KNOWN_NAMES)} if knowledge else set()


def weighed_families(pages: Sequence[SpecPage], names: set[str]) -> list[Family]:
    families = gather_families(pages)
    for family in families:
        weigh(family, pages, names)
    return families


def specs_on(page: SpecPage, choice: Choice) -> list[Spec]:
    runs = choice.runs_on(page)
    specs: dict[tuple[str, str], Spec] = {}
    for run in runs:
        heading = run.headings[0][0] if run.headings and len(runs) > 1 else None
        for pair in run.pairs:
            specs.setdefault((pair.name, pair.value), Spec(pair.name, pair.value, pair.section or heading))
    return list(specs.values())
