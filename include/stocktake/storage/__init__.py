"""Where archives, snapshots, rules and catalogs are kept: a folder, or S3-compatible storage."""

from __future__ import annotations

import os
import re
from pathlib import Path

from stocktake.errors import InputError
from stocktake.storage.local import LocalStore
from stocktake.storage.store import Store

__all__ = ["Store", "default_home", "open_store"]


def default_home() -> str:
    return os.environ.get("STOCKTAKE_HOME") or ".stocktake"


def open_store(home: str | Path | None = None) -> Store:
    location = str(home or default_home())
    # `Path` makes one slash of the two.
    if found := re.match(r"s3:/+(.*)", location, re.IGNORECASE):
        try:
            from stocktake.storage.s3 import S3Store
        except ImportError as error:
            raise InputError(f"the home {location} needs boto3: install stocktake[s3]") from error
        return S3Store(f"s3://{found[1]}")
    if re.match(r"[a-z][a-z0-9+]+://", location, re.IGNORECASE):
        raise InputError(f"the home {location} is neither a folder nor an s3:// address")
    return LocalStore(Path(location))
