"""The one way by which Stocktake asks a shop for anything."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from aiohttp.abc import AbstractResolver
from yarl import URL

from stocktake import limits
from stocktake.crawl.http.actions import acts
from stocktake.crawl.http.cookies import Cookies
from stocktake.crawl.http.credentials import Credentials, parse_cookies
from stocktake.crawl.http.guard import is_loopback
from stocktake.crawl.http.pace import DEFAULT_DELAY, LONGEST_WAIT, Pace
from stocktake.crawl.http.reply import Outcome, Reply
from stocktake.crawl.http.robots import Robots
from stocktake.crawl.http.scope import Scope, parse_url
from stocktake.crawl.http.transport import REDIRECT_STATUSES, Answer, Request, Transport
from stocktake.crawl.urls.normal import route_of
from stocktake.sites.model import Crawl
from stocktake.sites.secrets import Secrets, from_environment

_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_ENCODINGS = "gzip, deflate, br, zstd"

# page: stays on the site and obeys robots.txt. sitemap: the same, but robots.txt may have placed it on another host.
# robots: may be redirected anywhere public. resource: what a page needs in order to render, from anywhere public.
# On the site's own hosts, robots.txt is obeyed for every purpose.
Purpose = Literal["page", "sitemap", "robots", "resource"]


@dataclass(slots=True)
class _Errand:
    purpose: Purpose
    headers: dict[str, str] = field(default_factory=dict)
    method: str = "GET"
    body: bytes | None = None


class Fetcher:
    """An async context manager. Call `get` from as many tasks as you like: it paces them."""

    def __init__(
        self,
        start_url: str,
        settings: Crawl | None = None,
        secrets: Secrets = from_environment,
        *,
        resolver: AbstractResolver | None = None,
    ) -> None:
        self.settings = settings or Crawl()
        self.scope = Scope(start_url, self.settings)
        self._credentials = Credentials(start_url, self.settings, secrets)
        self.user_agent = self._credentials.user_agent
        self._resolver = resolver
        self._paces: dict[str, Pace] = {}
        self._robots: dict[tuple[str, str], Robots] = {}
        self._robots_lock = asyncio.Lock()
        self._named_sitemaps: set[str] = set()
        self._sitemap_hosts: set[str] = set()  # Other hosts on which robots.txt has placed a sitemap.
        # Only the first page's cookies are kept, so that no link, such as `?currency=USD`, can change later pages.
        self._cookies: Cookies | None = None

    async def __aenter__(self) -> Fetcher:
        self._transport = Transport(self._credentials, self.scope.trusted, self._resolver)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._transport.close()

    @property
    def requests(self) -> int:
        """Every request that was sent: redirects, retries and robots.txt too."""
        return self._transport.requests

    @property
    def bytes_received(self) -> int:
        return self._transport.bytes_received

    async def get(self, url: str, *, etag: str | None = None, last_modified: str | None = None) -> Reply:
        """Never raises for one URL: see `Reply.outcome`."""
        validators = {"if-none-match": etag, "if-modified-since": last_modified}
        headers = {name: value for name, value in validators.items() if value and value.isprintable()}
        is_sitemap = url in self._named_sitemaps or (self._sitemap_hosts and _host_of(url) in self._sitemap_hosts)
        return await self._follow(url, _Errand("sitemap" if is_sitemap else "page", headers))

    async def resource(
        self, url: str, *, method: str = "GET", headers: Mapping[str, str] | None = None, body: bytes | None = None
    ) -> Reply:
        """A stylesheet, script or data request of a page. It may lie on any public host, which sees no secret."""
        return await self._follow(url, _Errand("resource", dict(headers or {}), method, body))

    async def sitemaps(self) -> list[str]:
        named = (await self._robots_for(self.scope.start)).sitemaps
        self._named_sitemaps.update(named)
        self._sitemap_hosts |= {
            host for url in named if (host := _host_of(url)) and not self.scope.owns(parse_url(url))
        }
        return named

    def allows(self, url: str) -> bool:
        try:
            target = parse_url(url)
        except ValueError:
            return False
        if url in self._named_sitemaps:
            return True
        route, _, query = route_of(url).lstrip("#!/").partition("?")
        if route and acts(f"/{route}", query):
            return False
        robots = self._robots.get((target.scheme, target.raw_authority))
        return not self.scope.objection(target) and (robots is None or robots.allows(str(target)))

    async def _follow(self, url: str, errand: _Errand) -> Reply:
        try:
            target = parse_url(url)
        except ValueError as error:
            return Reply(url, url, outcome="refused", error=str(error))
        current, status, cookies = url.partition("#")[0], None, self._cookies or Cookies()
        route = route_of(url)  # It is not sent, but the browser needs it, also after a redirect.
        for _ in range(limits.REDIRECTS + 1):
            if objection := await self._objection(target, errand.purpose):
                return Reply(current, url, status, outcome=objection[0], error=objection[1])
            answer = await self._send(target, errand, cookies)
            status = answer.status
            is_last = answer.outcome != "ok" or status not in REDIRECT_STATUSES
            if "set-cookie" in answer.headers and self.scope.owns(target) and not (is_last and self._cookies):
                cookies = cookies.after(target, answer.headers["set-cookie"].split("\n"))
            if is_last:
                if self._cookies is None and errand.purpose == "page" and answer.outcome == "ok":
                    self._cookies = cookies
                return Reply(
                    current + route,
                    url,
                    status,
                    answer.headers,
                    answer.body,
                    outcome=answer.outcome,
                    error=answer.error,
                )
            try:
                previous, target = target, parse_url(answer.headers["location"], target)
            except ValueError as error:
                return Reply(current, url, status, outcome="refused", error=f"a redirect was refused: {error}")
            current, errand = str(target), _redirected(errand, answer, previous.origin() == target.origin())
        return Reply(current, url, status, outcome="refused", error=f"more than {limits.REDIRECTS} redirects")

    async def _objection(self, url: URL, purpose: Purpose) -> tuple[Outcome, str] | None:
        if purpose == "page" and (reason := self.scope.objection(url)):
            return "disallowed", reason
        if purpose != "page" and acts(url.raw_path, url.raw_query_string):
            return "disallowed", "this request would do something, such as fill a cart or log out"
        if purpose == "robots" or (purpose != "page" and not self.scope.owns(url)):
            return None
        robots = await self._robots_for(url)
        if failure := robots.unreachable:
            return failure.outcome, f"robots.txt cannot be read, so nothing may be fetched: {failure.error}"
        return None if robots.allows(str(url)) else ("disallowed", "robots.txt disallows it")

    async def _send(self, url: URL, errand: _Errand, cookies: Cookies) -> Answer:
        headers = {"accept": _ACCEPT, **errand.headers, "user-agent": self.user_agent, "accept-encoding": _ENCODINGS}
        own = self.scope.owns(url)
        if own:
            from_browser = parse_cookies(headers.get("cookie", ""))
            headers |= self._credentials.for_shop(url, cookies.for_url(url) | from_browser)
        spaced = errand.purpose != "resource"
        request = Request(url, headers, errand.method, errand.body, spaced, patient=own or spaced)
        return await self._transport.send(request, self._pace(url))

    def _pace(self, url: URL) -> Pace:
        host = (url.raw_host or "").removeprefix("www.")
        if host not in self._paces:
            default = 0.0 if is_loopback(host) else DEFAULT_DELAY
            delay = default if self.settings.delay is None else self.settings.delay
            self._paces[host] = Pace(delay, self.settings.concurrency)
        return self._paces[host]

    async def _robots_for(self, url: URL) -> Robots:
        origin = (url.scheme, url.raw_authority)
        if (robots := self._robots.get(origin)) and robots.is_fresh:
            return robots
        async with self._robots_lock:
            if not ((robots := self._robots.get(origin)) and robots.is_fresh):
                reply = await self._follow(str(url.with_path("/robots.txt")), _Errand("robots", {"accept": "*/*"}))
                robots = self._robots[origin] = Robots(reply)
                pace = self._pace(url)
                pace.delay = max(pace.delay, min(robots.delay, LONGEST_WAIT))
            return robots


def _host_of(url: str) -> str | None:
    try:
        return parse_url(url).host_port_subcomponent
    except ValueError:
        return None


def _redirected(errand: _Errand, answer: Answer, same_origin: bool) -> _Errand:
    """What is sent to the next hop, as a browser would decide it."""
    dropped = set() if same_origin else {"cookie", "authorization"}
    if errand.method != "GET" and answer.status not in {307, 308}:
        errand = replace(errand, method="GET", body=None)
        dropped.add("content-type")
    return replace(errand, headers={name: value for name, value in errand.headers.items() if name not in dropped})
