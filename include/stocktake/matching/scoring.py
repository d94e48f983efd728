"""The trained models, and the probability of a link once its rivals are known."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stocktake.matching.differences import CONFLICTS
from stocktake.matching.features import Features
from stocktake.model import Model, load_models

MODEL_FILE = Path(__file__).with_name("model.json")
MATCH_BAR = 0.6  # The probability from which a link is a match,
REVIEW_BAR = 0.15  # and from which it is worth a person's look.
FLOOR = -6.5  # A pair with lower log-odds of its own is forgotten.

Models = Mapping[str, Model]  # `pair`: by the two offers alone. `link`: among its rivals. `family`: the same model.

_ROUNDS = 12
_ROWS_PER_SCORING = 5000
_TIE = 1e-3


class Rival(NamedTuple):
    """A scored pair. Pairs with an equal end compete for it."""

    one: Hashable
    other: Hashable
    log_odds: float
    cosine: float
    unstated: bool  # Only one side gives a colour or quantity, so a sibling would fit as well.
    conflicts: int  # In how many ways the two contradict each other.
    code: int  # The length of the longest code that both have.
    overlap: float  # The share of the smaller shop that has a clear match in the other; NaN if unknown.


def shipped_models() -> Models:
    return load_models(MODEL_FILE)


def cues(features: Features) -> tuple[float, bool, int, int]:
    """What a `Rival` keeps of its pair's features: `cosine`, `unstated`, `conflicts` and `code`."""
    conflicts = sum(bool(features[name]) for name in CONFLICTS)
    unstated = bool(features["colour_unstated"] or features["quantity_unstated"])
    return round(features["cosine"], 4), unstated, conflicts, int(features["code_within_most"])


def link_probabilities(rivals: Sequence[Rival], models: Models) -> list[float]:
    """Of two rivals that score alike, at most one is right."""
    rows = link_features(rivals)
    batches = (rows[start : start + _ROWS_PER_SCORING] for start in range(0, len(rows), _ROWS_PER_SCORING))
    scores = (score for batch in batches for score in models["link"].probabilities(batch))
    return [min(score, 0.5 if _is_tied(row) else 0.999) for row, score in zip(rows, scores, strict=True)]


def _is_tied(row: Features) -> bool:
    return row["lead_least"] <= 0 and abs(row["cosine_lead_least"]) < _TIE and row["assigned"] <= 0


def link_features(rivals: Sequence[Rival]) -> list[Features]:
    if not rivals:
        return []
    ones, others, *columns = zip(*rivals, strict=True)
    log_odds, cosines, unstated, conflicts, codes, overlap = (np.array(column, float) for column in columns)
    ends = [_numbered(ones), _numbered(others)]
    leads = np.sort([log_odds - _best_rival(end, log_odds, FLOOR) for end in ends], axis=0)
    cosine_leads = np.sort([cosines - _best_rival(end, cosines, 0) for end in ends], axis=0)
    table = {
        "pair": log_odds,
        "assigned": _assigned_log_odds(ends, log_odds),
        "lead_least": leads[0],
        "lead_most": leads[1],
        "cosine_lead_least": cosine_leads[0],
        "cosine_lead_most": cosine_leads[1],
        "likeness": cosines,  # With low log-odds, alike titles are siblings, while unlike ones just say little.
        "unstated": unstated,
        "conflicts": conflicts,
        "code_length": codes,
        "code_lead": np.min([codes - _best_rival(end, codes, 0) for end in ends], axis=0),
        "overlap": overlap,
    }
    return [dict(zip(table, row, strict=True)) for row in np.array(list(table.values())).T.tolist()]


def _numbered(ends: Sequence[Hashable]) -> NDArray[np.int64]:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(end, len(numbers)) for end in ends])


def _best_rival(ends: NDArray[np.int64], values: NDArray[np.float64], default: float) -> NDArray[np.float64]:
    """For each pair, the highest value among the other pairs with its end."""
    order = np.lexsort((-values, ends))
    leaders = order[np.diff(ends[order], prepend=-1) > 0]
    rest = values.copy()
    rest[leaders] = default
    second = np.full(len(leaders), float(default))
    np.maximum.at(second, ends, rest)
    best = values[leaders][ends]
    best[leaders] = second
    return best


def _assigned_log_odds(ends: list[NDArray[np.int64]], log_odds: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each pair's log-odds if an end can have one partner at most, by belief propagation.

    A rival counts only as far as its other end is free, so a sibling that has a better match elsewhere does no harm.
    """
    odds = np.exp(log_odds)
    free = [np.ones(len(odds)), np.ones(len(odds))]
    for _ in range(_ROUNDS):
        for side, end in enumerate(ends):
            claims = odds * free[1 - side]
            free[side] = 1 / (1 + np.maximum(np.bincount(end, claims)[end] - claims, 0))
    return np.log(odds * free[0] * free[1])
