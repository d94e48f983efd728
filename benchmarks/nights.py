"""Three runs on a static shop: a first night, an unchanged second, and a first again with a fifth of replies faulty.

python -m benchmarks.nights FOLDER
"""

import random
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from datetime import timedelta
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import duckdb

from stocktake.archive.store import Archive
from stocktake.pipeline.job import today
from stocktake.storage import open_store

FAULTS = ("429", "503", "reset", "truncate")


class Handler(SimpleHTTPRequestHandler):
    share, chance = 0.0, random.Random(0)

    def do_GET(self):
        self.fault = self.chance.choice(FAULTS) if self.chance.random() < self.share else None
        if self.fault in {"429", "503"}:
            self.send_error(int(self.fault))
        elif self.fault == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()
        else:
            super().do_GET()

    def copyfile(self, source, outputfile):
        body = source.read()
        outputfile.write(body[: len(body) // 2] if self.fault else body)

    def log_message(self, *_):
        pass


def night(address: str, home: Path, number: int) -> tuple[dict, list]:
    """The crawl's summary, and the catalog's rows."""
    day = today() + timedelta(days=number)
    command = [sys.executable, "-m", "stocktake", "run", address, "--home", home, "--date", str(day)]
    subprocess.run(command, check=True, capture_output=True)
    with duckdb.connect(home / "catalog.duckdb", read_only=True) as catalog:
        [(site,)] = catalog.sql("SELECT DISTINCT site FROM products").fetchall()
        views = {
            "products": "product_id, url, name, sku, price, currency, availability",
            "specs": "product_id, section, name, value",
            "variants": "product_id, variant_id, options, sku, price",
        }
        rows = [catalog.sql(f"SELECT {views[view]} FROM {view} ORDER BY ALL").fetchall() for view in views]
    return Archive(open_store(home), site).day(day).summary, rows


def main(folder: str) -> None:
    handler = partial(Handler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, tempfile.TemporaryDirectory() as homes:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address, first = f"http://127.0.0.1:{server.server_port}/", None
        print("| Run | Requests | MB | Of the first night's | Products, pairs, variants | Equals the first |")
        print("|---" * 6 + "|")
        for name, home, number, share in (("First", "a", 0, 0), ("Second", "a", 1, 0), ("Faulty", "b", 0, 0.2)):
            Handler.share = share
            summary, rows = night(address, Path(homes, home), number)
            first = first or (summary["bytes"], rows)
            cost = f"{summary['requests']} | {summary['bytes'] / 1e6:.1f} | {summary['bytes'] / first[0]:.1%}"
            print(
                f"| {name} | {cost} | {', '.join(str(len(view)) for view in rows)} | {rows == first[1]} |", flush=True
            )


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
