"""Small yes-or-no models: a linear score plus boosted trees, stored as JSON."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from math import tanh
from pathlib import Path
from typing import Any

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
def load_scorers(path: Path) -> dict[str, Scorer]:
    """A model file's scorers, by the question that each answers."""
    stored = json.loads(path.read_text(encoding="utf-8"))
    if (version := stored.pop("version")) != MODEL_VERSION:
        raise ValueError(f"{path} has version {version}, not {MODEL_VERSION}")
    return {question: Scorer(**scorer) for question, scorer in stored.items()}
