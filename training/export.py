"""Turning fitted scikit-learn and LightGBM models into the library's one model format."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lightgbm import Booster

from stocktake.model import FORMAT, Model, Tree

_DIGITS = 4
_LARGEST = 1e30  # LightGBM splits known from unknown at infinity, which JSON cannot hold.


def linear_model(names: Sequence[str], slopes: Sequence[float], bias: float, trees: Sequence[Tree] = ()) -> Model:
    """A model with these slopes, which apply to the features as they are, not standardised."""
    weights = {name: round(float(slope), _DIGITS) for name, slope in zip(names, slopes, strict=True)}
    return Model(round(float(bias), _DIGITS), weights, list(trees))


def trees_of(booster: Booster, names: Sequence[str], scale: float = 1.0) -> list[Tree]:
    """The booster's trees, with each leaf multiplied by `scale`."""

    def convert(node: dict[str, Any]) -> Tree:
        if "split_feature" not in node:
            return round(scale * node.get("leaf_value", 0), _DIGITS)
        threshold = float(f"{min(node['threshold'], _LARGEST):.7g}")
        unknown_is_low = node["default_left"] if node["missing_type"] == "NaN" else threshold >= 0
        branches = convert(node["left_child"]), convert(node["right_child"])
        return [names[node["split_feature"]], threshold, *branches] + [True] * unknown_is_low

    return [convert(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]]


def save(path: Path, **models: Model) -> None:
    """Write a file for `load_models`."""
    stored = {"format": FORMAT, "models": {question: asdict(model) for question, model in models.items()}}
    path.write_text(json.dumps(stored, separators=(",", ":")) + "\n", encoding="utf-8")
