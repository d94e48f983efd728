"""Running a night's steps with no scheduler."""

from __future__ import annotations

import uuid
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from stocktake.archive.store import Archive
from stocktake.catalog.runs import Run, list_runs
from stocktake.errors import InputError, StocktakeError
from stocktake.pipeline.job import DaySkippedError, Job, today
from stocktake.pipeline.mending import with_mending
from stocktake.pipeline.run_record import record_failure, record_stop, recorded_run
from stocktake.pipeline.steps import Step, next_stage, plan
from stocktake.progress import LOGGED, Progress
from stocktake.sites.model import Site
from stocktake.storage import Store


def run_site(store: Store, site: Site, day: date | None = None, alerts: Path | None = None, **options: Any) -> Run:
    """Run a day. A past one is a backfill, unless it is given saved pages, which bear no date, and has no archive."""
    day = day or today()
    is_backfill = day < today() and (site.source.is_live or day in Archive(store, site.name).days())
    return run_job(Job(store, site, day, uuid.uuid4().hex, backfill=is_backfill, **options), alerts)


def accept_change(store: Store, site: Site, progress: Progress = LOGGED, alerts: Path | None = None) -> Run:
    """Publish the site's last run, which failed on drift, and make it the normal."""
    last = run_to_accept(store, site.name)
    job = Job(store, site, last.day, uuid.uuid4().hex, last.details["backfill"], accept=True, progress=progress)
    return run_job(job, alerts)


def run_to_accept(store: Store, name: str) -> Run:
    """Return the site's last checked run. Raises InputError unless it failed on what may be a real change."""
    judged = [run for run in list_runs(store, name) if "figures" in run.details]
    if not judged or judged[-1].status != "failed":
        raise InputError(f"there is nothing to accept: {name}'s last checked run did not fail")
    if not judged[-1].details["can_be_accepted"]:
        raise InputError(
            f"{name} did not fail on a change, but because {judged[-1].reason}. "
            "Correct it with an override, or set another threshold under `quality` in the site file"
        )
    return judged[-1]


def run_job(job: Job, alerts: Path | None = None) -> Run:
    """Run all the steps that the night needs. An error is recorded as a failed run, and raised again."""
    stages, number = plan(job.site, alerts), 0
    with job.store.lock(f"run-{job.site.name}-{job.day}"):
        try:
            while number < len(stages):
                for step in stages[number].steps:
                    _run_step(job, step)
                number = with_mending(job, partial(next_stage, job, stages, number))
        except DaySkippedError as skipped:
            return record_stop(job, "skipped", str(skipped))
        except Exception as error:
            record_failure(job, error)
            raise
        return recorded_run(job)


def _run_step(job: Job, step: Step) -> None:
    try:
        job.progress.detail(with_mending(job, partial(step.run, job)))
    except StocktakeError as error:
        if step.kind != "following":
            raise
        job.progress.note(f"The step {step.name} failed, which leaves the catalog as it is: {error}")
