"""Operators that run the pipeline's steps. XCom carries only shard numbers, counts and the branch taken.

The steps' code is imported when they run, so that parsing DAGs stays quick.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from airflow.sdk import BaseOperator, BranchMixIn, Context
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException, AirflowTaskTimeout

from stocktake.errors import InputError
from stocktake.pipeline.job import DaySkippedError, Job
from stocktake.pipeline.steps import Stage, Step, next_stage
from stocktake.sites.model import KnowledgeSource, Site
from stocktake_airflow.jobs import airflow_secrets, airflow_store, job_of


class StepOperator(BaseOperator):
    """Runs one step, and records in the catalog's `runs` a step that ends the run."""

    def __init__(self, *, step: Step, site: Site, home: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.step, self.site, self.home = step, site, home

    def work(self, job: Job, context: Context) -> Any:
        job.progress.detail(self.step.run(job))

    def execute(self, context: Context) -> Any:
        from stocktake.pipeline.mending import with_mending
        from stocktake.pipeline.run_record import record_failure, record_stop

        try:
            job = job_of(context, self.site, self.home)
        except InputError as error:
            raise AirflowFailException(str(error)) from error
        try:
            return with_mending(job, lambda: self.work(job, context))
        except DaySkippedError as skipped:
            record_stop(job, "skipped", str(skipped))
            raise _skip(self, str(skipped)) from None
        except AirflowFailException:
            raise
        except (Exception, AirflowTaskTimeout) as error:
            if self.step.kind != "following":
                record_failure(job, error)  # A retry that succeeds replaces this record.
            if isinstance(error, InputError):
                raise AirflowFailException(str(error)) from error  # No retry mends a wrong setting.
            raise


class BranchingOperator(StepOperator, BranchMixIn):
    """Runs the last step of a stage, and then enters or skips the optional stage that follows."""

    inherits_from_skipmixin = True

    def __init__(self, *, stages: Sequence[Stage], stage: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.stages, self.stage = stages, stage

    def work(self, job: Job, context: Context) -> str:
        super().work(job, context)
        return self.stages[next_stage(job, self.stages, self.stage)].steps[0].name

    def execute(self, context: Context) -> Any:
        return self.do_branch(context, super().execute(context))


class PlanningOperator(StepOperator):
    """Runs the step before an extraction, and returns the shards to extract."""

    def work(self, job: Job, context: Context) -> list[int]:
        from stocktake.pipeline.shards import plan_shards

        super().work(job, context)
        shards = plan_shards(job, self.step.attempt)
        self.log.info("The pages that need extracting make %d %s.", shards, "shard" if shards == 1 else "shards")
        return list(range(shards))


class ShardOperator(StepOperator):
    def __init__(self, *, shard: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.shard = shard

    def work(self, job: Job, context: Context) -> int:
        from stocktake.pipeline.shards import extract_shard

        pages, version = extract_shard(job, self.step.attempt, self.shard), job.attempt(self.step.attempt).version
        self.log.info("Read %d of the day's %d pages with the rules %s.", pages, len(job.pages), version)
        return pages


class PublishOperator(StepOperator):
    """Succeeds, and so updates the site's Asset, whenever something was published."""

    def work(self, job: Job, context: Context) -> dict[str, Any]:
        from stocktake.pipeline.run_record import recorded_run

        super().work(job, context)
        run = recorded_run(job)
        if not run.details["published"]:
            raise AirflowFailException(f"Nothing was published, because {run.reason}.")
        facts: dict[str, Any] = {"day": str(run.day), "status": run.status, "products": run.products}
        for asset in self.outlets:
            context["outlet_events"][asset].extra = facts | {"backfill": job.backfill}
        return facts


class ConcludeOperator(BaseOperator):
    def __init__(self, *, site: Site, home: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.site, self.home = site, home

    def execute(self, context: Context) -> None:
        from stocktake.pipeline.run_record import recorded_run

        run = recorded_run(job_of(context, self.site, self.home))
        if run.status == "failed":
            raise AirflowFailException(f"Published with stale fields, because {run.reason}.")
        self.log.info("The run of %s is published, and its status is %s.", run.day, run.status)


class KnowledgeOperator(BaseOperator):
    def __init__(self, *, source: KnowledgeSource, home: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.source, self.home = source, home

    def execute(self, context: Context) -> str:
        from stocktake.pipeline.knowledge import take_shared_snapshot

        if context["dag_run"].run_type == "backfill":
            raise _skip(self, "a knowledge base cannot be read as it was on a past day")
        key = take_shared_snapshot(airflow_store(self.home), self.source, airflow_secrets)
        self.log.info("Today's snapshot is %s.", key)
        return key


class BrokenSiteOperator(BaseOperator):
    """Fails with the site file's error, and records that as the site's run where the site can be told."""

    def __init__(self, *, error: str, site_name: str | None, home: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.error, self.site_name, self.home = error, site_name, home

    def execute(self, context: Context) -> None:
        from stocktake.pipeline.run_record import record_unstarted

        if self.site_name:
            reason = f"its site file is broken: {self.error}"
            record_unstarted(airflow_store(self.home), self.site_name, context["dag_run"].run_id, reason)
        raise AirflowFailException(self.error)


def _skip(operator: BaseOperator, reason: str) -> AirflowSkipException:
    operator.log.info("Skipping, because %s.", reason)  # Airflow's own line keeps the reason in a folded field.
    return AirflowSkipException(reason)
