"""One run of one site for one day, and the attempts that it makes."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import TypeAdapter

from stocktake.errors import StocktakeError
from stocktake.progress import LOGGED, Progress
from stocktake.sites.model import Site
from stocktake.sites.secrets import Secrets, from_environment
from stocktake.storage import Store

if TYPE_CHECKING:
    from stocktake.archive.store import ArchivedDay
    from stocktake.knowledge.base import KnowledgeBase
    from stocktake.pipeline.rulebook import Rulebook
    from stocktake.rules.model import RuleSet

Result = TypeVar("Result")


class DaySkippedError(StocktakeError):
    """There is nothing to do for this day, which is no failure."""


def today() -> date:
    return datetime.now(UTC).date()


@dataclass
class Attempt:
    """A version of the rules, tried on the day's pages. Attempt 0 is the first; each repair makes another."""

    number: int
    version: str
    how: str  # Where the rules came from, in words.
    induced: bool = False
    improved: bool = True  # False: repair found nothing better, so these are the last attempt's rules.
    verdict: dict[str, Any] | None = None


@dataclass
class History:
    """When a run first started, and what it has tried."""

    started_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    attempts: list[Attempt] = field(default_factory=list)


@dataclass
class Job:
    store: Store
    site: Site
    day: date
    run_id: str
    backfill: bool = False  # Fetches nothing, and what it induces never becomes current.
    force_induction: bool = False
    limit: int | None = None  # A trial on this many pages. It fetches fewer; the others are carried.
    accept: bool = False  # Reads the day's archive again, and takes what drifted as the new normal.
    secrets: Secrets = from_environment
    progress: Progress = field(default=LOGGED)
    in_airflow: bool = False  # The run id is that of a DAG run, and the knowledge DAGs' snapshots are used.

    @cached_property
    def pages(self) -> ArchivedDay:
        from stocktake.archive.store import Archive

        return Archive(self.store, self.site.name).day(self.day)

    @cached_property
    def knowledge(self) -> KnowledgeBase:
        from stocktake.knowledge.snapshots import load_knowledge, snapshot_for, take_snapshot

        for source in self.site.knowledge:
            # A file is known by its path, which may differ from worker to worker.
            if not snapshot_for(self.store, source, self.day):
                take_snapshot(self.store, source, today(), self.secrets)
        return load_knowledge(self.store, self.site.knowledge, self.day, exclude_site=self.site.name)

    @cached_property
    def rulebook(self) -> Rulebook:
        from stocktake.pipeline.rulebook import Rulebook

        return Rulebook(self.store, self.site.name)

    @property
    def folder(self) -> str:
        return f"sites/{self.site.name}/work/{self.day}/{hashlib.sha256(self.run_id.encode()).hexdigest()[:16]}"

    @property
    def may_fetch(self) -> bool:
        """A night may run past midnight. Any later, and today's pages would be stamped with an old date."""
        return not (self.backfill or self.accept) and (today() - self.day).days <= 1

    def archive_changed(self) -> None:
        self.__dict__.pop("pages", None)

    def rules(self, attempt: Attempt) -> RuleSet:
        """The rules that run in the attempt, overrides included."""
        from stocktake.pipeline.overrides import with_overrides

        return with_overrides(self.rulebook.load(attempt.version), self.site)

    def attempts(self) -> list[Attempt]:
        return (self.kept(History) or History()).attempts

    def attempt(self, number: int) -> Attempt:
        attempts = self.attempts()
        if number >= len(attempts):
            raise StocktakeError(f"attempt {number} of this run has not been made; run the steps before this one")
        return attempts[number]

    def save_attempt(self, attempt: Attempt) -> None:
        """Later attempts followed from what this one was, so they are dropped."""
        history = self.kept(History) or History()
        self.keep(replace(history, attempts=[*history.attempts[: attempt.number], attempt]))

    def keep(self, result: object) -> None:
        """Store a step's result, a dataclass, for later steps. A run has one result of each class."""
        content = TypeAdapter(type(result)).dump_python(result, mode="json")
        self.store.write_json(self._result_key(type(result)), content)

    def kept(self, kind: type[Result]) -> Result | None:
        """Return the result of this class that an earlier step stored, if any."""
        content = self.store.read_json(self._result_key(kind))
        return None if content is None else TypeAdapter(kind).validate_python(content)

    def _result_key(self, kind: type) -> str:
        return f"{self.folder}/{kind.__name__}.json"
