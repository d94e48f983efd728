"""How fast one host is asked."""

from __future__ import annotations

import asyncio
import random
import time
from collections import deque
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

DEFAULT_DELAY = 0.5
LONGEST_WAIT = 120.0  # Seconds. Nothing bounds Retry-After or Crawl-delay, so we do.
_LONGEST_BACKOFF = 30.0
_SHORTEST_BACKOFF = 0.03
_LEAST_THROTTLE = 0.5  # A host with no delay may still be slowed to one request in so many seconds.
_SLOW_SECONDS = 1.0  # A reply this slow, and several times slower than the host's best, shows strain.
_DOWN_AFTER = 24  # Failed attempts in a row.
_CLOSED_AFTER = 3  # Replies in a row that ask for more than the longest wait.


def retry_after(value: str | None) -> float | None:
    """Seconds from a Retry-After header, which holds either seconds or a date."""
    if not value:
        return None
    try:
        return max(0.0, float(value)) if value.strip()[:1].isdigit() else _seconds_until(value)
    except (ValueError, OverflowError):
        return None


def _seconds_until(date: str) -> float:
    when = parsedate_to_datetime(date)
    return max(0.0, (when.replace(tzinfo=when.tzinfo or UTC) - datetime.now(UTC)).total_seconds())


class Pace:
    """Spaces requests, and adapts how many run at once: more while the host copes, half as many when it does not."""

    def __init__(self, delay: float, most: int) -> None:
        self.delay = delay
        self.concurrency = float(min(2, most))
        self._most = most
        self._strained = False
        self._active = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._last_start = self._paused_until = float("-inf")
        self._extra_delay = 0.0
        self._best_seconds = float("inf")
        self._failures = self._long_waits = 0

    @property
    def is_down(self) -> bool:
        """Retrying would only add to its trouble."""
        return self._failures >= _DOWN_AFTER

    @property
    def is_closed(self) -> bool:
        """It keeps telling us to come back much later, so we stop asking."""
        return self._long_waits >= _CLOSED_AFTER

    async def enter(self, spaced: bool = True) -> None:
        """Wait for a turn, and call `leave` after it. What a page needs in order to render is not spaced."""
        await self._take_slot()
        try:
            while (wait := self._earliest(spaced) - time.monotonic()) > 0:
                await asyncio.sleep(wait)
        except BaseException:
            self.leave()
            raise
        if spaced:
            self._last_start = time.monotonic()

    def leave(self) -> None:
        self._active -= 1
        while self._waiting and self._active < int(self.concurrency):
            waiter = self._waiting.popleft()
            if not waiter.done():
                self._active += 1
                waiter.set_result(None)

    def answered(self, seconds: float) -> None:
        self._failures = self._long_waits = 0
        self._extra_delay = self._extra_delay / 2 if self._extra_delay > _SHORTEST_BACKOFF else 0.0
        self._best_seconds = min(self._best_seconds * 1.02, seconds)
        if seconds > max(_SLOW_SECONDS, 4 * self._best_seconds):
            self._strained = True
            self.concurrency = max(1.0, self.concurrency - 1)
        else:
            self.concurrency = min(self._most, self.concurrency + (1 / self.concurrency if self._strained else 1))

    def failed(self, throttled: bool, asked_wait: float | None) -> None:
        self._failures += 1
        self._strained = True
        self.concurrency = max(1.0, self.concurrency / 2)
        if asked_wait is not None and asked_wait > LONGEST_WAIT:
            self._long_waits += 1
        elif asked_wait is not None:
            self._paused_until = max(self._paused_until, time.monotonic() + asked_wait)
        elif throttled:
            longest = 20 * self.delay + _LEAST_THROTTLE
            self._extra_delay = min(max(2 * self._extra_delay, self.delay, _SHORTEST_BACKOFF), longest)

    def backoff(self, attempt: int) -> float:
        return min(_LONGEST_BACKOFF, max(self.delay, _SHORTEST_BACKOFF) * 2 ** (attempt - 1)) * random.uniform(
            0.75, 1.25
        )

    def _earliest(self, spaced: bool) -> float:
        return max(self._paused_until, self._last_start + self.delay + self._extra_delay if spaced else 0)

    async def _take_slot(self) -> None:
        if self._active < int(self.concurrency) and not self._waiting:
            self._active += 1
            return
        waiter = asyncio.get_running_loop().create_future()
        self._waiting.append(waiter)
        try:
            await waiter
        except asyncio.CancelledError:
            if not waiter.cancelled():  # The slot had just been handed over.
                self.leave()
            raise
