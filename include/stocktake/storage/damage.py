"""Telling whether a stored file is whole, and setting aside one that is not."""

from __future__ import annotations

import gzip
import json
import shutil
import zlib
from datetime import UTC, datetime
from pathlib import Path

from stocktake import limits
from stocktake.storage.store import Store

FOLDER = "damaged"


def damage_of(store: Store, key: str) -> str | None:
    """Read a JSON, Parquet or gzip file to its end, and say what is wrong with it, if anything."""
    try:
        if key.endswith(".json"):
            json.loads(store.read(key))
        elif key.endswith(".parquet"):
            _read_parquet(store.local(key))
        elif key.endswith(".gz"):
            with gzip.open(store.local(key)) as file:
                while file.read(limits.MIB):
                    pass
    except FileNotFoundError:
        return "it is missing"
    except (ValueError, OSError, EOFError, zlib.error) as error:
        return str(error).splitlines()[0]
    return None


def copy_aside(store: Store, key: str) -> None:
    """Keep a copy of the file under `damaged/`, where nothing reads or removes it."""
    if store.exists(key):
        with store.writing(f"{FOLDER}/{datetime.now(UTC):%Y-%m-%dT%H%M%S}/{key}") as path:
            shutil.copyfile(store.local(key), path)


def set_aside(store: Store, key: str) -> None:
    copy_aside(store, key)
    store.delete(key)


def _read_parquet(path: Path) -> None:
    import pyarrow.parquet as pq

    with pq.ParquetFile(path) as file:
        for group in range(file.num_row_groups):
            file.read_row_group(group, use_threads=False)
