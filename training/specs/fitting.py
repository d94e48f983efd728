"""A logistic regression whose weights keep the sign that each feature is known to have."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from stocktake.annotate.specs.choice import THRESHOLD, in_context
from stocktake.annotate.specs.features import Features
from stocktake.model import Model, matrix
from training.export import linear_model
from training.specs.samples import KNOWLEDGE, Group, Sample

FOR = ("size", "table", "cue_strong", "class_strong", "declared", "attributes", "attribute_count", "varying_sheet",
       "quantities", "quantity_count", *KNOWLEDGE, "odds", "odds_apart", "outranks", "in_area", "twin", "column",
       "neighbour", "same_home", "names_in_place", "larger")  # fmt: skip
EITHER = ("only_page", "beside", "beside_usual")  # All other features speak against a block.
PENALTY, BESIDE_PENALTY = 0.1, 0.02
WEIGHTS = {"shop": 1, "invented": 0.25}  # The open sets only score: their few pages a shop hide what repeats.
UNKNOWN_LANGUAGE_WEIGHT, OPTIONAL_WEIGHT = 0.3, 0.5

Row = tuple[Features, bool, float]


def fit(samples: Sequence[Sample]) -> dict[str, Model]:
    shown = list(_disguised([sample for sample in samples if sample.origin in WEIGHTS]))
    alone = _fit([row for sample, weight in shown for row in _alone(sample, weight)], PENALTY)
    beside = _fit([row for sample, weight in shown for row in _in_context(sample, weight, alone)], BESIDE_PENALTY)
    return {"alone": alone, "beside": beside}


def _disguised(samples: Sequence[Sample]) -> Iterator[tuple[Sample, float]]:
    """Each sample also with no knowledge base and with no word understood, so that the model needs neither."""
    for sample in samples:
        weight = WEIGHTS[sample.origin] * (1 if sample.pages > 3 else 0.3)
        for seen, part in ((sample, weight), (sample.in_unknown_language(), weight * UNKNOWN_LANGUAGE_WEIGHT)):
            is_informed = any(group.features[name] for group in seen.groups for name in KNOWLEDGE)
            yield from ((seen, part / 2), (seen.without(KNOWLEDGE), part / 2)) if is_informed else [(seen, part)]


def _weight(group: Group, sample: Sample) -> float:
    """A group that few pages have matters less, unless it is most of what the shop tells."""
    return max(1 - 0.6 * group.features["absent"], len(group.found & sample.wanted) / max(1, len(sample.wanted)))


def _alone(sample: Sample, weight: float) -> Iterator[Row]:
    """Whether each group would be the specification of a page that had no better."""
    right = [number for number, group in enumerate(sample.groups) if group.label]
    for number, group in enumerate(sample.groups):
        if group.label is None and group.features["prose"] and group.features["absent"] > 0.5:
            yield group.features, False, weight * _weight(group, sample) * OPTIONAL_WEIGHT
        elif group.label is None and group.describes:
            yield group.features, True, weight * _weight(group, sample) * OPTIONAL_WEIGHT
        elif group.label is False and any(sample.relation(number, other)["overlaps"] > THRESHOLD for other in right):
            continue
        elif group.label or (group.label is False and not (right and group.describes)):
            yield group.features, group.label, weight * _weight(group, sample)


def _in_context(sample: Sample, weight: float, alone: Model) -> Iterator[Row]:
    """Each group beside the right ones that are judged before it. Optional pairs are better left out there."""
    odds = alone.log_odds([group.features for group in sample.groups])
    chosen: list[int] = []
    for number in sorted(range(len(odds)), key=lambda number: -odds[number]):
        group = sample.groups[number]
        if group.features["json"] and chosen:
            continue
        if chosen:
            row = in_context(group.features, odds[number], [sample.relation(number, other) for other in chosen])
            if row["overlaps"] > THRESHOLD:
                continue
            covered = frozenset().union(*(sample.groups[other].found for other in chosen))
            if group.label is not None and not (group.label and group.found <= covered):
                yield row, group.label, weight * _weight(group, sample)
            elif group.label is None and not row["twin"] and any(sample.groups[other].label for other in chosen):
                yield row, False, weight * _weight(group, sample) * OPTIONAL_WEIGHT
        if group.label or (group.label is None and odds[number] > 0 and not chosen):
            chosen.append(number)


def _fit(rows: Sequence[Row], penalty: float) -> Model:
    names = [name for name in rows[0][0] if name != "overlaps"]
    table = np.c_[matrix([row for row, _, _ in rows], names), np.ones(len(rows))]
    labels, weights = np.array([row[1] for row in rows]), np.array([row[2] for row in rows])
    penalties = np.r_[np.full(len(names), penalty), 0]

    def loss(slopes: np.ndarray) -> tuple[float, np.ndarray]:
        odds = table @ slopes
        total = weights @ (np.logaddexp(0, odds) - labels * odds) + penalties @ slopes**2 / 2
        return total, table.T @ (weights * (expit(odds) - labels)) + penalties * slopes

    bounds = [(None, None) if name in EITHER else (0, None) if name in FOR else (None, 0) for name in names]
    *slopes, bias = minimize(loss, np.zeros(len(names) + 1), jac=True, bounds=[*bounds, (None, None)]).x
    return linear_model(names, slopes, bias)
