"""How each site is doing, from its runs."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from stocktake.catalog.runs import Run, list_runs
from stocktake.errors import InputError
from stocktake.pipeline.rulebook import Rulebook
from stocktake.report.wording import diff_lines, ruleset_lines
from stocktake.storage import Store

_DAYS_SHOWN = 90
_WORST_FIRST = ("failed", "unknown", "skipped", "passed")


@dataclass
class RuleChange:
    version: str
    day: str
    reason: str
    lines: list[str]  # A diff against the version that it replaced, or the rules themselves.


@dataclass
class Health:
    store: Store
    name: str

    @cached_property
    def runs(self) -> list[Run]:
        return list_runs(self.store, self.name)

    @cached_property
    def days(self) -> list[Run]:
        """Each recent day's last run."""
        return list({run.day: run for run in self.runs}.values())[-_DAYS_SHOWN:]

    @property
    def last(self) -> Run:
        return next((run for run in reversed(self.runs) if run.status != "skipped"), self.runs[-1])

    @property
    def last_checked(self) -> Run | None:
        return next((run for run in reversed(self.runs) if "figures" in run.details), None)

    @property
    def last_published(self) -> Run | None:
        return next((run for run in reversed(self.runs) if run.details.get("published")), None)

    def rule_changes(self, most: int = 5) -> list[RuleChange]:
        """The newest first."""
        rulebook = Rulebook(self.store, self.name)
        changes = []
        for version in reversed(rulebook.ledger().versions[-most:]):
            try:
                new = rulebook.load(version.version)
                old = version.replaces
                lines = diff_lines(rulebook.load(old), new, old, version.version) if old else ruleset_lines(new)
            except InputError as error:
                lines = [str(error)]
            changes.append(RuleChange(version.version, version.day, version.reason, lines))
        return changes


def site_health(store: Store) -> list[Health]:
    """Of every site that has run, those that need attention first."""
    sites = [health for name in store.children("runs") if (health := Health(store, name)).runs]
    return sorted(sites, key=lambda health: (_WORST_FIRST.index(health.last.status), health.name))
