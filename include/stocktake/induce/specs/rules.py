"""Specification rules for a sample of a shop's product pages."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from stocktake.induce.specs.choice import choose
from stocktake.induce.specs.runs import SpecPage
from stocktake.induce.specs.study import known_names, weighed_families
from stocktake.induce.specs.synthesis import write_rules
from stocktake.knowledge.base import KnowledgeBase
from stocktake.rules.model import Rule


@dataclass
class SpecRules:
    rules: list[Rule]
    evidence: dict[str, Any] = field(default_factory=dict)
    needs_rendering: bool = False


def induce_spec_rules(pages: Sequence[SpecPage], knowledge: KnowledgeBase | None) -> SpecRules:
    families = weighed_families(pages, known_names(knowledge))
    return SpecRules(write_rules(choose(families, pages), pages))
