"""The shop's own cookies, kept by the rules of RFC 6265."""

from __future__ import annotations

from collections.abc import Sequence

from aiohttp import CookieJar
from yarl import URL


class Cookies:
    """Never changed, so that one request's redirects cannot affect another's. Make it inside the event loop."""

    def __init__(self, received: Sequence[tuple[URL, list[str]]] = ()) -> None:
        self._received = received
        self._jar = CookieJar(unsafe=True, quote_cookie=False)  # "unsafe" lets a shop at an IP address set cookies.
        for url, headers in received:
            self._jar.update_cookies_from_headers(headers, url)
        self._as_sent = {(cookie.key, cookie.value): cookie.coded_value for cookie in self._jar}  # With any quotes.

    def after(self, url: URL, set_cookie_headers: list[str]) -> Cookies:
        """These cookies, with what a reply from the URL has set or deleted."""
        return Cookies([*self._received, (url, set_cookie_headers)])

    def for_url(self, url: URL) -> dict[str, str]:
        pairs = ((name, cookie.value) for name, cookie in self._jar.filter_cookies(url).items())
        return {pair[0]: self._as_sent.get(pair, pair[1]) for pair in pairs if "".join(pair).isprintable()}
