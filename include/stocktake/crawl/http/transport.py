"""One HTTP exchange, within the limits, tried again while that is worthwhile."""

from __future__ import annotations

import asyncio
import contextlib
import socket
import time
from collections import Counter
from dataclasses import dataclass, field

import aiohttp
from aiohttp.abc import AbstractResolver
from yarl import URL

from stocktake import limits
from stocktake.archive.compression import DamagedError, TooLargeError, decode_content
from stocktake.crawl.http.blocks import block_reason
from stocktake.crawl.http.credentials import Credentials
from stocktake.crawl.http.guard import GuardedResolver, PrivateAddressError
from stocktake.crawl.http.pace import LONGEST_WAIT, Pace, retry_after
from stocktake.crawl.http.reply import Outcome

REQUEST_SECONDS = 60.0  # For a whole reply, however slowly it drips.
DRIP_SECONDS = 15.0  # A body that has come in many pieces for so long, at less than the rate below, is given up.
_DRIP_BYTES_PER_SECOND = 1024
_DRIP_PIECES = 5
_MOST_TIMEOUTS = 3  # Of one URL, however often it is asked for.
_THROTTLING_STATUSES = frozenset({429, 430, 503})
REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})
_PASSING, _STUBBORN = 10, 3  # Attempts at a fault that usually passes, and at one that usually stays.
_PASSING_STATUSES = frozenset({408, 425, 429, 502, 503, 504, *range(520, 525)})
_NOT_READ = ("image/", "video/", "audio/", "font/", "application/pdf")
_HEADER_BYTES = 65536
_TOO_SLOW = "the page comes too slowly, so it is not asked for again"


@dataclass(slots=True)
class Request:
    url: URL
    headers: dict[str, str]
    method: str = "GET"
    body: bytes | None = None
    spaced: bool = True  # False for what a page needs in order to render.
    patient: bool = True  # False for another host's files, which a page can usually do without.


@dataclass(slots=True)
class Answer:
    outcome: Outcome
    error: str | None = None
    status: int | None = None
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = b""
    attempts: int = 1  # How many an answer like this deserves.
    maybe_cut: bool = False


class _DripError(Exception):
    """The body keeps coming, but too slowly ever to end."""


