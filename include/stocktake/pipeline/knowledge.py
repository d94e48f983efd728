"""The step that takes snapshots of knowledge bases. A snapshot bears the day on which it is taken."""

from __future__ import annotations

from stocktake.knowledge.snapshots import snapshot_for, source_name, take_snapshot
from stocktake.pipeline.job import Job, today
from stocktake.sites.model import KnowledgeSource
from stocktake.sites.secrets import Secrets
from stocktake.storage import Store


def take_shared_snapshot(store: Store, source: KnowledgeSource, secrets: Secrets) -> str:
    """Take the snapshot that all of today's scheduled runs use, and return its key."""
    key = take_snapshot(store, source, today(), secrets, strict=True)
    store.write_json(_shared_key(source), {"day": today().isoformat()})
    return key


def snapshot_knowledge(job: Job) -> list[str]:
    """Make sure that each of the site's sources has been read today, and say which snapshot stands for it."""
    lines = []
    for source in job.site.knowledge:
        shared = job.store.read_json(_shared_key(source)) if job.in_airflow else None
        if shared and shared["day"] == today().isoformat() and (key := snapshot_for(job.store, source, today())):
            lines.append(f"Using {key}, which the knowledge base's own DAG took today.")
        else:
            lines.append(f"Read the source; its snapshot is {take_snapshot(job.store, source, today(), job.secrets)}.")
    return lines


def _shared_key(source: KnowledgeSource) -> str:
    return f"knowledge/shared/{source_name(source)}.json"
