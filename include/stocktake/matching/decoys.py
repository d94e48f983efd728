"""Calibration to one pair of shops, with no labels.

The models are too doubtful of titles unlike those that they were trained on. Take each offer's best link away, and what
then leads is a decoy: it shows how an offer with no partner scores in these two shops. A score that many best links
have, and few decoys, is better than the models think.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence

import numpy as np

from stocktake.matching.scoring import MATCH_BAR, Models, Rival, link_probabilities

_LEAST = 0.05  # A lower score is never raised.
_WINDOW = 0.75  # In log-odds. Scores so near each other count as alike.
_PADDING = 5  # Decoys that are assumed in every window, so that a few links change nothing.


def calibrated(rivals: Sequence[Rival], models: Models) -> list[float]:
    """The probabilities of the links between two shops."""
    scores = link_probabilities(rivals, models)
    best = {place for place in _leaders(rivals, scores) if scores[place] >= _LEAST}
    doubted = [place for place in best if scores[place] < MATCH_BAR and not rivals[place].conflicts]
    if len(doubted) <= _PADDING:
        return scores
    rest = [rival for place, rival in enumerate(rivals) if place not in best]
    rest_scores = link_probabilities(rest, models)
    asked = [scores[place] for place in doubted]
    decoys = _alike([rest_scores[place] for place in _leaders(rest, rest_scores)], asked)
    chances = 1 - (decoys + _PADDING) / (_alike([scores[place] for place in best], asked) + _PADDING)
    for place, chance in zip(doubted, chances.tolist(), strict=True):
        scores[place] = max(scores[place], chance)
    return scores


def _leaders(rivals: Sequence[Rival], scores: Sequence[float]) -> list[int]:
    """The places of the links that a greedy one-to-one assignment takes."""
    taken: set[Hashable] = set()
    leaders = []
    for place in sorted(range(len(rivals)), key=lambda place: -scores[place]):
        if taken.isdisjoint(ends := rivals[place][:2]):
            taken.update(ends)
            leaders.append(place)
    return leaders


def _alike(scores: Sequence[float], asked: Sequence[float]) -> np.ndarray:
    """For each score that is asked about, how many of `scores` are near it."""
    ranked, centres = np.sort(_log_odds(scores)), _log_odds(asked)
    return np.searchsorted(ranked, centres + _WINDOW) - np.searchsorted(ranked, centres - _WINDOW)


def _log_odds(scores: Sequence[float]) -> np.ndarray:
    chances = np.maximum(np.array(scores, float), 1e-9)
    return np.log(chances / (1 - chances))
