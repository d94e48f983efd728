"""From an Airflow run to the pipeline's Job."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from datetime import UTC, date
from pathlib import Path
from typing import Any

from airflow.sdk import Connection, Context
from airflow.sdk.exceptions import AirflowNotFoundException
from airflow.sdk.log import mask_secret

from stocktake.errors import InputError
from stocktake.pipeline.job import Job, today
from stocktake.sites.model import Site
from stocktake.storage import Store, open_store
from stocktake.storage.store import DamagedFileError

_CONNECTION_PARTS = {"host", "login", "password", "port", "schema"}


def airflow_store(home: str | None = None) -> Store:
    """A worker's working directory is anybody's guess, so the default is not relative."""
    beside_airflow = Path(os.environ.get("AIRFLOW_HOME") or "~/airflow") / "stocktake"
    return open_store(home or os.environ.get("STOCKTAKE_HOME") or beside_airflow)


def job_of(context: Context, site: Site, home: str | None) -> Job:
    store, run, params = airflow_store(home), context["dag_run"], context.get("params") or {}
    accept = bool(params.get("accept"))
    day, is_backfill = _day_of(run, store, site, accept)
    forced, limit = bool(params.get("force_induction")), params.get("limit")
    return Job(store, site, day, run.run_id, is_backfill, forced, limit, accept, airflow_secrets, in_airflow=True)


def record_unrecorded_failure(site: Site, home: str | None, context: Context) -> None:
    """Record a DAG run that failed while none of our code ran, as when a task was killed or never got a worker."""
    from stocktake.catalog.runs import find_run, save_run
    from stocktake.pipeline.run_record import run_of

    with suppress(InputError):  # There was nothing to accept, so there was no run.
        job = job_of(context, site, home)
        if not find_run(job.store, site.name, job.day, job.run_id):
            # Callbacks have little time, so the database learns of this at its next build.
            save_run(job.store, run_of(job, "failed", "Airflow ended a task before it could say why; see the DAG run"))


def airflow_secrets(reference: str) -> str | None:
    """`conn:ID.PART`, where PART is a connection's field, `uri` or a key of its extra; else the environment."""
    if not reference.startswith("conn:"):
        return os.environ.get(reference)
    name, _, part = reference.removeprefix("conn:").rpartition(".")
    try:
        connection = Connection.get(name)
    except AirflowNotFoundException:
        raise InputError(f"${{{reference}}}: Airflow has no connection {name!r}; write conn:ID.PART") from None
    if part == "uri":
        value: Any = connection.get_uri()
    else:
        value = getattr(connection, part) if part in _CONNECTION_PARTS else connection.extra_dejson.get(part)
    if value is None:
        raise InputError(f"${{{reference}}}: the connection {name} has no {part}")
    mask_secret(str(value))
    return str(value)


def _day_of(run: Any, store: Store, site: Site, accept: bool) -> tuple[date, bool]:
    """Return the run's day, and whether it is a backfill.

    Both are settled by the run's first task and stored, so that they hold past midnight and when the run is cleared.
    """
    key = f"sites/{site.name}/airflow-runs/{hashlib.sha256(run.run_id.encode()).hexdigest()[:16]}.json"
    try:
        started = store.read_json(key)
    except DamagedFileError:  # The day is settled anew.
        started = None
    if not started:
        day, is_backfill = _first_day_of(run, store, site, accept)
        store.write_json(key, started := {"day": day.isoformat(), "backfill": is_backfill})
    day = date.fromisoformat(started["day"])
    return day, started.get("backfill", False) or (not accept and (today() - day).days > 1)


def _first_day_of(run: Any, store: Store, site: Site, accept: bool) -> tuple[date, bool]:
    from stocktake.archive.store import Archive

    if accept:
        from stocktake.pipeline.runner import run_to_accept

        last = run_to_accept(store, site.name)
        return last.day, last.details["backfill"]
    asked = (run.logical_date or run.run_after).astimezone(UTC).date()
    if run.run_type == "backfill":
        # Its run for today takes the place of the scheduled one, so it must fetch unless today has been fetched.
        return asked, asked != today() or asked in Archive(store, site.name).days()
    if run.run_type == "manual" and run.logical_date and asked < run.run_after.astimezone(UTC).date():
        return asked, True
    return today(), False  # However late a scheduled run starts.
