"""From an Airflow run to the pipeline's Job."""

from __future__ import annotations

import hashlib
import os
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

_CONNECTION_PARTS = {"host", "login", "password", "port", "schema"}


def airflow_store(home: str | None = None) -> Store:
    """A worker's working directory is anybody's guess, so the default is not relative."""
    beside_airflow = Path(os.environ.get("AIRFLOW_HOME") or "~/airflow") / "stocktake"
    return open_store(home or os.environ.get("STOCKTAKE_HOME") or beside_airflow)


def job_of(context: Context, site: Site, home: str | None) -> Job:
    store, run = airflow_store(home), context["dag_run"]
    day, is_backfill = _day_of(run, store, site)
    params = context["params"]
    forced, limit = bool(params.get("force_induction")), params.get("limit")
    return Job(store, site, day, run.run_id, is_backfill, forced, limit, secrets=airflow_secrets)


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


def _day_of(run: Any, store: Store, site: Site) -> tuple[date, bool]:
    """The run's day, and whether it is a backfill.

    A scheduled run is for the day on which it first starts, however late that is; that day is stored, so that the
    run keeps it past midnight and when it is cleared.
    """
    asked = (run.logical_date or run.run_after).astimezone(UTC).date()
    key = f"sites/{site.name}/airflow-runs/{hashlib.sha256(run.run_id.encode()).hexdigest()[:16]}.json"
    if run.run_type == "backfill":
        return asked, True
    if started := store.read_json(key):
        day = date.fromisoformat(started["day"])
        return day, (today() - day).days > 1
    if run.run_type == "manual" and run.logical_date and asked < run.run_after.astimezone(UTC).date():
        return asked, True
    store.write_json(key, {"day": (day := today()).isoformat()})
    return day, False
