"""What became of each run."""

from __future__ import annotations

import hashlib
import json
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from datetime import UTC, date, datetime
from typing import Any, Literal

from stocktake.storage.store import Store

Status = Literal["passed", "unknown", "failed", "skipped"]


@dataclass(slots=True)
class Run:
    site: str
    day: date
    status: Status
    rules_version: str | int | None = None
    started_at: datetime | None = None
    finished_at: datetime | None = None
    reason: str | None = None
    products: int | None = None
    precision: float | None = None
    recall: float | None = None
    coverage: float | None = None
    evidence: int | None = None  # Pages that the estimates rest on.
    stale_fields: Sequence[str] = ()
    repairs: int = 0
    details: dict[str, Any] = field(default_factory=dict)
    run_id: str = ""
    agreement: float | None = None  # Of the pairs with our own annotation, as F1.
    shares: dict[str, dict[str, float]] = field(default_factory=dict)  # By field: confirmed, unconfirmed and held.
    complete: bool | None = None  # None: discovery cannot tell.
    completeness: float | None = None  # The estimated share of the shop's products that were found.

    @property
    def name(self) -> str:
        """Tells the run from the site's others, and is fit for a file's name."""
        return _name(self.day, self.run_id)

    def to_dict(self) -> dict[str, Any]:
        return json.loads(json.dumps({**asdict(self), "stale_fields": list(self.stale_fields)}, default=str))


def save_run(store: Store, run: Run) -> None:
    """Saving the same site, day and run_id again replaces the run.

    Each save has a key of its own, so a listing alone tells a reader what is new.
    """
    prefix = _prefix(run.site, run.day, run.run_id)
    replaced = [key for key in store.keys(f"runs/{run.site}") if key.startswith(prefix)]
    serial = max([time.time_ns(), *(int(key.removeprefix(prefix).removesuffix(".json")) + 1 for key in replaced)])
    store.write_json(f"{prefix}{serial}.json", run.to_dict())
    for key in replaced:
        store.delete(key)


def find_run(store: Store, site: str, day: date, run_id: str) -> Run | None:
    prefix = _prefix(site, day, run_id)
    return next((read_run(store, key) for key in run_keys(store, site) if key.startswith(prefix)), None)


def list_runs(store: Store, site: str | None = None, days: int | None = None) -> list[Run]:
    """Return runs by site and day, and within a day as they ended. `days` keeps to that many of the newest days."""
    keys = run_keys(store, site)
    if days:
        newest = sorted(set(map(_day_of, keys)))[-days:]
        keys = [key for key in keys if _day_of(key) in newest]
    runs = [run for key in keys if (run := read_run(store, key))]
    never = datetime.min.replace(tzinfo=UTC)
    return sorted(runs, key=lambda run: (run.site, run.day, run.finished_at or run.started_at or never))


def run_keys(store: Store, site: str | None = None) -> list[str]:
    keys = store.keys(f"runs/{site}" if site else "runs")
    return list({key.rpartition("_")[0]: key for key in keys if key.endswith(".json")}.values())


def read_run(store: Store, key: str) -> Run | None:
    """None if the run has just been replaced."""
    content = store.read_json(key)
    if content is None:
        return None
    run = Run(**{column.name: content[column.name] for column in fields(Run) if column.name in content})
    run.day = date.fromisoformat(content["day"])
    run.started_at, run.finished_at = _moment(content["started_at"]), _moment(content["finished_at"])
    run.stale_fields = tuple(run.stale_fields)
    return run


def _prefix(site: str, day: date, run_id: str) -> str:
    return f"runs/{site}/{_name(day, run_id)}_"


def _name(day: date, run_id: str) -> str:
    return f"{day}_{hashlib.sha256(run_id.encode()).hexdigest()[:16]}"


def _day_of(key: str) -> str:
    return key.rpartition("/")[2].partition("_")[0]


def _moment(text: str | None) -> datetime | None:
    if text is None:
        return None
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
