"""Specification rules for a sample of a shop's product pages."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from stocktake.annotate.specs.annotator import SpecAnnotator
from stocktake.annotate.specs.blocks import SpecPage
from stocktake.annotate.specs.choice import MODEL_FILE, THRESHOLD
from stocktake.annotate.specs.groups import BlockGroup
from stocktake.induce.scripted import scripts_draw_specs
from stocktake.induce.spec_cover import SpecCover
from stocktake.knowledge.base import KnowledgeBase
from stocktake.model import load_models
from stocktake.rules.model import Rule

_RUNNERS_UP, _REASONS = 3, 6


@dataclass
class SpecRules:
    rules: list[Rule]
    evidence: dict[str, Any]
    needs_rendering: bool


def induce_spec_rules(pages: Sequence[SpecPage], knowledge: KnowledgeBase | None) -> SpecRules:
    annotator = SpecAnnotator(pages, knowledge)
    chosen = annotator.choose()
    # Pairs found by their alignment are labelled on rendered pages only.
    aligned = next((list(group.by_page) for group in chosen if group.blocks[0].reading.layout == "aligned"), None)
    rules = SpecCover(chosen, aligned or pages).rules()
    others = sorted((each for each in annotator.groups if each.probability < THRESHOLD), key=lambda g: -g.probability)
    evidence = {
        "vote": [segment.identifier for segment in annotator.visual.segments[:_RUNNERS_UP]],
        "aligned_pairs": sum(map(len, annotator.visual.aligned.values())),
        "chosen": [_describe(group) for group in chosen],
        "passed_over": [_describe(group) for group in others[:_RUNNERS_UP]],
    }
    return SpecRules(rules, evidence, not rules and scripts_draw_specs(pages))


def _describe(group: BlockGroup) -> dict[str, Any]:
    first = group.blocks[0]
    terms = {name: weight * group.features[name] for name, weight in load_models(MODEL_FILE)["alone"].weights.items()}
    largest = sorted(terms, key=lambda name: -abs(terms[name]))[:_REASONS]
    return {
        "layout": first.reading.layout,
        "example": f"{first.pairs[0].name}: {first.pairs[0].value}"[:80],
        "pages": len(group.by_page),
        "probability": round(group.probability, 3),
        "evidence": ", ".join(f"{name} {terms[name]:+.1f}" for name in largest),
    }
