"""The gate: all checks on one night's catalog, ready to be judged."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from stocktake.quality.accuracy import Accuracy, field_checks, pair_checks
from stocktake.quality.checks import Check, Verdict
from stocktake.quality.drift import currency_check, drift_checks, lost_products
from stocktake.quality.estimate import PairEstimate, Tally
from stocktake.quality.profile import Profile
from stocktake.sites.model import Site

_SLIP = 0.03  # A fall in a score, or a share of products that lost a field, that is worth a try at repair.


def assess(site: Site, now: Profile, normal: Profile | None, accuracy: Accuracy, places: Mapping[str, int]) -> Verdict:
    """The checks, not yet judged. `places` gives each product's place in the archive. Sets the scores in `now`."""
    limits = site.quality
    overridden = {override.field for override in site.overrides}
    excluded = {o.field for o in site.overrides if o.action == "exclude"}
    if "specs" in overridden:  # A person has said what the specifications are, so the evidence cannot judge them.
        accuracy = replace(accuracy, pairs=PairEstimate(Tally(), None))
    for name, tally in {**accuracy.fields, "specs": accuracy.pairs.tally}.items():
        if tally.pages >= limits.min_evidence:
            now.fields[name].score = tally.f1 if name == "specs" else tally.recall
    checks = list(_catalog_checks(site, now))
    if "specs" not in overridden:
        checks += pair_checks(accuracy, limits)
    checks += field_checks(accuracy, normal, limits, overridden)
    if site.currency:
        checks += currency_check(now, site.currency)
    lost: dict[str, list[str]] = {}
    if normal:
        checks += [check for check in drift_checks(now, normal, limits) if check.field not in excluded]
        lost = {name: products for name, products in lost_products(now, normal).items() if name not in excluded}
    faults = Counter(accuracy.pairs.tally.faults)
    faults.update(place for tally in accuracy.fields.values() for place in tally.faults)
    faults.update(places[product] for products in lost.values() for product in products if product in places)
    slipping = normal is not None and _is_slipping(now, normal, lost, limits.min_evidence)
    return Verdict(checks, _figures(now, accuracy), [place for place, _ in faults.most_common(20)], [], slipping)


def _catalog_checks(site: Site, now: Profile) -> Iterator[Check]:
    others = now.pages - now.products - now.errors
    says = f"{now.products} of {now.pages} pages are products ({others} are other pages, {now.errors} are unreadable)"
    yield Check("products", None, now.products, says, least=1)
    says = f"{now.errors} of {now.pages} pages could not be read, such as {now.first_error}"
    share = now.errors / now.pages if now.errors >= site.quality.min_evidence else 0.0
    yield Check("errors", None, share, says, most=site.quality.max_errors)


def _is_slipping(now: Profile, normal: Profile, lost: Mapping[str, list[str]], least: int) -> bool:
    if any(len(products) >= max(least, _SLIP * len(now.fields[name].panel)) for name, products in lost.items()):
        return True
    before = normal.fields["specs"].score if "specs" in normal.fields else None
    after = now.fields["specs"].score
    return before is not None and after is not None and before - after >= 2 * _SLIP


def _figures(now: Profile, accuracy: Accuracy) -> dict[str, Any]:
    specs = now.fields["specs"]
    return {
        "pages": now.pages,
        "errors": now.errors,
        "products": now.products,
        "pairs": specs.items,
        "variants": now.fields["variants"].items,
        "precision": accuracy.pairs.tally.precision,
        "recall": accuracy.pairs.tally.recall,
        "coverage": specs.filled / now.products if now.products else None,
        "evidence": accuracy.pairs.evidence,
        "evidence_pages": accuracy.pairs.tally.pages,
        "filled": {name: figures.filled for name, figures in now.fields.items()},
    }
