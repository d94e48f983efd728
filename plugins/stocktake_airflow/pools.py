"""A listener that makes a host's pool when a run first needs it. A task whose pool is missing waits for ever."""

from __future__ import annotations

from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING

from airflow.listeners import hookimpl

from stocktake_airflow.names import HOST_POOL_PREFIX

if TYPE_CHECKING:
    from airflow.models.dagrun import DagRun


@hookimpl
def on_dag_run_running(dag_run: DagRun, msg: str) -> None:
    from airflow.models.pool import Pool
    from airflow.models.taskinstance import TaskInstance
    from airflow.utils.session import create_session
    from sqlalchemy import insert, select
    from sqlalchemy.exc import IntegrityError
    from sqlalchemy.orm import object_session

    if not dag_run.dag_id.startswith("stocktake_"):
        return
    # The scheduler's own session, where there is one: on SQLite a second would wait for the first.
    own = object_session(dag_run)
    with nullcontext(own) if own else create_session() as session:
        missing = select(TaskInstance.pool).where(
            TaskInstance.dag_id == dag_run.dag_id,
            TaskInstance.run_id == dag_run.run_id,
            TaskInstance.pool.startswith(HOST_POOL_PREFIX),
            TaskInstance.pool.not_in(select(Pool.pool)),
        )
        for name in set(session.scalars(missing)):
            row = {"pool": name, "slots": 1, "include_deferred": False, "description": "One run at a time on this host"}
            with suppress(IntegrityError), session.connection().begin_nested():  # Another scheduler may be first.
                session.connection().execute(insert(Pool), row)
