import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from stocktake.archive.store import Archive
from stocktake.storage import open_store
from stocktake.storage.s3 import S3Store
from stocktake.storage.store import StorageError
from tests.crawl.loopback import Answer, Server
from tests.crawl.refresh.night_shop import Shop, bodies, day, product_page
from tests.services.seaweed import aws_environment

services = pytest.mark.services
HOLDER = """
import sys
from stocktake.storage.s3 import S3Store
store = S3Store(sys.argv[1], lease_seconds=1)
with store.lock("site"):
    print("held", flush=True)
    input()
    store.write("rules", b"from the old holder")
"""


@contextmanager
def holder(store):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", HOLDER, store.location], text=True, **pipes) as process:
        try:
            assert process.stdout.readline() == "held\n"
            yield process
        finally:
            process.kill()


@services
def test_a_dead_holders_lock_expires(s3_store):
    with holder(s3_store) as process:
        process.kill()
    with s3_store.lock("site", wait=30):
        s3_store.write("rules", b"new")
    assert s3_store.read("rules") == b"new"


@services
def test_a_live_holder_keeps_its_lock_beyond_the_lease(s3_store):
    with S3Store(s3_store.location, lease_seconds=2).lock("site"):
        with pytest.raises(StorageError, match="still holds"), s3_store.lock("site", wait=4.5):
            pass
        s3_store.write("rules", b"still mine")


@services
def test_a_holder_that_lost_its_lease_does_not_write(s3_store):
    with holder(s3_store) as process:
        process.send_signal(signal.SIGSTOP)
        with s3_store.lock("site", wait=30):
            s3_store.write("rules", b"from the new holder")
            process.send_signal(signal.SIGCONT)
            assert "must not write" in process.communicate("\n")[1]
            with pytest.raises(StorageError, match="still holds"), s3_store.lock("site", wait=0):
                pass
    assert s3_store.read("rules") == b"from the new holder"


@services
def test_a_large_file_goes_up_in_parts(s3_store):
    content = os.urandom(1024) * 20_000
    s3_store.write("large", content)
    assert s3_store.local("large").read_bytes() == content


@services
def test_the_cache_drops_the_copies_that_were_used_longest_ago(s3_store, monkeypatch):
    monkeypatch.setenv("STOCKTAKE_CACHE_MIB", "1")
    store, copies = open_store(s3_store.location), []
    for number in range(4):
        store.write(f"file{number}", bytes(400_000))
        copies.append(store.local(f"file{number}"))
        os.utime(copies[-1], (time.time() - 9000 + number,) * 2)
    assert [copy.exists() for copy in copies] == [False, False, True, True]
    assert store.local("file0").stat().st_size == 400_000


@services
def test_wrong_settings_name_their_cause(s3_store, monkeypatch):
    with pytest.raises(StorageError, match="NoSuchBucket"):
        open_store("s3://no-such-bucket/home").read("file")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with pytest.raises(StorageError, match="SignatureDoesNotMatch"):
        open_store(s3_store.location).write("file", b"")


def test_storage_that_ignores_conditions_is_refused(tmp_path, monkeypatch):
    def careless(request):
        if request.method == "PUT":
            return Answer(headers={"ETag": '"1"'})
        return Answer("<Error><Code>NoSuchKey</Code></Error>", 404)

    with Server({"/bucket/locks/site": careless}) as server:
        for name, value in {**aws_environment(server.url), "STOCKTAKE_CACHE": str(tmp_path)}.items():
            monkeypatch.setenv(name, value)
        with pytest.raises(StorageError, match="ignores conditional writes"), open_store("s3://bucket").lock("site"):
            pass


@services
def test_nights_on_different_machines_share_an_archive_that_reads_in_few_requests(s3_store, tmp_path, monkeypatch):
    with Shop(60) as shop:
        shop.night(s3_store, 1)
        monkeypatch.setenv("STOCKTAKE_CACHE", str(tmp_path / "another-machine"))
        store = open_store(s3_store.location)
        shop.products["/p/kettle-ab"] = product_page(1, "5.00")
        summary = shop.night(store, 2)
    Archive(store, "shop").prune(day(2))
    reads, read_range = [], store.read_range
    monkeypatch.setattr(store, "read_range", lambda *span: reads.append(span) or read_range(*span))
    assert (summary["fetched"], summary["unchanged"]) == (2, 58)  # One changed, and one rechecked in full.
    assert bodies(store, 2) == shop.products
    assert len(reads) <= 4
