"""The one model format: a linear score plus optional boosted trees, stored as JSON and evaluated with numpy."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stocktake.errors import StocktakeError

FORMAT = 2

Row = Mapping[str, float]  # Features by name. NaN means unknown.
Array = NDArray[np.float64]
# A leaf's score, or [feature, threshold, tree for at most that, tree for more].
# NaN takes the second tree, unless the list ends in a further `true`.
Tree = Any


def matrix(rows: Sequence[Row], names: Sequence[str]) -> Array:
    return np.array([[row[name] for name in names] for row in rows], dtype=np.float64).reshape(len(rows), len(names))


@dataclass(frozen=True)
class Model:
    """Answers one yes-or-no question about each row."""

    bias: float
    weights: dict[str, float]
    trees: list[Tree] = field(default_factory=list)

    def log_odds(self, rows: Sequence[Row]) -> list[float]:
        table = matrix(rows, self.features)
        linear = np.nan_to_num(table[:, : len(self.weights)]) @ np.array(list(self.weights.values()))
        return (self.bias + linear + self._forest.scores(table)).tolist()

    def probabilities(self, rows: Sequence[Row]) -> list[float]:
        return ((1 + np.tanh(np.array(self.log_odds(rows)) / 2)) / 2).tolist()

    def probability(self, row: Row) -> float:
        return self.probabilities([row])[0]

    @property
    def features(self) -> list[str]:
        """The features that a row must have, those of the linear score first."""
        return list(self._forest.columns)

    @cached_property
    def _forest(self) -> _Forest:
        return _Forest(self.trees, list(self.weights))


class _Forest:
    """All trees as one table of nodes, so that every row walks every tree at once. A leaf leads to itself."""

    def __init__(self, trees: list[Tree], first_features: list[str]) -> None:
        self.columns = {name: column for column, name in enumerate(first_features)}
        self._nodes: list[tuple[int, float, int, int, int]] = []
        self._depth = 0
        self._roots = np.array([self._add(tree, 0) for tree in trees], dtype=int)
        table = np.array(self._nodes, dtype=np.float64).reshape(-1, 5)
        self._value = table[:, 1]
        self._column, self._low, self._high, self._unknown = (table[:, each].astype(int) for each in (0, 2, 3, 4))

    def _add(self, tree: Tree, depth: int) -> int:
        self._depth = max(self._depth, depth)
        if isinstance(tree, list):
            low, high = self._add(tree[2], depth + 1), self._add(tree[3], depth + 1)
            column = self.columns.setdefault(tree[0], len(self.columns))
            self._nodes.append((column, tree[1], low, high, low if tree[4:] else high))
        else:
            itself = len(self._nodes)
            self._nodes.append((0, tree, itself, itself, itself))
        return len(self._nodes) - 1

    def scores(self, table: Array) -> Array:
        at, rows = np.tile(self._roots, (len(table), 1)), np.arange(len(table))[:, None]
        for _ in range(self._depth):
            seen = table[rows, self._column[at]]
            onward = np.where(seen <= self._value[at], self._low[at], self._high[at])
            at = np.where(np.isnan(seen), self._unknown[at], onward)
        return self._value[at].sum(axis=1)


@cache
def load_models(path: Path) -> dict[str, Model]:
    """A file's models, by the question that each answers. `training.export` writes such files."""
    stored = json.loads(path.read_text(encoding="utf-8"))
    if stored.get("format") != FORMAT:
        raise StocktakeError(f"the model file {path} has format {stored.get('format')}, not {FORMAT}")
    return {question: Model(**model) for question, model in stored["models"].items()}
