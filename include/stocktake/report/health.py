"""How each site is doing, from its runs."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from operator import attrgetter

from croniter import croniter

from stocktake.catalog.manifest import Day, read_days
from stocktake.catalog.runs import Run, list_runs
from stocktake.errors import InputError
from stocktake.pipeline.rulebook import Rulebook
from stocktake.pipeline.sites import remembered_site
from stocktake.report.chart import Chart, chart_of
from stocktake.report.wording import diff_lines, ruleset_lines
from stocktake.storage import Store
from stocktake.storage.store import DamagedFileError

_DAYS_SHOWN = 90
_DAYS_IN_BRIEF = 14
_RUNS_SHOWN = 30
_LEAST_GRACE = timedelta(hours=3)
_WORST_FIRST = ("failed", "overdue", "unknown", "skipped", "passed")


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
    most_days: int = _DAYS_SHOWN

    @cached_property
    def runs(self) -> list[Run]:
        return list_runs(self.store, self.name, self.most_days)

    @cached_property
    def days(self) -> list[Run]:
        """Each recent day's last run."""
        return list({run.day: run for run in self.runs}.values())

    @property
    def last(self) -> Run:
        return next((run for run in reversed(self.runs) if run.status != "skipped"), self.runs[-1])

    @property
    def last_checked(self) -> Run | None:
        return next((run for run in reversed(self.runs) if "figures" in run.details), None)

    @property
    def last_published(self) -> Run | None:
        return next((run for run in reversed(self.runs) if run.details.get("published")), None)

    @property
    def shown_runs(self) -> list[Run]:
        return self.runs[::-1][:_RUNS_SHOWN]

    @cached_property
    def published(self) -> Day | None:
        """The day that analysts see."""
        with suppress(DamagedFileError):
            return next(reversed(read_days(self.store, self.name)), None)
        return None

    @property
    def status(self) -> str:
        return "overdue" if self.overdue_since and self.last.status != "failed" else self.last.status

    @property
    def reason(self) -> str | None:
        if self.status == "overdue":
            return f"a run was due at {self.overdue_since:%Y-%m-%d %H:%M}, and none has ended since"
        return self.last.reason

    @cached_property
    def overdue_since(self) -> datetime | None:
        """When the site's schedule next asked for a run, if that has had twice the last run's time to end."""
        try:
            schedule = remembered_site(self.store, self.name).schedule
        except (FileNotFoundError, InputError):
            return None
        nights = [run for run in self.runs if not (run.details.get("backfill") or run.details.get("accepted"))]
        last = (nights or self.runs)[-1]
        if not (schedule and croniter.is_valid(schedule) and last.started_at and last.finished_at):
            return None
        due = croniter(schedule, last.started_at).get_next(datetime)
        # A run that was cleared days later did not take those days.
        grace = min(max(_LEAST_GRACE, 2 * (last.finished_at - last.started_at)), timedelta(days=1))
        return due if datetime.now(UTC) > due + grace else None

    @cached_property
    def data_docs(self) -> dict[str, Run]:
        """The shown runs that were checked, by the paths of their pages."""
        return {path: run for run in self.shown_runs if (path := self.data_docs_of(run))}

    def data_docs_of(self, run: Run) -> str | None:
        is_checked = any(attempt["checks"] for attempt in run.details.get("attempts", []))
        return f"data-docs/{run.name}.html" if is_checked else None

    def chart(self) -> Chart | None:
        figures: dict[str, Callable[[Run], float | None]] = {
            "prices confirmed": lambda run: run.shares.get("price", {}).get("confirmed"),
            "prices held": lambda run: run.shares.get("price", {}).get("held"),
            "completeness": attrgetter("completeness"),
            "have specifications": attrgetter("coverage"),
            "precision": attrgetter("precision"),
            "recall": attrgetter("recall"),
        }
        return chart_of({name: {run.day: of(run) for run in self.days} for name, of in figures.items()}, (0, 1))

    def rule_changes(self, most: int = 5) -> list[RuleChange]:
        """The newest first."""
        rulebook = Rulebook(self.store, self.name)
        changes = []
        try:
            versions = rulebook.ledger().versions
        except DamagedFileError as error:
            return [RuleChange("unknown", "an unknown day", str(error), [])]
        for version in reversed(versions[-most:]):
            try:
                new = rulebook.load(version.version)
                old = version.replaces
                lines = diff_lines(rulebook.load(old), new, old, version.version) if old else ruleset_lines(new)
            except InputError as error:
                lines = [str(error)]
            changes.append(RuleChange(version.version, version.day, version.reason, lines))
        return changes


def site_health(store: Store, names: Iterable[str]) -> list[Health]:
    """Return the recent health of those sites that have run, with the ones that need attention first."""
    sites = [health for name in names if (health := Health(store, name, _DAYS_IN_BRIEF)).runs]
    return sorted(sites, key=lambda health: (_WORST_FIRST.index(health.status), health.name))
