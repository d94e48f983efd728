"""DuckDB as the catalog uses it: bounded, offline, and with text kept as text."""

from __future__ import annotations

import glob
import json
import os
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from stocktake.storage.store import DamagedFileError, StorageError, Store

Connection = duckdb.DuckDBPyConnection

MEMORY_LIMIT = "640MB"  # Beyond it DuckDB spills to the temporary folder.
THREADS = 1  # Each holds its own batches of wide rows, which cannot spill.


def connect(*, bounded: bool = True) -> Connection:
    """An in-memory connection in UTC that downloads nothing."""
    config: dict[str, Any] = {
        "temp_directory": str(Path(tempfile.gettempdir(), f"stocktake-{uuid.uuid4().hex}")),
        "autoinstall_known_extensions": False,
        "python_enable_replacements": False,
    }
    if bounded:
        limit = os.environ.get("STOCKTAKE_MEMORY_LIMIT") or MEMORY_LIMIT
        config |= {"memory_limit": limit, "threads": THREADS, "enable_external_file_cache": False}
    connection = duckdb.connect(config=config)
    connection.execute("SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false")
    return connection


@contextmanager
def working(task: str) -> Iterator[Connection]:
    """A connection whose failures, such as a full disk or a damaged file, name the task."""
    try:
        with connect() as connection:
            # Our joins have their narrow side on the right. The optimiser would often hold the wide one in memory.
            connection.execute("SET disabled_optimizers = 'build_side_probe_side'")
            connection.execute("SET write_buffer_row_group_count = 1")
            yield connection
    except duckdb.OutOfMemoryException as error:
        advice = "allow more with STOCKTAKE_MEMORY_LIMIT, such as 2GB, or free space in the temporary folder"
        raise StorageError(f"cannot {task}: {str(error).splitlines()[0]}; {advice}") from error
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
    paths = text_list(glob.escape(str(whole_parquet(store, key))) for key in keys)
    return f"read_parquet({paths}, hive_partitioning = false, union_by_name = true{options and ', ' + options})"


def whole_parquet(store: Store, key: str) -> Path:
    """Return a local path to a Parquet file. Raises DamagedFileError if it is missing or cut short."""
    try:
        path = store.local(key)
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - 4))
            if file.read() == b"PAR1":
                return path
    except FileNotFoundError as error:
        raise DamagedFileError(store.location, key, "it is missing") from error
    raise DamagedFileError(store.location, key, "it is cut short")


def write_parquet(connection: Connection, query: str, store: Store, key: str) -> int:
    """Store the query's rows, and count them."""
    with store.writing(key) as path:
        options = "FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 2048"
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
