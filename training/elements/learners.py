"""The two learners that are compared."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from lightgbm import Dataset, train
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from stocktake.model import Model
from training.export import linear_model, trees_of

_TREES = {
    "price": 160,
    "stock": 200,
    "image": 160,
    "breadcrumb": 80,
    "description": 120,
    "specification": 50,
}
_SETTINGS = {
    "objective": "binary",
    "learning_rate": 0.08,
    "max_depth": 4,
    "num_leaves": 10,
    "min_data_in_leaf": 30,
    "lambda_l2": 5,
    "feature_fraction": 0.3,
    "max_bin": 31,
    "max_delta_step": 2,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "seed": 0,
    "verbose": -1,
}
# With so few shops to learn from, what is known beforehand is imposed: these can only count for, or only against.
_FOR = {
    "price": """role hint_price hint_now hint_main hint_product hint_buy hint_bold signed beside_former in_scripts
        stated look_font repeats look_font_of_largest look_weight word_plain""",
    "stock": "refuses plainness hint_stock is_labelled is_named markup_agrees lines_agree has_terms",
    "image": """size size_of_largest other_sizes has_alt alt_likeness file_words file_code file_photo
        file_main file_product zooms
        hint_main hint_image hint_product hint_active is_img look_width look_height""",
    "breadcrumb": "hint_crumb separators word_home starts_at_root ends_in_name deepens link_share",
    "description": "hint_description word_titled prose_share name_words hint_product",
    "specification": "hint_spec cell_share pair_share colons hint_table",
}
_AGAINST_ALL = "hint_related hint_footer hint_review hint_popup hint_aside hint_logo in_card word_related"
_AGAINST = {
    "price": """hidden struck hint_old hint_extra hint_link hint_nav role_behind role_former word_charge word_instalment
        in_basket bare_number stated_other stated_other_shown nearness_rank prices_between alike
        word_buy_shared heading_shared_share""",
    "stock": """refused markup_opposes line_opposes against_live_control asks is_one_choice distance hint_option
        hint_popup hint_nav hint_link word_none""",
    "image": "own_zoom_class heading_distance hidden hint_thumb hint_nav hint_option file_logo file_thumb"
    " links_away alike_before is_tiny links_home"
    " named_before heading_shared_share",
    "breadcrumb": "hidden holds_heading",
    "description": "hint_spec hint_extra hint_nav link_share controls prices",
    "specification": "prose_share link_share",
}

# The price's trees correct a logistic regression over these features.
_LINEAR = {
    "price": """role role_behind stated stated_other hidden in_card word_related hint_related hint_review hint_footer
        in_basket prices_between heading_shared_share""",
}
# For the other classes boosting starts from these weights.
# The cases are too rare in the training pages to be learnt at their full strength.
_PRIOR_OF_ALL = {"in_card": -1.0, "word_related": -1.0, "hint_related": -0.5, "hint_review": -0.5, "hint_footer": -0.5}
_PRIOR = {
    "image": {
        "hidden": -1.0,
        "hint_option": -0.5,
        "own_zoom_class": -1.0,
        "file_logo": -1.0,
        "hint_main": 0.2,
        "is_tiny": -1.5,
        "links_home": -3.0,
    },
    "description": {"hint_description": 0.4, "word_titled": 1.0},
}
_BASE_ODDS = -3.0

Array = np.ndarray


def fit_trees(kind: str, names: list[str], features: Array, labels: Array, weights: Array) -> Model:
    if kind == "sku":  # Its few features need no trees.
        return fit_linear(names, features, labels, weights)
    directions = dict.fromkeys(f"{_AGAINST_ALL} {_AGAINST[kind]}".split(), -1) | dict.fromkeys(_FOR[kind].split(), 1)
    if kind in ("price", "stock"):
        linear = _LINEAR[kind].split() if kind in _LINEAR else names
        start = fit_linear(linear, features[:, [names.index(name) for name in linear]], labels, weights)
    else:
        start = Model(_BASE_ODDS, _PRIOR_OF_ALL | _PRIOR.get(kind, {}))
    return _boosted(start, names, Dataset(features, labels, weight=weights), _TREES[kind], directions, _SETTINGS)


def fit_linear(names: list[str], features: Array, labels: Array, weights: Array | None = None) -> Model:
    fitted = LogisticRegression(C=0.5, max_iter=400).fit(np.nan_to_num(features), labels, sample_weight=weights)
    return linear_model(names, fitted.coef_[0], fitted.intercept_[0])


def fit_on_top(names: list[str], features: Array, labels: Array, trees: int, directions: dict[str, int]) -> Model:
    """A logistic regression, corrected by trees that are deeper than the classifier's, since examples are many."""
    settings = _SETTINGS | {"max_depth": 6, "num_leaves": 16, "feature_fraction": 0.5}
    return _boosted(fit_linear(names, features, labels), names, Dataset(features, labels), trees, directions, settings)


def _boosted(
    start: Model, names: list[str], data: Dataset, trees: int, directions: dict[str, int], settings: dict[str, Any]
) -> Model:
    columns = np.nan_to_num(data.data[:, [names.index(name) for name in start.weights]])
    data.set_init_score(start.bias + columns @ np.array(list(start.weights.values())))
    constraints = [directions.get(name, 0) for name in names]
    booster = train(settings | {"monotone_constraints": constraints}, data, trees)
    return Model(start.bias, start.weights, trees_of(booster, names))


def fit_net(features: Array, labels: Array, weights: Array) -> Callable[[Array], Array]:
    """One hidden layer over the standardised features, and a flag for each that is missing."""
    gaps = np.isnan(features).any(axis=0)
    scaler = StandardScaler().fit(features)

    def inputs(rows: Array) -> Array:
        return np.hstack([np.clip(np.nan_to_num(scaler.transform(rows)), -5, 5), np.isnan(rows[:, gaps])]).astype(
            np.float32
        )

    net = MLPClassifier((32,), alpha=0.03, batch_size=256, learning_rate_init=0.003, max_iter=12, random_state=0)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        net.fit(inputs(features), labels, sample_weight=weights)

    def log_odds(rows: Array) -> Array:
        chance = np.clip(net.predict_proba(inputs(rows))[:, 1].astype(float), 1e-9, 1 - 1e-9)
        return np.log(chance / (1 - chance))

    return log_odds
