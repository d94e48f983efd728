"""Time and memory of matching one shop against another ten times its size, through the catalog.

python -m benchmarks.matching_scale [--offers N]

Each build runs in a process of its own. Its CPU seconds are given for matching alone, and for the whole build.
"""

from __future__ import annotations

import argparse
import multiprocessing
import resource
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import islice
from zlib import crc32

from benchmarks.matching_generated import generate
from stocktake.catalog import database, matching
from stocktake.catalog.publish import publish_day
from stocktake.catalog.records import Observation, RecordWriter
from stocktake.matching.offers import Offer
from stocktake.record import Record, Spec
from stocktake.storage import Store, open_store

LARGE, SMALL = "voltmart", "gizmo"


def publish(store: Store, site: str, day: int, offers: Iterable[Offer]) -> None:
    with store.writing("staged.parquet") as path, RecordWriter(path) as writer:
        for offer in offers:
            record = Record("", None, "product", offer.name, offer.brand, None, offer.gtin, offer.mpn, Decimal(9 + day))
            record.currency, record.specs = "EUR", [Spec(*pair) for pair in offer.specs.items()]
            writer.add(Observation(offer.product_id, record, datetime.now(UTC), True, ""))
    publish_day(store, site, date(2026, 3, day), ["staged.parquet"], rules_version="1")


def build(home: str, night: str) -> None:
    update, seconds = matching.update_matches, []

    def timed(*given, **options) -> None:
        start = time.process_time()
        update(*given, **options)
        seconds.append(time.process_time() - start)

    matching.update_matches = timed
    start = time.process_time()
    database.rebuild(open_store(home))
    whole, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    with database.open_catalog(home) as catalog:
        right, found, true = catalog.execute(f"""
            SELECT count(*) FILTER (product_id = other_product_id), count(*),
                (SELECT count(*) - count(DISTINCT product_id) FROM products)
            FROM matches WHERE site = '{SMALL}'""").fetchall()[0]
    print(
        f"| {night} | {seconds[0]:.0f} | {whole:.0f} | {peak:.0f} | {right / found:.3f} | {right / true:.3f} |",
        flush=True,
    )


def nights(home: str, size: int) -> None:
    store, small = open_store(home), []

    def large() -> Iterator[Offer]:
        for offer in generate("tuning", 33 * size):
            if offer.site == LARGE:
                yield offer
            elif offer.site == SMALL and crc32(offer.product_id.encode()) % 10 == 0:
                small.append(offer)

    def run(night: str) -> None:
        process = multiprocessing.get_context("spawn").Process(target=build, args=(home, night))
        process.start()
        process.join()

    publish(store, LARGE, 1, islice(large(), 10 * size))
    print(f"{len(small):,} offers against {10 * size:,}")
    print("| Night | Matching, s | Whole build, s | Peak, MB | Precision | Recall |")
    publish(store, SMALL, 1, small)
    run("The first")
    publish(store, SMALL, 2, small)
    run("Every price of the small shop changed")
    publish(store, SMALL, 3, (replace(o, name=f"New {o.name}") if n % 100 == 0 else o for n, o in enumerate(small)))
    run("1% of its names changed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--offers", type=int, default=100_000, help="about so many in the small shop")
    with tempfile.TemporaryDirectory() as home:
        nights(home, parser.parse_args().offers)


if __name__ == "__main__":
    main()
