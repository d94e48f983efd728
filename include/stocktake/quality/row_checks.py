"""Checks over the verified rows, and on the catalog's completeness."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from stocktake.quality.checks import Check
from stocktake.quality.verification import Verification
from stocktake.sites.model import Quality

_CHECKED_FIELDS = ("name", "price", "availability", "specs", "variants")


def row_checks(verification: Verification, limits: Quality) -> Iterator[Check]:
    products = verification.products
    for name in _CHECKED_FIELDS:
        counts = verification.counts[name]
        if counts.get("absent", 0) == products:
            continue
        held, disputed = counts.get("held", 0), counts.get("disputed", 0)
        why = _causes(verification, name)
        says = f"{name} is held on {held} of {products} products{why * bool(held)}"
        yield _at_most(f"{name}_held", name, ("held",), held, products, limits.max_held, limits, says)
        says = f"{name} is in doubt on {held + disputed} of {products} products{why}" if disputed or not held else says
        check = _at_most(
            f"{name}_in_doubt", name, ("held", "disputed"), held + disputed, products, limits.max_in_doubt, limits, says
        )
        check.otherwise = "unknown"
        yield check
    if limits.min_confirmed and products:
        others = products - verification.counts["price"].get("confirmed", 0)
        says = f"{1 - others / products:.0%} of the prices are confirmed, and {limits.min_confirmed:.0%} must be"
        statuses = ("absent", "unconfirmed", "disputed", "held", "carried")
        yield _at_most("price_unconfirmed", "price", statuses, others, products, 1 - limits.min_confirmed, limits, says)


def completeness_checks(discovery: Mapping[str, Any]) -> Iterator[Check]:
    """Only a catalog that is known to lack products is flagged. Often discovery cannot tell."""
    if discovery.get("complete") is False:
        share = discovery.get("estimated_share")
        found = f", with about {share:.0%} of the shop's products" if share else ""
        says = f"the catalog is incomplete{found}: {discovery.get('evidence') or discovery.get('reason')}".rstrip(".")
        yield Check("complete", None, 0, says, least=1, otherwise="unknown")


def visit_checks(fetch: Mapping[str, Any], limits: Quality) -> Iterator[Check]:
    """The rows of pages that could not be fetched are marked. With many, the night says little about the shop."""
    failed, products = fetch.get("failed", 0) + fetch.get("blocked", 0), fetch.get("products", 0)
    if products and failed >= limits.min_evidence and failed > limits.max_errors * products:
        says = f"the pages of {failed} of {products} products could not be fetched, so their rows are old"
        yield Check("failed_visits", None, failed / products, says, most=limits.max_errors, otherwise="unknown")


def witness_notes(verification: Verification) -> list[str]:
    """Every disagreement across the shop is told, explained or not."""
    return [
        trust.says
        for trust in verification.trusts
        if trust.standing in {"explained", "unexplained"} and trust.agreed < trust.compared
        if trust.field in {"price", "currency", "availability"} and "button" not in trust.witness
    ]


def _at_most(
    name: str, field: str, statuses: tuple[str, ...], count: int, products: int, most: float, limits: Quality, says: str
) -> Check:
    """One or two products of a small shop are a large share, but no evidence of a fault."""
    allowed = max(int(most * products), min(limits.min_evidence, products) - 1)
    return Check(name, field, count / products, says, most=min((allowed + 0.5) / products, 1), statuses=statuses)


def _causes(verification: Verification, name: str) -> str:
    trusts = {trust.witness: trust for trust in verification.trusts if trust.field == name}
    words = {"template": "the page is in a new state", "yesterday": "it is not as it was yesterday"}
    objections = verification.objections.get(name) or verification.objections.get("page") or {}
    causes = [
        words.get(witness) or (trusts[witness].says if witness in trusts else f"it does not fit the {witness}")
        for witness in sorted(objections, key=lambda witness: -objections[witness])[:2]
    ]
    return f" ({'; '.join(causes)})" if causes else ""
