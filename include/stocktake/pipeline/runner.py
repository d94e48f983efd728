"""All steps in order, with no scheduler."""

from __future__ import annotations

import uuid
from datetime import date
from typing import Any

from stocktake.archive.store import Archive
from stocktake.catalog.runs import Run, list_runs
from stocktake.errors import InputError
from stocktake.pipeline.check import check
from stocktake.pipeline.clicks import click_through
from stocktake.pipeline.fetch import begin, fetch, snapshot_knowledge
from stocktake.pipeline.job import DaySkippedError, Job, today
from stocktake.pipeline.learn import learn
from stocktake.pipeline.publish import publish
from stocktake.pipeline.repair import needs_repair, repair
from stocktake.pipeline.run_record import record_failure, record_stop
from stocktake.progress import LOGGED, Progress
from stocktake.sites.model import Site
from stocktake.storage import Store


def run_site(store: Store, site: Site, day: date | None = None, **options: Any) -> Run:
    """A past day is a backfill. Saved pages, which bear no date, may be filed under any day that has no archive."""
    day = day or today()
    is_backfill = day < today() and (site.source.is_live or day in Archive(store, site.name).days())
    return run_job(Job(store, site, day, uuid.uuid4().hex, backfill=is_backfill, **options))


def accept_change(store: Store, site: Site, progress: Progress = LOGGED) -> Run:
    """Publish the site's last run, which failed on drift, and make it the normal."""
    judged = [run for run in list_runs(store, site.name) if "figures" in run.details]
    if not judged or judged[-1].status != "failed":
        raise InputError(f"there is nothing to accept: {site.name}'s last checked run did not fail")
    last = judged[-1]
    if not last.details["can_be_accepted"]:
        raise InputError(
            f"{site.name} did not fail on a change, but because {last.reason}. "
            "Correct it with an override, or set another threshold under `quality` in the site file"
        )
    job = Job(store, site, last.day, uuid.uuid4().hex, last.details["backfill"], accept=True, progress=progress)
    return run_job(job)


def run_job(job: Job) -> Run:
    """Errors are recorded as a failed run, and raised again."""
    with job.store.lock(f"run-{job.site.name}-{job.day}"):
        try:
            return _steps(job)
        except DaySkippedError as skipped:
            return record_stop(job, "skipped", str(skipped))
        except Exception as error:
            record_failure(job, error)
            raise


def _steps(job: Job) -> Run:
    snapshot_knowledge(job)  # First, so that a knowledge base that cannot be read is not remembered.
    begin(job)
    fetch(job)
    number = learn(job).number
    click_through(job)
    check(job, number)
    while needs_repair(job, number):
        number = repair(job, number + 1).number
        check(job, number)
    return publish(job)
