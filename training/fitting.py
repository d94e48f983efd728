"""Fitting a `Model`: a weighted mean of a logistic regression's score and that of boosted trees."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from lightgbm import Dataset, train
from sklearn.linear_model import LogisticRegression

from stocktake.model import Model
from training.export import linear_model, trees_of

_LINEAR_SHARE = 0.6
_TREE_SETTINGS = {
    "objective": "binary",
    "learning_rate": 0.07,
    "num_leaves": 16,
    "min_data_in_leaf": 25,
    "feature_fraction": 0.15,
    "lambda_l2": 5,
    "extra_trees": True,
    "max_bin": 31,
    "num_threads": 1,
    "seed": 0,
    "deterministic": True,
    "verbose": -1,
}


def fit(
    rows: Sequence[Mapping[str, float]],
    labels: Sequence[bool],
    weights: Sequence[float],
    *,
    strength: float,
    trees: int,
    **tree_settings: object,
) -> Model:
    """`strength` is the inverse of the linear model's regularisation. Further settings are LightGBM's."""
    names = list(rows[0])
    table = np.array([[row[name] for name in names] for row in rows])
    mean, spread = table.mean(axis=0), table.std(axis=0) + 0.1
    linear = LogisticRegression(C=strength, max_iter=500).fit((table - mean) / spread, labels, sample_weight=weights)
    share = _LINEAR_SHARE
    slopes = share * linear.coef_[0] / spread
    bias = share * linear.intercept_[0] - slopes @ mean
    booster = train(_TREE_SETTINGS | tree_settings, Dataset(table, np.array(labels), weight=np.array(weights)), trees)
    return linear_model(names, slopes, bias, trees_of(booster, names, 1 - share))


def folds_by_site(sites: Sequence[str], count: int, seed: int = 0) -> list[int]:
    distinct = sorted(set(sites))
    np.random.default_rng(seed).shuffle(distinct)
    fold_of = {site: place % count for place, site in enumerate(distinct)}
    return [fold_of[site] for site in sites]


def scores(truth: Sequence[bool], found: Sequence[bool]) -> str:
    right = sum(a and b for a, b in zip(truth, found, strict=True))
    precision, recall = right / max(sum(found), 1), right / max(sum(truth), 1)
    return f"precision {precision:.3f}  recall {recall:.3f}  F1 {2 * right / max(sum(found) + sum(truth), 1):.3f}"
