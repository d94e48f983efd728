import itertools
import random
import resource
import subprocess
import sys
import threading
import time
from dataclasses import replace

import pytest

from stocktake.archive.store import Archive
from stocktake.crawl.refresh import journal
from stocktake.storage import open_store
from stocktake.storage.store import StorageError
from tests.crawl.loopback import Answer
from tests.crawl.refresh.night_shop import Shop, bodies, day, entries, product_page

CRAWL = """
import sys
from datetime import date
from stocktake.crawl.refresh import journal
from stocktake.crawl.refresh.collect import collect
from stocktake.sites.model import Site
from stocktake.storage import open_store
journal.SEGMENT_BYTES = int(sys.argv[3])
collect(open_store(sys.argv[1]), Site.model_validate_json(sys.argv[2]), date(2026, 3, 1))
"""


def crawler(store, shop, segment_bytes, **options):
    command = [sys.executable, "-c", CRAWL, store.location, shop.site().model_dump_json(), str(segment_bytes)]
    return subprocess.Popen(command, **options)


@pytest.mark.parametrize("kind", ["urls", "homepage"])
def test_a_fifth_of_replies_failing_changes_nothing(tmp_path, kind):
    chance = random.Random(4)

    def trouble(request, answer):
        faults = [Answer("", 429), Answer("", 503), Answer(fault="reset"), replace(answer, fault="truncate")]
        return chance.choice(faults) if chance.random() < 0.2 else answer

    clean, flaky = open_store(tmp_path / "clean"), open_store(tmp_path / "flaky")
    with Shop(80) as shop:
        calm = shop.night(clean, 1, kind)
        shop.trouble = trouble
        assert shop.night(flaky, 1, kind)["requests"] > 1.1 * calm["requests"]
    assert bodies(flaky, 1) == shop.products
    assert Archive(flaky, "shop").day(day(1)).digest == Archive(clean, "shop").day(day(1)).digest


@pytest.mark.parametrize("next_day", [1, 2])
def test_a_killed_crawl_resumes_and_transfers_no_page_twice(store, next_day):
    released = threading.Event()
    with Shop(40) as shop:
        early, turns = set(), itertools.count()

        def stall_after_25_pages(request, answer):
            if request.path in shop.products and next(turns) < 25:
                early.add(request.path)
            elif request.path in shop.products:
                released.wait(60)
            return answer

        shop.trouble = stall_after_25_pages
        with crawler(store, shop, 40_000) as process:
            try:
                while sum(len(file.read_bytes().splitlines()) for file in _journals(store)) < 25:
                    assert process.poll() is None
                    time.sleep(0.05)
            finally:
                process.kill()
        released.set()
        for file in store.workspace("crawl/shop").glob("2026*"):  # As if the kill had come in the middle of a write.
            file.write_bytes(file.read_bytes() + b'[["half')
        assert Archive(store, "shop").days() == []
        shop.night(store, next_day)
    assert {request.path for request in shop.seen if request.status == 200} == set(shop.products) - early
    assert len(shop.paths) == (15 if next_day == 1 else 40)
    assert bodies(store, next_day) == shop.products
    assert all(entry.seen for entry in entries(store, next_day).values())
    assert _journals(store) == []


def _journals(store):
    found = {file.name: file for file in store.root.glob("[.s]*/**/*.jsonl") if ".partial" not in file.parts}
    return [_Vanishing(file) for file in found.values()]


class _Vanishing:
    """The crawl may move a journal while the test looks at it."""

    def __init__(self, path):
        self.path = path

    def read_bytes(self):
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return b""


def test_a_full_disk_is_a_clear_error_and_the_next_run_carries_on(store):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    with Shop(60) as shop:
        with crawler(store, shop, journal.SEGMENT_BYTES, preexec_fn=small_disk, stderr=subprocess.PIPE) as process:
            assert b"StorageError: cannot write in" in process.communicate()[1]
        shop.night(store, 1)
    assert len(shop.paths) < 50
    assert bodies(store, 1) == shop.products


@pytest.mark.parametrize(
    ("damage", "fewest", "most"),
    [
        (lambda data: data[: len(data) * 3 // 4], 3, 4),
        (lambda data: data[:9000] + bytes([data[9000] ^ 1]) + data[9001:], 1, 1),
        (lambda data: None, 12, 12),
    ],
)
def test_a_damaged_file_costs_only_its_pages_which_are_fetched_afresh(store, shop, damage, fewest, most):
    shop.night(store, 1)
    (key,) = store.keys("sites/shop/archive/warc")
    data = damage(store.read(key))
    store.write(key, data) if data else store.delete(key)
    errors = [page.error for page in Archive(store, "shop").day(day(1)) if page.error]
    assert fewest <= len(errors) <= most
    assert all("the archive is damaged" in error and key in error for error in errors)
    summary = shop.night(store, 2)
    assert (summary["fetched"], summary["unchanged"]) == (len(errors), 12 - len(errors))
    assert bodies(store, 2) == shop.products


def test_a_damaged_index_is_an_error_and_the_next_night_builds_on_the_day_before(store, shop):
    shop.night(store, 1)
    shop.products["/p/kettle-aa"] = product_page(0, "1.00")
    shop.night(store, 2)
    key = Archive(store, "shop").day(day(2)).manifest["products"]["key"]
    store.write(key, store.read(key)[:-20])
    with pytest.raises(StorageError, match=r"index/.* is damaged .*stocktake doctor"):
        list(Archive(store, "shop").day(day(2)))
    summary = shop.night(store, 3)
    assert summary["unchanged"] == 11 and "2026-03-02" in summary["notes"][0]
    assert bodies(store, 3) == shop.products
