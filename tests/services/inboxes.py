"""A mail server and a webhook on loopback, which keep what they are sent."""

import email
import email.policy
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller

from tests.services.ports import free_ports


class Inbox(list):
    """Pairs of a title and a body."""

    address = ""
    is_down = False
    last = None  # The last mail, or the path of the last request.

    async def handle_DATA(self, server, session, envelope):
        self.last = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.append((self.last["subject"], self.last.get_content().replace("\r\n", "\n").strip()))
        return "250 OK"


@contextmanager
def mail_server():
    inbox, (port,) = Inbox(), free_ports(1)
    inbox.address = f"mailto://127.0.0.1:{port}?from=stocktake@own.example&to=pricing@own.example"
    server = Controller(inbox, "127.0.0.1", port, ready_timeout=30)
    server.start()
    try:
        yield inbox
    finally:
        server.stop()


@contextmanager
def webhook():
    inbox = Inbox()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if not inbox.is_down:
                inbox.last = self.path
                inbox.append((sent["title"], sent["message"]) if "title" in sent else sent)
            self.send_response(500 if inbox.is_down else 200)
            self.end_headers()
            self.wfile.write(b"ok")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        inbox.address = f"http://127.0.0.1:{server.server_port}/hook?key=1"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield inbox
        server.shutdown()
