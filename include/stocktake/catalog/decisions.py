"""A user's lasting verdicts on matches. They outrank the matcher in every build."""

from __future__ import annotations

from typing import Literal

from pydantic_core import from_json

from stocktake.storage.store import Store

ProductKey = tuple[str, str]  # Site and product id.
Pair = tuple[ProductKey, ProductKey]  # In sorted order.
Verdict = Literal["confirmed", "rejected"]

KEY = "matches/decisions.json"


def pair_of(one: ProductKey, other: ProductKey) -> Pair:
    return min(one, other), max(one, other)


def read_decisions(store: Store) -> dict[Pair, Verdict]:
    content = store.read_json(KEY) or {"decisions": []}
    return {pair_of(tuple(entry["one"]), tuple(entry["other"])): entry["verdict"] for entry in content["decisions"]}


def decide(store: Store, pair: Pair, verdict: Verdict | None) -> None:
    """Record a verdict, or with None leave the pair to the matcher again."""
    with store.lock("match decisions"):
        decisions = {**read_decisions(store), pair: verdict}
        entries = [{"one": one, "other": other, "verdict": said} for (one, other), said in decisions.items() if said]
        store.write_json(KEY, {"decisions": entries})


def salvage_decisions(store: Store) -> int:
    """Replace a file that is cut short by the decisions that are whole in it, and count them."""
    with store.lock("match decisions"):
        try:
            entries = from_json(store.read(KEY), allow_partial=True).get("decisions", [])
        except ValueError:
            entries = []
        whole = [entry for entry in entries if "verdict" in entry]
        store.write_json(KEY, {"decisions": whole})
    return len(whole)
