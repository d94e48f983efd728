"""Fitting the three models. That of links learns from pair scores that were made without the pair's own fold."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Sequence
from math import nan

import numpy as np
from lightgbm import Dataset, train
from sklearn.linear_model import LogisticRegression

from benchmarks.matching import link_pair
from stocktake.matching.crossmatch import distinct, rivals
from stocktake.matching.differences import CONFLICTS, DIFFERENCES, PACK_DIFFERENCES, VARIANT_DIFFERENCES
from stocktake.matching.features import Features
from stocktake.matching.links import Link, Pair, scored
from stocktake.matching.scoring import link_features
from stocktake.model import Model, matrix
from training.export import linear_model, trees_of
from training.matching.examples import FOLDS, Example, fold_of

Row = tuple[Features, bool, float]  # With its label and weight.

_WEIGHTS = {"episodes": 0.3, "siblings": 0.5, "split": 0.7, "titles": 3}  # A pair from a public set has 1.
_ABSENT = (0.0, 0.1, 0.3)  # The shares of true partners that are taken away, to teach that there may be none.
_SETTINGS = {
    "objective": "binary",
    "learning_rate": 0.12,
    "min_data_in_leaf": 20,
    "lambda_l2": 2,
    "max_bin": 63,
    "max_delta_step": 3,
    "feature_fraction": 0.5,
    "num_threads": 1,
    "seed": 0,
    "deterministic": True,
    "verbose": -1,
}
# What can only speak for a match, or only against it. It keeps the trees sensible on titles unlike any they saw.
_FOR = ("cosine", "same_", "mpn_in_title", "specs_agreeing", "shared_", "cover_", "code_whole", "code_within",
        "code_described", "code_stem", "code_prefix", "code_le", "number_shared", "model_", "part_number", "pair",
        "assigned", "lead_", "overlap")  # fmt: skip
_AGAINST = (*DIFFERENCES, *CONFLICTS, "other_", "specs_apart", "own_", "unexplained_", "contrast_", "adjoining_",
            "code_lacking", "number_lacking", "unstated", "conflicts")  # fmt: skip
_LINEAR = (*CONFLICTS, "conflicts")
_OF_VARIANTS = (*PACK_DIFFERENCES, *VARIANT_DIFFERENCES, "other_specified_capacity", "other_specified_quantity")


def fit_models(examples: Sequence[Example]) -> tuple[dict[str, Model], list[list[Link]]]:
    """The models, and each example's links as scored without their own fold."""
    family = _boost(list(_pair_rows(examples, Example.is_family)), 100, 5, free=_OF_VARIANTS)
    folds = [_pair_model(examples, without=fold) for fold in range(FOLDS)]
    links: list[list[Link]] = [[] for _ in examples]
    for fold, model in enumerate(folds):
        for found, example in zip(links, examples, strict=True):
            pairs = [pair for pair in example.pairs if fold_of(pair) == fold]
            found += scored(pairs, {"pair": model, "family": family}) if pairs else []
    return {"pair": _pair_model(examples), "family": family, "link": link_model(examples, links)}, links


def link_model(examples: Sequence[Example], links: Sequence[list[Link]]) -> Model:
    chance = random.Random(0)
    return _boost([row for each in zip(examples, links, strict=True) for row in _link_rows(*each, chance)], 60, 4)


def _pair_model(examples: Sequence[Example], without: int | None = None) -> Model:
    def label(example: Example, pair: Pair) -> bool | None:
        return None if fold_of(pair) == without else example.is_same(pair)

    return _boost(list(_pair_rows(examples, label)), 200, 5)


def _pair_rows(examples: Sequence[Example], label: Callable[[Example, Pair], bool | None]) -> Iterator[Row]:
    for example in examples:
        for pair in example.pairs:
            if (is_true := label(example, pair)) is not None:
                yield pair.features, is_true, _WEIGHTS.get(example.source, 1)


def _link_rows(example: Example, links: list[Link], chance: random.Random) -> Iterator[Row]:
    """Each example as two shops, and as pages that are looked up one by one."""
    labelled = example.labelled
    shares = _ABSENT if labelled.judged else (0.0,)  # The other sets already have offers with no partner.
    weight = _WEIGHTS.get(example.source, 1) * (2 if labelled.judged else 1) / len(shares)
    for share in shares:
        absent = {chance.choice(pair) for pair in sorted(map(sorted, labelled.same)) if chance.random() < share}
        kept = distinct(link for link in links if absent.isdisjoint(link_pair(link)) and link.method != "gtin")
        shops = rivals(kept, example.sizes)
        pages = [rival._replace(other=place, overlap=nan) for place, rival in enumerate(shops)]
        for contest in (shops, pages):
            for link, row in zip(kept, link_features(contest), strict=True):
                if (is_true := labelled.verdict(link_pair(link))) is not None:
                    yield row, is_true, weight


def _boost(rows: Sequence[Row], trees: int, depth: int, free: Sequence[str] = ()) -> Model:
    features, labels, weights = zip(*rows, strict=True)
    names = list(features[0])
    directions = [0 if name in free else name.startswith(_FOR) - name.startswith(_AGAINST) for name in names]
    settings = _SETTINGS | {"max_depth": depth, "num_leaves": 2 ** (depth - 1), "monotone_constraints": directions}
    # Trees learn little from a rare feature, so they start from a linear score of the conflicts.
    conflicts = [name for name in names if name in _LINEAR and name not in free]
    table = matrix(features, conflicts)
    linear = LogisticRegression(C=10).fit(table, labels, sample_weight=weights)
    slopes, bias = np.minimum(linear.coef_[0], 0), linear.intercept_[0]
    data = Dataset(
        matrix(features, names), np.array(labels), weight=np.array(weights), init_score=bias + table @ slopes
    )
    return linear_model(conflicts, slopes, bias, trees_of(train(settings, data, trees), names))
