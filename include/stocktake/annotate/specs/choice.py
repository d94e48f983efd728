"""Choosing the groups of blocks that make up the specification, by the model that `training.specs` fits."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from stocktake.annotate.specs.features import Features
from stocktake.model import Model

MODEL_FILE = Path(__file__).with_name("model.json")
THRESHOLD = 0.5
NO_DOUBT = 0.8  # Beside such a block in the HTML, the page's JSON does not count.
_SUREST = 4.0  # Log-odds, beyond which it makes no difference how a group looks alone.
_KEPT = ("constant", "cue_against", "table", "prices", "lead_times", "unrelated_names", "offer_names", "odd_names",
         "long_values")  # fmt: skip
_SAME_SHEET = ("in_area", "twin", "column", "neighbour")
_TO_ALL = ("larger", "remark", "outranks")  # These must hold of every chosen group, and the others of any.

Relation = Callable[[int, int], Features]


def probabilities(rows: Sequence[Features], relation: Relation, models: Mapping[str, Model]) -> list[float]:
    """For each group, the probability that it is part of the specification.

    The likeliest by its own features leads. Each other is then judged beside those chosen before it, and gets 0 if it
    overlaps one of them or holds nothing but prices.
    """
    found, odds = models["alone"].probabilities(rows), models["alone"].log_odds(rows)
    is_shown = any(probability >= NO_DOUBT and not row["json"] for row, probability in zip(rows, found, strict=True))
    chosen: list[int] = []
    for number in sorted(range(len(rows)), key=lambda number: -odds[number]):
        if is_shown and rows[number]["json"]:
            found[number] = 0.0
        elif chosen:
            row = in_context(rows[number], odds[number], [relation(number, other) for other in chosen])
            is_ruled_out = row["overlaps"] > THRESHOLD or row["prices"] == 1
            found[number] = 0.0 if is_ruled_out else models["beside"].probability(row)
        if found[number] >= THRESHOLD:
            chosen.append(number)
    return found


def in_context(own: Features, odds: float, relations: Sequence[Features]) -> Features:
    """How a group looks alone, and how it stands to the chosen groups."""
    row = {name: (min if name in _TO_ALL else max)(each[name] for each in relations) for name in relations[0]}
    apart = 1 - max(row[name] for name in _SAME_SHEET)
    odds = max(-2.0, min(odds / _SUREST, 1.0))
    is_plausible = odds > -0.5
    return (
        row
        | {name: own[name] for name in _KEPT}
        | {
            "odds": max(odds, -0.5),
            "odds_apart": odds * apart,
            "smaller": row["smaller"] * apart,
            "larger": row["larger"] * (odds > 0),
            "names_in_place": row["names_in_place"] * is_plausible,
            "outranks": row["outranks"] * is_plausible,
            "remark": row["remark"] * own["absent"],
        }
    )
