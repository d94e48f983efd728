"""Counts discovery's fetches against `crawl.max_fetches`."""

from __future__ import annotations

import asyncio

from stocktake.crawl.head import refresh_target
from stocktake.crawl.http.reply import Fetch, KeepsRendered, Reply
from stocktake.progress import Progress

_REFRESHES = 2


class Budget:
    def __init__(self, fetch: Fetch, limit: int | None, progress: Progress) -> None:
        self.fetch, self.limit, self._progress = fetch, limit, progress
        self.spent = 0

    @property
    def has_room(self) -> bool:
        return self.limit is None or self.spent < self.limit

    def spend(self) -> None:
        self.spent += 1
        self._progress.advance()

    def start(self, url: str) -> asyncio.Task[Reply]:
        self.spend()
        return asyncio.create_task(self._get(url))

    def keep_rendered(self, reply: Reply) -> None:
        if isinstance(self.fetch, KeepsRendered):
            self.fetch.keep_rendered(reply)

    async def get(self, url: str) -> Reply:
        """Like `start`, but refused once the fetches have run out."""
        if not self.has_room:
            return Reply(url, url, outcome="refused", error="the fetches ran out")
        return await self.start(url)

    async def _get(self, url: str) -> Reply:
        reply = await self.fetch.get(url)
        if reply.url != url and reply.outcome != "disallowed":  # A redirect is one more.
            self.spend()
        for _ in range(_REFRESHES):
            target = refresh_target(reply.body, reply.url) if reply.outcome == "ok" else None
            if target and target != reply.url:
                self.spend()
                reply = await self.fetch.get(target)
        return reply
