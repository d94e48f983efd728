"""Specification rules for a sample of a shop's product pages."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from stocktake.annotate.specs.families import Family
from stocktake.annotate.specs.runs import SpecPage
from stocktake.annotate.specs.scripted import are_built_by_scripts
from stocktake.annotate.specs.study import Study
from stocktake.induce.spec_synthesis import write_rules
from stocktake.knowledge.base import KnowledgeBase
from stocktake.rules.model import Rule

_RUNNERS_UP = 3


@dataclass
class SpecRules:
    rules: list[Rule]
    evidence: dict[str, Any]
    needs_rendering: bool


def induce_spec_rules(
    pages: Sequence[SpecPage], knowledge: KnowledgeBase | None, without: Collection[str] = ()
) -> SpecRules:
    study = Study(pages, knowledge, without)
    choice = study.choice
    rules = [family.rule for family in choice.main if family.rule] or write_rules(choice, pages)
    chosen = [*choice.main, *choice.reserve]
    others = sorted((family for family in study.families if family not in chosen), key=lambda family: -family.score)
    evidence = {
        "vote": [block.identifier for block in study.visual.blocks[:_RUNNERS_UP]],
        "aligned_pairs": sum(map(len, study.visual.aligned.values())),
        "chosen": [_describe(family) for family in chosen],
        "passed_over": [_describe(family) for family in others[:_RUNNERS_UP]],
    }
    return SpecRules(rules, evidence, not rules and are_built_by_scripts(pages))


def _describe(family: Family) -> dict[str, Any]:
    first = family.runs[0]
    return {
        "layout": first.reading.layout,
        "example": f"{first.pairs[0].name}: {first.pairs[0].value}"[:80],
        "pages": len(family.by_page),
        "score": round(family.score, 1),
        "evidence": ", ".join(f"{source} {odds:+.1f}" for source, odds in family.evidence.items() if round(odds, 1)),
    }
