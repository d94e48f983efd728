"""A stand-in for Icecat on loopback."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.asked.append(self.path)
        status, headers, body = 404, {}, b""
        if server.token != (self.headers["Api-Token"] or self.headers["Authorization"]):
            status = 401
        elif server.failures.get(self.path):
            status, headers = server.failures[self.path].pop(0)
        elif self.path in server.files:
            status, body = 200, server.files[self.path]
        self.send_response(status)
        for name, value in ({"Content-Length": str(len(body))} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving():
    """`files` maps paths to bodies. `failures` maps paths to (status, headers) answers that come first."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.failures, server.asked, server.token = {}, {}, [], "s3cret"
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
