"""The profile of each published day, against which later nights are checked."""

from __future__ import annotations

from dataclasses import asdict
from datetime import date

from pydantic import TypeAdapter

from stocktake.pipeline.job import Job
from stocktake.quality.profile import Profile


def last_normal(job: Job) -> Profile | None:
    """That of the newest published day up to the job's own."""
    days = [name for name in job.store.children(_folder(job)) if name <= f"{job.day}.json"]
    return normal_of(job, days[-1].removesuffix(".json")) if days else None


def normal_of(job: Job, day: date | str) -> Profile | None:
    stored = job.store.read_json(f"{_folder(job)}/{day}.json")
    return TypeAdapter(Profile).validate_python(stored) if stored else None


def save_normal(job: Job, profile: Profile) -> None:
    job.store.write_json(f"{_folder(job)}/{job.day}.json", asdict(profile))


def _folder(job: Job) -> str:
    return f"sites/{job.site.name}/normal"
