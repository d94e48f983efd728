"""Site files to DAGs."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from airflow.sdk import DAG, Asset, BaseNotifier, CronTriggerTimetable, Param, get_parsing_context

from stocktake.alerts.file import default_alerts_file
from stocktake.errors import InputError
from stocktake.pipeline.steps import plan
from stocktake.sites.files import load_site, site_files
from stocktake.sites.model import KnowledgeSource, Site
from stocktake_airflow import operators
from stocktake_airflow.jobs import record_unrecorded_failure
from stocktake_airflow.names import knowledge_dag_id, site_dag_id, slug
from stocktake_airflow.notifiers import notifiers_of
from stocktake_airflow.tasks import add_tasks

_START = datetime(2000, 1, 1, tzinfo=UTC)  # Early, so that any day can be backfilled.
_KNOWLEDGE_SCHEDULE = "0 0 * * *"
_SITE_DOC = """\
### The catalog of {name}

Fetches the shop's product pages into the day's archive, extracts them with the site's rules, checks the result and
publishes it to `catalog.duckdb`. A failed check leads to repair: new rules, extraction and the check again.

- **A backfill** extracts each day again from its archive. A past day with no archive is skipped.
- **Any task** can be cleared and run again.
- **After a real change** in the shop has failed the check, trigger it with `accept`.
- **Downstream DAGs** can use `schedule=[catalog_asset("{name}")]`.
"""


def catalog_asset(site_name: str) -> Asset:
    """Updated each time that the site's catalog is published."""
    return Asset(name=site_dag_id(site_name), uri=f"stocktake://catalog/{site_name}")


def _knowledge_asset(source: KnowledgeSource) -> Asset:
    name = knowledge_dag_id(source)
    return Asset(name=name, uri=f"stocktake://knowledge/{name.partition('_')[2]}")


def stocktake_dags(
    sites: str | Path,
    home: str | Path | None = None,
    on_failure: Sequence[BaseNotifier] = (),
    alerts: str | Path | None = None,
) -> dict[str, DAG]:
    """Return DAGs by id, for a folder of site files.

    `home` defaults to $STOCKTAKE_HOME, else $AIRFLOW_HOME/stocktake. `alerts` defaults to $STOCKTAKE_ALERTS, else to
    an alerts.yaml beside the folder.
    """
    folder, home = Path(sites), str(home) if home else None
    if not folder.exists():
        raise InputError(f"{folder}: no such folder of site files")
    alerts = Path(alerts) if alerts else default_alerts_file(folder)
    wanted = get_parsing_context().dag_id  # A worker needs only the DAG of its task.
    dags: dict[str, DAG] = {}
    files: dict[str, Path] = {}
    knowledge: dict[str, KnowledgeSource] = {}
    for path in site_files(folder):
        try:
            site = load_site(path)
            dag_id = site_dag_id(site.name)
            if dag_id in files:
                raise InputError(f"{path}: name: {site.name} is already the name in {files[dag_id]}")
            if wanted in {None, dag_id}:
                dags[dag_id] = _site_dag(site, path, home, on_failure, alerts)
            knowledge |= {knowledge_dag_id(source): source for source in site.knowledge}
        except InputError as error:
            name = _name_of_broken(path)
            dag_id = site_dag_id(name)
            while dag_id in files:
                dag_id += "_again"
            own_name = name if dag_id == site_dag_id(name) else None  # Else the name is another file's.
            dags[dag_id] = _broken_dag(dag_id, str(error), own_name, home, on_failure)
        files[dag_id] = path
    for dag_id, source in knowledge.items():
        if wanted in {None, dag_id}:
            dags[dag_id] = _knowledge_dag(dag_id, source, home, on_failure)
    return dags


def _site_dag(site: Site, path: Path, home: str | None, on_failure: Sequence[BaseNotifier], alerts: Path | None) -> DAG:
    settings = site.airflow
    dag = DAG(
        site_dag_id(site.name),
        description=f"The catalog of {site.name}",
        doc_md=_SITE_DOC.format(name=site.name),
        schedule=_timetable(site.schedule, path),
        start_date=_START,
        catchup=False,
        max_active_runs=1,
        tags={"stocktake"},
        auto_register=False,
        params={
            "force_induction": Param(False, type="boolean", description="Induce again. Better rules are kept."),
            "limit": Param(None, type=["null", "integer"], minimum=1, description="Fetch at most this many pages."),
            "accept": Param(False, type="boolean", description="Accept the change on which the last run failed."),
        },
        on_failure_callback=partial(record_unrecorded_failure, site, home),
    )
    common: dict[str, Any] = {
        "dag": dag,
        "site": site,
        "home": home,
        "retries": settings.retries,
        "retry_delay": timedelta(seconds=settings.retry_seconds),
        "execution_timeout": timedelta(hours=settings.timeout_hours),
        "on_failure_callback": [*on_failure, *notifiers_of(site, path)],
    }
    add_tasks(plan(site, alerts), common, catalog_asset(site.name), [_knowledge_asset(each) for each in site.knowledge])
    return dag


def _timetable(schedule: str | None, path: Path) -> CronTriggerTimetable | None:
    from croniter import croniter

    if schedule is None:
        return None
    if not croniter.is_valid(schedule):
        raise InputError(f"{path}: schedule: {schedule!r} is not a cron expression, such as '0 2 * * *' or '@daily'")
    return CronTriggerTimetable(schedule, timezone="UTC")


def _name_of_broken(path: Path) -> str:
    """Return the name that the site had, if that can be told, so that its history stays with it."""
    try:
        named = re.search(rb"(?im)^name:\s*[\"']?([a-z0-9][\w-]*(?:\.[\w-]+)*)", path.read_bytes())
    except OSError:
        named = None
    return named[1].decode()[:100] if named else slug(path.stem)


def _broken_dag(
    dag_id: str, error: str, site_name: str | None, home: str | None, on_failure: Sequence[BaseNotifier]
) -> DAG:
    """Shows the error in the UI, and fails every night until the file is mended."""
    dag = DAG(
        dag_id,
        description=f"Broken site file: {error}"[:2000],
        schedule=CronTriggerTimetable("0 2 * * *", timezone="UTC"),
        start_date=_START,
        catchup=False,
        tags={"stocktake", "broken"},
        auto_register=False,
    )
    operators.BrokenSiteOperator(
        task_id="site_file_is_broken",
        doc_md="Fails with what is wrong in the site file.",
        error=error,
        site_name=site_name,
        home=home,
        dag=dag,
        on_failure_callback=[*on_failure],
    )
    return dag


def _knowledge_dag(dag_id: str, source: KnowledgeSource, home: str | None, on_failure: Sequence[BaseNotifier]) -> DAG:
    dag = DAG(
        dag_id,
        description=f"Snapshots of {source.file or 'Open Icecat'}",
        doc_md="Takes the day's snapshot of a knowledge base, ahead of the sites that use it.",
        schedule=CronTriggerTimetable(_KNOWLEDGE_SCHEDULE, timezone="UTC"),
        start_date=_START,
        catchup=False,
        max_active_runs=1,
        tags={"stocktake", "knowledge"},
        auto_register=False,
    )
    operators.KnowledgeOperator(
        task_id="snapshot",
        doc_md="Reads the source, and stores a snapshot if it has changed.",
        outlets=[_knowledge_asset(source)],
        source=source,
        home=home,
        dag=dag,
        retries=2,
        execution_timeout=timedelta(hours=12),
        on_failure_callback=[*on_failure],
    )
    return dag
