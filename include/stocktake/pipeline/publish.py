"""The last step: publish what passed, and record the run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from stocktake.catalog.database import rebuild
from stocktake.catalog.publish import publish_day
from stocktake.catalog.records import read_observations
from stocktake.catalog.runs import Run, save_run
from stocktake.knowledge.base import KnownProduct
from stocktake.knowledge.snapshots import contribute
from stocktake.pipeline.baseline import last_normal, save_normal
from stocktake.pipeline.check import checked
from stocktake.pipeline.cleanup import tidy
from stocktake.pipeline.job import Job
from stocktake.pipeline.rates import load_site_rates
from stocktake.pipeline.reread import reread_yesterday
from stocktake.pipeline.rulebook import site_lock
from stocktake.pipeline.run_record import run_of
from stocktake.pipeline.shards import extract_all
from stocktake.pipeline.verification import marks_key
from stocktake.quality.checks import Verdict


def publish(job: Job) -> Run:
    """A failed run is returned, not raised: its good fields may have been published beside stale ones."""
    verdict, kept = checked(job, job.attempts()[-1].number)
    attempt = job.attempts()[-1]
    if verdict.publishable:
        keys = extract_all(job, attempt)
        job.progress.start("Publishing")
        reread_key = reread_yesterday(job, attempt, keys)
        with site_lock(job.store, job.site.name):
            publish_day(
                job.store,
                job.site.name,
                job.day,
                keys,
                rules_version=attempt.version,
                stale_fields=verdict.stale_fields,
                knowledge=job.knowledge,
                marks_key=marks_key(job),
                reread_key=reread_key,
            )
            save_normal(job, kept.profile.keeping(verdict.stale_fields, last_normal(job)))
            job.rulebook.published_with(attempt.version, job.day, may_become_current=not job.backfill)
        has_unjudged_specs = any(override.field == "specs" for override in job.site.overrides)
        if verdict.status == "passed" and not job.backfill and not has_unjudged_specs:
            contribute(job.store, job.site.name, job.day, _known_products(job, keys))
    run = _run_of(job, verdict)
    save_run(job.store, run)
    rebuild(job.store)
    tidy(job, attempt, verdict.publishable)
    return run


def _run_of(job: Job, verdict: Verdict) -> Run:
    run, figures = run_of(job, verdict.status, verdict.reason), verdict.figures
    run.products, run.coverage, run.evidence = figures["products"], figures["coverage"], figures["evidence_pages"]
    run.precision, run.recall, run.agreement = figures["precision"], figures["recall"], figures["agreement"]
    run.complete, run.completeness = figures["complete"], figures["completeness"]
    run.stale_fields = verdict.stale_fields if verdict.publishable else ()
    all_held = {"confirmed": 0.0, "unconfirmed": 0.0, "held": 1.0}
    run.shares = figures["shares"] | {name: all_held for name in run.stale_fields if name in figures["shares"]}
    run.repairs = sum(attempt.induced for attempt in job.attempts()[1:])
    run.details |= {
        "published": verdict.publishable,
        "accepted": job.accept,
        "can_be_accepted": any(failed.is_drift for failed in verdict.failed),
        "figures": figures,
        "warnings": [*verdict.warnings, *load_site_rates(job)],
        "fetch": job.pages.summary,
    }
    return run


def _known_products(job: Job, keys: Sequence[str]) -> Iterator[KnownProduct]:
    for key in keys:
        for observation in read_observations(job.store.local(key)):
            record = observation.record
            if record.page_type == "product" and record.name and record.specs:
                yield KnownProduct(
                    id=observation.product_id,
                    name=record.name,
                    brand=record.brand,
                    mpn=record.mpn,
                    gtins=(record.gtin,) if record.gtin else (),
                    category=record.breadcrumbs[-1] if record.breadcrumbs else None,
                    features={spec.canonical_name or spec.name: spec.value for spec in record.specs},
                )
