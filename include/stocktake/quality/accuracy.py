"""Checks on how right the rules are, from the estimates."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from stocktake.quality.checks import Check
from stocktake.quality.estimate import PairEstimate, Tally, estimate_field, estimate_pairs, has_value
from stocktake.quality.evidence import Witness
from stocktake.quality.profile import Profile
from stocktake.record import SCALAR_FIELDS, Record
from stocktake.sites.model import Quality

JUDGED_FIELDS = (*SCALAR_FIELDS, "images", "breadcrumbs")
_MAIN_FIELDS = {"name", "price"}
_REAL_FALL = 0.25  # In agreement, between two samples of a few dozen pages.


@dataclass
class Accuracy:
    pairs: PairEstimate
    fields: dict[str, Tally]
    filled: dict[str, float]  # The share of the pages on which each field has a value.

    def score(self, field: str) -> float:
        """For choosing between two sets of rules on the same pages: being right first, then giving a value."""
        tally = self.pairs.tally if field == "specs" else self.fields.get(field, Tally())
        return tally.f1 + 0.1 * self.filled.get(field, 0.0)


def measure(witnesses: Sequence[Witness], records: Sequence[Record], min_pages: int) -> Accuracy:
    filled = {
        name: sum(has_value(getattr(record, name)) for record in records) / max(len(records), 1)
        for name in (*JUDGED_FIELDS, "specs", "variants", "page_type")
    }
    fields = {name: estimate_field(name, witnesses, records) for name in JUDGED_FIELDS}
    return Accuracy(estimate_pairs(witnesses, records, min_pages), fields, filled)


def pair_checks(accuracy: Accuracy, limits: Quality) -> Iterator[Check]:
    tally, evidence = accuracy.pairs.tally, accuracy.pairs.evidence
    for name, value, least in (
        ("precision", tally.precision, limits.min_precision),
        ("recall", tally.recall, limits.min_recall),
    ):
        says = (
            "too few pages that induction did not see give evidence about the specifications"
            if value is None
            else f"the specifications' {name} is {value:.2f} by {evidence}, and must be {least:g}"
        )
        yield Check(name, "specs", value, says, least=least)


def field_checks(
    accuracy: Accuracy, normal: Profile | None, limits: Quality, overridden: Collection[str]
) -> Iterator[Check]:
    """A page judged alone errs too. So low agreement fails a field only if it used to be clearly higher."""
    for name, tally in accuracy.fields.items():
        if name in overridden or tally.pages < limits.min_evidence:
            continue
        agreement = tally.recall or 0.0
        says = f"{name} agrees with the page judged alone on {tally.found} of {tally.expected} pages"
        before = normal.fields[name].score if normal and name in normal.fields else None
        fell = before is not None and before - agreement >= _REAL_FALL
        fell = fell and tally.expected - tally.found >= limits.min_evidence
        if agreement >= limits.min_field_agreement or fell:
            yield Check(f"{name}_agreement", name, agreement, says, least=limits.min_field_agreement, is_drift=True)
        elif name in _MAIN_FIELDS:
            yield Check(f"{name}_agreement", name, None, says)
