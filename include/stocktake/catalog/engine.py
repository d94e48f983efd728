"""DuckDB as the catalog uses it: bounded, offline, and with text kept as text."""

from __future__ import annotations

import glob
import json
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from stocktake.storage.store import StorageError, Store

Connection = duckdb.DuckDBPyConnection

MEMORY_LIMIT = "500MB"  # Beyond it DuckDB spills to the temporary folder.
THREADS = 2  # Each holds its own batch of wide rows, so more would not fit the limit.


def connect(*, bounded: bool = True) -> Connection:
    """An in-memory connection in UTC that downloads nothing."""
    config: dict[str, Any] = {
        "temp_directory": str(Path(tempfile.gettempdir(), f"stocktake-{uuid.uuid4().hex}")),
        "autoinstall_known_extensions": False,
        "python_enable_replacements": False,
    }
    if bounded:
        config |= {"memory_limit": MEMORY_LIMIT, "threads": THREADS, "enable_external_file_cache": False}
    connection = duckdb.connect(config=config)
    connection.execute("SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false")
    return connection


@contextmanager
def working(task: str) -> Iterator[Connection]:
    """A connection whose failures, such as a full disk or a damaged file, name the task."""
    try:
        with connect() as connection:
            yield connection
    except duckdb.Error as error:
        raise StorageError(f"cannot {task}: {error}") from error


def literal(value: object) -> str:
    """A value as SQL text, for the statements that take no parameters."""
    return "NULL" if value is None else "'" + str(value).replace("\0", "").replace("'", "''") + "'"


def text_list(values: Iterable[object]) -> str:
    return f"[{', '.join(map(literal, values))}]::VARCHAR[]"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def scan(store: Store, keys: Iterable[str], options: str = "") -> str:
    """The FROM item that reads these Parquet files, whatever characters the home's path has."""
    paths = text_list(glob.escape(str(store.local(key))) for key in keys)
    return f"read_parquet({paths}, hive_partitioning = false, union_by_name = true{options and ', ' + options})"


def write_parquet(connection: Connection, query: str, store: Store, key: str) -> int:
    """Store the query's rows, and count them."""
    with store.writing(key) as path:
        options = "FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 4096"
        return one(connection, f"COPY ({query}) TO {literal(path)} ({options})")


def insert_rows(connection: Connection, table: str, rows: Iterable[dict[str, Any]]) -> None:
    """By way of a file, which is far quicker than a statement a row. `rows` may use the connection."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.jsonl")
        with path.open("w", encoding="utf-8", errors="replace") as file:
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        described = connection.execute(f"DESCRIBE {table}").fetchall()
        columns = ", ".join(f"{literal(name)}: {literal(kind)}" for name, kind, *_ in described)
        source = f"read_json({literal(path)}, format = 'newline_delimited', columns = {{{columns}}})"
        connection.execute(f"INSERT INTO {table} BY NAME FROM {source}")


def one(connection: Connection, query: str) -> Any:
    return connection.execute(query).fetchall()[0][0]
