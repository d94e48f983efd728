"""Collecting one day of a shop into its archive."""

from __future__ import annotations

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from typing import Any, TypeVar

from stocktake.archive.store import Archive
from stocktake.crawl.refresh.draft import next_day
from stocktake.crawl.refresh.live import collect_live
from stocktake.crawl.refresh.published import NOTHING_PUBLISHED, Published
from stocktake.crawl.refresh.stored import collect_stored
from stocktake.progress import LOGGED, Progress
from stocktake.sites.model import Site
from stocktake.sites.secrets import Secrets, from_environment
from stocktake.storage.store import Store

T = TypeVar("T")


def collect(
    store: Store,
    site: Site,
    day: date,
    *,
    limit: int | None = None,
    render: bool = False,
    published: Published = NOTHING_PUBLISHED,
    secrets: Secrets = from_environment,
    progress: Progress = LOGGED,
) -> dict[str, Any]:
    """Make or replace the day, and return its summary. The caller holds the site's lock.

    Raises StocktakeError, with the reason, if the shop as a whole is down or blocks us. No day is saved then.
    """
    budget = min(filter(None, (limit, site.crawl.max_pages)), default=None)
    settings = site.crawl.model_copy(update={"max_pages": budget})

    async def work() -> dict[str, Any]:
        identity = site.source.model_dump_json() + settings.model_dump_json(include={"headers", "cookies"})
        with next_day(Archive(store, site.name), day, identity, keeps_clicked=site.variants.click) as draft:
            if site.source.is_live:
                await collect_live(draft, site, settings, render, published, secrets, progress)
            else:
                await collect_stored(draft, site, settings, progress)
            return draft.save()

    return run_to_end(work())


def run_to_end(work: Coroutine[Any, Any, T]) -> T:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:  # In a notebook, another loop is running.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, work).result()
    return asyncio.run(work)
