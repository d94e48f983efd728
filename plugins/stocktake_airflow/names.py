"""The names that Stocktake gives things in Airflow."""

from __future__ import annotations

import re

from stocktake.sites.model import KnowledgeSource, Site

HOST_POOL_PREFIX = "stocktake_host_"


def site_dag_id(site_name: str) -> str:
    return f"stocktake_{site_name}"


def knowledge_dag_id(source: KnowledgeSource) -> str:
    from stocktake.knowledge.snapshots import source_name

    return f"stocktake-knowledge_{source_name(source)}"


def host_pool(site: Site) -> str | None:
    return HOST_POOL_PREFIX + slug(host) if (host := site.source.host) else None


def slug(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]+", "_", text)[:100]
