"""The element classifier: boosted trees for each class, stored as JSON and evaluated with numpy."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cache
from importlib import resources
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stocktake.annotate.fields.features import Features
from stocktake.errors import StocktakeError

FORMAT = 1
FILE_NAME = "element_classifier.json"


def matrix(rows: Sequence[Features], names: Sequence[str]) -> NDArray[np.float64]:
    return np.array([[row[name] for name in names] for row in rows], dtype=np.float64).reshape(len(rows), len(names))


class _Forest:
    """A weighted sum of a few features, corrected by trees.

    The trees are one table of nodes: [feature, threshold, left, right, where NaN goes]. A leaf is [value].
    """

    def __init__(self, stored: dict[str, Any]) -> None:
        self._names, self._roots, self._depth = stored["features"], np.array(stored["roots"]), stored["depth"]
        self._prior: dict[str, float] = stored["prior"]
        nodes = [node if len(node) > 1 else [0, node[0], at, at, at] for at, node in enumerate(stored["nodes"])]
        table = np.array(nodes, dtype=np.float64)
        self._value = table[:, 1]
        self._feature, self._left, self._right, self._missing = (
            table[:, column].astype(int) for column in (0, 2, 3, 4)
        )

    def log_odds(self, rows: Sequence[Features]) -> list[float]:
        features = matrix(rows, self._names)
        at = np.tile(self._roots, (len(rows), 1))
        for _ in range(self._depth):
            seen = np.take_along_axis(features, self._feature[at], axis=1)
            onward = np.where(seen <= self._value[at], self._left[at], self._right[at])
            at = np.where(np.isnan(seen), self._missing[at], onward)
        prior = matrix(rows, list(self._prior)) @ np.array(list(self._prior.values()))
        return (prior + self._value[at].sum(axis=1)).tolist()


class Classifier:
    def __init__(self, stored: dict[str, Any]) -> None:
        if stored.get("format") != FORMAT:
            raise StocktakeError(f"the element classifier has format {stored.get('format')}, not {FORMAT}")
        self._forests = {kind: _Forest(forest) for kind, forest in stored["classes"].items()}

    def log_odds(self, kind: str, rows: Sequence[Features]) -> list[float]:
        """For each element, the log-odds that it is of this class."""
        return self._forests[kind].log_odds(rows) if rows else []


@cache
def shipped() -> Classifier:
    return Classifier(json.loads(resources.files(__package__).joinpath(FILE_NAME).read_text(encoding="utf-8")))
