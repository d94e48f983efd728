"""Each page's features and labels, and the training table made of many pages."""

from __future__ import annotations

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stocktake.annotate.fields.evidence import Evidence
from stocktake.annotate.fields.features import Features
from stocktake.annotate.fields.sku_claims import sku_features
from stocktake.annotate.fields.stock_claims import stock_features
from stocktake.html.classes import NAMED_HINTS
from stocktake.model import matrix
from training.elements.corpus import Source
from training.elements.labels import labels_of

FOLDS = 5
_GENERATED_WEIGHT = 0.35
_FROM_CLASSES = {"inner_description", *(f"hint_{name}" for name in NAMED_HINTS)}


@dataclass
class Table:
    """The candidates of one class on one page."""

    kind: str
    site: str
    collection: str
    is_rendered: bool
    names: list[str]
    features: np.ndarray
    labels: np.ndarray  # 1, 0, or NaN for neither.


def fold_of(site: str) -> int:
    return zlib.crc32(site.encode()) % FOLDS


def tables_of(source: Source, evidence: Evidence, kinds: Sequence[str]) -> list[Table]:
    tables = []
    for kind in kinds:
        if (labels := labels_of(source, evidence, kind)) and (rows := _features(evidence, kind)):
            names, is_rendered = sorted(rows[0]), evidence.document.rendering is not None
            marks = np.array([np.nan if label is None else label for label in labels], dtype=float)
            tables.append(Table(kind, source.site, source.collection, is_rendered, names, matrix(rows, names), marks))
    return tables


def _features(evidence: Evidence, kind: str) -> list[Features]:
    return {"stock": stock_features, "sku": sku_features}.get(kind, lambda _: evidence.features(kind))(evidence)


def stacked(tables: list[Table]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Features, labels and weights. A shop with many pages counts for little more than a shop with one."""
    pages = Counter(table.site for table in tables if table.is_rendered)
    random = np.random.default_rng(0)
    features, labels, weights = [], [], []
    for table in tables:
        weight = _GENERATED_WEIGHT if table.collection == "generated" else max(1, pages[table.site]) ** -0.5
        known = ~np.isnan(table.labels)
        copies = [(table.features, weight)]
        if table.collection != "generated":
            copies.append((_blinded(table, random), weight / 2))
        for rows, share in copies:
            features.append(rows[known])
            labels.append(table.labels[known])
            weights.append(np.full(known.sum(), share))
    return np.vstack(features), np.concatenate(labels), np.concatenate(weights)


def _blinded(table: Table, random: np.random.Generator) -> np.ndarray:
    """The page as if its class names were generated, or its language unknown."""
    rows = table.features.copy()
    no_classes, no_words = [(True, False), (False, True), (True, True)][random.integers(3)]
    for column, name in enumerate(table.names):
        if no_classes and name in _FROM_CLASSES:
            rows[:, column] = 0
        elif no_words and name.startswith("word_") and table.kind != "stock":  # With no words, no line is read at all.
            rows[:, column] = np.nan if name.startswith("word_buy") else 0
    return rows
