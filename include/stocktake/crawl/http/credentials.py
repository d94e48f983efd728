"""What we say about ourselves, and the secrets that only the shop may see."""

from __future__ import annotations

import base64
import re
from collections.abc import Mapping
from urllib.parse import unquote, urlsplit

from yarl import URL

from stocktake import __version__
from stocktake.crawl.http.robots import TOKEN
from stocktake.errors import InputError
from stocktake.sites.model import Crawl
from stocktake.sites.secrets import Secrets, resolve

_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_SHORTEST_SECRET = 8  # A shorter value, such as "EUR", also occurs in pages by chance.
_REDACTED = "[secret]"


class Credentials:
    def __init__(self, start_url: str, settings: Crawl, secrets: Secrets) -> None:
        self._secrets = secrets
        self._hidden: list[str] = []
        contact = f"; +{self._value('contact', settings.contact)}" if settings.contact else ""
        self.user_agent = f"{TOKEN}/{__version__} (product catalog crawler{contact})"
        self._headers = {name.lower(): self._value(f"headers.{name}", text) for name, text in settings.headers.items()}
        self._cookies = {name: self._value(f"cookies.{name}", text) for name, text in settings.cookies.items()}
        for name in [*self._headers, *self._cookies]:
            if not _HEADER_NAME.fullmatch(name):
                raise InputError(f"crawl: {name!r} is not a valid name for a header or cookie")
        self._cookies = parse_cookies(self._headers.pop("cookie", "")) | self._cookies
        start = urlsplit(start_url)
        self._needs_tls = start.scheme == "https"
        if start.username:
            login = self._value("source", unquote(f"{start.username}:{start.password or ''}"))
            self._headers.setdefault("authorization", "Basic " + base64.b64encode(login.encode()).decode())
        self.proxy = self._proxy(settings.proxy) if settings.proxy else None

    def for_shop(self, url: URL, cookies: Mapping[str, str]) -> dict[str, str]:
        """Headers for one of the site's own hosts. The site file's cookies win over those that the shop has set."""
        private = url.scheme == "https" or not self._needs_tls
        headers = dict(self._headers) if private else {}
        if private and (cookies or self._cookies):
            headers["cookie"] = "; ".join(f"{name}={value}" for name, value in {**cookies, **self._cookies}.items())
        return headers

    def scrub_text(self, text: str) -> str:
        for secret in self._hidden:
            text = text.replace(secret, _REDACTED)
        return text

    def scrub(self, body: bytes) -> bytes:
        """Shops echo tokens into their pages, and pages are archived."""
        for secret in self._hidden:
            body = body.replace(secret.encode(), _REDACTED.encode())
        return body

    def _value(self, key: str, text: str) -> str:
        value = resolve(text, self._remember).strip()
        if re.search(r"[\x00-\x08\x0a-\x1f\x7f]", value):
            raise InputError(f"crawl.{key} holds a line break or another control character")
        return value

    def _remember(self, reference: str) -> str | None:
        value = self._secrets(reference)
        # A connection's host or login is no secret to the shop's pages, which may well name it.
        if value and len(value.strip()) >= _SHORTEST_SECRET and not reference.endswith((".host", ".login")):
            self._hidden.append(value.strip())
        return value

    def _proxy(self, text: str) -> URL:
        text = self._value("proxy", text)
        try:
            proxy = URL(text if "://" in text else f"http://{text}")
        except ValueError:
            proxy = URL()
        if proxy.scheme not in {"http", "https"} or not proxy.raw_host:
            raise InputError("crawl.proxy must be an http or https URL, such as http://user:password@proxy:3128")
        if proxy.raw_password:
            self._hidden.append(f"{proxy.raw_user}:{proxy.raw_password}@")
        return proxy


def parse_cookies(header: str) -> dict[str, str]:
    """The pairs of a request's Cookie header."""
    split = (pair.strip().partition("=") for pair in header.split(";"))
    return {name: value for name, equals, value in split if name and equals and (name + value).isprintable()}
