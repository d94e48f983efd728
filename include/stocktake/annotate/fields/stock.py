"""Availability: the most believable of what the page's lines, buy control and markup say."""

from __future__ import annotations

import re

from stocktake.annotate.fields.evidence import Evidence, Finding
from stocktake.annotate.fields.stock_claims import StockClaim, stock_claims, stock_features
from stocktake.html.classes import HINT
from stocktake.text.lexicon import words

_BELIEVED = 0.35


def find_availability(evidence: Evidence) -> Finding | None:
    chances = evidence.models["stock"].probabilities(stock_features(evidence))
    ranked = sorted(zip(chances, stock_claims(evidence), strict=True), key=lambda pair: -pair[0])
    if not ranked or ranked[0][0] < _BELIEVED:
        return None
    confidence, best = ranked[0]
    agreeing = [claim for chance, claim in ranked if claim.value == best.value and chance >= _BELIEVED]
    agreeing.sort(key=lambda claim: (claim.source != "line", claim.source == "control"))
    has_control = any(claim.source == "control" for claim in agreeing)
    places = [claim.place for claim in agreeing if claim.source != "price" and not (has_control and _is_promise(claim))]
    origin = "markup" if any(claim.source in ("markup", "state") for claim in agreeing) else "classifier"
    return Finding(best.value, origin, min(0.97, confidence), places)


def _is_promise(claim: StockClaim) -> bool:
    """'Ships in 2 days' is often part of the template, and stays when the product is gone."""
    is_named = claim.part and claim.part.near_hints & HINT["stock"]
    return not is_named and bool(words("dispatch").search(re.split("[,.!–|]", claim.text)[0]))
