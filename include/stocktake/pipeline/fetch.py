"""The step that fetches the day's pages."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager, suppress
from typing import Any

from stocktake.catalog.manifest import read_days
from stocktake.catalog.price_list import RULES_VERSION as PRICE_LIST
from stocktake.errors import InputError
from stocktake.pipeline.job import DaySkippedError, History, Job, today
from stocktake.pipeline.overrides import selector_rules
from stocktake.pipeline.sites import remember_site


def begin(job: Job) -> None:
    selector_rules(job.site)  # A bad selector should stop the run before it costs a crawl.
    if any(day.rules_version == PRICE_LIST for day in read_days(job.store, job.site.name)):
        raise InputError(f"{job.site.name} is the name of a price list in this home; give the site another name")
    remember_site(job.store, job.site)
    job.keep(job.kept(History) or History())


def fetch(job: Job) -> dict[str, Any]:
    """Make sure that the day has an archive. Raises DaySkippedError if it has none and is past."""
    from stocktake.archive.store import Archive

    is_archived = job.day in Archive(job.store, job.site.name).days()
    if is_archived and (job.backfill or job.accept or job.day < today()):
        job.progress.note(f"Reading the {len(job.pages)} pages archived on {job.day}.")
    elif job.may_fetch or not (job.backfill or job.site.source.is_live):
        collect_pages(job, render=_needs_rendering(job))
    else:
        raise DaySkippedError(f"{job.site.name} has no archive for {job.day}, and today's pages cannot stand in for it")
    return job.pages.summary


def collect_pages(job: Job, render: bool) -> None:
    from stocktake.crawl.refresh.collect import collect
    from stocktake.pipeline.published import last_published

    with fetch_lock(job):
        collect(job.store, job.site, job.day, limit=job.limit, render=render, published=last_published(job),
                secrets=job.secrets, progress=job.progress)  # fmt: skip
    job.archive_changed()


def fetch_again(job: Job, product_ids: Collection[str]) -> Mapping[str, str]:
    """Fetch products unconditionally into the day, and say of each whether it is changed, unchanged or failed.

    Nothing is fetched for a past day, or from saved pages.
    """
    from stocktake.crawl.refresh.again import collect_again

    if not (product_ids and job.may_fetch and job.site.source.is_live):
        return {}
    with fetch_lock(job):
        results = collect_again(job.store, job.site, job.day, product_ids, job.secrets)
    job.archive_changed()
    return results


def fetch_lock(job: Job) -> AbstractContextManager[None]:
    """Guards the site's archive, and its host from two runs at once."""
    return job.store.lock(f"fetch-{job.site.source.host or job.site.name}")


def _needs_rendering(job: Job) -> bool:
    if job.site.crawl.render != "auto":
        return job.site.crawl.render == "always"
    with suppress(InputError):  # Damaged rules are dealt with where they are chosen.
        if current := job.rulebook.ledger().current:
            return job.rulebook.load(current).needs_rendering
    return False
