"""What every store promises."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from stocktake.errors import InputError
from stocktake.storage import open_store
from stocktake.storage.store import DamagedFileError, StorageError


def test_files_are_written_listed_read_and_deleted(store):
    for key in ("a/one", "a/b/two é+%.json", "ab/three"):
        store.write(key, key.encode())
    assert store.keys("a") == ["a/b/two é+%.json", "a/one"]
    assert store.children("a") == ["b", "one"]
    assert store.keys("none") == store.children("none") == []
    assert store.read("a/b/two é+%.json") == "a/b/two é+%.json".encode()
    assert [store.read_range("a/one", *span) for span in [(2, 2), (2, 50), (50, 2), (1, 0)]] == [
        b"on",
        b"one",
        b"",
        b"",
    ]
    assert pickle.loads(pickle.dumps(store)).exists("a/one") and open_store(store.location).exists("a/one")
    assert not store.exists("a/b")
    store.delete_folder("a")
    store.delete("a/one")
    assert store.keys("a") == [] and store.keys("ab") == ["ab/three"]


def test_a_missing_key_is_file_not_found(store):
    for read in (store.read, store.local, lambda key: store.read_range(key, 0, 1)):
        with pytest.raises(FileNotFoundError):
            read("missing")
    with pytest.raises(ValueError, match="leaves the store"):
        store.read("../outside")


def test_a_write_that_fails_leaves_the_old_content(store):
    store.write("file", b"old")
    with pytest.raises(ZeroDivisionError), store.writing("file") as path:
        path.write_bytes(b"half")
        raise ZeroDivisionError
    assert store.local("file").read_bytes() == b"old"
    store.write("file", b"new")
    assert store.local("file").read_bytes() == b"new"


def test_damaged_and_newer_json_are_told_apart(store):
    store.write("broken.json", b'{"format_v')
    store.write_json("newer.json", {}, version=2)
    with pytest.raises(DamagedFileError):
        store.read_json("broken.json")
    with pytest.raises(StorageError, match="newer Stocktake"):
        store.read_json("newer.json")


def test_a_lock_loses_no_update(store):
    store.write("count", b"0")

    def add_one(_):
        with store.lock("the count"):
            store.write("count", b"%d" % (int(store.read("count")) + 1))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add_one, range(24)))
    assert store.read("count") == b"24"


def test_waiting_for_a_lock_ends_with_its_name(store):
    with store.lock("site acme"), pytest.raises(StorageError, match="site acme"), store.lock("site acme", wait=0.1):
        pass


def test_the_draft_of_a_killed_writer_is_swept_but_a_live_one_is_not(store):
    script = """
import sys, time
from stocktake.storage import open_store
with open_store(sys.argv[1]).writing("big") as path:
    path.write_bytes(b"half")
    print(path, flush=True)
    time.sleep(60)
"""
    with subprocess.Popen([sys.executable, "-c", script, store.location], stdout=subprocess.PIPE, text=True) as writer:
        draft = Path(writer.stdout.readline().strip())
        store.write("other", b"1")
        survived = draft.exists()
        writer.kill()
    store.write("other", b"2")
    assert survived and not store.exists("big")
    assert list(draft.parent.parent.iterdir()) == []


@pytest.mark.parametrize("home", ["gs://bucket/home", "s3://"])
def test_a_home_that_is_no_store_is_refused(home):
    with pytest.raises(InputError, match="s3://"):
        open_store(home)
