"""Where archives, snapshots, rules and catalogs are kept: a folder, or S3-compatible storage."""

from __future__ import annotations

import os
from pathlib import Path

from stocktake.storage.local import LocalStore
from stocktake.storage.store import Store

__all__ = ["Store", "default_home", "open_store"]


def default_home() -> str:
    return os.environ.get("STOCKTAKE_HOME") or ".stocktake"


def open_store(home: str | Path | None = None) -> Store:
    return LocalStore(Path(home or default_home()))