class Transport:
    def __init__(self, credentials: Credentials, trusted: set[str], resolver: AbstractResolver | None) -> None:
        self.requests = self.bytes_received = 0
        self._credentials = credentials
        resolver = resolver or aiohttp.ThreadedResolver()
        self._guard = GuardedResolver(resolver, trusted)
        self._omits_end_tag: set[str | None] = set()
        self._timeouts: Counter[URL] = Counter()
        self._session = aiohttp.ClientSession(
            # With a proxy, the only name that the connector resolves is the proxy's, which the user chose.
            connector=aiohttp.TCPConnector(
                resolver=resolver if credentials.proxy else self._guard, limit=0, ttl_dns_cache=300
            ),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=REQUEST_SECONDS, sock_connect=REQUEST_SECONDS / 3),
            auto_decompress=False,
            max_line_size=_HEADER_BYTES,
            max_field_size=_HEADER_BYTES,
            read_bufsize=limits.MIB,
        )

    async def close(self) -> None:
        await self._session.close()
        await self._guard.close()

    async def send(self, request: Request, pace: Pace) -> Answer:
        attempt = 0
        while True:
            if self._timeouts[request.url] >= _MOST_TIMEOUTS:
                return Answer("refused", _TOO_SLOW)
            attempt += 1
            answer = await self._paced(request, pace)
            if answer.maybe_cut and attempt > _STUBBORN:
                self._omits_end_tag.add(request.url.raw_host)
            elif answer.maybe_cut:
                continue
            most = answer.attempts if request.patient else min(answer.attempts, 2)
            repeatable = request.method == "GET" or answer.status in {429, 503}
            if attempt >= most or pace.is_down or not repeatable:
                return answer
            await asyncio.sleep(pace.backoff(attempt))

    async def _paced(self, request: Request, pace: Pace) -> Answer:
        await pace.enter(request.spaced)
        try:
            if pace.is_closed:
                return Answer("failed", f"the shop keeps asking us to wait more than {LONGEST_WAIT:g} s (Retry-After)")
            started = time.monotonic()
            answer = await self._attempt(request)
            wait, throttled = retry_after(answer.headers.get("retry-after")), answer.status in _THROTTLING_STATUSES
            if answer.attempts > 1 or (answer.outcome == "blocked" and (throttled or wait)):
                pace.failed(throttled, wait)
                if wait and wait > LONGEST_WAIT:
                    answer.error, answer.attempts = f"{answer.error}, and Retry-After asks for {wait:.0f} s", 1
            elif answer.status and answer.outcome != "blocked":
                pace.answered(time.monotonic() - started)
            return answer
        finally:
            pace.leave()

    async def _attempt(self, request: Request) -> Answer:
        try:
            await self._check_address(request.url)
            return await self._exchange(request)
        except (PrivateAddressError, TooLargeError) as error:
            return Answer("refused", str(error))
        except _DripError:
            self._timeouts[request.url] = _MOST_TIMEOUTS
            return Answer("refused", _TOO_SLOW)
        except TimeoutError:
            self._timeouts[request.url] += 1
            return Answer("failed", f"no whole reply within {REQUEST_SECONDS:g} s", attempts=2)
        except aiohttp.ClientHttpProxyError as error:
            return Answer("failed", f"the proxy answered HTTP {error.status}", attempts=_STUBBORN)
        except aiohttp.ClientSSLError as error:
            return Answer("failed", f"TLS failed: {error.__cause__ or error}")
        except aiohttp.ClientConnectorError as error:
            reason = self._credentials.scrub_text(f"cannot connect to {error.host}:{error.port}: {error.strerror}")
            return Answer("failed", reason, attempts=_STUBBORN + 2)
        except (aiohttp.ClientPayloadError, DamagedError):
            return Answer("failed", "the reply was cut short or corrupt", attempts=_PASSING)
        except aiohttp.ClientResponseError:
            return Answer("failed", "the reply is not valid HTTP", attempts=_STUBBORN)
        except ValueError as error:  # Its text may quote a header.
            return Answer("refused", f"the request cannot be sent ({type(error).__name__})")
        except (aiohttp.ClientError, OSError) as error:
            return Answer("failed", f"the connection broke ({type(error).__name__})", attempts=_PASSING)

    async def _check_address(self, url: URL) -> None:
        host = url.raw_host or ""
        self._guard.check_name(host)  # The connector does not ask the resolver about a literal address.
        if self._credentials.proxy:
            with contextlib.suppress(OSError):  # Behind a proxy, outside names often do not resolve here.
                await self._guard.resolve(host, url.port or 0, socket.AF_UNSPEC)

    async def _exchange(self, request: Request) -> Answer:
        self.requests += 1
        async with self._session.request(
            request.method,
            request.url,
            headers=request.headers,
            data=request.body,
            allow_redirects=False,
            proxy=self._credentials.proxy,
        ) as response:
            headers = {name.lower(): value for name, value in response.headers.items()}
            if "set-cookie" in headers:
                headers["set-cookie"] = "\n".join(response.headers.getall("set-cookie"))
            self.bytes_received += 17 + sum(len(name) + len(value) + 4 for name, value in response.raw_headers)
            content_type = headers.get("content-type", "").lower()
            if response.status == 200 and content_type.startswith(_NOT_READ):
                return Answer("not_a_page", f"not a page but {content_type}", response.status, headers)
            stored, decoded = _size_limits(request.url, content_type)
            body = await self._read(response, stored)
        body = self._credentials.scrub(decode_content(body, headers.get("content-encoding"), decoded))
        answer = _judge(response.status, headers, body)
        answer.maybe_cut = _maybe_cut(answer) and request.url.raw_host not in self._omits_end_tag
        return answer

    async def _read(self, response: aiohttp.ClientResponse, limit: int) -> bytes:
        if (response.content_length or 0) > limit:
            raise TooLargeError(limit)
        chunks: list[bytes] = []
        size, started, seconds = 0, time.monotonic(), 0.0
        try:
            while chunk := await response.content.readany():
                chunks.append(chunk)
                size += len(chunk)
                self.bytes_received += len(chunk)
                if size > limit:
                    raise TooLargeError(limit)
                seconds = time.monotonic() - started
                if len(chunks) > _DRIP_PIECES and seconds > max(DRIP_SECONDS, size / _DRIP_BYTES_PER_SECOND):
                    raise _DripError
        except TimeoutError:
            if len(chunks) > _DRIP_PIECES and time.monotonic() - started - seconds < DRIP_SECONDS:  # No stall.
                raise _DripError from None
            raise
        return b"".join(chunks)


def _size_limits(url: URL, content_type: str) -> tuple[int, int]:
    """As transferred, and as decompressed. Sitemaps and feeds may be larger than pages."""
    if "html" in content_type and "sitemap" not in url.raw_path and not url.raw_path.endswith((".xml", ".gz")):
        return limits.PAGE_BYTES, limits.DECOMPRESSED_BYTES
    return limits.SITEMAP_BYTES, limits.SITEMAP_BYTES


def _judge(status: int, headers: dict[str, str], body: bytes) -> Answer:
    if reason := block_reason(status, headers, body):
        return Answer("blocked", f"blocked: {reason}", status, headers, body)
    if 200 <= status < 300 or (status in REDIRECT_STATUSES and headers.get("location")):
        return Answer("ok", None, status, headers, body)
    if status == 304:
        return Answer("unchanged", None, status, headers)
    if status in {404, 410}:
        return Answer("gone", f"HTTP {status}", status, headers, body)
    attempts = _PASSING if status in _PASSING_STATUSES else _STUBBORN if status >= 500 else 1
    return Answer("failed", f"HTTP {status}", status, headers, body, attempts)


def _maybe_cut(answer: Answer) -> bool:
    """Where only the closing connection marks a body's end, a missing end tag is the one sign that it broke off."""
    headers = answer.headers
    if answer.status != 200 or headers.keys() & {"content-length", "transfer-encoding", "content-encoding"}:
        return False
    return "html" in headers.get("content-type", "") and b"</html" not in answer.body.lower()
