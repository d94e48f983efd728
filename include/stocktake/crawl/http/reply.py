"""What came of asking for a URL."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal, Protocol, runtime_checkable

from stocktake.html.page import Page

Outcome = Literal["ok", "unchanged", "gone", "disallowed", "blocked", "refused", "not_a_page", "failed"]


@dataclass(frozen=True, slots=True)
class Reply:
    """`outcome` is one of:

    ok: 2xx. unchanged: 304. gone: 404 or 410.
    disallowed: not asked for, because of robots.txt, the site's hosts, an exclude pattern or a link that acts.
    blocked: the shop turned us away, or sent a challenge. refused: past a limit, or a private address.
    not_a_page: a picture, a film or the like, whose body is not read. failed: no usable answer after the retries.
    """

    url: str  # After redirects.
    requested_url: str
    status: int | None = None
    headers: dict[str, str] = field(default_factory=dict)  # Names in lower case.
    body: bytes = b""  # With no content encoding left.
    fetched_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    outcome: Outcome = "ok"
    error: str | None = None

    def page(self) -> Page:
        return Page(self.url, self.url, self.body, self.headers.get("content-type"), self.fetched_at, self.error)


class Fetch(Protocol):
    async def get(self, url: str, *, etag: str | None = None, last_modified: str | None = None) -> Reply:
        """Never raises for one URL."""

    async def sitemaps(self) -> list[str]:
        """Those that robots.txt names."""

    def allows(self, url: str) -> bool:
        """Whether `get` would ask for it, by what is known so far."""


@runtime_checkable
class KeepsRendered(Protocol):
    """A `Fetch` that archives."""

    def keep_rendered(self, reply: Reply) -> None:
        """Keep a page as the browser left it."""
