"""What the service's routes share."""

from __future__ import annotations

import asyncio
import logging
import time
from typing import Annotated

from fastapi import Depends, HTTPException, Request

from stocktake.semantic.running.reader import SharedRenderer
from stocktake.semantic.running.web import Web
from stocktake.semantic.scrapers.store import Library, load_library
from stocktake.storage import Store

FRESH_SECONDS = 2.0
_QUERIES_AT_ONCE = 2
_SCRAPES_AT_ONCE = 8


class Service:
    def __init__(self, store: Store, web: Web, query_seconds: float) -> None:
        self.web = web
        self.query_seconds = query_seconds
        self.renderer = SharedRenderer()
        self.queries = asyncio.Semaphore(_QUERIES_AT_ONCE)
        self.scrapes = asyncio.Semaphore(_SCRAPES_AT_ONCE)
        self._store = store
        self._library = Library()
        self._fresh_until = 0.0
        self._loading = asyncio.Lock()

    async def library(self) -> Library:
        """Read again every few seconds, so that a night's new rules are served with no restart."""
        async with self._loading:
            if time.monotonic() >= self._fresh_until:
                if (loaded := await asyncio.to_thread(load_library, self._store)) != self._library:
                    self._library = loaded
                    for problem in loaded.problems:
                        logging.getLogger("stocktake").warning("%s", problem)
                self._fresh_until = time.monotonic() + FRESH_SECONDS
        return self._library


async def _service(request: Request) -> Service:
    return request.app.state.service


Running = Annotated[Service, Depends(_service)]


async def read_body(request: Request, most: int) -> bytes:
    too_large = HTTPException(413, f"the request's body is larger than {most:,} bytes")
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large
    if request.headers.get("content-encoding", "identity") != "identity":
        raise HTTPException(415, "send the body uncompressed")
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > most:
            raise too_large
    return bytes(body)
