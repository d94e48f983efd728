"""A loopback server whose every reply a test decides, and a resolver that knows only loopback."""

import socket
import struct
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiohttp.abc import AbstractResolver


@dataclass
class Answer:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    fault: str | None = None  # reset, drip, truncate, unframed, or unframed-truncate


@dataclass
class Seen:
    method: str
    path: str
    headers: dict
    body: bytes
    at: float
    status: int | None = None


def redirect(location, status=301, **headers):
    return Answer(status=status, headers={"Location": location, **headers})


class Server:
    """`routes` maps a path to a body, an Answer, a list of them to give in turn, or a function of the request."""

    def __init__(self, routes=None):
        self.routes = routes or {}
        self.seen = []
        self.connections = 0

    def __enter__(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def paths(self):
        return [request.path for request in self.seen if request.path != "/robots.txt"]

    def answer(self, request):
        route = self.routes.get(request.path, Answer("not here", 404))
        if isinstance(route, list):
            route = route.pop(0) if len(route) > 1 else route[0]
        route = route(request) if callable(route) else route
        return route if isinstance(route, Answer) else Answer(route)


class LoopbackResolver(AbstractResolver):
    """Every name is 127.0.0.1, so that even a broken guard would reach only the test's own servers."""

    async def resolve(self, host, port=0, family=socket.AF_INET):
        return [{"hostname": host, "host": "127.0.0.1", "port": port, "family": socket.AF_INET, "proto": 0, "flags": 0}]

    async def close(self):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        self.server.owner.connections += 1
        super().setup()

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Seen(self.command, self.path, headers, body, time.monotonic())
        self.server.owner.seen.append(request)
        answer = self.server.owner.answer(request)
        request.status = answer.status
        self.close_connection = bool(answer.fault)
        if answer.fault == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()
        else:
            self._send(answer)

    do_POST = do_PUT = do_DELETE = do_GET

    def _send(self, answer):
        body, fault = answer.body.encode() if isinstance(answer.body, str) else answer.body, answer.fault or ""
        length = {} if "unframed" in fault else {"Content-Length": len(body)}
        self.send_response(answer.status)
        for name, value in {"Content-Type": "text/html; charset=utf-8", **length, **answer.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        with suppress(OSError):
            while fault == "drip" and body:
                self.wfile.write(body[:1])
                body = body[1:]
                time.sleep(0.02)
            self.wfile.write(body[: len(body) // 2] if "truncate" in fault else body)

    def log_message(self, *_):
        pass
