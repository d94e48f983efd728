"""An operator for each step of the pipeline. XCom carries only counts and shard numbers.

The steps are imported when they run, so that parsing DAGs stays quick.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from airflow.sdk import BaseOperator, BranchMixIn, Context
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException, AirflowTaskTimeout

from stocktake.errors import InputError
from stocktake.pipeline.job import DaySkippedError, Job, today
from stocktake.sites.model import KnowledgeSource, Site
from stocktake_airflow.jobs import airflow_secrets, airflow_store, job_of

if TYPE_CHECKING:
    from stocktake.catalog.runs import Run


class StepOperator(BaseOperator):
    """Runs one step, and records in the catalog's `runs` a step that ends the run."""

    def __init__(self, *, site: Site, home: str | None = None, attempt: int = 0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.site, self.home, self.attempt = site, home, attempt

    def step(self, job: Job, context: Context) -> Any:
        raise NotImplementedError

    def execute(self, context: Context) -> Any:
        job = job_of(context, self.site, self.home)
        try:
            return self.step(job, context)
        except DaySkippedError as skipped:
            from stocktake.pipeline.run_record import record_stop

            record_stop(job, "skipped", str(skipped))
            raise AirflowSkipException(str(skipped)) from None
        except AirflowFailException:
            raise
        except (Exception, AirflowTaskTimeout) as error:
            from stocktake.pipeline.run_record import record_failure

            record_failure(job, error)  # A retry that succeeds replaces this record.
            if isinstance(error, InputError):
                raise AirflowFailException(str(error)) from error  # No retry mends a wrong setting.
            raise


class SnapshotOperator(StepOperator):
    def step(self, job: Job, context: Context) -> list[str]:
        from stocktake.pipeline.fetch import snapshot_knowledge

        return snapshot_knowledge(job)


class FetchOperator(StepOperator):
    def step(self, job: Job, context: Context) -> dict[str, Any]:
        from stocktake.pipeline.fetch import begin, fetch

        begin(job)
        return fetch(job)


class LearnOperator(StepOperator):
    """Chooses or induces the rules, and returns the shards to extract."""

    def step(self, job: Job, context: Context) -> list[int] | None:
        from stocktake.pipeline.learn import learn

        attempt = learn(job)
        self.log.info("Rules %s: %s", attempt.version, attempt.how)
        return None if job.site.variants.click else _shards(job, 0)


class ClickOperator(StepOperator):
    def step(self, job: Job, context: Context) -> list[int]:
        from stocktake.pipeline.clicks import click_through

        self.log.info("%d products have variants by clicking", click_through(job))
        return _shards(job, 0)


class RepairOperator(StepOperator):
    def step(self, job: Job, context: Context) -> list[int]:
        from stocktake.pipeline.repair import repair

        return _shards(job, repair(job, self.attempt).number)


class ExtractOperator(StepOperator):
    def __init__(self, *, shard: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.shard = shard

    def step(self, job: Job, context: Context) -> int:
        from stocktake.pipeline.shards import extract_shard

        return extract_shard(job, self.attempt, self.shard)


class CheckOperator(StepOperator, BranchMixIn):
    """Judges the attempt, and branches to repair or to publishing."""

    inherits_from_skipmixin = True

    def step(self, job: Job, context: Context) -> str:
        from stocktake.pipeline.check import check
        from stocktake.pipeline.repair import needs_repair

        verdict = check(job, self.attempt)
        self.log.info("The check %s: %s", verdict.status, verdict.reason or "all expectations are met")
        return f"repair_{self.attempt + 1}" if needs_repair(job, self.attempt) else "publish"

    def execute(self, context: Context) -> Any:
        return self.do_branch(context, super().execute(context))


class PublishOperator(StepOperator):
    """Succeeds, and so updates the site's Asset, whenever something was published."""

    def step(self, job: Job, context: Context) -> dict[str, Any]:
        from stocktake.pipeline.publish import publish

        run = publish(job)
        summary = _summary(run)
        self.log.info("%s", summary)
        if not run.details["published"]:
            raise AirflowFailException(summary)
        facts: dict[str, Any] = {
            "day": str(run.day),
            "status": run.status,
            "products": run.products,
            "backfill": job.backfill,
        }
        for asset in self.outlets:
            context["outlet_events"][asset].extra = facts
        return {**facts, "summary": summary}


class ConcludeOperator(StepOperator):
    """Fails the DAG run if a field failed its check, though the other fields were published."""

    def step(self, job: Job, context: Context) -> None:
        published = context["ti"].xcom_pull(task_ids="publish")
        if published and published["status"] == "failed":
            raise AirflowFailException(published["summary"])


class KnowledgeOperator(BaseOperator):
    def __init__(self, *, source: KnowledgeSource, home: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.source, self.home = source, home

    def execute(self, context: Context) -> str:
        from stocktake.knowledge.snapshots import take_snapshot

        if context["dag_run"].run_type == "backfill":
            raise AirflowSkipException("a knowledge base cannot be read as it was on a past day")
        return take_snapshot(airflow_store(self.home), self.source, today(), airflow_secrets, strict=True)


class BrokenSiteOperator(BaseOperator):
    def __init__(self, *, error: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.error = error

    def execute(self, context: Context) -> None:
        raise AirflowFailException(self.error)


def _shards(job: Job, attempt: int) -> list[int]:
    from stocktake.pipeline.shards import plan_shards

    return list(range(plan_shards(job, attempt)))


def _summary(run: Run) -> str:
    from stocktake.pipeline.summary import summary_lines

    return "\n".join(summary_lines(run))
