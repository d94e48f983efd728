"""Downloads from Icecat: with credentials, patient with 429, and never to another host."""

from __future__ import annotations

import gzip
import sys
import tempfile
import time
import zlib
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPException
from typing import IO, Any, cast
from urllib import request
from urllib.error import HTTPError
from urllib.parse import quote, urlsplit

from lxml import etree
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from stocktake import limits
from stocktake.errors import InputError, StocktakeError
from stocktake.sites.model import Icecat
from stocktake.sites.secrets import Secrets, resolve

ATTEMPTS = 5
FIRST_WAIT_SECONDS = 1.0
_LONGEST_WAIT_SECONDS = 300
_TIMEOUT_SECONDS = 60
_LOOPBACK = frozenset({"127.0.0.1", "::1", "localhost"})


class IcecatError(StocktakeError):
    """Icecat is unreachable, refuses the account, or sent something unreadable."""


class NotAvailable(IcecatError):
    """Icecat answered that this one file is absent, unreleased or outside the subscription."""


class _SameHostRedirects(request.HTTPRedirectHandler):
    def redirect_request(self, asked: request.Request, *reply: Any) -> request.Request | None:
        """Refuses another host, to which urllib would take the credentials along."""
        target = urlsplit(reply[-1])
        if target[:2] != urlsplit(asked.full_url)[:2]:
            raise IcecatError(f"{asked.full_url} redirects to {target.netloc}, which is not given the credentials")
        return super().redirect_request(asked, *reply)


class Client:
    def __init__(self, settings: Icecat, secrets: Secrets) -> None:
        self._base = settings.base_url.rstrip("/") + "/"
        address = urlsplit(self._base)
        is_local = address.hostname in _LOOPBACK
        if address.scheme != "https" and not (is_local and address.scheme == "http"):
            raise InputError("icecat.base_url must start with https://, since credentials are sent to it")
        self._headers = {"User-Agent": "Stocktake", "Accept-Encoding": "gzip", **_credentials(settings, secrets)}
        self._opener = request.build_opener(_SameHostRedirects, request.ProxyHandler({} if is_local else None))
        self._paused_until = 0.0  # Shared, so that a 429 holds back every thread.

    @contextmanager
    def open(self, path: str, max_bytes: int) -> Iterator[IO[bytes]]:
        """The file, unpacked. It is saved first, so that slow parsing cannot time the connection out."""
        with tempfile.SpooledTemporaryFile(limits.MIB) as saved:
            self._download(self._base + quote(path.lstrip("/")), saved, max_bytes)
            file = cast(IO[bytes], saved)
            try:
                for _ in range(2):  # A .gz file may be gzipped again in transfer.
                    file.seek(0)
                    is_packed = file.read(2) == b"\x1f\x8b"
                    file.seek(0)
                    file = cast(IO[bytes], gzip.GzipFile(fileobj=file, mode="rb")) if is_packed else file
                yield file
            except (etree.XMLSyntaxError, InputError, gzip.BadGzipFile, EOFError, zlib.error) as error:
                raise IcecatError(f"Icecat's {path} cannot be read: {error}") from error

    def _download(self, url: str, file: IO[bytes], max_bytes: int) -> None:
        failures = retry_if_exception_type((OSError, HTTPException))
        retrying = Retrying(retry=failures, stop=stop_after_attempt(ATTEMPTS), before_sleep=self._pause, reraise=True)
        try:
            retrying(self._copy, url, file, max_bytes)
        except (OSError, HTTPException) as error:
            raise IcecatError(f"{url} could not be fetched in {ATTEMPTS} attempts: {_reason(error)}") from error

    def _pause(self, state: RetryCallState) -> None:
        """Holds back every thread for as long as Icecat asks, or else twice as long as the last time."""
        error = state.outcome.exception() if state.outcome else None
        wait = wait_exponential(FIRST_WAIT_SECONDS)(state)
        if isinstance(error, HTTPError):
            with suppress(InvalidHeader):
                wait = Retry(retry_after_max=sys.maxsize).parse_retry_after(error.headers.get("Retry-After", ""))
        if wait > _LONGEST_WAIT_SECONDS:
            raise IcecatError(f"Icecat answered {_reason(error)} and asks for a pause of {wait:.0f} s")
        self._paused_until = max(self._paused_until, time.monotonic() + wait)

    def _copy(self, url: str, file: IO[bytes], max_bytes: int) -> None:
        time.sleep(max(0.0, self._paused_until - time.monotonic()))
        file.seek(0)
        file.truncate()
        try:
            reply = self._opener.open(request.Request(url, headers=self._headers), timeout=_TIMEOUT_SECONDS)
        except HTTPError as refusal:
            refusal.close()
            _raise_if_final(url, refusal.code)
            raise
        with reply:
            while block := reply.read(limits.MIB):
                file.write(block)
                if file.tell() > max_bytes:
                    raise NotAvailable(f"{url} is larger than {max_bytes // limits.MIB} MiB")
            if reply.length:
                raise ConnectionError("the reply was cut short")


def _credentials(settings: Icecat, secrets: Secrets) -> dict[str, str]:
    if settings.token:
        token = resolve(settings.token, secrets).strip()
        if not (token.isascii() and token.isprintable()):
            raise InputError("icecat.token holds characters that no token has")
        return {"Api-Token": token}
    if not (settings.username and settings.password):
        raise InputError("Icecat needs an account: give icecat.token, or icecat.username and icecat.password")
    login = f"{resolve(settings.username, secrets)}:{resolve(settings.password, secrets)}"
    return {"Authorization": f"Basic {b64encode(login.encode()).decode()}"}


def _raise_if_final(url: str, status: int) -> None:
    advice = "check the credentials and, with a password, the account's list of allowed IP addresses"
    if status == 401:
        raise IcecatError(f"Icecat refused the account (HTTP 401): {advice}")
    if 400 <= status < 500 and status not in {408, 429}:
        raise NotAvailable(f"Icecat answered HTTP {status} for {url}" + (f": {advice}" if status == 403 else ""))


def _reason(error: BaseException | None) -> str:
    return f"HTTP {error.code}" if isinstance(error, HTTPError) else str(getattr(error, "reason", error))
