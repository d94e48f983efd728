import lightgbm
import numpy as np
import pytest

from stocktake.errors import StocktakeError
from stocktake.model import Model, load_models
from training.export import linear_model, save, trees_of


def test_a_saved_model_scores_as_lightgbm_does(tmp_path):
    random, names = np.random.default_rng(0), ["a", "b", "c"]
    table = random.normal(size=(400, 3))
    labels = table[:, 0] * table[:, 1] > 0
    table[labels & (random.random(400) < 0.3), 2] = np.nan
    booster = lightgbm.train(
        {"objective": "binary", "verbose": -1, "num_threads": 1}, lightgbm.Dataset(table, labels), 9
    )
    save(tmp_path / "model.json", sign=linear_model(["b"], [0.5], -1, trees_of(booster, names)))
    table[:20, 0] = np.nan  # Never unknown in training.
    found = load_models(tmp_path / "model.json")["sign"].log_odds([dict(zip(names, row, strict=True)) for row in table])
    assert found == pytest.approx(booster.predict(table, raw_score=True) + 0.5 * table[:, 1] - 1, abs=1e-3)


def test_a_linear_model_takes_unknown_as_zero():
    model = Model(0.0, {"a": 2.0})
    assert model.probabilities([{"a": float("nan")}, {"a": 500}, {"a": -500}]) == [0.5, 1.0, 0.0]
    assert model.log_odds([]) == []


def test_another_format_is_refused(tmp_path):
    (tmp_path / "old.json").write_text('{"format": 1}')
    with pytest.raises(StocktakeError, match="has format 1"):
        load_models(tmp_path / "old.json")
