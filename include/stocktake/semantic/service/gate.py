"""What every request passes first: the token, the Host check, and the turn from a proxy request into an API request."""

from __future__ import annotations

import base64
import hmac
import ipaddress
import re

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

PROXY_PATH = "/proxy"
PROXY_TARGET = "stocktake.proxy_target"  # A key of the ASGI scope, which no client can set.

_NO_TUNNELS = (
    "This proxy opens no tunnels, because it must read a page to answer with its data. "
    "For an https page, ask for /turtle/https://... or /scrape?url=https://..."
)


def is_loopback_name(host: str) -> bool:
    """Stricter than a resolver: only a name that no one else's DNS can answer for."""
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Gate:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        proxied = not scope["raw_path"].startswith(b"/")
        if refusal := self._refusal(scope["method"], Headers(scope=scope), proxied):
            await refusal(scope, receive, send)
            return
        if proxied:
            target = raw_target(scope)
            scope = {**scope, "path": PROXY_PATH, "raw_path": PROXY_PATH.encode(), PROXY_TARGET: target}
        await self._app(scope, receive, send)

    def _refusal(self, method: str, headers: Headers, proxied: bool) -> JSONResponse | None:
        if self._token and not self._has_token(headers, proxied):
            status, challenge = (407, "Proxy-Authenticate") if proxied else (401, "WWW-Authenticate")
            message = "send the service's token, as a bearer token or as the password of any user"
            return error_response(status, message, {challenge: 'Basic realm="stocktake"'})
        if method == "CONNECT":  # Clients show the headers of this answer at most, never its body.
            return error_response(501, _NO_TUNNELS, {"Stocktake-Error": _NO_TUNNELS, "Connection": "close"})
        if proxied:
            readable = method in {"GET", "HEAD"}
            return None if readable else error_response(405, "the proxy only reads pages", {"Allow": "GET, HEAD"})
        # A web page can point its own name at 127.0.0.1, but cannot make a browser send our name, or the token.
        host = re.sub(r":\d*$", "", headers.get("host", "localhost"))
        if not self._token and not is_loopback_name(host):
            return error_response(421, "without a token, this service answers only to localhost and loopback addresses")
        return None

    def _has_token(self, headers: Headers, proxied: bool) -> bool:
        scheme, _, given = headers.get("proxy-authorization" if proxied else "authorization", "").partition(" ")
        secret = given.strip().encode("latin-1")
        if scheme.lower() == "basic":
            try:
                secret = base64.b64decode(secret).partition(b":")[2]
            except ValueError:
                return False
        return scheme.lower() in {"basic", "bearer"} and hmac.compare_digest(secret, (self._token or "").encode())


def raw_target(scope: Scope) -> str:
    """The request's path and query as the client wrote them, with nothing decoded."""
    query = scope["query_string"]
    return (scope["raw_path"] + (b"?" + query if query else b"")).decode("utf-8", "replace")


def error_response(status: int, message: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"error": message.encode(errors="replace").decode()}, status, headers)
