"""What verification costs: its CPU time beside the rest of a night's, and its memory on 10,000 and 100,000 rows.

python -m benchmarks.verification cpu [FOLDER ...]    # saved shops to serve; by default the demo shop
python -m benchmarks.verification memory
"""

from __future__ import annotations

import multiprocessing
import resource
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from stocktake.archive.statements import Statement
from stocktake.catalog.engine import scan
from stocktake.catalog.publish import publish_day, published_records
from stocktake.catalog.records import Observation, RecordWriter, scan_records
from stocktake.demo.shop import DemoShop
from stocktake.pipeline import check, repair, shards
from stocktake.pipeline.job import today
from stocktake.pipeline.runner import run_site
from stocktake.quality.evidence import Evidence, Observer
from stocktake.quality.rows import RowSource, write_listed
from stocktake.quality.trust import learn_trust
from stocktake.quality.verification import verify_rows
from stocktake.quality.verifier import Rulings, Verifier
from stocktake.record import Record, Spec
from stocktake.sites.model import Site
from stocktake.storage import open_store

PARTS = [(Observer, "evidence"), (check, "row_source"), (check, "verify"), (repair, "look_again")]
DEMO_PRODUCTS = 3000


def cpu_seconds() -> float:
    """Of this process and the children that have ended, such as the browser."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def time_parts(spent: Counter[str]) -> None:
    def timed(name: str, function: Any) -> Any:
        def call(*arguments: Any) -> Any:
            started = cpu_seconds()
            result = function(*arguments)
            spent[name] += cpu_seconds() - started
            return result

        return call

    for owner, name in PARTS:
        setattr(owner, name, timed(name, getattr(owner, name)))
    shards.core_count = lambda: 1  # Workers would not be timed.


def serve(folder: str | None, pipe: Connection) -> None:
    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_: Any) -> None:
            pass

    if folder:
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder))
        pipe.send(f"http://127.0.0.1:{server.server_port}/")
        server.serve_forever()
    with DemoShop(DEMO_PRODUCTS) as shop:
        pipe.send(shop.url)
        pipe.recv()


@contextmanager
def served(folder: str | None) -> Iterator[str]:
    pipe, far_end = multiprocessing.Pipe()
    server = multiprocessing.get_context("spawn").Process(target=serve, args=(folder, far_end), daemon=True)
    server.start()
    try:
        yield pipe.recv()
    finally:
        server.kill()
        server.join()


def cpu(folders: list[str]) -> None:
    spent: Counter[str] = Counter()
    time_parts(spent)
    print("| Shop | Night | Products | CPU s | Evidence | Rows | Second look | Added |\n" + "|---" * 8 + "|")
    for folder in folders or [None]:
        with served(folder) as address, tempfile.TemporaryDirectory() as home:
            site = Site(name="shop", source={"homepage": address})
            for number, night in enumerate(("first", "unchanged")):
                spent.clear()
                started = cpu_seconds()
                run = run_site(open_store(home), site, today() + timedelta(days=number))
                total = cpu_seconds() - started
                parts = (total, spent["evidence"], spent["row_source"] + spent["verify"], spent["look_again"])
                added = f"{spent.total() / (total - spent.total()):.0%}"
                cells = [Path(folder or "demo").name, night, run.products, *(f"{part:.1f}" for part in parts), added]
                print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def two_nights(products: int) -> None:
    """Verify and publish made-up rows twice. The second time every page has changed, and a tenth is disputed."""
    with tempfile.TemporaryDirectory() as home:
        store, days = open_store(home), [date(2026, 3, 1), date(2026, 3, 2)]
        cards = ((str(n), [Statement("card", "", f"Kettle {n}", Decimal(10 + n))]) for n in range(products))
        with store.writing("listed") as path:
            write_listed(path, cards)
        for night, day in enumerate(days):
            with store.writing("records") as path, RecordWriter(path) as writer:
                for number in range(products):
                    writer.add(_observation(number, night))
            yesterday = scan_records(store, published_records(store, "shop", days[0])) if night else None
            source = RowSource(scan_records(store, ["records"]), scan(store, ["listed"]), yesterday, None)
            trusts = learn_trust(source.rows(f"hash(product_id) % {products // 2000} = 0"), ())
            started = time.process_time()
            with store.writing("marks") as path:
                verify_rows(Verifier(trusts, {}, Rulings(), can_fetch=True), source.rows(), path)
            seconds, peak = time.process_time() - started, _peak_mib()
            if not night:
                publish_day(store, "shop", day, ["records"], rules_version=1, marks_key="marks")
        publish_day(store, "shop", days[1], ["records"], rules_version=1, marks_key="marks")
    print(f"| {products} | {seconds / products * 1e6:.0f} | {peak:.0f} | {_peak_mib():.0f} |", flush=True)


def _observation(number: int, night: int) -> Observation:
    price = Decimal(10 + number + (night and number % 10 == 0))
    specs = [Spec(f"Feature {n}", f"{number * n} g") for n in range(12)]
    record = Record(str(number), None, "product", f"Kettle {number}", price=price, currency="EUR", specs=specs)
    evidence = Evidence({"json-ld": {"name": record.name, "currency": "EUR"}}, {"price": "€<price>"}, is_plain=True)
    return Observation(str(number), record, datetime.now(UTC), True, f"{number} {night}", evidence=evidence.to_json())


def _peak_mib() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def memory() -> None:
    print("| Rows | CPU µs a row | Peak MiB, verified | Peak MiB, published |\n" + "|---" * 4 + "|", flush=True)
    for products in (10_000, 100_000):
        process = multiprocessing.get_context("spawn").Process(target=two_nights, args=(products,))
        process.start()
        process.join()


if __name__ == "__main__":
    part = sys.argv[1] if len(sys.argv) > 1 else None
    cpu(sys.argv[2:]) if part == "cpu" else memory() if part == "memory" else sys.exit(__doc__)
