"""Site files to DAGs."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from airflow.sdk import DAG, Asset, BaseNotifier, CronTriggerTimetable, Param, get_parsing_context

from stocktake.errors import InputError
from stocktake.sites.files import load_site, site_files
from stocktake.sites.model import KnowledgeSource, Site
from stocktake_airflow import operators
from stocktake_airflow.names import host_pool, knowledge_dag_id, site_dag_id, slug
from stocktake_airflow.notifiers import notifiers_of

_START = datetime(2000, 1, 1, tzinfo=UTC)  # Early, so that any day can be backfilled.
_KNOWLEDGE_SCHEDULE = "0 0 * * *"
_SITE_DOC = """\
### The catalog of {name}

Fetches the shop's product pages into the day's archive, extracts them with the site's rules, checks the result and
publishes it to `catalog.duckdb`. A failed check leads to repair: new rules, extraction and the check again.

- **A backfill** extracts each day again from its archive. A day with no archive is skipped.
- **Any task** can be cleared and run again.
- **After a real change** in the shop has failed the check: `stocktake accept {name}`.
- **Downstream DAGs** can use `schedule=[catalog_asset("{name}")]`.
"""


def catalog_asset(site_name: str) -> Asset:
    """Updated each time that the site's catalog is published."""
    return Asset(name=site_dag_id(site_name), uri=f"stocktake://catalog/{site_name}")


def stocktake_dags(
    sites: str | Path, home: str | Path | None = None, on_failure: Sequence[BaseNotifier] = ()
) -> dict[str, DAG]:
    """DAGs by id, for a folder of site files. `home` defaults to $STOCKTAKE_HOME, else $AIRFLOW_HOME/stocktake."""
    folder, home = Path(sites), str(home) if home else None
    if not folder.exists():
        raise InputError(f"{folder}: no such folder of site files")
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
                dags[dag_id] = _site_dag(site, path, home, on_failure)
            knowledge |= {knowledge_dag_id(source): source for source in site.knowledge}
        except InputError as error:
            dag_id = _id_of_broken(path, taken=files)
            dags[dag_id] = _broken_dag(dag_id, str(error), on_failure)
        files[dag_id] = path
    for dag_id, source in knowledge.items():
        if wanted in {None, dag_id}:
            dags[dag_id] = _knowledge_dag(dag_id, source, home, on_failure)
    return dags


def _site_dag(site: Site, path: Path, home: str | None, on_failure: Sequence[BaseNotifier]) -> DAG:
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
        },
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
    _add_steps(site, common)
    return dag


def _add_steps(site: Site, common: dict[str, Any]) -> None:
    pooled = {**common, "pool": host_pool(site)}
    fetch = operators.FetchOperator(task_id="fetch", **pooled)
    planner: Any = operators.LearnOperator(task_id="learn", **common)
    fetch >> planner
    if site.knowledge:
        operators.SnapshotOperator(task_id="snapshot_knowledge", **common) >> planner
    if site.variants.click:
        planner = planner >> operators.ClickOperator(task_id="click_variants", **pooled)
    publish = operators.PublishOperator(
        task_id="publish", trigger_rule="none_failed_min_one_success", outlets=[catalog_asset(site.name)], **common
    )
    publish >> operators.ConcludeOperator(task_id="conclude", **common)
    check = None
    for attempt in range(site.quality.repair_rounds + 1):
        suffix = f"_{attempt}" if attempt else ""
        if check:
            planner = check >> operators.RepairOperator(task_id=f"repair{suffix}", attempt=attempt, **common)
        shards = operators.ExtractOperator.partial(task_id=f"extract{suffix}", attempt=attempt, **common)
        check = operators.CheckOperator(task_id=f"check{suffix}", attempt=attempt, **common)
        shards.expand(shard=planner.output) >> check >> publish


def _timetable(schedule: str | None, path: Path) -> CronTriggerTimetable | None:
    from croniter import croniter

    if schedule is None:
        return None
    if not croniter.is_valid(schedule):
        raise InputError(f"{path}: schedule: {schedule!r} is not a cron expression, such as '0 2 * * *' or '@daily'")
    return CronTriggerTimetable(schedule, timezone="UTC")


def _id_of_broken(path: Path, taken: dict[str, Path]) -> str:
    """The id that the site had, if that can be told, so that its history stays with it."""
    try:
        named = re.search(rb"(?im)^name:\s*[\"']?([a-z0-9][\w-]*(?:\.[\w-]+)*)", path.read_bytes())
    except OSError:
        named = None
    dag_id = site_dag_id(named[1].decode()[:100] if named else slug(path.stem))
    while dag_id in taken:
        dag_id += "_again"
    return dag_id


def _broken_dag(dag_id: str, error: str, on_failure: Sequence[BaseNotifier]) -> DAG:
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
    operators.BrokenSiteOperator(task_id="site_file_is_broken", error=error, dag=dag, on_failure_callback=[*on_failure])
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
        source=source,
        home=home,
        dag=dag,
        retries=2,
        execution_timeout=timedelta(hours=12),
        on_failure_callback=[*on_failure],
    )
    return dag
