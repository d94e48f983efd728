"""The demo shop's server."""

from __future__ import annotations

import hashlib
import json
import socket
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple, Self

from stocktake.demo.pages import DESIGNS, Answer, Storefront, product_path
from stocktake.demo.products import DemoProduct, knowledge_line, make_products
from stocktake.errors import InputError


class Request(NamedTuple):
    method: str
    path: str  # With the query.
    status: int


class DemoShop(Storefront):
    """Serves inside a `with` block. Change `products`, `design`, `markup` or `outage` at any time."""

    def __init__(
        self, products: int = 40, seed: int = 0, port: int = 0, name: str = "Larkfield Supply", design: str = "classic"
    ) -> None:
        if design not in DESIGNS:
            raise InputError(f"the demo shop has no design {design!r}; choose from {', '.join(DESIGNS)}")
        super().__init__(name, make_products(products, seed), design)
        self.port = port
        self.outage = False  # While true, every request is answered with 503.
        self.requests: list[Request] = []

    def __enter__(self) -> Self:
        try:
            self._server = _Server(self)
        except (OSError, OverflowError) as error:
            raise InputError(f"the demo shop cannot listen on port {self.port}: {error}") from error
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}/"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()
        for connection in list(self._server.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def product_url(self, product: DemoProduct) -> str:
        return self.url + product_path(product)[1:]

    def write_knowledge(self, path: str | Path) -> Path:
        """A knowledge base in JSONL for every other product."""
        with Path(path).open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(knowledge_line(product)) + "\n" for product in self.products[::2])
        return Path(path)


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, shop: DemoShop) -> None:
        self.shop = shop
        self.connections: set[socket.socket] = set()
        super().__init__(("127.0.0.1", shop.port), _Handler)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # A client may hang up whenever it likes.
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = 1 << 16

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        try:
            super().handle()
        finally:
            self.server.connections.discard(self.connection)

    def do_GET(self) -> None:
        shop = self.server.shop
        answer = Answer(b"Closed for maintenance.", "text/plain", 503) if shop.outage else shop.answer(self.path)
        etag = f'"{hashlib.blake2b(answer.body, digest_size=8).hexdigest()}"'
        status = 304 if answer.status == 200 and self.headers["If-None-Match"] == etag else answer.status
        shop.requests.append(Request(self.command, self.path, status))
        self.send_response(status)
        if answer.status == 200:
            self.send_header("ETag", etag)
        if answer.location:
            self.send_header("Location", answer.location)
        if status != 304:
            self.send_header("Content-Type", answer.content_type)
            self.send_header("Content-Length", str(len(answer.body)))
        self.end_headers()
        if status != 304 and self.command != "HEAD":
            self.wfile.write(answer.body)

    do_HEAD = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        """`DemoShop.requests` is the log."""
