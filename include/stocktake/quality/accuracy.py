"""How well the rules agree with a second annotation of some pages, and the checks on that."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from stocktake.quality.annotated import AnnotatedPage
from stocktake.quality.checks import Check
from stocktake.quality.estimate import PairEstimate, Tally, estimate_field, estimate_pairs, has_value
from stocktake.quality.profile import Estimate, Profile
from stocktake.record import SCALAR_FIELDS, Record
from stocktake.sites.model import Quality

JUDGED_FIELDS = (*SCALAR_FIELDS, "images", "breadcrumbs")
# A second look reads these with stylesheets and witnesses, so it outranks a page that is judged without.
_LOOKED_AT = {"price", "regular_price", "currency", "availability"}
_REAL_FALL = 0.25  # In agreement, between two samples of a few dozen pages.
_FEW = 0.25  # Of the sample. So many pages may have pairs that a second annotation does not see.


@dataclass
class Accuracy:
    pairs: PairEstimate
    fields: dict[str, Tally]
    filled: dict[str, float]  # The share of the pages on which each field has a value.

    def score(self, field: str) -> float:
        """For choosing between two sets of rules on the same pages: being right first, then giving a value."""
        tally = self.pairs.tally if field == "specs" else self.fields.get(field, Tally())
        return tally.f1 + 0.1 * self.filled.get(field, 0.0)


def measure(sample: Sequence[AnnotatedPage], records: Sequence[Record], min_pages: int) -> Accuracy:
    filled = {
        name: sum(has_value(getattr(record, name)) for record in records) / max(len(records), 1)
        for name in (*JUDGED_FIELDS, "specs", "variants", "page_type")
    }
    fields = {name: estimate_field(name, sample, records) for name in JUDGED_FIELDS}
    return Accuracy(estimate_pairs(sample, records, min_pages), fields, filled)


def estimate_of(accuracy: Accuracy, normal: Profile | None, limits: Quality, overridden: Collection[str]) -> Estimate:
    """Where a person has said what a field is, the annotation cannot judge it."""
    pairs = PairEstimate(Tally(), None) if "specs" in overridden else accuracy.pairs
    estimate = Estimate(list(_field_checks(accuracy, normal, limits, overridden)))
    if "specs" not in overridden:
        estimate.checks[:0] = pair_checks(accuracy, limits)
    tallies = {**accuracy.fields, "specs": pairs.tally}
    measured = {name: tally for name, tally in tallies.items() if tally.pages >= limits.min_evidence}
    estimate.scores = {name: tally.f1 if name == "specs" else tally.recall or 0 for name, tally in measured.items()}
    estimate.evidence, estimate.evidence_pages = pairs.evidence, pairs.tally.pages
    if pairs.is_independent:
        estimate.precision, estimate.recall = pairs.tally.precision, pairs.tally.recall
    faults = Counter(pairs.tally.faults)
    faults.update(product for tally in accuracy.fields.values() for product in tally.faults)
    estimate.failing = [product for product, _ in faults.most_common(20)]
    return estimate


def pair_checks(accuracy: Accuracy, limits: Quality) -> Iterator[Check]:
    """None for a shop in which neither the rules nor the annotation find specifications to speak of."""
    pairs = accuracy.pairs
    if not pairs.evidence:
        if pairs.unfounded > _FEW:
            yield Check("specs_agreement", "specs", None, "a second annotation finds too few of the specifications")
        return
    for name, value, least, agreeing in (
        ("precision", pairs.tally.precision, limits.min_precision, "extracted pairs are also annotated"),
        ("recall", pairs.tally.recall, limits.min_recall, "annotated pairs are also extracted"),
    ):
        if value is not None and pairs.is_independent:
            says = f"the specifications' {name} is {value:.2f} by {pairs.evidence}, and must be {least:g}"
            yield Check(name, "specs", value, says, least=least)
        elif value is not None:
            says = f"{value:.0%} of the {agreeing}, on {pairs.evidence}, and {least:.0%} must be"
            yield Check(f"{agreeing.split()[0]}_pairs_agreement", "specs", value, says, least=least)


def _field_checks(
    accuracy: Accuracy, normal: Profile | None, limits: Quality, overridden: Collection[str]
) -> Iterator[Check]:
    """A page judged alone errs too. So low agreement fails a field only if it used to be clearly higher."""
    for name, tally in accuracy.fields.items():
        if name in overridden or tally.pages < limits.min_evidence:
            continue
        agreement = tally.recall or 0.0
        says = f"{name} agrees with a witness or the page judged alone on {tally.found} of {tally.expected} pages"
        before = normal.fields[name].score if normal and name in normal.fields and name not in _LOOKED_AT else None
        fell = before is not None and before - agreement >= _REAL_FALL
        fell = fell and tally.expected - tally.found >= limits.min_evidence
        if agreement >= limits.min_field_agreement or fell:
            yield Check(f"{name}_agreement", name, agreement, says, least=limits.min_field_agreement, is_drift=True)
        elif name == "name":
            yield Check(f"{name}_agreement", name, None, says)
