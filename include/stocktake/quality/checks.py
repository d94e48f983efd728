"""A figure, the bounds that it must keep, and what follows when it does not."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Outcome = Literal["passed", "failed", "unknown"]

# A value of one of these is wrong when the value of its key is.
DEPENDENT_FIELDS = {"price": ("regular_price", "currency", "variants"), "specs": ("attributes",)}
_CAUSES_TOLD = 4


@dataclass
class Check:
    name: str
    field: str | None  # None: the catalog as a whole.
    value: float | None  # None: too little evidence.
    says: str  # The figure in words.
    least: float | None = None
    most: float | None = None
    is_drift: bool = False  # A real change in the shop can cause it, so it can be accepted.
    outcome: Outcome = "unknown"
    otherwise: Outcome = "failed"  # The outcome when the bounds are not kept.
    statuses: Sequence[str] = ()  # For a check over the rows: those that `value` is the share of.

    @property
    def holds_field(self) -> bool:
        """Whether its failure holds the field on every row. A check over the rows finds them held one by one."""
        return self.outcome == "failed" and not self.statuses


@dataclass
class Verdict:
    checks: list[Check]
    figures: dict[str, Any]  # products, precision, recall, coverage, evidence, …
    failing: list[str] = field(default_factory=list)  # The ids of products to learn from, the worst first.
    warnings: list[str] = field(default_factory=list)
    slipping: bool = False  # Within bounds, but worse than before: worth a try at repair.
    has_doubts: bool = False  # Some rows wait for a second look.

    @property
    def failed(self) -> list[Check]:
        return [check for check in self.checks if check.outcome == "failed"]

    @property
    def status(self) -> Outcome:
        outcomes = {check.outcome for check in self.checks}
        return "failed" if "failed" in outcomes else "unknown" if "unknown" in outcomes else "passed"

    @property
    def stale_fields(self) -> list[str]:
        failed = [check.field for check in self.checks if check.field and check.holds_field]
        return sorted({stale for name in failed for stale in (name, *DEPENDENT_FIELDS.get(name, ()))})

    @property
    def publishable(self) -> bool:
        """Good fields go out beside stale ones, unless nothing that a catalog is for is left."""
        if not (failed := {check.field for check in self.checks if check.holds_field}):
            return True
        delivered = {name for name in ("price", "specs") if self.figures["filled"].get(name)}
        return None not in failed and bool(delivered - failed)

    @property
    def reason(self) -> str | None:
        deciding = [check for check in self.checks if check.outcome == self.status != "passed"]
        deciding.sort(key=lambda check: check.is_drift and check.field not in {None, "specs", "price"})
        causes = list(dict.fromkeys(check.says for check in deciding))
        if len(causes) > _CAUSES_TOLD + 1:
            causes[_CAUSES_TOLD:] = [f"and {len(causes) - _CAUSES_TOLD} more checks {self.status}"]
        return "; ".join(causes) or None

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Verdict:
        return cls(**{**data, "checks": [Check(**check) for check in data["checks"]]})
