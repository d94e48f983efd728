"""What a finished run clears away. History is never touched."""

from __future__ import annotations

from datetime import timedelta

from stocktake.archive.store import Archive
from stocktake.pipeline.fetch import fetch_lock
from stocktake.pipeline.job import Attempt, Job, today
from stocktake.pipeline.shards import Extraction, extracted_folder


def tidy(job: Job, attempt: Attempt, published: bool) -> None:
    _drop_spent_records(job, attempt, published)
    if job.site.retention_days and published and not job.backfill:
        _prune(job, job.site.retention_days)


def _drop_spent_records(job: Job, attempt: Attempt, published: bool) -> None:
    """The newest published extraction stays, to spare the next night its unchanged pages."""
    store, parent = job.store, extracted_folder(job)
    own = Extraction.of(job, attempt).folder.rpartition("/")[2]
    marker = f"sites/{job.site.name}/last-extraction.json"
    kept = (store.read_json(marker) or {}).get("folder", "")
    spent = {name for name in store.children(parent) if name.startswith(str(job.day))}
    if published and own[:10] >= kept[:10] and not (job.backfill and kept):
        store.write_json(marker, {"folder": own})
        spent, kept = spent | {kept}, own
    for name in spent - {kept, ""}:
        store.delete_folder(f"{parent}/{name}")


def _prune(job: Job, days: int) -> None:
    keep_from = min(job.day, today()) - timedelta(days=days - 1)
    with fetch_lock(job):
        Archive(job.store, job.site.name).prune(keep_from)
    for kind in ("work", "extracted", "data-docs"):
        folder = f"sites/{job.site.name}/{kind}"
        for name in job.store.children(folder):
            if name < keep_from.isoformat():
                job.store.delete_folder(f"{folder}/{name}")
