"""Which URLs belong to the shop."""

from __future__ import annotations

import re

from yarl import URL

from stocktake import limits
from stocktake.crawl.http.actions import acts
from stocktake.crawl.http.guard import is_public
from stocktake.errors import InputError
from stocktake.sites.model import Crawl

_PLAIN = re.compile(r"https?://[a-z0-9.-]+(?::[0-9]{1,4})?/[A-Za-z0-9_~/=&?,+-]*(?:\.[a-z]+)?")


def parse_url(url: str, base: URL | None = None) -> URL:
    """The URL as it will be sent, with no fragment. Raises ValueError, naming the cause."""
    if len(url) > limits.URL_LENGTH:
        raise ValueError(f"the URL is longer than {limits.URL_LENGTH} characters")
    if _PLAIN.fullmatch(url):
        return URL(url, encoded=True)
    try:
        parsed = URL(url.strip())
        parsed = base.join(parsed) if base else parsed
        usable = parsed.scheme in {"http", "https"} and parsed.raw_host and parsed.host and parsed.port
    except ValueError as error:
        raise ValueError(f"not a valid URL ({error})") from error
    if not usable:
        raise ValueError("not an http or https URL")
    return parsed.with_fragment(None).with_user(None)


class Scope:
    """The start URL's host and the site's `hosts`, each with and without www."""

    def __init__(self, start_url: str, settings: Crawl) -> None:
        self.start = _given(start_url)
        further = [_given(host if "://" in host else f"http://{host}") for host in settings.hosts]
        self._authorities = {_authority(url) for url in (self.start, *further)}
        self._exclude = [re.compile(pattern) for pattern in settings.exclude]
        # Hosts that may lie in a private network: the user has said so, by the name itself or under `hosts`.
        named = further if is_public(self.start.raw_host or "") else [self.start, *further]
        self.trusted = {url.raw_host or "" for url in named}
        self.trusted |= {www + _authority(url)[0] for url in named for www in ("", "www.")}

    def owns(self, url: URL) -> bool:
        return _authority(url) in self._authorities

    def objection(self, url: URL) -> str | None:
        """Why the crawl does not go there, robots.txt apart."""
        if not self.owns(url):
            return f"{url.host_port_subcomponent} is not one of the site's hosts (see crawl.hosts)"
        if acts(url.raw_path, url.raw_query_string):
            return "following this link would do something, such as fill a cart or log out"
        if self._exclude and any(pattern.search(str(url)) for pattern in self._exclude):
            return "it matches crawl.exclude"
        return None


def _given(url: str) -> URL:
    try:
        return parse_url(url)
    except ValueError as error:
        raise InputError(f"{url[:200]!r}: {error}") from error


def _authority(url: URL) -> tuple[str, int | None]:
    port = url.explicit_port
    return (url.raw_host or "").rstrip(".").removeprefix("www."), None if port in {80, 443} else port
