"""Availability: the most believable of what the page's lines, buy control and markup say."""

from __future__ import annotations

import re

from stocktake.annotate.fields.evidence import Evidence, Finding
from stocktake.annotate.fields.stock_claims import StockClaim, stock_claims, stock_features
from stocktake.html.classes import HINT
from stocktake.text.lexicon import words

_BELIEVED = 0.35
_UNRIVALLED, _LEAD = 0.2, 1.3  # Less will do for a line that denies, if it leads every other answer by this factor.
_REFUSAL = 0.8


def find_availability(evidence: Evidence) -> Finding | None:
    rows = stock_features(evidence)
    chances = evidence.models["stock"].probabilities(rows)
    # With no way to buy, "cannot be ordered" outweighs a line and markup that the template left standing.
    chances = [
        max(own, _REFUSAL * row["refuses"] * bool(row["plainness"])) for own, row in zip(chances, rows, strict=True)
    ]
    ranked = sorted(zip(chances, stock_claims(evidence), strict=True), key=lambda pair: -pair[0])
    if not ranked:
        return None
    confidence, best = ranked[0]
    rival = max((chance for chance, claim in ranked if claim.value != best.value), default=0)
    least = _UNRIVALLED if best.source == "line" and best.is_denial and confidence > _LEAD * rival else _BELIEVED
    if confidence < least:
        return None
    agreeing = [claim for chance, claim in ranked if claim.value == best.value and chance >= least]
    agreeing.sort(key=lambda claim: (claim.source != "line", claim.source == "control"))
    has_control = any(claim.source == "control" for claim in agreeing)
    places = [claim.place for claim in agreeing if claim.source != "price" and not (has_control and _is_promise(claim))]
    origin = "markup" if any(claim.source in ("markup", "state") for claim in agreeing) else "classifier"
    return Finding(best.value, origin, min(0.97, confidence), places)


def _is_promise(claim: StockClaim) -> bool:
    """'Ships in 2 days' is often part of the template, and stays when the product is gone."""
    is_named = claim.part and claim.part.near_hints & HINT["stock"]
    return not is_named and bool(words("dispatch").search(re.split("[,.!–|]", claim.text)[0]))
