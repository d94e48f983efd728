"""A job's row in the catalog's `runs`."""

from __future__ import annotations

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from stocktake.catalog.database import rebuild
from stocktake.catalog.runs import Run, Status, find_run, save_run
from stocktake.errors import StocktakeError
from stocktake.pipeline.job import History, Job, today
from stocktake.pipeline.mending import Mended
from stocktake.storage import Store


def record_failure(job: Job, error: BaseException) -> None:
    reason = str(error) if isinstance(error, StocktakeError) else f"{type(error).__name__}: {error}"
    with suppress(StocktakeError, OSError):  # The first error, such as a full disk, is the one to report.
        record_stop(job, "failed", reason)


def record_stop(job: Job, status: Status, reason: str) -> Run:
    """Record a run that ended before its catalog could be judged."""
    run = run_of(job, status, reason)
    save_run(job.store, run)
    rebuild(job.store)
    return run


def record_unstarted(store: Store, site_name: str, run_id: str, reason: str) -> None:
    """Record as failed a run that could not become a job."""
    now = datetime.now(UTC)
    run = Run(site_name, today(), "failed", started_at=now, finished_at=now, reason=reason, run_id=run_id)
    run.details = {"published": False, "backfill": False, "attempts": [], "in_airflow": True}
    save_run(store, run)
    rebuild(store)


def recorded_run(job: Job) -> Run:
    """Return the run that the job's last step recorded."""
    if run := find_run(job.store, job.site.name, job.day, job.run_id):
        return run
    raise StocktakeError(f"the run {job.run_id} has no record; run its step `publish` again")


def run_of(job: Job, status: Status, reason: str | None) -> Run:
    attempts = job.attempts()
    now = datetime.now(UTC)
    history = job.kept(History)
    details: dict[str, Any] = {
        "published": False,
        "backfill": job.backfill,
        "forced_induction": job.force_induction,
        "limit": job.limit,
        "in_airflow": job.in_airflow,
        "mended": (job.kept(Mended) or Mended()).notes,
        "attempts": [
            {"version": attempt.version, "how": attempt.how, "checks": (attempt.verdict or {}).get("checks", [])}
            for attempt in attempts
        ],
    }
    return Run(
        job.site.name,
        job.day,
        status,
        rules_version=attempts[-1].version if attempts else None,
        started_at=history.started_at if history else now,
        finished_at=now,
        reason=reason,
        repairs=max(len(attempts) - 1, 0),
        details=details,
        run_id=job.run_id,
    )
