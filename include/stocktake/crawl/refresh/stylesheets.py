"""Stylesheets for the renderer. Those that it asks for are archived, so that a past day renders as it looked."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import date

from stocktake.archive.day import read_stylesheets
from stocktake.archive.segments import Capture
from stocktake.archive.sources import open_pages
from stocktake.archive.store import Archive
from stocktake.crawl.http.client import Fetcher
from stocktake.crawl.refresh.found import start_url
from stocktake.errors import InputError, PageError
from stocktake.sites.model import Site
from stocktake.sites.secrets import Secrets, from_environment
from stocktake.storage.store import Store

Stylesheets = Callable[[str], bytes | None]

_SECONDS = 10  # A stylesheet that takes longer would cost the page its whole time to render.


@contextmanager
def stylesheet_source(
    store: Store, site: Site, day: date, *, live: bool, secrets: Secrets = from_environment
) -> Iterator[Stylesheets]:
    """The day's own copy; else one from the shop (if `live`) or from the site's folder or WARC; else an older copy.

    It may be called from several threads.
    """
    archive = Archive(store, site.name)
    of_the_day, older = read_stylesheets(store, archive.root, day), archive.stylesheets_as_of(day)
    asked: dict[str, bytes | None] = {}
    with ExitStack() as stack:
        origin = stack.enter_context(live_stylesheets(site, secrets)) if live and site.source.is_live else _saved(site)

        def stylesheet(url: str) -> bytes | None:
            if (sheet := _archived(archive, of_the_day.get(url))) is not None:
                return sheet
            if url not in asked:
                asked[url] = origin(url)
            return asked[url] if asked[url] is not None else _archived(archive, older.get(url))

        yield stylesheet
    archive.save_stylesheets(day, {url: sheet for url, sheet in dict(asked).items() if sheet is not None})


def _archived(archive: Archive, capture: Capture | None) -> bytes | None:
    try:
        return archive.segments.record(capture).body if capture else None
    except PageError:
        return None


def _saved(site: Site) -> Stylesheets:
    path = site.source.folder or site.source.warc
    try:
        return open_pages(path).stylesheet if path else lambda _: None
    except InputError:  # A past day is being redone, and the files have gone since.
        return lambda _: None


@contextmanager
def live_stylesheets(site: Site, secrets: Secrets = from_environment) -> Iterator[Stylesheets]:
    fetcher, loop = Fetcher(start_url(site.source), site.crawl, secrets), asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)

    async def fetch(url: str) -> bytes | None:
        try:
            reply = await asyncio.wait_for(fetcher.resource(url, headers={"accept": "text/css,*/*;q=0.1"}), _SECONDS)
        except TimeoutError:
            return None
        return reply.body if reply.outcome == "ok" and "html" not in reply.headers.get("content-type", "") else None

    async def stop() -> None:
        await asyncio.gather(*(asyncio.all_tasks() - {asyncio.current_task()}), return_exceptions=True)
        await fetcher.__aexit__()

    thread.start()
    try:
        asyncio.run_coroutine_threadsafe(fetcher.__aenter__(), loop).result()
        yield lambda url: asyncio.run_coroutine_threadsafe(fetch(url), loop).result()
    finally:
        asyncio.run_coroutine_threadsafe(stop(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
