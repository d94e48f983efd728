"""A night's plan as the tasks of a DAG."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from airflow.sdk import Asset, TaskGroup

from stocktake.pipeline.steps import Stage, Step, next_required
from stocktake_airflow import operators
from stocktake_airflow.names import host_pool


def add_tasks(stages: Sequence[Stage], common: dict[str, Any], catalog: Asset, knowledge: Sequence[Asset]) -> None:
    """Add a task for each step and a group for each optional stage. `common` has every operator's arguments."""
    ends: list[Any] = []  # The last task of each stage.
    starts: list[Any] = []
    for number, stage in enumerate(stages):
        # The manual promises the task ids, so a group adds no prefix to them.
        group = stage.name and TaskGroup(
            stage.name, prefix_group_id=False, dag=common["dag"], tooltip=stage.description
        )
        tasks: list[Any] = []
        for step in stage.steps:
            arguments = {**common, **_settings(step, common), "task_group": group or None}
            if number and not tasks and not stage.reason_to_skip:  # Reached through optional stages, or past them.
                arguments["trigger_rule"] = "none_failed_min_one_success"
            if step.name == "snapshot_knowledge":
                arguments["inlets"] = list(knowledge)
            if step.kind == "publishing":
                arguments["outlets"] = [catalog]
            task = _task(stages, number, step, tasks[-1] if tasks else None, arguments)
            tasks.append(tasks[-1] >> task if tasks else task)
        starts.append(tasks[0])
        ends.append(tasks[-1])
    for number, end in enumerate(ends[:-1]):
        end >> [starts[following] for following in {number + 1, next_required(stages, number)}]
    concludes = "Fails the run if a field is stale, though the other fields were published."
    ends[-1] >> operators.ConcludeOperator(task_id="conclude", doc_md=concludes, **common)


def _settings(step: Step, common: dict[str, Any]) -> dict[str, Any]:
    settings = {"task_id": step.name, "doc_md": step.description, "step": step}
    return settings | {"pool": host_pool(common["site"])} if step.kind == "fetching" else settings


def _task(stages: Sequence[Stage], number: int, step: Step, before: Any, arguments: dict[str, Any]) -> Any:
    steps = stages[number].steps
    following = steps[steps.index(step) + 1 :]
    if step.kind == "sharded":
        return operators.ShardOperator.partial(**arguments).expand(shard=before.output)
    if step.kind == "publishing":
        return operators.PublishOperator(**arguments)
    if following and following[0].kind == "sharded":
        return operators.PlanningOperator(**arguments)
    if not following and number + 1 < len(stages) and stages[number + 1].reason_to_skip:
        return operators.BranchingOperator(stages=stages, stage=number, **arguments)
    return operators.StepOperator(**arguments)
