"""The gate: all checks on one night's catalog, ready to be judged."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from stocktake.quality.checks import Check, Verdict
from stocktake.quality.drift import currency_check, drift_checks, lost_products
from stocktake.quality.profile import FIELDS, Estimate, Profile
from stocktake.quality.row_checks import completeness_checks, row_checks, visit_checks, witness_notes
from stocktake.quality.verification import Verification
from stocktake.sites.model import Site

_SLIP = 0.03  # A fall in a score, or a share of products that lost a field, that is worth a try at repair.


def assess(
    site: Site, now: Profile, normal: Profile | None, verification: Verification, fetch: Mapping[str, Any]
) -> Verdict:
    """The checks, not yet judged. `now` must have its estimate. `fetch` is the archived day's summary."""
    limits, estimate, discovery = site.quality, now.estimate, fetch.get("discovery") or {}
    assert estimate
    excluded = {override.field for override in site.overrides if override.action == "exclude"}
    checks = [*_catalog_checks(site, now), *completeness_checks(discovery), *visit_checks(fetch, limits)]
    checks += [*row_checks(verification, limits), *(Check(**asdict(check)) for check in estimate.checks)]
    if site.currency:
        checks += currency_check(now, site.currency)
    lost: dict[str, list[str]] = {}
    if normal:
        confirmed = verification.shares().get("price", {}).get("confirmed", 0)
        held = Counter({name: counts.get("held", 0) for name, counts in verification.counts.items()})
        drifts = drift_checks(now, normal, limits, held + Counter(verification.lost), confirmed)
        checks += [check for check in drifts if check.value and check.field not in excluded]
        watched = set(FIELDS) - excluded - verification.lost.keys()
        lost = {name: products for name, products in lost_products(now, normal).items() if name in watched}
    doubted = [group.examples[0] for group in verification.groups]
    failing = [*doubted, *estimate.failing, *(product for products in lost.values() for product in products)]
    return Verdict(
        checks,
        _figures(now, estimate, verification, discovery),
        list(dict.fromkeys(failing))[:20],
        [*witness_notes(verification), *estimate.warnings],
        slipping=normal is not None and _is_slipping(now, normal, lost, limits.min_evidence),
        has_doubts=bool(verification.groups or verification.to_fetch),
    )


def _catalog_checks(site: Site, now: Profile) -> Iterator[Check]:
    others = now.pages - now.products - now.errors
    says = f"{now.products} of {now.pages} pages are products ({others} are other pages, {now.errors} are unreadable)"
    yield Check("products", None, now.products, says, least=1)
    if 0 < now.products < site.quality.min_evidence:
        yield Check("evidence", None, None, f"{now.products} products are too few to learn rules from and check them")
    says = f"{now.errors} of {now.pages} pages could not be read" + f", such as {now.first_error}" * bool(now.errors)
    share = now.errors / now.pages if now.errors >= site.quality.min_evidence else 0.0
    yield Check("errors", None, share, says, most=site.quality.max_errors)


def _is_slipping(now: Profile, normal: Profile, lost: Mapping[str, list[str]], least: int) -> bool:
    if any(len(products) >= max(least, _SLIP * len(now.fields[name].panel)) for name, products in lost.items()):
        return True
    before = normal.fields["specs"].score if "specs" in normal.fields else None
    after = now.fields["specs"].score
    return before is not None and after is not None and before - after >= 2 * _SLIP


def _figures(
    now: Profile, estimate: Estimate, verification: Verification, discovery: Mapping[str, Any]
) -> dict[str, Any]:
    specs = now.fields["specs"]
    return {
        "pages": now.pages,
        "errors": now.errors,
        "products": now.products,
        "failed_pages": verification.failed_pages,
        "dropped_pages": verification.dropped_pages,
        "pairs": specs.items,
        "variants": now.fields["variants"].items,
        "precision": estimate.precision,
        "recall": estimate.recall,
        "agreement": estimate.scores.get("specs"),
        "coverage": specs.filled / now.products if now.products else None,
        "evidence": estimate.evidence,
        "evidence_pages": estimate.evidence_pages,
        "filled": {name: figures.filled for name, figures in now.fields.items()},
        "shares": verification.shares(),
        "complete": discovery.get("complete"),
        "completeness": discovery.get("estimated_share"),
        "witnesses": [asdict(trust) | {"says": trust.says} for trust in verification.trusts],
    }
