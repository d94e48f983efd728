import errno
import os
import resource
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from decimal import Decimal
from itertools import count

import duckdb
import pytest

from stocktake.catalog import database, tables
from stocktake.catalog.comments import RELATIONS
from stocktake.catalog.database import open_catalog, rebuild
from stocktake.catalog.runs import Run, save_run
from stocktake.errors import InputError
from stocktake.storage import open_store
from stocktake.storage.local import LocalStore
from stocktake.storage.store import StorageError
from tests.catalog.helpers import night, product, publish, rows, spec, write

PRICES = "SELECT price FROM products ORDER BY site"

_ANALYST = """
import sys, duckdb
connection = duckdb.connect(sys.argv[1])
for query in sys.stdin:
    print(connection.execute(query).fetchall(), flush=True)
"""


@contextmanager
def analyst(path):
    """A stock client in another process and folder, with DuckDB's default of read and write."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", _ANALYST, path], cwd="/", **pipes) as process:

        def ask(query):
            print(query, file=process.stdin, flush=True)
            return process.stdout.readline().strip()

        try:
            yield ask
        finally:
            process.kill()


def published(store):
    with open_catalog(store) as catalog:
        return catalog.execute(PRICES).fetchall()


def test_a_copy_of_the_file_alone_answers_everything_and_explains_itself(store, tmp_path):
    publish(store, 1, [product("a", "1.10", breadcrumbs=["Cups"], specs=[spec("Weight", "5 g")])])
    copy = shutil.copy(rebuild(store), tmp_path / "copy.duckdb")
    shutil.rmtree(store.location)
    with duckdb.connect() as client:
        client.execute(f"ATTACH '{copy}' AS other (READ_ONLY)")
        ours = "database_name = 'other' AND schema_name <> 'internal'"
        relations = client.execute(f"""
            SELECT schema_name || '.' || table_name, comment FROM duckdb_tables WHERE {ours}
            UNION ALL SELECT schema_name || '.' || view_name, comment FROM duckdb_views WHERE {ours}""").fetchall()
        assert len(relations) == len(RELATIONS) + 1  # And the category's view.
        for name, comment in relations:
            client.execute(f"FROM other.{name}").fetchall()
            assert comment, name
        comments = client.execute(f"SELECT comment FROM duckdb_columns WHERE {ours}").fetchall()
        assert len(comments) > 150 and all(comment for (comment,) in comments)
        assert client.execute("SELECT price FROM other.price_history").fetchall() == [(Decimal("1.10"),)]


def test_a_moved_home_carries_on(store, tmp_path):
    publish(store, 1, [product("a", "1")])
    moved = open_store(shutil.move(store.location, tmp_path / "moved"))
    publish(moved, 2, [product("a", "2")])
    with open_catalog(moved.location) as catalog:  # It builds the database that it lacks.
        assert catalog.execute("SELECT price FROM price_history ORDER BY day").fetchall() == [(1,), (2,)]
    with pytest.raises(InputError, match="no catalog yet"):
        open_catalog(tmp_path / "elsewhere")


def test_an_analyst_who_writes_neither_blocks_nor_breaks_nor_spoils(store):
    publish(store, 1, [product("a", "1")], "a")
    publish(store, 1, [product("b", "1")], "b")
    path = rebuild(store)
    with analyst(path) as ask:
        assert ask("DELETE FROM products WHERE site = 'b'") == "[(1,)]"
        ask("CHECKPOINT; CREATE TABLE mine AS SELECT 1")
        assert store.exists("catalog.duckdb.wal")
        publish(store, 2, [product("a", "2")], "a")
        rebuild(store)
        assert ask("SELECT price::INT FROM products") == "[(1,)]"
        with analyst(path) as another:
            assert another("SELECT price::INT FROM products ORDER BY site") == "[(2,), (1,)]"
            assert published(store) == [(2,), (1,)]


def test_an_open_reader_keeps_its_catalog_and_a_new_one_gets_the_next(store):
    publish(store, 1, [product("a", "1")])
    with open_catalog(store) as reader:
        publish(store, 2, [product("a", "2")])
        assert rows(store, PRICES) == [(2,)]
        assert reader.execute(PRICES).fetchall() == [(1,)]


def test_a_log_left_after_the_swap_is_got_round_and_then_removed(store):
    publish(store, 1, [product("a", "1")])
    with analyst(rebuild(store)) as ask:
        ask("SELECT 1")
        publish(store, 2, [product("a", "2")])
        rebuild(store)
        ask("UPDATE products SET price = 9")
    assert store.exists("catalog.duckdb.wal")
    assert published(store) == [(2,)]
    with analyst(rebuild(store)) as ask:
        assert ask("SELECT price::INT FROM products") == "[(2,)]"


def test_a_damaged_database_is_named_and_built_anew(store):
    publish(store, 1, [product("a", "1")])
    rebuild(store).write_bytes(b"not a database")
    with pytest.raises(StorageError, match="delete it"):
        open_catalog(store)
    assert rows(store, PRICES) == [(1,)]


@pytest.mark.parametrize("kind", ["store", pytest.param("s3_store", marks=pytest.mark.services)])
def test_fifty_sites_that_publish_together_are_each_loaded_once(request, kind, monkeypatch):
    store = request.getfixturevalue(kind)
    loaded, builds = [], []
    add_site, build = tables.add_site, database._build
    monkeypatch.setattr(tables, "add_site", lambda *given: loaded.append(given[2]) or add_site(*given))
    monkeypatch.setattr(database, "_build", lambda *given: builds.append(1) or build(*given))

    def finish(number):
        publish(store, 1, [product(str(number), "1")], f"shop{number}")
        rebuild(store)

    with ThreadPoolExecutor(50) as pool:
        list(pool.map(finish, range(50)))
    assert published(store) == [(1,)] * 50
    save_run(store, Run("shop1", night(1), "passed"))
    assert rows(store, "SELECT site FROM runs") == [("shop1",)]
    assert len(loaded) == 50 and len(builds) < 25


def test_a_build_starts_again_when_its_files_are_replaced_under_it(store, monkeypatch):
    publish(store, 1, [product("a", "1")])
    add_site = tables.add_site

    def overtaken(*given):
        monkeypatch.undo()
        for price in "23":
            publish(store, 1, [product("a", price)])
        add_site(*given)

    monkeypatch.setattr(tables, "add_site", overtaken)
    assert rows(store, PRICES) == [(3,)]


class FillingStore(LocalStore):
    """Has room for so many more files."""

    room = 0

    @contextmanager
    def writing(self, key):
        with super().writing(key) as path:
            yield path
            self.room -= 1
            if self.room < 0:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def test_a_failure_at_any_write_leaves_the_last_good_catalog(store):
    publish(store, 1, [product("a", "1")])
    rebuild(store)
    filling = FillingStore(store.root)
    for room in count():
        filling.room = room
        try:
            publish(filling, 2, [product("a", "2")])
            rebuild(filling)
            break
        except StorageError as error:
            assert "No space left" in str(error)
            assert published(store) == [(1,)]
    assert room == 7
    assert rows(store, "SELECT price FROM price_history ORDER BY day") == [(1,), (2,)]


def test_a_write_refused_inside_duckdb_leaves_the_last_good_catalog(store):
    publish(store, 1, [product("a", "1")])
    rebuild(store)
    publish(store, 2, [product("a", "2")])
    code = "import sys; from stocktake.catalog.database import *; rebuild(open_store(sys.argv[1]))"
    result = subprocess.run(
        [sys.executable, "-B", "-c", code, store.location],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000)),
        capture_output=True,
        text=True,
    )
    assert "StorageError: catalog.duckdb was left as it was" in result.stderr
    assert published(store) == [(1,)]
    assert rows(store, PRICES) == [(2,)]


def test_too_little_memory_names_the_setting(store, monkeypatch):
    monkeypatch.setenv("STOCKTAKE_MEMORY_LIMIT", "1MB")
    with pytest.raises(StorageError, match="allow more with STOCKTAKE_MEMORY_LIMIT"):
        publish(store, 1, [product("a")])


_KILLED = """
import os, pathlib, sys, datetime
from stocktake.catalog.database import rebuild, open_store
from stocktake.catalog.publish import publish_day
home, key, fatal = sys.argv[1:]
replace = pathlib.Path.replace
pathlib.Path.replace = lambda draft, to: os.kill(os.getpid(), 9) if to.name == fatal else replace(draft, to)
publish_day(open_store(home), "shop", datetime.date(2026, 3, 2), [key], rules_version=1)
rebuild(open_store(home))
"""


@pytest.mark.parametrize(("fatal", "then"), [("manifest.json", 1), ("catalog.duckdb", 2)])
def test_sigkill_just_before_a_swap(store, fatal, then):
    publish(store, 1, [product("a", "1")])
    rebuild(store)
    command = [sys.executable, "-c", _KILLED, store.location, write(store, [product("a", "2")]), fatal]
    assert subprocess.run(command).returncode == -signal.SIGKILL
    assert published(store) == [(1,)]
    assert rows(store, PRICES) == [(then,)]
