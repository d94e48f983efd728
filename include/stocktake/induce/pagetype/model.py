"""The shipped model: for each question, a linear score plus boosted trees, stored as JSON."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from math import tanh
from pathlib import Path
from typing import Any

MODEL_FILE = Path(__file__).with_name("model.json")
MODEL_VERSION = 1

Tree = Any  # A leaf's score, or [feature, threshold, the tree for at most that, the tree for more].


@dataclass(frozen=True, slots=True)
class Scorer:
    bias: float
    weights: dict[str, float]
    trees: list[Tree]

    def probability(self, features: Mapping[str, float]) -> float:
        score = self.bias + sum(weight * features[name] for name, weight in self.weights.items())
        for tree in self.trees:
            while isinstance(tree, list):
                tree = tree[2] if features[tree[0]] <= tree[1] else tree[3]
            score += tree
        return (1 + tanh(score / 2)) / 2


@cache
def shipped_model() -> dict[str, Scorer]:
    """`product` asks whether a page is a product; `listing`, whether one that is not is a listing."""
    stored = json.loads(MODEL_FILE.read_text(encoding="utf-8"))
    if stored["version"] != MODEL_VERSION:
        raise ValueError(f"{MODEL_FILE} has version {stored['version']}, not {MODEL_VERSION}")
    return {question: Scorer(**stored[question]) for question in ("product", "listing")}
